// Checks the request, settles the bound, and runs the tries.
#include "host/reject/reject.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "host/reject/bound.hpp"
#include "host/reject/curves.hpp"
#include "host/reject/trials.hpp"
#include "host/report/numbers.hpp"
#include "host/stopwatch.hpp"

namespace kilochain {
namespace {

/// The tries that take a CPU about as long as one row and coordinate of a whole fit do.
constexpr double tries_per_unit_of_work = 200;
/// A bound short of the peak by this share is short by rounding alone.
constexpr double bound_tolerance = 1e-9;

void check_request(const RejectRequest& request) {
  if (request.tries < 1 || request.tries > max_rejection_tries) {
    throw InputError(fmt::format("tries must be from 1 to {}", with_commas(max_rejection_tries)));
  }
  if (request.bound && !(*request.bound > 0 && std::isfinite(*request.bound))) {
    throw InputError(fmt::format("the bound must be a positive number, not {}", *request.bound));
  }
}

/// To seven digits, so that what is printed is valid. Both densities add up to 1, so it is no less.
double rounded_up(double bound) {
  const double scale = std::pow(10, std::clamp(6 - std::floor(std::log10(bound)), 0.0, 6.0));
  return std::max(std::ceil(bound * scale) / scale, 1.0);
}

void settle_bound(const rejection::Ratio& ratio, const RejectRequest& request, Rejection& result) {
  const rejection::Peak peak = find_peak(ratio);
  const double least = std::exp(peak.log_ratio) * (1 - bound_tolerance);
  result.least_bound = rounded_up(least);
  result.bound = request.bound.value_or(result.least_bound);
  if (result.bound >= least) return;
  throw InputError(fmt::format(
      "the bound of {} is too small, and the draws would be biased: near x = {:.7g} the target's "
      "density is {} times the proposal's; give at least that, or no bound",
      result.bound, peak.at, result.least_bound));
}

void add_warnings(const rejection::Variate& target, Rejection& result) {
  if (result.interrupted) {
    result.warnings.push_back(
        fmt::format("The run was interrupted after {} tries.", with_commas(result.tries)));
  } else if (result.accepted < 2) {
    result.warnings.push_back(fmt::format(
        "Too few draws were accepted for a mean and an sd. Each takes about {:.3g} tries.",
        result.bound));
  }
  if (std::ranges::any_of(target.parts, &rejection::Part::has_infinite_variance)) {
    result.warnings.emplace_back(
        "The target has no finite variance, so the draws' sd, and perhaps their mean, will not "
        "settle however many there are.");
  }
}

}  // namespace

Rejection reject_on(const OpenDevice& open_device, const RejectRequest& request,
                    const Options& options) {
  const Stopwatch whole;
  check_request(request);
  const rejection::Ratio ratio(request);
  Rejection result;
  result.target = request.target;
  result.proposal = request.proposal;
  result.discrete = ratio.target().discrete;
  result.seed = options.seed;
  settle_bound(ratio, request, result);
  result.curves = curves_of(ratio, result.bound);

  if (options.progress && !options.progress({"compiling", 0})) throw Interrupted();
  const Stopwatch compiling;
  const rejection::RatioCode code = ratio.code();
  const std::unique_ptr<Device> device =
      open_device(code.source, static_cast<double>(request.tries) / tries_per_unit_of_work);
  result.seconds.compile = compiling.seconds();
  result.device = device->name();

  run_trials(*device, ratio, code.constants, request, options, result);
  add_warnings(ratio.target(), result);
  result.seconds.inference = whole.seconds() - result.seconds.compile;
  return result;
}

Rejection reject(const RejectRequest& request, const Options& options) {
  Rejection result;
  run_as_asked(options, {}, [&](const OpenDevice& open_device) {
    result = reject_on(open_device, request, options);
  });
  return result;
}

}  // namespace kilochain
