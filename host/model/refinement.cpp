#include "host/model/refinement.hpp"

#include <fmt/format.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <cmath>

#include "host/model/tiled_nodes.hpp"

namespace kilochain::model {
namespace {

constexpr int most_checked_rows = 512;
constexpr int rows_in_a_tile = 128;
constexpr int finer = 3;
/// In ln L. An error that differs between draws moves the posterior by about as many sds; one that
/// they share moves only the evidence.
constexpr double most_spread = 0.1;
constexpr double most_offset = 0.3;
/// Errors that spread as much as is allowed are under this at two draws once in 600 times.
constexpr double no_error = 0.005;

/// At each draw, what the finer rules change in ln L, judged by some of the rows.
Eigen::ArrayXd ln_l_errors(TableModel& model, Expr term, long rows, const Points& draws) {
  const long checked = std::min<long>(rows, most_checked_rows);
  const long tiles = (checked + rows_in_a_tile - 1) / rows_in_a_tile;
  const TiledNodes usual(model.selection(), model.at(draws), {term});
  const TiledNodes refined(model.selection(), model.at(draws, finer), {term});
  Values errors(draws.rows(), tiles);
  tbb::parallel_for(0L, tiles, [&](long i) {
    Tile tile{0, draws.rows(), run_of_rows(i * checked / tiles, (i + 1) * checked / tiles)};
    for (int& row : tile.rows) row = static_cast<int>(row * rows / checked);
    errors.col(i) = (usual(tile)[0] - refined(tile)[0]).rowwise().sum();
  });
  return errors.rowwise().sum() * static_cast<double>(rows) / static_cast<double>(checked);
}

}  // namespace

std::optional<std::string> find_coarse_quadrature(TableModel& model, const Points& draws) {
  const Specification& text = model.specification();
  for (std::size_t i = 0; i < text.observations.size(); ++i) {
    const Observation& observation = text.observations[i];
    const Expr term = observation.weighted(model.posterior().pointwise[i]);
    if (leaves_of({term}, Op::integral).empty()) continue;
    const long rows = model.selection().size(observation.domain());
    const auto errors_at = [&](const Points& points) {
      return ln_l_errors(model, term, rows, points);
    };
    if ((errors_at(draws(Eigen::seqN(0, 2, draws.rows() / 2), Eigen::all)).abs() < no_error).all())
      continue;
    const Eigen::ArrayXd errors = errors_at(draws);
    const double spread = std::sqrt((errors - errors.mean()).square().mean());
    if (spread <= most_spread && std::abs(errors.mean()) <= most_offset) continue;
    return fmt::format(
        "The quadrature for the distribution at {} errs by {:.2g} in ln L. {}",
        syntax::place(text.text, observation.span), errors.abs().maxCoeff(),
        observation.distribution.has(Effect::Kind::selected)
            ? "The selection's probability changes too sharply for it; write a hard edge with "
              "truncate."
            : "Some rows lie too far out in its tails; give the model a component for outliers.");
  }
  return std::nullopt;
}

}  // namespace kilochain::model
