// The folder that receives a run's files.
#pragma once

#include <filesystem>
#include <functional>
#include <list>
#include <string>
#include <utility>
#include <vector>

#include "host/save/staged_file.hpp"
#include "kilochain/page_options.hpp"

namespace kilochain {

inline constexpr const char* record_name = "report.json";
inline constexpr const char* summary_name = "summary.json";
inline constexpr const char* rows_name = "rows.csv";
inline constexpr const char* groups_name = "groups.csv";
inline constexpr const char* draws_name = "draws.csv";
inline constexpr const char* posterior_name = "posterior.nc";

struct OutputFile {
  std::string name;
  std::function<void(StagedFile&)> fill;
};

OutputFile text_file(std::string name, std::string text);

/// Files for an existing folder, of which none appears until all are complete.
/// Every failure throws std::runtime_error.
class StagedFiles {
 public:
  explicit StagedFiles(std::filesystem::path folder) : folder_(std::move(folder)) {}

  void add(const std::vector<OutputFile>& files);
  void publish(Existing existing);
  const std::vector<std::string>& names() const { return names_; }

 private:
  std::filesystem::path folder_;
  std::list<StagedFile> files_;
  std::vector<std::string> names_;
};

class OutputFolder {
 public:
  /// Throws InputError unless any run's files could be written. Leaves nothing on the disk, so it
  /// can be called before the work.
  OutputFolder(std::filesystem::path path, Existing existing, PageOptions page = {});

  /// Creates the folder, and publishes the files that `fill` adds. If they replace a run, then its
  /// other files, as its report.json lists them, are removed. Throws std::runtime_error on failure.
  void write(const std::function<void(StagedFiles&)>& fill) const;
  void write(const std::vector<OutputFile>& files) const {
    write([&](StagedFiles& staged) { staged.add(files); });
  }
  /// For a run that keeps no checkpoint: removes that of the run which it has replaced.
  void remove_stale_checkpoint() const;

  const std::filesystem::path& path() const { return path_; }
  /// What its page is to show.
  const PageOptions& page() const { return page_; }

 private:
  std::filesystem::path path_;
  Existing existing_;
  PageOptions page_;
};

}  // namespace kilochain
