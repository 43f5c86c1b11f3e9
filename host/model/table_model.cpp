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
  symmetries_ = find_symmetries(model_, selection(), constants_);
  orbits_ = model_.fitted_orbits();
  const Stopwatch translation;
  // Anchors differ from one component to the next, and would hide the symmetry from the samplers.
  const bool completed = translation_->complete(exchanged_unknowns(symmetries_.all()),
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
  const std::vector<const Distribution*> mixtures = model_.mixtures();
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

Linearity TableModel::linearity() const { return linearity_of(model_); }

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
  const ParameterValues values = replace_each_orbit(model_, selection(), constants_,
                                                    parameters_at(point.transpose()), each, random);
  const Points moved =
      values.empty() ? Points(point.transpose()) : finite_coordinates_of(values, random);
  const Points swapped = unfolded_swaps(point, random);
  Points starts(moved.rows() + swapped.rows(), dimension());
  starts << moved, swapped;
  return starts;
}

Eigen::VectorXd TableModel::log_prior(const Points& points) {
  return at(points)(posterior_.log_prior, points.rows(), 1);
}

std::vector<std::string> TableModel::collapses(const Points& points) {
  return find_collapses(*this, points);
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
        "and this distribution's arguments",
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
