#include "host/model/refinement.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "host/model/tiled_nodes.hpp"

namespace kilochain::model {
namespace {

constexpr int most_checked_rows = 512;
constexpr int finer = 3;
/// In ln L. An error that differs between draws moves the posterior by about as many sds; one that
/// they share moves only the evidence.
constexpr double most_spread = 0.1;
constexpr double most_offset = 0.3;

}  // namespace

std::optional<std::string> find_coarse_quadrature(TableModel& model, const Points& draws) {
  const Specification& text = model.specification();
  for (std::size_t i = 0; i < text.observations.size(); ++i) {
    const Observation& observation = text.observations[i];
    const Expr term = observation.weighted(model.posterior().pointwise[i]);
    if (leaves_of({term}, Op::integral).empty()) continue;
    const long rows = model.selection().size(observation.domain());
    Tile tile{0, draws.rows(), run_of_rows(0, std::min<long>(rows, most_checked_rows))};
    for (int& row : tile.rows) row = static_cast<int>(row * rows / std::ssize(tile.rows));
    const auto log_likelihoods = [&](int refinement) -> Eigen::ArrayXd {
      const Values terms =
          TiledNodes(model.selection(), model.at(draws, refinement), {term})(tile)[0];
      return terms.rowwise().mean() * static_cast<double>(rows);
    };
    const Eigen::ArrayXd errors = log_likelihoods(1) - log_likelihoods(finer);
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
