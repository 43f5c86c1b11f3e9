#include "host/model/table_model.hpp"

#include <fmt/format.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <cmath>

#include "host/model/checks.hpp"
#include "host/model/collapse.hpp"
#include "host/model/linearity.hpp"
#include "host/model/orbit_starts.hpp"
#include "host/model/packing.hpp"
#include "host/model/starts.hpp"
#include "host/stopwatch.hpp"

namespace kilochain::model {
namespace {

using Eigen::Index;

inline constexpr int max_dimension = 100'000;

/// Anchors differ from one component to the next, and would hide the symmetry from the samplers.
std::set<int> exchanged_unknowns(const std::vector<Exchange>& exchanges) {
  std::set<int> all;
  for (const Exchange& exchange : exchanges) {
    for (const auto& member : exchange.unknowns) all.insert(member.begin(), member.end());
  }
  return all;
}

void collect_mixtures(const Distribution& distribution,
                      std::vector<const Distribution*>& mixtures) {
  if (!distribution.components.empty()) mixtures.push_back(&distribution);
  for (const Distribution& component : distribution.components)
    collect_mixtures(component, mixtures);
}

}  // namespace

TableModel::TableModel(Unchecked /*tag*/, const ModelText& text, const Table& table,
                       const RowChoice& choice, LikelihoodFrom source, Translations* kept)
    : translation_(translate(text, table, source, kept)),
      rows_(select_rows(model_, table, choice)),
      constants_(rows_.selection) {
  while (!complete_translation()) {
    rows_ = select_rows(model_, table, choice);
    constants_ = Interpreter(rows_.selection);
  }
}

bool TableModel::complete_translation() {
  exchanges_ = find_exchanges(model_, selection(), constants_);
  orbits_ = model_.fitted_orbits();
  orbit_exchanges_ = find_orbit_exchanges(model_, selection(), constants_);
  const Stopwatch translation;
  const bool completed = translation_->complete(exchanged_unknowns(all_exchanges()),
                                                find_circles(model_, selection(), constants_));
  translation_seconds_ = translation.seconds();
  return completed;
}

TableModel::TableModel(const ModelText& text, const Table& table, const RowChoice& choice,
                       LikelihoodFrom source, Translations* kept)
    : TableModel(Unchecked{}, text, table, choice, source, kept) {
  check_values(model_, selection(), constants_);
  if (const int count = code_.coordinates.size(selection()); count > max_dimension) {
    throw InputError(fmt::format("{}: on this table the model has {} parameters; the limit is {}",
                                 text.name, count, max_dimension));
  }
  check_mixture_weights();
}

void TableModel::check_mixture_weights() {
  std::vector<const Distribution*> mixtures;
  for (const Unknown& unknown : model_.unknowns) collect_mixtures(unknown.prior, mixtures);
  for (const Observation& observation : model_.observations) {
    collect_mixtures(observation.distribution, mixtures);
  }
  if (mixtures.empty()) return;
  RandomEngine random(0, Stream::checks);
  Interpreter drawn = at(draw_from_prior(model_, selection(), constants_, 4, random));
  for (const Distribution* mixture : mixtures) {
    for (const double total : drawn(reduce(Op::add, mixture->weights)).reshaped()) {
      if (std::abs(total - 1) > 1e-6) {
        throw model_.error(mixture->span,
                           fmt::format("the weights of a mixture must add up to 1, but these can "
                                       "add up to {:.6g}; write [1 - w, w], give them a dirichlet "
                                       "prior, or divide them by their sum",
                                       total));
      }
    }
  }
}

std::vector<Exchange> TableModel::all_exchanges() const {
  std::vector<Exchange> all = exchanges_;
  all.insert(all.end(), orbit_exchanges_.begin(), orbit_exchanges_.end());
  return all;
}

CoordinateRange TableModel::range_of(int unknown) const {
  const Expr leaf = posterior_.coordinates[unknown].leaf;
  return {code_.coordinates.offset(code_.coordinates.known_entry(leaf), selection()),
          selection().size(leaf->domain)};
}

std::vector<CoordinateRange> TableModel::last_grouping() const {
  const Domain last = code_.coordinates.nodes().back()->domain;
  std::vector<CoordinateRange> ranges;
  for (const int unknown : posterior_.order) {
    if (last != whole && model_.unknowns[unknown].value->domain == last) {
      ranges.push_back(range_of(unknown));
    } else if (!ranges.empty()) {
      return {};
    }
  }
  return ranges;
}

Linearity TableModel::linearity() const { return linearity_of(model_); }

int TableModel::shared_dimension() const {
  const std::vector<Expr>& leaves = code_.coordinates.nodes();
  return static_cast<int>(
      std::ranges::find_if(leaves, [](Expr leaf) { return leaf->domain != whole; }) -
      leaves.begin());
}

Interpreter TableModel::at(const Points& points, int refinement) {
  Interpreter interpreter = constants_.for_draws(refinement);
  for (int i = 0; i < std::ssize(posterior_.coordinates); ++i) {
    const auto [first, size] = range_of(i);
    interpreter.set(posterior_.coordinates[i].leaf, points.middleCols(first, size));
  }
  return interpreter;
}

/// In batches, so that the interpreter's intermediate values take little memory.
ParameterValues TableModel::parameters_at(const Points& points) {
  const Index batch = std::max<Index>(64, (1 << 14) / dimension() / 16 * 16);
  ParameterValues values;
  for (const Coordinate& coordinate : posterior_.coordinates)
    values.emplace_back(points.rows(), selection().size(coordinate.leaf->domain));
  const auto fill = [&](Index part) {
    const Index size = std::min(batch, points.rows() - part * batch);
    Interpreter interpreter = at(Points(points.middleRows(part * batch, size)));
    for (std::size_t i = 0; i < values.size(); ++i)
      values[i].middleRows(part * batch, size) = interpreter(posterior_.coordinates[i].value);
  };
  fill(0);  // which leaves the others no constant to compute
  tbb::parallel_for(Index{1}, std::max<Index>(1, (points.rows() + batch - 1) / batch), fill);
  return values;
}

Points TableModel::coordinates_of(const ParameterValues& values) {
  Points points(values[0].rows(), dimension());
  Interpreter known = constants_.for_draws();
  for (const int i : posterior_.order) {
    const Unknown& unknown = model_.unknowns[i];
    const Coordinate& coordinate = posterior_.coordinates[i];
    if (const auto square = coordinate.squared_radius) {
      known.set(*square, known.solve(coordinate.value, *square, values[i]).value());
      continue;
    }
    if (std::ranges::any_of(posterior_.directions,
                            [i](auto& d) { return d.circle.unknown == i; })) {
      known.set(coordinate.value, values[i]);
      continue;
    }
    Values u = unknown.simplex_size > 0
                   ? values[i].log()
                   : known.solve(coordinate.value, coordinate.leaf, values[i]).value();
    for (int k = 0; k < unknown.simplex_size; ++k) {
      u -= values[unknown.simplex_first + k].log() / unknown.simplex_size;
    }
    points.middleCols(range_of(i).first, u.cols()) = u;
    known.set(coordinate.leaf, std::move(u));
  }
  place_on_circles(known, points);
  return points;
}

void TableModel::place_on_circles(Interpreter& known, Points& points) const {
  for (const auto& [circle, from_value, centre] : posterior_.directions) {
    const auto [first, size] = range_of(circle.unknown);
    const Values direction = known(from_value, points.rows(), size);
    if (circle.radius < 0) {
      points.middleCols(first, size) = wrapped(direction);
      continue;
    }
    const Values radius =
        known(posterior_.coordinates[circle.radius].squared_radius.value()).sqrt();
    points.middleCols(range_of(circle.radius).first, size) = radius * direction.cos();
    points.middleCols(first, size) = radius * direction.sin();
  }
}

Points TableModel::finite_coordinates_of(const ParameterValues& values, RandomEngine& random) {
  Points points = coordinates_of(values);
  for (int i = 0; i < std::ssize(values); ++i) {
    const Unknown& unknown = model_.unknowns[i];
    if (unknown.simplex_size == 0 || unknown.simplex_first != i) continue;
    for (auto row : points.middleCols(range_of(i).first, unknown.simplex_size).rowwise()) {
      row.array() += simplex_offset_sd * random.normal();
    }
  }
  // Of a direction's copies, a turn apart, each is taken as often as its window says.
  for (const Direction& direction : posterior_.directions) {
    if (direction.circle.radius >= 0) continue;
    const auto [first, size] = range_of(direction.circle.unknown);
    const Values u = Values::NullaryExpr(points.rows(), size, [&] { return random.uniform(); });
    const Values noise = (u / (1 - u)).log() / window_steepness;
    points.middleCols(first, size) =
        noise + wrapped(points.middleCols(first, size).array() - noise);
  }
  // A very vague prior has mass where its values round to the edge of the support.
  for (double& u : points.reshaped()) {
    if (!std::isfinite(u))
      u = std::isnan(u) ? random.normal() : std::copysign(30 + random.normal(), u);
  }
  return points;
}

Points TableModel::prior_draws(int count, RandomEngine& random) {
  return finite_coordinates_of(draw_from_prior(model_, selection(), constants_, count, random),
                               random);
}

Points TableModel::starts_at_data(int count, RandomEngine& random) {
  ParameterValues values = draw_from_prior(model_, selection(), constants_, count, random);
  move_to_data(model_, constants_, values, random);
  return finite_coordinates_of(values, random);
}

std::vector<std::vector<int>> TableModel::orbit_coordinates() const {
  std::vector<std::vector<int>> all;
  for (const Orbit& orbit : orbits_) {
    std::vector<int> own;
    for (const int unknown : own_unknowns(orbits_, orbit)) {
      const auto [first, size] = range_of(unknown);
      for (int i = first; i < first + size; ++i) own.push_back(i);
    }
    if (!own.empty()) all.push_back(std::move(own));
  }
  return all;
}

Eigen::ArrayXXd TableModel::orbit_cycles(const Points& points) {
  Interpreter drawn = at(parameters_at(points));
  Eigen::ArrayXXd cycles(points.rows(), std::ssize(orbits_));
  for (Index i = 0; i < cycles.cols(); ++i) {
    const Values turns = drawn(orbits_[i].time / orbits_[i].period);
    cycles.col(i) = (turns.rowwise().maxCoeff() - turns.rowwise().minCoeff())
                        .replicate(points.rows() / turns.rows(), 1);
  }
  return cycles;
}

Points TableModel::starts_beside(const Eigen::VectorXd& point, int each, RandomEngine& random) {
  const ParameterValues base = parameters_at(point.transpose());

  ParameterValues values = replace_each_orbit(model_, selection(), constants_, base, each, random);
  // Where the priors' bounds differ, each order of the orbits is a peak of its own.
  for (const Exchange& exchange : orbit_exchanges_) {
    for (int member = 1; member < std::ssize(exchange.components); ++member) {
      ParameterValues swapped = base;
      exchange.swap_with_first(swapped, member);
      if (coordinates_of(swapped).allFinite()) append_draws(values, swapped);
    }
  }
  return values.empty() ? Points(point.transpose()) : finite_coordinates_of(values, random);
}

Eigen::VectorXd TableModel::log_prior(const Points& points) {
  return at(points)(posterior_.log_prior, points.rows(), 1);
}

std::vector<ExchangeableSet> TableModel::exchangeable_sets() {
  RandomEngine random(0, Stream::checks);
  const Points probe = Points::NullaryExpr(2, dimension(), [&] { return random.normal(); });
  const std::vector<Exchange> exchanges = all_exchanges();
  const ParameterValues values = exchanges.empty() ? ParameterValues() : parameters_at(probe);
  std::vector<ExchangeableSet> sets;
  for (const Exchange& exchange : exchanges) {
    ExchangeableSet set{{}, exchange.flip ? range_of(exchange.flip->unknown).first : -1};
    for (const std::vector<int>& unknowns : exchange.unknowns) {
      std::vector<int>& coordinates = set.coordinates.emplace_back();
      for (const int unknown : unknowns) {
        const auto [first, size] = range_of(unknown);
        for (int i = first; i < first + size; ++i) coordinates.push_back(i);
      }
    }
    if (&exchange - exchanges.data() >= std::ssize(exchanges_)) {
      const std::vector<int> own =
          leaves_of({orbits_[exchange.components[0]].period}, Op::parameter);
      const auto slot = std::ranges::find_first_of(exchange.unknowns[0], own);
      if (slot == exchange.unknowns[0].end()) continue;
      set.period = static_cast<int>(std::ranges::find(set.coordinates[0], range_of(*slot).first) -
                                    set.coordinates[0].begin());
    }
    // Priors with different bounds make a swap of coordinates differ from a swap of values.
    bool holds = true;
    for (int member = 1; holds && member < std::ssize(set.coordinates); ++member) {
      Points moved = probe;
      moved(Eigen::all, set.coordinates[0]) = probe(Eigen::all, set.coordinates[member]);
      moved(Eigen::all, set.coordinates[member]) = probe(Eigen::all, set.coordinates[0]);
      if (set.negated >= 0) moved.col(set.negated) *= -1;
      ParameterValues swapped = values;
      exchange.swap_with_first(swapped, member);
      holds = std::ranges::equal(swapped, parameters_at(moved), agree);
    }
    if (holds) sets.push_back(std::move(set));
  }
  return sets;
}

std::vector<std::string> TableModel::collapses(const Points& points) {
  return find_collapses(*this, points);
}

std::vector<CoordinateRange> TableModel::anchored_ranges() const {
  std::vector<CoordinateRange> ranges;
  for (int i = 0; i < std::ssize(posterior_.coordinates); ++i) {
    if (posterior_.coordinates[i].anchor) ranges.push_back(range_of(i));
  }
  for (const Direction& direction : posterior_.directions) {
    if (direction.centre) ranges.push_back(range_of(direction.circle.unknown));
  }
  return ranges;
}

void TableModel::anchor(const Eigen::VectorXd& point, const Eigen::VectorXd& slope,
                        const Eigen::VectorXd& curvature) {
  Interpreter here = at(Points(point.transpose()));
  std::vector<std::pair<Expr, Values>> settings;
  for (int i = 0; i < std::ssize(posterior_.coordinates); ++i) {
    const Coordinate& coordinate = posterior_.coordinates[i];
    if (!coordinate.anchor) continue;
    const auto [first, size] = range_of(i);
    const bool of_logarithm = model_.unknowns[i].prior.family->of_logarithm;
    const Values value = here(of_logarithm ? log(coordinate.value) : coordinate.value);
    const Values scale = here(coordinate.anchor->stretch, 1, size);
    const Values bend = curvature.segment(first, size).transpose();
    const Values estimate = value + scale * slope.segment(first, size).transpose().array() / bend;
    const Values precision = bend * (here(coordinate.anchor->noise, 1, size) / scale).square();
    const auto usable = bend > 1e-6 && estimate.isFinite() && precision.isFinite();
    settings.emplace_back(coordinate.anchor->precision, usable.select(precision, 0));
    settings.emplace_back(coordinate.anchor->estimate, usable.select(estimate, 0));
  }
  for (const Direction& direction : posterior_.directions) {
    const auto [first, size] = range_of(direction.circle.unknown);
    if (direction.centre)
      settings.emplace_back(*direction.centre, here(*direction.centre) +
                                                   point.segment(first, size).transpose().array());
  }
  constants_.forget();
  for (auto& [leaf, values] : settings) constants_.set(leaf, std::move(values));
}

void TableModel::explain_zero_likelihood(const Points& points) {
  if (model_.observations.empty()) {
    throw InputError(
        fmt::format("{}: the likelihood function gave no finite value at any draw from these "
                    "priors; check their ranges, and the order of the parameters",
                    model_.text.name));
  }
  const Index rows = selection().size(per_row);
  const Index count = std::clamp<Index>(1'000'000 / rows, 1, points.rows());
  Interpreter drawn = at(Points(points.topRows(count)));
  Index most = 0;
  std::string message = "no draw from the priors has a finite prior density; check their arguments";
  syntax::Span span = model_.unknowns.back().prior.span;
  for (std::size_t i = 0; i < model_.observations.size(); ++i) {
    const Expr term = posterior_.pointwise[i];
    Index row = 0;
    const Index failures = (!drawn(term).isFinite()).colwise().count().maxCoeff(&row);
    if (failures <= most) continue;
    most = failures;
    span = model_.observations[i].span;
    message = fmt::format(
        "no draw from the priors gives the data a finite likelihood{}; check the priors' ranges "
        "and "
        "this distribution's arguments",
        term->domain == per_row
            ? ", and it fails most often at " + selection().table->place(selection().rows[row])
            : "");
  }
  throw model_.error(span, message);
}

std::vector<double> TableModel::density_constants() {
  std::vector<double> all;
  for (const Expr node : code_.constants.nodes()) {
    const Values& values = constants_(node);
    all.insert(all.end(), values.data(), values.data() + values.size());
  }
  return all;
}

DensityInput TableModel::density_input(std::vector<int>& packed_row_of) {
  DensityInput input;
  input.slots = code_.slots.size(selection());
  if (model_.observations.empty()) {
    input.sums = kernels::SuppliedRows{dimension()}.size();
    return input;
  }
  const Observation* mixture = model_.reported_mixture();
  const RowPacker packer(code_, selection(), constants_,
                         (mixture != nullptr ? *mixture : model_.observations.front()).value,
                         mixture == nullptr);
  input.rows = packer.all(packed_row_of);
  input.one_column =
      selection().groupings.empty() && leaves_of(code_.columns, Op::column).size() == 1;
  packer.add_stand_ins(dimension(), input);
  input.total_weight = selection().size(per_row);
  for (const Grouping& grouping : selection().groupings) {
    input.group_sizes.push_back(static_cast<int>(grouping.labels.size()));
  }
  input.sums = code_.sums.size(selection());
  return input;
}

}  // namespace kilochain::model
