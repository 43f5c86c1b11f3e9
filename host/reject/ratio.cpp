#include "host/reject/ratio.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "host/model/emit.hpp"

namespace kilochain::rejection {
namespace {

using model::Expr;

constexpr double log_of_zero = -std::numeric_limits<double>::infinity();
/// The interpreter keeps every node's values, so it takes this many points at a time.
constexpr Eigen::Index batch_points = 2048;

/// A mixture whose components all have no density gives NaN.
Expr log_density_or_none(const Variate& variate, Expr x) {
  const Expr value = log_density(variate.distribution, x, false);
  return where(less(log_of_zero, value), value, x.constant(log_of_zero));
}

void check_coverage(const Variate& target, const Variate& proposal) {
  if (proposal.distribution.is_surveyed()) {
    throw InputError("only the target can be truncated; propose from the whole distribution");
  }
  if (target.discrete != proposal.discrete) {
    throw InputError(fmt::format("the target is {0}, so the proposal must be {0} too",
                                 target.discrete ? "discrete" : "continuous"));
  }
  std::vector<std::pair<double, double>> covered;
  for (const Part& part : proposal.parts) covered.emplace_back(part.low, part.high);
  std::ranges::sort(covered);
  // A whole number k stands for the interval from k to k + 1.
  const double extra = target.discrete ? 1 : 0;
  for (const Part& part : target.parts) {
    double reached = part.low;
    double resumes = part.high + extra;
    for (const auto& [low, high] : covered) {
      if (low <= reached) {
        reached = std::max(reached, high + extra);
      } else {
        resumes = std::min(resumes, low);
      }
    }
    if (reached >= part.high + extra) continue;
    throw InputError(fmt::format(
        "the proposal does not cover the target: it never gives values from {} to {}, which the "
        "target does, so no bound exists; widen the proposal",
        reached, resumes - extra));
  }
}

}  // namespace

Ratio::Ratio(const RejectRequest& request)
    : target_(read_variate(model_, "target", request.target)),
      proposal_(read_variate(model_, "proposal", request.proposal)),
      x_(model_.graph->leaf(model::Op::coordinate, 0, model::whole)),
      log_target_(log_density_or_none(target_, x_)),
      log_proposal_(log_density_or_none(proposal_, x_)) {
  check_coverage(target_, proposal_);
}

LogDensities Ratio::at(std::span<const double> points) const {
  const Eigen::Map<const Eigen::ArrayXd> all(points.data(), std::ssize(points));
  LogDensities logs{Eigen::ArrayXd(all.size()), Eigen::ArrayXd(all.size())};
  const model::Selection no_rows;
  model::Interpreter constants(no_rows);
  for (Eigen::Index first = 0; first < all.size(); first += batch_points) {
    const Eigen::Index count = std::min(batch_points, all.size() - first);
    model::Interpreter batch = constants.for_draws();
    batch.set(x_, all.segment(first, count));
    logs.target.segment(first, count) = batch(log_target_, count, 1);
    logs.proposal.segment(first, count) = batch(log_proposal_, count, 1);
  }
  return logs;
}

RatioCode Ratio::code() const {
  model::Posterior density;
  density.coordinates = {{x_, x_, std::nullopt}};
  density.order = {0};
  density.log_prior =
      where(less(log_of_zero, log_target_), log_target_ - log_proposal_, log_target_);
  density.log_likelihood = density.rounding_correction = x_.constant(0);
  const model::GeneratedCode generated = emit(density, 0);

  RatioCode code{generated.source};
  const model::Selection no_rows;
  model::Interpreter constants(no_rows);
  for (const Expr node : generated.constants.nodes()) code.constants.push_back(constants(node)(0));
  return code;
}

}  // namespace kilochain::rejection
