// The summary of rejection sampling, for people and for programs.
#include <fmt/core.h>

#include <cmath>

#include "host/report/grid.hpp"
#include "host/report/json_object.hpp"
#include "host/report/numbers.hpp"
#include "host/report/text.hpp"
#include "kilochain/reject.hpp"

namespace kilochain {

std::string reject_text(const Rejection& result) {
  const auto accepted = static_cast<double>(result.accepted);
  Grid grid{
      {"target", printable(result.target)},
      {"proposal", printable(result.proposal)},
      {"bound", result.bound > result.least_bound
                    ? fmt::format("{} (the least valid is {})", result.bound, result.least_bound)
                    : fmt::format("{}, the least valid", result.bound)},
      {"accepted",
       fmt::format("{} of {} tries: {:.4g}%, against {:.4g}% expected",
                   with_commas(result.accepted), with_commas(result.tries),
                   100 * accepted / static_cast<double>(result.tries), 100 / result.bound)}};
  if (result.accepted > 1) {
    const double error = result.sd / std::sqrt(accepted);
    grid.push_back({"mean", with_error(result.mean, error)});
    grid.push_back({"sd", Digits(result.sd, error)(result.sd)});
  }
  const std::string text = lay_out(grid, "<<");
  return result.warnings.empty() ? text : text + '\n' + warnings_section(result.warnings);
}

std::string reject_json(const Rejection& result) {
  return json_text(
      {{"target", result.target},
       {"proposal", result.proposal},
       {"tries", result.tries},
       {"accepted", result.accepted},
       {"bound", result.bound},
       {"least_bound", result.least_bound},
       {"mean", result.mean},
       {"sd", result.sd},
       {"device", result.device},
       {"seed", result.seed},
       {"interrupted", result.interrupted},
       {"warnings", result.warnings},
       {"seconds",
        {{"compile", result.seconds.compile}, {"inference", result.seconds.inference}}}});
}

}  // namespace kilochain
