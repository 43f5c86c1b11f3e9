#include "host/groups/ledger.hpp"

#include <fmt/core.h>

#include "host/checkpoint/names.hpp"
#include "host/report/group_report.hpp"

namespace kilochain::groups {
namespace {

constexpr std::size_t bytes_per_write = std::size_t{1} << 18U;

std::optional<GroupSummary> next_group(checkpoint::Journal& journal) {
  const std::optional<std::string> record = journal.next();
  if (!record) return std::nullopt;
  GroupSummary group;
  checkpoint::decode(*record, group);
  return group;
}

/// Resuming may replace the files of the run that it goes on from, and no other's.
Existing earlier_files_of(const CheckpointOptions& options) {
  const bool resumes = options.resume && exists(options.folder / checkpoint::main_name);
  return options.overwrite || resumes ? Existing::replace : Existing::keep;
}

}  // namespace

Ledger::Ledger(const CheckpointOptions& options, checkpoint::Identity identity)
    : options_(options),
      identity_(std::move(identity)),
      journal_(std::make_unique<checkpoint::Journal>(options, checkpoint::main_name, identity_)),
      folder_(options.folder, earlier_files_of(options)),
      spares_earlier_run_(options.overwrite && !options.resume &&
                          exists(options.folder / summary_name)) {}

std::optional<GroupSummary> Ledger::recall() {
  std::optional<GroupSummary> group = next_group(*journal_);
  if (group) layout_.make_room_for(*group);
  return group;
}

void Ledger::add(const GroupSummary& group) {
  layout_.make_room_for(group);
  journal_->append(checkpoint::encode(group));
  has_news_ = true;
  if (group.status == GroupStatus::done || group.status == GroupStatus::not_converged)
    spares_earlier_run_ = false;
}

void Ledger::commit_if_due() {
  if (!spares_earlier_run_ && journal_->due() && std::exchange(has_news_, false))
    journal_->commit();
}

void Ledger::close(GroupTally& tally) {
  if (spares_earlier_run_) {
    tally.warnings.push_back(fmt::format(
        "No group gave a result, so the files in {} are as they were.", options_.folder.string()));
    return;
  }
  journal_->commit();
  journal_.reset();
  options_.resume = true;
  const auto write_summary = [&](StagedFile& file) {
    GroupsJson json;
    copy_groups(file, [&](const GroupSummary& group) { return json.next(group); });
    file.write(json.end(tally));
  };
  const auto write_table = [&](StagedFile& file) {
    file.write(layout_.header(tally.column));
    copy_groups(file, [&](const GroupSummary& group) { return layout_.line(group); });
  };
  // The record lets a later run remove these files, and tells `kilochain report` what is here.
  const std::string record =
      fmt::format("{{\"groups\": true, \"files\": [\"{}\", \"{}\"]}}\n", summary_name, groups_name);
  folder_.write(
      {{summary_name, write_summary}, {groups_name, write_table}, text_file(record_name, record)});
}

void Ledger::copy_groups(StagedFile& file,
                         const std::function<std::string(const GroupSummary&)>& piece_of) const {
  checkpoint::Journal journal(options_, checkpoint::main_name, identity_);
  std::string text;
  while (const auto group = next_group(journal)) {
    text += piece_of(*group);
    if (text.size() < bytes_per_write) continue;
    file.write(text);
    text.clear();
  }
  file.write(text);
}

}  // namespace kilochain::groups
