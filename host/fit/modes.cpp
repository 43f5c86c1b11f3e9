#include "host/fit/modes.hpp"

#include <algorithm>

namespace kilochain {
namespace {

using Eigen::Index;

/// Modes lighter than this are not listed.
constexpr double least_mode_weight = 0.002;

/// Parts that overlap are nearly always seen to in this many draws.
constexpr Index glanced_draws = 2048;

/// Each part's mode, named by one of its parts. Two parts are one mode if they share draws, or are
/// `alike`.
template <class Alike>
Eigen::ArrayXi join_parts(const Eigen::MatrixXd& shares, const Alike& alike) {
  const Index parts = shares.cols();
  const Eigen::VectorXd totals = shares.colwise().sum();
  const Eigen::MatrixXd shared = shares.transpose() * shares;
  Eigen::ArrayXi mode_of = Eigen::ArrayXi::LinSpaced(parts, 0, static_cast<int>(parts) - 1);
  for (Index a = 0; a < parts; ++a) {
    for (Index b = a + 1; b < parts; ++b) {
      if (shared(a, b) > 0.02 * std::min(totals(a), totals(b)) || (alike(a, b) && alike(b, a))) {
        mode_of = (mode_of == int{mode_of(b)}).select(int{mode_of(a)}, mode_of);
      }
    }
  }
  return mode_of;
}

bool has_one_mode(const Proposal& metric, const Draws& draws) {
  std::vector<Index> listed;
  for (Index part = 0; part < std::ssize(metric.components); ++part) {
    if (metric.components[part].weight > least_mode_weight / 2) listed.push_back(part);
  }
  if (listed.size() < 2) return true;
  const Eigen::ArrayXi mode_of = join_parts(metric.responsibilities(draws.thinned(glanced_draws)),
                                            [](Index, Index) { return false; });
  return (mode_of(listed) == mode_of(listed.front())).all();
}

}  // namespace

std::vector<Mode> find_modes(const Proposal& metric, const Draws& draws,
                             const std::vector<Parameter>& parameters) {
  if (has_one_mode(metric, draws)) return {};
  const Eigen::MatrixXd shares = metric.responsibilities(draws.positions);
  const Eigen::VectorXd weights = shares.colwise().mean();
  Eigen::MatrixXd values(shares.rows(), std::ssize(parameters));
  for (Index i = 0; i < values.cols(); ++i) {
    values.col(i) = Eigen::Map<const Eigen::MatrixXd>(parameters[i].draws.data(),
                                                      values.rows() / draws.chains, draws.chains)
                        .transpose()
                        .reshaped();
  }
  const Eigen::MatrixXd sums = shares.transpose() * values / shares.rows();
  const Eigen::MatrixXd means = weights.cwiseInverse().asDiagonal() * sums;
  // Parts that differ only in their labelling have the same reported values.
  const auto alike = [&](Index a, Index b) {
    const Eigen::ArrayXd variances = shares.col(a).transpose() *
                                     (values.rowwise() - means.row(a)).cwiseAbs2() /
                                     shares.col(a).sum();
    return ((means.row(a) - means.row(b)).transpose().array().square() <= variances).all();
  };
  const Eigen::ArrayXi mode_of = join_parts(shares, alike);
  std::vector<Mode> modes;
  for (int mode = 0; mode < shares.cols(); ++mode) {
    const Eigen::RowVectorXd member = (mode_of == mode).cast<double>();
    const double weight = member.dot(weights);
    const Eigen::RowVectorXd mean = member * sums / weight;
    if (weight >= least_mode_weight) modes.push_back({weight, {mean.begin(), mean.end()}});
  }
  std::ranges::sort(modes, std::greater(), &Mode::weight);
  if (modes.size() == 1) modes.clear();
  return modes;
}

}  // namespace kilochain
