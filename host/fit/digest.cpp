#include "host/fit/digest.hpp"

#include <fmt/format.h>
#include <tbb/enumerable_thread_specific.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <bit>
#include <deque>
#include <numeric>
#include <set>
#include <utility>

#include "host/backend/side_by_side.hpp"
#include "host/diagnostics/summary.hpp"
#include "host/fit/balanced_batches.hpp"
#include "host/fit/divisions.hpp"
#include "host/fit/orbit_labels.hpp"
#include "host/predict/predict.hpp"

namespace kilochain {
namespace {

using Eigen::Index;

/// A row's probability varies from draw to draw by about 3 / sqrt(rows) at most, so long tables
/// need few draws to fix it to 0.003. The floor is for a component that holds few of the rows.
Index membership_draws(Index rows) {
  return std::clamp<Index>(1'500'000 / rows, std::clamp<Index>(128'000'000 / rows, 32, 256), 4096);
}

/// Rows that need a quadrature stop sooner, once batches of this many draws show them so fixed.
constexpr Index costly_batch = 64;

bool memberships_are_fixed(const Eigen::MatrixXf& totals, const Eigen::ArrayXXf& squares,
                           Index batches) {
  const auto n = static_cast<float>(batches);
  const float scatter = (squares - totals.array().square() / n).maxCoeff();
  return batches >= 4 && scatter / (n * (n - 1)) < std::pow(0.003 * costly_batch, 2);
}

void chain_after_chain(const double* draws, Index count, int chains, std::vector<double>& ordered) {
  ordered.resize(count);
  Eigen::Map<Eigen::MatrixXd>(ordered.data(), count / chains, chains) =
      Eigen::Map<const Eigen::MatrixXd>(draws, chains, count / chains).transpose();
}

void name_group(const model::TableModel& model, model::Domain domain, Index group,
                Parameter& parameter) {
  const int grouping = domain - model::first_grouping;
  parameter.parts.grouping = model.specification().grouping_name(domain, *model.selection().table);
  parameter.parts.group = model.selection().groupings[grouping].labels[group];
  parameter.name += fmt::format("[{}]", parameter.parts.group);
}

}  // namespace

Digest::Digest(model::TableModel& model, const Labellings& labellings, const Draws& draws,
               const Options& options)
    : model_(model), chains_(draws.chains) {
  // Folded draws are already a relabelling of the model's, and nearly always the one wanted.
  const bool orders_others = options.relabel && (!model.symmetries().orbits.empty() ||
                                                 !model.symmetries().unreported.empty());
  if (!options.relabel || options.follow_priors || orders_others) {
    RandomEngine random(options.seed, Stream::labels);
    points_ = labellings.scattered(labellings.unfolded(draws.positions, draws.labellings), random);
  } else if (model.specification().reported_mixture() != nullptr) {
    points_ = draws.positions;
  }

  as_drawn_ = model.parameters_at(points_.size() > 0 ? std::as_const(points_) : draws.positions);
  if (orders_others) {
    others_ordered_ = order_by_period(model, labellings.log_multiplicity() == 0, as_drawn_);
    others_ordered_ |= order_unreported_mixtures(model, as_drawn_);
  }
  if (model.specification().reported_mixture() != nullptr) {
    assignment_ = assign_labels(model, as_drawn_, options.follow_priors);
    relabelled_ = options.relabel && !model.exchanges().empty();
    if (relabelled_) moved_ = relabel(model.exchanges(), assignment_, as_drawn_);
  }
  unwrap_angles(model.specification(), moved_ ? *moved_ : as_drawn_);
  summarise(moved_ ? *moved_ : as_drawn_);
}

void Digest::summarise(const model::ParameterValues& drawn) {
  const model::Specification& specification = model_.specification();
  const Index count = drawn[0].rows();
  model::Interpreter derived = model_.constants().for_draws();
  std::set<int> given;
  std::deque<model::Values> computed;
  const auto values_of = [&](model::Expr value) -> const model::Values& {
    if (value->op == model::Op::parameter) return drawn[value->index];
    for (const int i : leaves_of({value}, model::Op::parameter)) {
      if (given.insert(i).second) derived.set(specification.unknowns[i].value, drawn[i]);
    }
    return computed.emplace_back(derived(value, count, model_.selection().size(value->domain)));
  };
  std::vector<int> nodes;
  std::vector<const double*> columns;
  for (const model::Quantity& quantity : specification.quantities) {
    const model::Domain domain = quantity.value->domain;
    const model::Values& values = values_of(quantity.value);
    for (Index item = 0; item < values.cols(); ++item) {
      Parameter& parameter = parameters_.emplace_back();
      parameter.name = quantity.name;
      parameter.parts = quantity.parts;
      if (domain != model::whole) name_group(model_, domain, item, parameter);
      parameter.derived = quantity.derived;
      parameter.draws.reserve(count);  // on the caller's heap, which is the one that will free it
      columns.push_back(values.col(item).data());
      nodes.push_back(quantity.value.id);
    }
  }
  tbb::enumerable_thread_specific<Summariser> summarisers(
      DrawShape{chains_, static_cast<int>(count / chains_), superchain_count});
  tbb::parallel_for(std::size_t{0}, parameters_.size(), [&](std::size_t i) {
    const Summary summary = summarisers.local()(std::span(columns[i], count));
    chain_after_chain(columns[i], count, chains_, parameters_[i].draws);
    parameters_[i].estimate = summary.estimate;
    parameters_[i].diagnostics = summary.diagnostics;
  });
  for (std::size_t i = 0; i < nodes.size(); ++i) known_[nodes[i]] = parameters_[i].estimate;
}

std::optional<Estimate> Digest::known(model::Expr value) const {
  if (const auto found = known_.find(value.id); found != known_.end()) return found->second;
  if (value->op != model::Op::subtract || constant_value(value.input(0)) != 1) return std::nullopt;
  // The first of two weights, 1 - w. The quantiles' levels are symmetric.
  std::optional<Estimate> rest = known(value.input(1));
  if (!rest) return rest;
  rest->mean = 1 - rest->mean;
  std::ranges::reverse(rest->quantiles);
  for (double& quantile : rest->quantiles) quantile = 1 - quantile;
  return rest;
}

std::vector<Component> Digest::components() {
  const model::Distribution& mixture = model_.specification().reported_mixture()->distribution;
  const auto values = component_values(mixture);
  model::Interpreter drawn = model_.at(as_drawn_);
  const auto estimate = [&](Index label, std::size_t which) {
    const auto moved = [&](const model::Exchange& exchange) {
      return std::ranges::count(exchange.components, label) > 0;
    };
    const std::optional<Estimate> summarised = known(values[label][which].expression);
    if (relabelled_ && summarised && std::ranges::any_of(model_.exchanges(), moved))
      return *summarised;
    std::vector<const model::Values*> sources;
    for (const auto& own : values)
      sources.push_back(which < own.size() ? &drawn(own[which].expression) : nullptr);
    std::vector<double> draws(assignment_.rows());
    for (Index draw = 0; draw < assignment_.rows(); ++draw) {
      const model::Values& source = *sources[assignment_(draw, label)];
      draws[draw] = source(source.size() == 1 ? 0 : draw);
    }
    return estimate_of(draws);
  };
  std::vector<Component> components;
  for (Index label = 0; label < std::ssize(values); ++label) {
    Component& component = components.emplace_back();
    component.family = mixture.components[label].name();
    component.weight = estimate(label, 0);
    for (std::size_t which = 1; which < values[label].size(); ++which) {
      component.arguments.push_back(
          {std::string(values[label][which].name), estimate(label, which)});
    }
  }
  return components;
}

/// 192 draws fix a landmark's mean to a fourteenth of its sd. Longer fits can afford more.
std::optional<Divisions> Digest::divisions(const std::vector<Component>& components) {
  const Index wanted = std::clamp<Index>(points_.rows() * (assignment_.cols() - 1) / 32, 192, 2048);
  const Eigen::ArrayXi chosen = spread_draws(std::min(points_.rows(), wanted));
  model::ParameterValues values;
  for (const model::Values& all : as_drawn_) values.emplace_back(all(chosen, Eigen::all));
  return find_divisions(model_, values, assignment_(chosen, Eigen::all), components);
}

Eigen::ArrayXi Digest::spread_draws(Index count) const {
  return Eigen::ArrayXi::NullaryExpr(count, [&](Index i) {
    return static_cast<int>(i * points_.rows() / count / chains_ * chains_ + i % chains_);
  });
}

Eigen::MatrixXf Digest::memberships(Target& target, bool single_precision) const {
  const Index count = assignment_.cols();
  Index draws = std::min(points_.rows(), membership_draws(model_.selection().size(model::per_row)));
  const bool is_costly =
      draws > costly_batch && target.plain_cost(Extent::all_rows) > target.cost(Extent::all_rows);
  if (is_costly) draws = static_cast<Index>(std::bit_floor(static_cast<std::size_t>(draws)));
  Points chosen(draws, points_.cols());
  std::vector<int> labels(draws * count);
  Eigen::ArrayXi spread = spread_draws(draws);
  if (is_costly) spread = in_balanced_batches(points_, spread, costly_batch);
  for (Index i = 0; i < draws; ++i) {
    const Index draw = spread(i);
    chosen.row(i) = points_.row(draw);
    for (int label = 0; label < count; ++label)
      labels[i * count + assignment_(draw, label)] = label;
  }
  const Index batch = std::min<Index>(draws, is_costly ? costly_batch : 512);
  Eigen::MatrixXf totals;
  Eigen::ArrayXXf squares =
      Eigen::ArrayXXf::Zero(is_costly ? target.rows(Extent::all_rows).row_count : 0, count);
  Population population(target, Extent::all_rows, static_cast<int>(batch));
  population.use_single_precision(single_precision);
  for (Index first = 0; first < draws; first += batch) {
    const Index size = std::min(batch, draws - first);
    Eigen::MatrixXf sums = population.sum_memberships<float>(
        chosen.middleRows(first, size),
        {labels.begin() + first * count, labels.begin() + (first + size) * count});
    if (is_costly) squares += sums.array().square();
    if (first > 0) sums += totals;
    totals = std::move(sums);
    if (is_costly && memberships_are_fixed(totals, squares, first / batch + 1)) break;
  }
  totals.array().colwise() /= totals.rowwise().sum().array().eval();
  return totals;
}

void Digest::classify(Target& target, const std::vector<int>& packed_row_of, bool single_precision,
                      Result& result) {
  if (assignment_.size() == 0) return;
  const Index count = assignment_.cols();
  Eigen::MatrixXf totals;
  side_by_side(
      target.is_shared(), [&] { totals = memberships(target, single_precision); },
      [&] {
        result.components = components();
        result.divisions = divisions(result.components);
      });
  Rows& rows = result.rows;
  rows.probabilities.resize(packed_row_of.size() * count);
  rows.component.resize(packed_row_of.size());
  const tbb::blocked_range<Index> all(0, std::ssize(packed_row_of), 1 << 14);
  tbb::parallel_for(all, [&](const tbb::blocked_range<Index>& part) {
    // Two passes, so that the first's scattered reads need not wait for one another.
    for (Index i = part.begin(); i < part.end(); ++i) {
      for (Index k = 0; k < count; ++k)
        rows.probabilities[i * count + k] = totals(packed_row_of[i], k);
    }
    for (Index i = part.begin(); i < part.end(); ++i) {
      const std::span own(&rows.probabilities[i * count], count);
      rows.component[i] = static_cast<std::uint8_t>(std::ranges::max_element(own) - own.begin());
    }
  });
  for (const std::uint8_t likeliest : rows.component) ++result.components[likeliest].rows;
}

Predictions Digest::predict(Target& target, Extent extent) {
  return make_predictions({target, extent, model_, chains_, moved_ ? *moved_ : as_drawn_, as_drawn_,
                           assignment_, relabelled_});
}

}  // namespace kilochain
