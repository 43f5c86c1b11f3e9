// The folder that receives a run's files.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "host/save/staged_file.hpp"

namespace kilochain {

struct OutputFile {
  std::string name;
  std::function<void(StagedFile&)> fill;
};

OutputFile text_file(std::string name, std::string text);

class OutputFolder {
 public:
  /// Throws InputError unless the files could be written. Leaves nothing on the disk, so it can
  /// be called before the work.
  OutputFolder(std::filesystem::path path, Existing existing);

  /// Creates the folder and the files. None appears until all are complete.
  /// Throws std::system_error on failure.
  void write(const std::vector<OutputFile>& files) const;

 private:
  std::filesystem::path path_;
  Existing existing_;
};

}  // namespace kilochain
