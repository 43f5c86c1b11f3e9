// The folder that receives a fit's files.
#pragma once

#include <filesystem>
#include <string_view>

#include "host/report/staged_file.hpp"
#include "kilochain/result.hpp"
#include "kilochain/table.hpp"

namespace kilochain {

class OutputFolder {
 public:
  /// Throws InputError unless the files could be written. Leaves nothing on the disk, so it can
  /// be called before the work.
  OutputFolder(std::filesystem::path path, Existing existing);

  /// Creates the folder, summary.json from `json` and rows.csv from `result`. Neither file appears
  /// until both are complete. Throws std::system_error on failure.
  void write(std::string_view json, const Result& result, const Table& table) const;

 private:
  std::filesystem::path path_;
  Existing existing_;
};

}  // namespace kilochain
