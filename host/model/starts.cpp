#include "host/model/starts.hpp"

#include <algorithm>
#include <cmath>

#include "host/model/seeding.hpp"
#include "host/model/simulator.hpp"

namespace kilochain::model {
namespace {

using Eigen::Index;

Values draw(const Distribution& prior, Interpreter& known, Index count, Index items,
            RandomEngine& random) {
  const Simulator simulate(prior);
  std::vector<Values> inputs;
  for (const Expr input : simulate.inputs()) inputs.push_back(known(input, count, items));
  return simulate(inputs, random);
}

/// Independent gamma draws, divided by their sum. A column for each element.
Values draw_simplex(std::span<const Unknown> elements, Interpreter& known, Index count,
                    RandomEngine& random) {
  Values logs(count, std::ssize(elements));
  for (Index k = 0; k < logs.cols(); ++k) {
    logs.col(k) = known(elements[k].prior.arguments[0], count, 1).unaryExpr([&](double shape) {
      return draw_log_gamma(shape, random);
    });
  }
  const Values gammas = (logs.colwise() - logs.rowwise().maxCoeff()).max(-700).exp();
  return gammas.colwise() / gammas.rowwise().sum();
}

void collect_bumps(const Distribution& distribution, Expr observed, Expr copies,
                   std::vector<Bump>& bumps) {
  if (distribution.limit) copies = copies * equal(*distribution.limit, 0);
  for (const Effect& effect : distribution.effects) {
    if (effect.kind != Effect::Kind::measured) continue;
    const Expr error = fabs(effect.arguments[0]) + fabs(effect.arguments[1]);
    copies = error->varies ? copies.constant(0) : copies * equal(error, 0);
  }
  for (const Distribution& component : distribution.components)
    collect_bumps(component, observed, copies, bumps);
  const Family* family = distribution.family;
  if (family == nullptr || family->location < 0) return;
  const Bump bump{family->of_logarithm ? log(observed) : observed,
                  distribution.arguments[family->location],
                  distribution.arguments[family->scale],
                  observed,
                  distribution.span,
                  copies};
  if (bump.location->domain == whole && bump.scale->domain == whole) bumps.push_back(bump);
}

/// The distance from `centre` to the nearest other value among 1 to 64 random rows.
double distance_to_neighbour(const Values& data, double centre, RandomEngine& random) {
  double nearest = std::numeric_limits<double>::infinity();
  for (long tries = 1L << random.index(7); tries > 0; --tries) {
    const double distance = std::abs(data(random.index(data.size())) - centre);
    if (distance > 0) nearest = std::min(nearest, distance);
  }
  return nearest;
}

/// Fewer components than this are soon placed right by chance.
constexpr int fewest_seeded = 4;

/// Moves every second start's components, if they are many and all on one column, onto its
/// clusters.
void seed_starts(const std::vector<Bump>& bumps, Interpreter& constants, Values& centres,
                 Values& widths, RandomEngine& random) {
  const auto alike = [&](const Bump& bump) {
    return bump.data == bumps[0].data && !bump.is_marginal;
  };
  if (std::ssize(bumps) < fewest_seeded || !std::ranges::all_of(bumps, alike)) return;
  for (Index start = 1; start < centres.rows(); start += 2) {
    const Seeds seeds =
        seed_clusters(constants(bumps[0].data), static_cast<int>(bumps.size()), random);
    centres.row(start) = seeds.centres;
    widths.row(start) = (seeds.widths > 0).select(seeds.widths, widths.row(start).transpose());
  }
}

}  // namespace

ParameterValues draw_from_prior(const Specification& model, const Selection& selection,
                                Interpreter& constants, int count, RandomEngine& random) {
  Interpreter known = constants.for_draws();
  ParameterValues values;
  Values simplex;
  for (int i = 0; i < std::ssize(model.unknowns); ++i) {
    const Unknown& unknown = model.unknowns[i];
    if (unknown.simplex_size > 0 && unknown.simplex_first == i) {
      simplex = draw_simplex(std::span(model.unknowns).subspan(i, unknown.simplex_size), known,
                             count, random);
    }
    values.push_back(
        unknown.simplex_size > 0
            ? Values(simplex.col(i - unknown.simplex_first))
            : draw(unknown.prior, known, count, selection.size(unknown.value->domain), random));
    known.set(unknown.value, values.back());
  }
  return values;
}

std::vector<Bump> bumps_of(const Specification& model) {
  std::vector<Bump> bumps;
  for (const Observation& observation : model.observations) {
    const std::size_t first = bumps.size();
    collect_bumps(observation.distribution, observation.value,
                  observation.weight.value_or(model.graph->literal(1)), bumps);
    for (Bump& bump : std::span(bumps).subspan(first))
      bump.is_marginal = observation.joint != nullptr;
  }
  return bumps;
}

std::optional<int> steer(const Specification& model, Interpreter& constants,
                         ParameterValues& values, Expr node, const Values& target,
                         const std::set<int>& spared) {
  std::vector<int> unknowns = leaves_of({node}, Op::parameter);
  std::erase_if(unknowns, [&](int unknown) { return spared.contains(unknown); });
  std::ranges::reverse(unknowns);
  Interpreter known = with_parameters(model, constants, values);
  for (const int unknown : unknowns) {
    if (model.unknowns[unknown].simplex_size > 0 || model.unknowns[unknown].value->domain != whole)
      continue;
    if (auto solution = known.solve(node, model.unknowns[unknown].value, target)) {
      values[unknown] = std::move(*solution);
      return unknown;
    }
  }
  return std::nullopt;
}

void move_to_data(const Specification& model, Interpreter& constants, ParameterValues& values,
                  RandomEngine& random) {
  const Index count = values[0].rows();
  std::vector<int> claims(values.size());
  // Where several bumps share a parameter, each gets its way in an equal share of the starts.
  const auto aim = [&](Expr node, const Values& target) {
    ParameterValues steered = values;
    const auto unknown = steer(model, constants, steered, node, target);
    if (!unknown) return;
    const int rivals = ++claims[*unknown];
    for (Index i = 0; i < count; ++i) {
      if (std::isfinite(steered[*unknown](i)) && random.index(rivals) == 0)
        values[*unknown](i) = steered[*unknown](i);
    }
  };
  std::map<std::size_t, std::vector<Index>> rows_at;
  const std::vector<Bump> bumps = bumps_of(model);
  Values centres(count, std::ssize(bumps));
  Values widths(count, std::ssize(bumps));
  for (Index k = 0; k < centres.cols(); ++k) {
    const Bump& bump = bumps[k];
    const Values& data = constants(bump.data);
    // All the marginals of a multi_normal start on one row.
    std::vector<Index>& rows = rows_at[bump.span.begin];
    if (!bump.is_marginal) rows.clear();
    while (std::ssize(rows) < count) rows.push_back(random.index(data.size()));
    for (Index i = 0; i < count; ++i) {
      centres(i, k) = data(rows[i] % data.size());
      widths(i, k) = distance_to_neighbour(data, centres(i, k), random);
    }
  }
  seed_starts(bumps, constants, centres, widths, random);
  for (Index k = 0; k < centres.cols(); ++k) {
    aim(bumps[k].location, centres.col(k));
    aim(bumps[k].scale, widths.col(k));
  }
}

}  // namespace kilochain::model
