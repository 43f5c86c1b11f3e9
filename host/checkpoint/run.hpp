// The checkpoints and the time limit of one call of `fit`, `compare` or `mixture`.
//
// The main journal holds the results of its finished fits. The one under way has a Tape.
#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "host/checkpoint/journal.hpp"

namespace kilochain {
class Device;
}

namespace kilochain::checkpoint {

/// Throws InputError for a bad time limit or CheckpointOptions.
void check_stopping(const Options& options);

class Run {
 public:
  /// `identify` is called only if the options ask for checkpoints. Throws as Journal does.
  Run(Options options, const std::function<Identity()>& identify);
  ~Run();
  Run(const Run&) = delete;
  Run& operator=(const Run&) = delete;

  /// Those for its fits, whose progress callback writes the checkpoints and keeps the time.
  const Options& options() const { return options_; }
  bool keeps_checkpoints() const { return finished_fits_.has_value(); }
  bool is_out_of_time() const { return is_out_of_time_; }

  /// The result of the run's next fit: from the checkpoint, or from `infer` on a stand-in for the
  /// device. `traits` are what that fit depends on besides the run's identity.
  Result next_fit(Device& device, const Identity& traits,
                  const std::function<Result(Device&)>& infer);

  /// Returns `work()`, a result of any of the three calls, marked with why it stopped if it did.
  template <class Work>
  auto carry_out(const Work& work) {
    try {
      auto result = work();
      result.out_of_time = result.interrupted && is_out_of_time_;
      for (std::string& remark : close(result.interrupted))
        result.warnings.push_back(std::move(remark));
      return result;
    } catch (const Interrupted&) {
      stop_without_draws();
    }
  }

 private:
  struct FitUnderWay;
  struct SavedFit;

  void read_next_fit();
  bool goes_on(const Progress& progress);
  void write();
  /// Keeps the reason for a failure, which must not lose the draws.
  void attempt(const std::function<void()>& writing);
  std::vector<std::string> close(bool interrupted);
  [[noreturn]] void stop_without_draws();

  Options options_;
  std::function<bool(const Progress&)> callers_progress_;
  Deadline deadline_;
  Pace pace_;
  Identity identity_;
  std::optional<Journal> finished_fits_;
  std::unique_ptr<SavedFit> saved_;  ///< the earlier run's first fit that has not been reached
  std::unique_ptr<FitUnderWay> under_way_;
  std::uint64_t fits_begun_ = 0;
  bool is_resumed_ = false;
  bool has_written_ = false;
  bool has_advanced_ = false;  ///< beyond the checkpoint that it resumed
  bool is_stopping_ = false;
  bool is_out_of_time_ = false;
  std::string failure_;
};

}  // namespace kilochain::checkpoint
