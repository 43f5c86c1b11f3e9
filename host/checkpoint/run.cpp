#include "host/checkpoint/run.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <system_error>
#include <utility>

#include "host/checkpoint/results.hpp"
#include "host/checkpoint/tape.hpp"

namespace kilochain::checkpoint {
namespace {

CheckpointOptions afresh(CheckpointOptions options) {
  options.resume = false;
  options.overwrite = true;
  return options;
}

/// The state goes first, since it is of no use without the tape.
void remove_tape(const std::filesystem::path& folder) {
  for (const char* name : {state_name, tape_name}) {
    std::error_code absent;
    std::filesystem::remove(folder / name, absent);
    std::filesystem::remove(folder / fmt::format(".{}.part", name), absent);
  }
}

}  // namespace

/// A record of the main journal, or the one record of the state.
struct Run::SavedFit {
  std::uint64_t number = 0;
  Identity traits;
  bool is_finished = false;
  std::string content{};  ///< what follows the heading: a Result, or a Snapshot

  std::string heading() const { return encode(number, traits, is_finished); }
};

struct Run::FitUnderWay {
  FitUnderWay(Device& device, const CheckpointOptions& options, const Identity& identity,
              SavedFit saved, Snapshot resumed)
      : fit(std::move(saved)),
        is_on_disk(resumed.position.calls > 0),
        downloads(is_on_disk ? options : afresh(options), tape_name, identity),
        tape(device, downloads, std::move(resumed)) {}

  SavedFit fit;
  bool is_on_disk;
  Journal downloads;
  Tape tape;
};

void check_stopping(const Options& options) {
  const CheckpointOptions& wanted = options.checkpoint;
  if (!(options.max_time >= 0)) throw InputError("max_time cannot be negative");
  if (!(wanted.interval >= 0)) throw InputError("the checkpoints' interval cannot be negative");
  if (wanted.resume && wanted.folder.empty())
    throw InputError("to resume a run, name its folder with the option 'out'");
}

Run::Run(Options options, const std::function<Identity()>& identify)
    : options_(std::move(options)),
      callers_progress_(options_.progress),
      deadline_(options_.max_time),
      pace_(options_.checkpoint.interval) {
  const CheckpointOptions& wanted = options_.checkpoint;
  check_stopping(options_);
  if (!wanted.folder.empty()) {
    identity_ = identify();
    finished_fits_.emplace(wanted, main_name, identity_);
    is_resumed_ = wanted.resume && std::filesystem::exists(wanted.folder / main_name);
    if (is_resumed_) read_next_fit();
  }
  if (keeps_checkpoints() || options_.max_time > 0)
    options_.progress = [this](const Progress& progress) { return goes_on(progress); };
}

Run::~Run() = default;

/// The state is stale if its fit has finished since.
void Run::read_next_fit() {
  std::optional<std::string> record = finished_fits_->next();
  if (!record) record = Journal(options_.checkpoint, state_name, identity_).next();
  if (!record) return;
  saved_ = std::make_unique<SavedFit>();
  decode(*record, saved_->number, saved_->traits, saved_->is_finished);
  saved_->content = std::move(record->erase(0, saved_->heading().size()));
  if (saved_->number < fits_begun_) saved_.reset();
}

Result Run::next_fit(Device& device, const Identity& traits,
                     const std::function<Result(Device&)>& infer) {
  const std::uint64_t number = fits_begun_++;
  // The earlier run went past this fit without a result, so it ends in an error again.
  if (saved_ && saved_->number > number) return infer(device);
  Snapshot resumed;
  if (const std::unique_ptr<SavedFit> saved = std::move(saved_)) {
    require_same(saved->traits, traits, options_.checkpoint.folder);
    if (saved->is_finished) {
      read_next_fit();
      return decode_result(saved->content);
    }
    decode(saved->content, resumed);
  }
  SavedFit fit{number, traits};
  under_way_ = std::make_unique<FitUnderWay>(device, options_.checkpoint, identity_, fit,
                                             std::move(resumed));
  Result result;
  try {
    result = infer(under_way_->tape);
    under_way_->tape.stop();
  } catch (...) {
    under_way_.reset();
    throw;
  }
  under_way_.reset();
  if (result.interrupted) return result;
  has_advanced_ = fit.is_finished = true;
  attempt([&] { finished_fits_->append(encode_result(result, fit.heading())); });
  return result;
}

/// A replay is not stopped, as its draws so far are not those of the checkpoint. Nor is the time up
/// before some new work is done, so that a series of short runs comes to an end.
bool Run::goes_on(const Progress& progress) {
  const bool is_replaying = under_way_ && under_way_->tape.is_replaying();
  const Progress shown =
      is_replaying ? Progress{"resuming", under_way_->tape.replayed_share()} : progress;
  if (callers_progress_ && !callers_progress_(shown)) is_stopping_ = true;
  if (is_replaying) return true;
  has_advanced_ = has_advanced_ || (under_way_ && under_way_->tape.has_news());
  if (!is_stopping_ && deadline_.passed() && (has_advanced_ || !keeps_checkpoints()))
    is_stopping_ = is_out_of_time_ = true;
  if (!is_stopping_) {
    if (has_advanced_ && pace_.due()) pace_.time([&] { write(); });
    return true;
  }
  if (has_advanced_) attempt([&] { write(); });
  if (under_way_) under_way_->tape.stop();
  return false;
}

/// In this order, the files agree after a kill at any moment.
void Run::write() {
  const CheckpointOptions& options = options_.checkpoint;
  const auto remove_state = [&] { std::filesystem::remove(options.folder / state_name); };
  if (!std::exchange(has_written_, true) && !is_resumed_) remove_state();
  finished_fits_->commit();
  if (!under_way_ || !under_way_->tape.has_news()) return;
  if (!std::exchange(under_way_->is_on_disk, true)) remove_state();
  under_way_->downloads.commit();
  Encoder record{under_way_->fit.heading()};
  record(under_way_->tape.snapshot());
  Journal state(afresh(options), state_name, identity_);
  state.append(record.bytes);
  state.commit();
}

void Run::attempt(const std::function<void()>& writing) {
  try {
    writing();
  } catch (const std::system_error& error) {
    failure_ = error.what();
  }
}

std::vector<std::string> Run::close(bool interrupted) {
  std::vector<std::string> remarks;
  if (interrupted && is_out_of_time_)
    remarks.emplace_back("The time limit was reached before the run was complete.");
  if (!keeps_checkpoints()) return remarks;
  const std::filesystem::path& folder = options_.checkpoint.folder;
  if (has_advanced_) attempt([&] { write(); });
  if (!failure_.empty()) {
    remarks.push_back(fmt::format("The last checkpoint was not kept: {}.", failure_));
  } else if (!interrupted) {
    remove_tape(folder);
  } else if (has_advanced_ || is_resumed_) {
    remarks.push_back(
        fmt::format("With --resume, the run goes on from its checkpoint in {}.", folder.string()));
  }
  return remarks;
}

void Run::stop_without_draws() {
  const std::vector<std::string> remarks = close(/*interrupted=*/true);
  if (remarks.empty()) throw;
  throw Interrupted(fmt::format("no draws were kept. {}", fmt::join(remarks, " ")));
}

}  // namespace kilochain::checkpoint
