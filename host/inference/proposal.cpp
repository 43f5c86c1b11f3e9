#include "host/inference/proposal.hpp"

#include <tbb/parallel_for.h>

#include <Eigen/Cholesky>
#include <algorithm>
#include <boost/math/special_functions/gamma.hpp>
#include <cmath>
#include <numbers>

namespace kilochain {
namespace {

using Eigen::ArrayXd;
using Eigen::ArrayXXd;
using Eigen::Index;
using Eigen::MatrixXd;

constexpr double least_weight = 1e-5;
/// Successive draws of a chain are not independent; this is roughly how many make one that is.
constexpr double draws_per_independent = 2;

/// Noise in thousands of spokes adds up to no accepted jumps, so it is allowed for generously.
constexpr double spoke_doubt = 2;

/// James-Stein: keeps a share of a change whose squared size has this much noise in it.
template <class Vector>
void keep_trusted(Vector change, double noise) {
  const double size = change.squaredNorm();
  change *= size > noise ? 1 - noise / size : 0;
}

/// Two halves, side by side along the direction in which the component's draws are most skewed.
std::array<StudentComponent, 2> split(const StudentComponent& component, const Points& draws,
                                      const ArrayXd& share) {
  const Points z = component.shape.whiten(draws);
  const ArrayXd radius = squared_lengths(z);
  const Eigen::VectorXd direction =
      (z.transpose() *
       (share * (radius - static_cast<double>(z.cols())).min(radius.mean())).matrix())
          .normalized();
  std::array halves{component, component};
  for (int side = 0; side < 2; ++side) {
    Ellipsoid& shape = halves[side].shape;
    shape.centre += shape.factor * direction * (side == 0 ? -0.6 : 0.6);
    shape.stretch(MatrixXd::Identity(z.cols(), z.cols()) -
                  0.36 * direction * direction.transpose());
    halves[side].weight /= 2;
  }
  return halves;
}

}  // namespace

ArrayXd log_sum_exp(const ArrayXXd& terms) {
  if (terms.cols() == 1) return terms;
  const ArrayXd peak = terms.rowwise().maxCoeff();
  ArrayXd sum = ArrayXd::Zero(terms.rows());
  for (const auto& column : terms.colwise()) sum += (column - peak).max(-700).exp();
  return peak + sum.log();
}

double Proposal::log_normaliser(const StudentComponent& component) const {
  const auto d = static_cast<double>(component.shape.centre.size());
  using InDouble = boost::math::policies::policy<boost::math::policies::promote_double<false>>;
  return boost::math::lgamma((dof + d) / 2, InDouble()) -
         boost::math::lgamma(dof / 2.0, InDouble()) - d / 2 * std::log(dof * std::numbers::pi) -
         component.shape.log_determinant();
}

ArrayXd Proposal::log_terms(const StudentComponent& component, const ArrayXd& distances) const {
  const auto d = static_cast<double>(component.shape.centre.size());
  return std::log(component.weight) + log_normaliser(component) -
         (dof + d) / 2 * (1 + distances.min(1e300) / dof).log();
}

ArrayXXd Proposal::log_terms(const Points& points) const {
  ArrayXXd terms(points.rows(), std::ssize(components));
  tbb::parallel_for(Index{0}, terms.cols(), [&](Index m) {
    terms.col(m) = log_terms(components[m], components[m].shape.squared_distances(points));
  });
  return terms;
}

ArrayXXd Proposal::responsibilities(const Points& points) const {
  if (components.size() == 1) return ArrayXXd::Ones(points.rows(), 1);
  ArrayXXd terms = log_terms(points);
  terms.colwise() -= log_sum_exp(terms);
  return terms.max(-300).exp();
}

ArrayXd Proposal::log_densities(const Points& points) const {
  return log_sum_exp(log_terms(points));
}

/// The Student-t step, in whitened coordinates: a draw at squared distance r weighs
/// (dof + d) / (dof + r), so that no stray chain can pull the fit far.
void Proposal::update(StudentComponent& component, const Points& draws,
                      const ArrayXd& share) const {
  Ellipsoid& shape = component.shape;
  const auto d = static_cast<double>(draws.cols());
  const double independent = share.sum() / draws_per_independent;
  component.weight =
      std::max(share.mean(), std::min(component.weight, 1 / static_cast<double>(share.size())));
  component.weight = std::max(component.weight, least_weight);
  if (independent < 2 * static_cast<double>(shape.hubs()) + (shape.is_dense() ? 8 : 16)) return;

  std::vector<Index> own;
  for (Index i = 0; i < share.size(); ++i) {
    if (share(i) > 0.003) own.push_back(i);
  }
  Points z = shape.whiten(std::ssize(own) == draws.rows() ? draws : draws(own, Eigen::all).eval());
  ArrayXd weights = share(own) * (dof + d) / (dof + squared_lengths(z));
  weights /= weights.sum();
  Eigen::RowVectorXd mean = weights.matrix().transpose() * z;
  if (!mean.allFinite()) return;
  weights = weights.sqrt();
  for (Index i = 0; i < z.cols(); ++i) z.col(i) = (z.col(i).array() - mean(i)) * weights;

  const auto hubs = z.leftCols(shape.hubs());
  const auto spokes = z.rightCols(shape.spokes.size());
  const auto k = static_cast<double>(hubs.cols());
  const double spoke_noise = spoke_doubt * (d - k) / independent;
  keep_trusted(mean.head(hubs.cols()), k / independent);
  keep_trusted(mean.tail(spokes.cols()), spoke_noise);
  const MatrixXd unit = MatrixXd::Identity(hubs.cols(), hubs.cols());
  const MatrixXd among_hubs = hubs.transpose() * hubs;
  MatrixXd change = among_hubs - unit;
  keep_trusted(change.reshaped(), k * (k + 1) / independent);

  // Each spoke is regressed on the hubs, which are first made uncorrelated.
  MatrixXd slopes = spokes.transpose() * hubs;
  Eigen::VectorXd growth = spokes.colwise().squaredNorm();
  if (!shape.is_dense()) {
    const Eigen::LLT<MatrixXd> root(among_hubs);
    root.matrixL().solveInPlace(slopes.transpose());
    growth = ((growth - squared_lengths(slopes).matrix()).array() / (1 - k / share.sum())).log();
    keep_trusted(growth.col(0), 2 * spoke_noise);
    for (auto column : slopes.colwise()) keep_trusted(column, spoke_noise);
    root.matrixU().solveInPlace(slopes.transpose());
  }
  shape.centre = shape.colour(mean).transpose();
  shape.stretch(unit + change, slopes, growth.array().exp());
}

double Proposal::refit(const Points& draws, int iterations) {
  const std::vector<StudentComponent> before = components;
  for (int iteration = 0; iteration < iterations; ++iteration) {
    const ArrayXXd shares = responsibilities(draws);
    tbb::parallel_for(Index{0}, shares.cols(),
                      [&](Index m) { update(components[m], draws, shares.col(m)); });
  }
  double largest = 0;
  for (std::size_t m = 0; m < components.size(); ++m) {
    const Ellipsoid& old_shape = before[m].shape;
    const Ellipsoid& shape = components[m].shape;
    if (components[m].weight < 0.1) continue;
    const ArrayXd shift = (shape.centre - old_shape.centre).array() / shape.scale().array();
    const ArrayXd growth = (shape.scale().array() / old_shape.scale().array()).log();
    largest = std::max({largest, shift.abs().maxCoeff(), growth.abs().maxCoeff(),
                        std::abs(components[m].weight - before[m].weight)});
  }
  return largest;
}

void Proposal::refit_dof(const Points& draws) {
  std::vector<ArrayXd> distances;
  for (const StudentComponent& component : components)
    distances.push_back(component.shape.squared_distances(draws));
  const auto score = [&](int candidate) {
    dof = candidate;
    ArrayXXd terms(draws.rows(), std::ssize(components));
    for (Index m = 0; m < terms.cols(); ++m) terms.col(m) = log_terms(components[m], distances[m]);
    return log_sum_exp(terms).mean() - 0.005 * std::log2(candidate);
  };
  // In d dimensions it takes many times d degrees of freedom to come near a normal.
  const auto d = static_cast<int>(draws.cols());
  dof = d < 16 ? std::ranges::max({4, 8, 16, 40, 100}, {}, score)
               : std::ranges::max({4, 8, 16, 40, 100, 8 * d, 32 * d}, {}, score);
}

void Proposal::grow(const Points& draws, int most) {
  const Index half = draws.rows() / 2;
  const Points training = draws.topRows(half);
  const ArrayXXd shares = responsibilities(training);
  const auto d = static_cast<double>(draws.cols());
  const auto room =
      static_cast<std::size_t>(std::max(0, most - static_cast<int>(components.size())));

  std::vector<Index> order(components.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](Index m) { return -components[m].weight; });
  order.resize(std::min(order.size(), room));
  Proposal grown = *this;
  for (const Index m : order) {
    if (shares.col(m).sum() < 2 * d * (d + 3) + 100 || components[m].weight < 0.05) continue;
    const auto halves = split(components[m], training, shares.col(m));
    grown.components[m] = halves[0];
    grown.components.push_back(halves[1]);
  }
  if (grown.components.size() == components.size()) return;
  grown.refit(training, 12);
  Proposal kept = *this;
  kept.refit(training, 1);
  const Points held_out = draws.bottomRows(half);
  if (grown.log_densities(held_out).mean() > kept.log_densities(held_out).mean() + 0.01) {
    *this = std::move(grown);
    refit(draws, 3);
  }
}

Ellipsoid shape_of(const Points& points) {
  const Eigen::VectorXd centre = points.colwise().mean();
  const Eigen::VectorXd spread =
      (points.rowwise() - centre.transpose()).colwise().stableNorm() / std::sqrt(points.rows());
  Proposal whole{{{Ellipsoid::along_axes(centre, spread, centre.size())}}, 100};
  if (spread.minCoeff() > 0 && spread.allFinite()) whole.refit(points, 2);
  return whole.components[0].shape;
}

Proposal Proposal::covered(const Points& draws, double weight) const {
  const auto d = static_cast<int>(draws.cols());
  const Ellipsoid whole = shape_of(draws);
  if (!std::isfinite(whole.log_determinant())) return *this;
  Proposal result = *this;
  result.dof = std::min(dof, std::max(6, d));
  for (StudentComponent& component : result.components) component.weight *= 1 - weight;
  result.components.push_back({whole, weight});
  result.components.back().shape.factor *= 1 + 2 / std::sqrt(d);
  return result;
}

void Proposal::weigh_labellings(Model& model, const Labellings& labellings) {
  if (labellings.count() == 1) return;
  for (StudentComponent& component : components) {
    ArrayXd logs = labellings.log_priors(model, component.shape.centre);
    logs -= logs.maxCoeff();
    // The prior differs across the component, so a flatter copy covers what the centre misses.
    const ArrayXd sharp = logs.exp();
    const ArrayXd flat = (logs / 4).max(-30).exp();
    component.labellings = 0.9 * sharp / sharp.sum() + 0.1 * flat / flat.sum();
  }
}

kernels::ComponentLayout Proposal::layout() const {
  const Ellipsoid& first = components.front().shape;
  return {static_cast<int>(first.centre.size()), static_cast<int>(first.hubs())};
}

std::vector<double> Proposal::table() const {
  const auto boosted = [](const StudentComponent& c) {
    return c.weight + 0.1 * std::sqrt(c.weight);
  };
  double total = 0;
  for (const StudentComponent& component : components) total += boosted(component);
  const kernels::ComponentLayout layout = this->layout();

  std::vector<double> table(components.size() * layout.size());
  double* entry = table.data();
  double cumulative = 0;
  for (const StudentComponent& component : components) {
    const Ellipsoid& shape = component.shape;
    const Eigen::VectorXd scale = shape.scale();
    const double weight = boosted(component) / total;
    entry[kernels::ComponentLayout::log_constant] = std::log(weight) + log_normaliser(component);
    entry[kernels::ComponentLayout::cumulative_weight] = cumulative += weight;
    for (int i = 0; i < layout.dimension; ++i) {
      for (int j = 0; j < layout.left_of_diagonal(i); ++j)
        entry[layout.factor(i, j)] = shape.factor(i, j);
      entry[layout.diagonal(i)] =
          i < layout.hubs ? shape.factor(i, i) : shape.spokes(i - layout.hubs);
      entry[layout.skew(i)] = component.skews.size() > 0 ? component.skews(i) : 0;
      entry[layout.centre(i)] = shape.centre(i);
      entry[layout.inverse_diagonal(i)] = 1 / entry[layout.diagonal(i)];
      entry[layout.inverse_scale(i)] = 1 / scale(i);
    }
    entry += layout.size();
  }
  return table;
}

std::vector<double> Proposal::labelling_table() const {
  std::vector<double> table;
  for (const StudentComponent& component : components) {
    for (const double probability : component.labellings) table.push_back(std::log(probability));
    std::partial_sum(component.labellings.begin(), component.labellings.end(),
                     std::back_inserter(table));
  }
  return table;
}

}  // namespace kilochain
