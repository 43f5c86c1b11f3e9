// The public entry: checks the options, and chooses the device and the threads.
#include "kilochain/fit.hpp"

#include <algorithm>

#include "host/fit/pipeline.hpp"
#include "host/fit/supervision.hpp"
#include "host/threads.hpp"

namespace kilochain {
namespace {

constexpr int most_chains = 1 << 20;
/// Below this many rows times coordinates, the CPU is done before a GPU has started.
constexpr double least_gpu_work = 2e6;

void check(const Options& options) {
  if (!(options.ess >= 1 && options.ess <= 1e9)) throw InputError("ess must be from 1 to 1e9");
  if (options.threads < 0) throw InputError("threads cannot be negative");
  if (options.chains < 0 || options.chains > most_chains) {
    throw InputError("chains must be at most " + std::to_string(most_chains) +
                     ", and not negative");
  }
  if (options.device != DeviceChoice::cuda) return;
  if (const std::string reason = why_no_cuda(); !reason.empty()) {
    throw InputError("cannot run on CUDA: " + reason + "; use the device 'cpu' or 'auto'");
  }
}

}  // namespace

Result fit(const Table& table, const ModelText& model, const Options& options) {
  return supervise(
      options, [&] { return checkpoint::identify("fit", table, {&model, 1}, options); },
      [&](const Options& lent) { return fit_rows(table, model, lent, {}); });
}

Result fit_rows(const Table& table, const ModelText& model, const Options& options,
                const model::RowChoice& rows, const Likelihood* callers) {
  Result result;
  run_as_asked(options, model.machine_code, [&](const OpenDevice& open_device) {
    result = fit_on(open_device, table, model, options, rows, callers);
  });
  return result;
}

void run_as_asked(const Options& options, const std::string& machine_code,
                  const std::function<void(const OpenDevice&)>& job) {
  check(options);
  const auto open_device = [&](const std::string& source, double work) {
    const bool gpu =
        options.device == DeviceChoice::cuda || (options.device == DeviceChoice::automatic &&
                                                 work >= least_gpu_work && why_no_cuda().empty());
    return workbench_of(options).open({source, machine_code, gpu});
  };
  with_threads(options.threads, [&] { job(open_device); });
}

}  // namespace kilochain
