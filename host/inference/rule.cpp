#include "host/inference/rule.hpp"

#include <Eigen/QR>
#include <algorithm>

#include "host/inference/precision.hpp"

namespace kilochain {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

/// In sds, so that the probes surround the draws to come.
constexpr double probe_spread = 1.5;
/// A miss of this much in the log likelihood is not worth moving the weights for.
constexpr double ignored_miss = 3e-4;
constexpr double useless_miss = 0.3;
constexpr double least_tilt = 0.05;
constexpr int tilting_steps = 32;
constexpr int most_chains_at_once = 1 << 14;

Points probes_around(const std::vector<Ellipsoid>& peaks, int each, RandomEngine& random) {
  Points probes(each * std::ssize(peaks), peaks.front().centre.size());
  for (Index i = 0; i < std::ssize(peaks); ++i) {
    const Eigen::RowVectorXd centre = peaks[i].centre;
    probes.middleRows(i * each, each) =
        (probe_spread * (peaks[i].normal_draws(each, random).rowwise() - centre)).rowwise() +
        centre;
  }
  return probes;
}

/// [probe][segment]: the log likelihood with that segment alone, and last with none. Each is a fit
/// of one population. The probes fill whole blocks.
MatrixXd segment_likelihoods(Target& target, const Points& probes) {
  const kernels::RowSet& rule = target.rows(Extent::fitted_rule);
  const auto chains = static_cast<int>(probes.rows());
  const int fits = std::clamp(most_chains_at_once / chains, 1, rule.segment_count + 1);
  Population population(target, Extent::fitted_rule, chains, fits);
  MatrixXd values(chains, rule.segment_count + 1);
  for (int first = 0; first < values.cols(); first += fits) {
    std::vector<kernels::RowSet> alone(fits, rule);
    for (int fit = 0; fit < fits; ++fit) {
      alone[fit].segment_count = first + fit < rule.segment_count ? 1 : 0;
      alone[fit].segments += std::min(first + fit, rule.segment_count - 1);
    }
    population.use_rows(alone);
    population.place(probes, {}, false);
    const Index count = std::min<Index>(fits, values.cols() - first);
    values.middleCols(first, count) =
        population.log_likelihoods().reshaped(chains, fits).leftCols(count);
  }
  return values;
}

/// Positive factors t near 1 with terms * t = totals. Each step is the least one that closes the
/// gap, by ridge regression; another follows if some factors have had to be raised.
VectorXd tilts_for(const MatrixXd& terms, const VectorXd& totals) {
  const Index probes = terms.rows();
  const Index segments = terms.cols();
  MatrixXd stacked(segments + probes, probes);
  stacked << terms.transpose(), ignored_miss * MatrixXd::Identity(probes, probes);
  const Eigen::HouseholderQR<MatrixXd> factors(stacked);
  const MatrixXd lower = factors.matrixQR().topRows(probes).transpose();
  VectorXd tilts = VectorXd::Ones(segments);
  for (int i = 0; i < tilting_steps; ++i) {
    VectorXd step = VectorXd::Zero(segments + probes);
    step.head(probes) = lower.triangularView<Eigen::Lower>().solve(totals - terms * tilts);
    step.applyOnTheLeft(factors.householderQ());
    tilts += step.head(segments);
    if (tilts.minCoeff() >= least_tilt) break;
    tilts = tilts.cwiseMax(2 * least_tilt);
  }
  return tilts;
}

}  // namespace

bool fit_rule(Target& target, const std::vector<Ellipsoid>& peaks, RandomEngine& random) {
  const int segments = target.rows(Extent::fitted_rule).segment_count;
  const int each = whole_blocks(rule_probes(target.dimension()));
  if (2 * each * std::ssize(peaks) > segments) return false;
  const Points probes = probes_around(peaks, each, random);
  Population whole(target, Extent::all_rows, kernels::block_chains);
  VectorXd totals(probes.rows());
  for (Index first = 0; first < probes.rows(); first += whole.count()) {
    whole.place(probes.middleRows(first, whole.count()), {}, false);
    totals.segment(first, whole.count()) = whole.log_likelihoods();
    target.report_or_stop("searching", 1);
  }
  target.tilt_rule(VectorXd::Ones(segments));
  MatrixXd terms = segment_likelihoods(target, probes);
  totals -= terms.col(segments);
  terms = (terms.leftCols(segments).colwise() - terms.col(segments)).eval();

  std::vector<Index> finite;
  for (Index i = 0; i < probes.rows(); ++i) {
    if (std::isfinite(totals(i)) && terms.row(i).allFinite()) finite.push_back(i);
  }
  if (2 * std::ssize(finite) < probes.rows()) return false;
  totals = totals(finite).eval();
  terms = terms(finite, Eigen::all).eval();
  // The others' differences from the first probe are far smaller than the values.
  totals.tail(totals.size() - 1).array() -= totals(0);
  terms.bottomRows(terms.rows() - 1).rowwise() -= terms.row(0);

  const VectorXd tilts = tilts_for(terms, totals);
  if (!((terms * tilts - totals).array().abs() < useless_miss).all()) return false;
  target.tilt_rule(tilts);
  return true;
}

bool rule_holds(Target& target, Extent rule, const std::vector<Ellipsoid>& peaks,
                RandomEngine& random) {
  const int each = std::max(2, kernels::block_chains / static_cast<int>(peaks.size()));
  Precision way{rule};
  return PrecisionCheck(target, Extent::all_rows, probes_around(peaks, each, random))
             .passes(way, useless_miss) &&
         std::abs(way.offset) < 1;
}

}  // namespace kilochain
