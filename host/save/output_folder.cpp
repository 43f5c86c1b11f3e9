// Checks the output folder before a fit, and fills it afterwards.
#include "host/save/output_folder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <system_error>
#include <utility>

#include "host/checkpoint/names.hpp"
#include "host/page/page.hpp"
#include "kilochain/error.hpp"

namespace kilochain {
namespace {

namespace fs = std::filesystem;

/// Of every kind of run.
std::vector<std::string> file_names() {
  std::vector<std::string> names{summary_name,   rows_name,   draws_name,     groups_name,
                                 posterior_name, record_name, page::html_name};
  for (const std::string_view figure : page::figure_names) names.push_back(page::svg_name(figure));
  return names;
}

/// Those that the folder's report.json lists, and that a run can have written.
std::vector<std::string> earlier_files(const fs::path& folder) {
  std::ifstream file(folder / record_name);
  const auto record = nlohmann::json::parse(file, nullptr, /*allow_exceptions=*/false);
  if (!record.contains("files")) return {};
  std::vector<std::string> names = file_names();
  std::erase_if(names, [&listed = record["files"]](const std::string& name) {
    return std::find(listed.begin(), listed.end(), name) == listed.end();
  });
  return names;
}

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

/// What a run that was killed while it saved has left under hidden names.
void remove_drafts(const fs::path& folder) {
  for (const std::string& name : file_names()) fs::remove(draft_of(folder / name, 0));
}

}  // namespace

OutputFile text_file(std::string name, std::string text) {
  return {std::move(name), [text = std::move(text)](StagedFile& file) { file.write(text); }};
}

void StagedFiles::add(const std::vector<OutputFile>& files) {
  for (const OutputFile& file : files) {
    file.fill(files_.emplace_back(folder_ / file.name));
    files_.back().finish();
    names_.push_back(file.name);
  }
}

void StagedFiles::publish(Existing existing) {
  for (StagedFile& file : files_) file.publish(existing);
}

OutputFolder::OutputFolder(fs::path path, Existing existing, PageOptions page)
    : path_(std::move(path)), existing_(existing), page_(std::move(page)) {
  if (path_.empty()) throw InputError("the output folder's name is empty");
  try {
    // Permission bits say nothing of read-only mounts or full disks, so try it.
    StagedFile(nearest_existing(path_) / summary_name).write("\n");
    for (const std::string& name : file_names()) check_target(path_ / name, existing);
  } catch (const std::system_error& error) {
    throw InputError(
        fmt::format("cannot write to the folder {}: {}", path_.string(), error.code().message()));
  }
}

void OutputFolder::write(const std::function<void(StagedFiles&)>& fill) const {
  std::error_code error;
  fs::create_directories(path_, error);
  if (error) throw std::system_error(error, "cannot create the folder " + path_.string());

  if (existing_ == Existing::replace) remove_drafts(path_);
  std::vector<std::string> stale = earlier_files(path_);
  StagedFiles staged(path_);
  fill(staged);
  for (const std::string& name : staged.names()) std::erase(stale, name);
  staged.publish(existing_);
  if (existing_ == Existing::keep) return;
  for (const std::string& name : stale) fs::remove(path_ / name);
}

void OutputFolder::remove_stale_checkpoint() const {
  if (existing_ == Existing::keep) return;
  for (const char* name : {checkpoint::state_name, checkpoint::tape_name, checkpoint::main_name})
    fs::remove(path_ / name);
}

}  // namespace kilochain
