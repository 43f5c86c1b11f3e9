// Puts a call of one or more fits under the options' checkpoints and time limit.
#pragma once

#include "host/checkpoint/run.hpp"
#include "host/fit/workbench.hpp"

namespace kilochain {

/// Returns `work(options)`. The options that it gets ask for neither, and lend the Run to its fits.
template <class Identify, class Work>
auto supervise(const Options& options, const Identify& identify, const Work& work) {
  if (options.checkpoint.folder.empty() && !options.checkpoint.resume && options.max_time == 0)
    return work(options);
  checkpoint::Run run(options, identify);
  Workbench workbench = workbench_of(options);
  workbench.run = &run;
  Options lent = run.options();
  lent.checkpoint = {};
  lent.max_time = 0;
  lent.workbench = &workbench;
  return run.carry_out([&] { return work(lent); });
}

}  // namespace kilochain
