#include "host/predict/regression.hpp"

#include <algorithm>
#include <cmath>

#include "host/model/tiled_nodes.hpp"

namespace kilochain {
namespace {

using model::Expr;

constexpr int regression_points = 161;
constexpr Eigen::Index most_regression_rows = 2000;
constexpr Eigen::Index most_regression_draws = 2048;

/// A value for each row, with the ends of its error bar.
struct Barred {
  Expr value;
  Expr low;
  Expr high;
};

/// The median and one scale either side, or the mean of a count. Nothing for other families.
std::optional<Barred> centre_of(const model::Distribution& distribution) {
  const model::Family* family = distribution.family;
  if (family == nullptr) return std::nullopt;
  if (family->law == kernels::Law::poisson || family->law == kernels::Law::bernoulli) {
    return Barred{distribution.arguments[0], distribution.arguments[0], distribution.arguments[0]};
  }
  if (family->location < 0) return std::nullopt;
  const Expr location = distribution.arguments[family->location];
  const Expr scale = distribution.arguments[family->scale];
  const auto value = [&](Expr u) { return family->of_logarithm ? exp(u) : u; };
  return Barred{value(location), value(location - scale), value(location + scale)};
}

/// The columns and parameters by which an expression differs between rows.
std::vector<Expr> row_leaves(Expr root) {
  model::Graph& graph = *root.graph;
  std::vector<Expr> leaves;
  for (const int id :
       graph.closure({root}, [&](int id) { return graph[id].domain == model::whole; })) {
    const model::Node& node = graph[id];
    if (node.inputs.empty() && node.domain != model::whole && node.op != model::Op::blank) {
      leaves.push_back(graph.at(id));
    }
  }
  return leaves;
}

/// A latent value is shown where its prior puts it.
std::optional<Barred> shown_at(const model::Specification& model, Expr predictor) {
  if (predictor->op == model::Op::column) return Barred{predictor, predictor, predictor};
  if (predictor->op != model::Op::parameter) return std::nullopt;
  const std::optional<Barred> prior = centre_of(model.unknowns[predictor->index].prior);
  const bool measured = prior && !prior->low->varies && cells_read(prior->value).size() == 1;
  return measured ? prior : std::nullopt;
}

/// A scale is an error if the table fixes it, or if it differs by row other than with the
/// predictor.
Barred with_errors(const model::Observation& observation, const Barred& centre) {
  const Expr y = observation.value;
  const model::Distribution& distribution = observation.distribution;
  const auto errors =
      std::ranges::find(distribution.effects, model::Effect::Kind::measured, &model::Effect::kind);
  if (errors != distribution.effects.end()) {
    return {y, y - fabs(errors->arguments[0]), y + fabs(errors->arguments[1])};
  }
  if (centre.low == centre.value || distribution.family->of_logarithm) return {y, y, y};
  const Expr scale = distribution.arguments[distribution.family->scale];
  const bool is_scatter = scale->varies && row_leaves(centre.low) == row_leaves(centre.value);
  return is_scatter ? Barred{y, y, y} : Barred{y, y - scale, y + scale};
}

/// Whether the values are positive, and lie more evenly on a logarithmic axis.
bool suits_logarithms(std::vector<double> values) {
  std::ranges::sort(values);
  const double median = values[values.size() / 2];
  return values.front() > 0 && values.back() > 10 * values.front() &&
         std::abs(std::log(median / values.front()) / std::log(values.back() / values.front()) -
                  0.5) <
             std::abs((median - values.front()) / (values.back() - values.front()) - 0.5);
}

/// NaN if any draw is.
double quantile_of_draws(model::Values draws, double percent) {
  if (draws.hasNaN()) return std::nan("");
  double* const place =
      draws.data() + static_cast<long>(percent / 100 * static_cast<double>(draws.size()));
  std::nth_element(draws.data(), place, draws.data() + draws.size());
  return *place;
}

/// At most `most_regression_rows` of an expression's values, evenly among the rows, with every
/// parameter at its median.
std::vector<double> shown_rows(const FinishedRun& run, Expr cell) {
  model::ParameterValues medians;
  for (std::size_t i = 0; cell->varies && i < run.reported.size(); ++i) {
    const model::Values& all = run.reported[i];
    medians.emplace_back(model::Values::NullaryExpr(
        1, all.cols(), [&](Eigen::Index item) { return quantile_of_draws(all.col(item), 50); }));
  }
  const Expr by_row = cell.graph->make(model::Op::gather, {cell});
  const int rows = run.model.selection().size(model::per_row);
  const model::Values all = cell->varies ? run.model.at(medians)(by_row, 1, rows)
                                         : run.model.constants()(by_row, 1, rows);
  std::vector<double> shown(std::min(all.size(), most_regression_rows));
  for (Eigen::Index i = 0; i < std::ssize(shown); ++i)
    shown[i] = all(i * all.size() / std::ssize(shown));
  return shown;
}

RegressionAxis axis_of(const FinishedRun& run, std::string name, const Barred& cells) {
  RegressionAxis axis{std::move(name), false, shown_rows(run, cells.value),
                      shown_rows(run, cells.low), shown_rows(run, cells.high)};
  axis.logarithmic = suits_logarithms(axis.values);
  return axis;
}

std::string predictor_name(const FinishedRun& run, Expr predictor, const Barred& shown) {
  const int column = cells_read(shown.value)[0];
  const model::Expr cell = predictor.graph->leaf(model::Op::column, column, model::per_row);
  const auto same = [](double a, double b) { return !(std::abs(a - b) > 1e-9 * std::abs(b)); };
  return std::ranges::equal(shown_rows(run, shown.value), shown_rows(run, cell), same)
             ? run.model.selection().table->columns()[column].name()
             : run.model.specification().unknowns[predictor->index].name;
}

/// `curves` are the centre and perhaps its scatter, in terms of the probe.
void add_regression_curves(const FinishedRun& run, const std::vector<Expr>& curves,
                           Regression& result) {
  const Eigen::Index draws = std::min(run.draws(), most_regression_draws);
  model::ParameterValues some;
  for (const model::Values& all : run.reported) {
    some.emplace_back(all(Eigen::seqN(0, draws, run.draws() / draws), Eigen::all));
  }
  const model::TiledNodes nodes(run.model.selection(), run.model.at(some), curves);
  const auto [first, last] = std::ranges::minmax(result.x.values);
  for (const double share : Eigen::ArrayXd::LinSpaced(regression_points, 0, 1)) {
    const double x = result.x.logarithmic ? first * std::pow(last / first, share)
                                          : std::lerp(first, last, share);
    const std::vector<model::Values> values = nodes({0, draws, {0}, x});
    result.curve_x.push_back(x);
    for (std::size_t level = 0; level < quantile_percents.size(); ++level) {
      result.curve[level].push_back(quantile_of_draws(values[0], quantile_percents[level]));
    }
    for (std::size_t side = 1; side < values.size(); ++side) {
      result.scatter[side - 1].push_back(quantile_of_draws(values[side], 50));
    }
  }
}

}  // namespace

std::optional<Regression> regression_of(const FinishedRun& run) {
  model::TableModel& model = run.model;
  const model::Specification& text = model.specification();
  if (text.observations.empty() || !model.orbits().empty()) return std::nullopt;
  const model::Observation& observation = text.observations[0];
  const std::optional<Barred> centre = centre_of(observation.distribution);
  if (!centre || !centre->value->varies || observation.value->domain == model::whole) return {};
  const std::vector<Expr> predictors = row_leaves(centre->value);
  const auto shown = predictors.size() == 1 ? shown_at(text, predictors[0]) : std::nullopt;
  if (!shown) return std::nullopt;

  const Expr probe = probe_leaf(*text.graph);
  const auto at_probe = [&](Expr curve) {
    return text.graph->substitute(curve, [&](Expr x) -> std::optional<Expr> {
      if (x->domain == model::whole) return x;
      if (x->op == model::Op::blank) return x.constant(0);
      return x == predictors[0] ? std::optional(probe) : std::nullopt;
    });
  };
  std::vector<Expr> curves{at_probe(centre->value)};
  // A column that indexes groups is no continuous predictor.
  const auto is_grouped = [&](int id) { return (*text.graph)[id].domain >= model::first_grouping; };
  if (std::ranges::any_of(text.graph->closure(curves), is_grouped)) return std::nullopt;
  const model::Family& family = *observation.distribution.family;
  if (family.scale >= 0 && observation.distribution.arguments[family.scale]->varies &&
      row_leaves(centre->low) == predictors) {
    curves.insert(curves.end(), {at_probe(centre->low), at_probe(centre->high)});
  }

  Regression result{.x = axis_of(run, predictor_name(run, predictors[0], *shown), *shown),
                    .y = axis_of(run, observation.name, with_errors(observation, *centre))};
  const auto is_finite = [](double x) { return std::isfinite(x); };
  if (!std::ranges::all_of(result.x.values, is_finite) ||
      std::ranges::min(result.x.values) == std::ranges::max(result.x.values)) {
    return std::nullopt;
  }
  for (const double flag :
       shown_rows(run, observation.distribution.limit.value_or(probe.constant(0)))) {
    result.limits.push_back(static_cast<int>(flag));
  }
  add_regression_curves(run, curves, result);
  return result;
}

}  // namespace kilochain
