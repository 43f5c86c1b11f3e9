// Checks the output folder before a fit, and fills it afterwards.
#include "host/save/output_folder.hpp"

#include <fmt/core.h>

#include <list>
#include <string_view>
#include <system_error>
#include <utility>

#include "kilochain/error.hpp"

namespace kilochain {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view summary_name = "summary.json";
constexpr std::string_view rows_name = "rows.csv";

fs::path nearest_existing(const fs::path& path) {
  fs::path nearest = fs::absolute(path);
  while (!fs::exists(fs::symlink_status(nearest))) nearest = nearest.parent_path();
  return nearest;
}

void check_target(const fs::path& file, Existing existing) {
  const fs::file_status status = fs::symlink_status(file);
  if (fs::is_directory(status)) {
    throw InputError(fmt::format("cannot write {}: a folder has that name", file.string()));
  }
  if (fs::exists(status) && existing == Existing::keep) {
    throw InputError(fmt::format("{} already exists; choose another folder, or pass --overwrite",
                                 file.string()));
  }
}

}  // namespace

OutputFile text_file(std::string name, std::string text) {
  return {std::move(name), [text = std::move(text)](StagedFile& file) { file.write(text); }};
}

OutputFolder::OutputFolder(fs::path path, Existing existing)
    : path_(std::move(path)), existing_(existing) {
  if (path_.empty()) throw InputError("the output folder's name is empty");
  try {
    // Permission bits say nothing of read-only mounts or full disks, so try it.
    StagedFile(nearest_existing(path_) / summary_name).write("\n");
    for (const std::string_view name : {summary_name, rows_name})
      check_target(path_ / name, existing);
  } catch (const std::system_error& error) {
    throw InputError(
        fmt::format("cannot write to the folder {}: {}", path_.string(), error.code().message()));
  }
}

void OutputFolder::write(const std::vector<OutputFile>& files) const {
  std::error_code error;
  fs::create_directories(path_, error);
  if (error) throw std::system_error(error, "cannot create the folder " + path_.string());

  std::list<StagedFile> staged;
  for (const OutputFile& file : files) {
    file.fill(staged.emplace_back(path_ / file.name));
    staged.back().finish();
  }
  for (StagedFile& file : staged) file.publish(existing_);
}

}  // namespace kilochain
