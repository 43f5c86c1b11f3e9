#include "host/model/exact_fit.hpp"

#include <fmt/format.h>

namespace kilochain::model {
namespace {

/// Of the largest value: about 50 units in its last place.
constexpr double rounding_share = 1e-14;

/// The distributions whose location differs from row to row, and whose one scale is fitted.
std::vector<const Distribution*> curves_of(const Observation& observation) {
  std::vector<const Distribution*> curves;
  if (observation.distribution.has(Effect::Kind::measured)) return curves;
  observation.distribution.any([&](const Distribution& part) {
    if (part.family == nullptr || part.family->location < 0) return false;
    const Expr scale = part.arguments[part.family->scale];
    if (part.arguments[part.family->location]->domain != whole && scale->varies &&
        scale->domain == whole) {
      curves.push_back(&part);
    }
    return false;
  });
  return curves;
}

}  // namespace

std::vector<std::string> find_exact_fits(TableModel& model, const Points& points) {
  std::vector<std::string> causes(points.rows());
  const Posterior& posterior = model.posterior();
  for (const Observation& observation : model.specification().observations) {
    for (const Distribution* curve : curves_of(observation)) {
      const Family& family = *curve->family;
      const Values& data =
          model.constants()(family.of_logarithm ? log(observation.value) : observation.value);
      const double rounding = rounding_share * data.isFinite().select(data.abs(), 0).maxCoeff();
      const Values scales = model.at(points)(
          posterior.in_coordinates(curve->arguments[family.scale]), points.rows(), 1);
      for (Eigen::Index i = 0; i < points.rows(); ++i) {
        if (!(scales(i) <= std::max(rounding, 1e-150))) continue;
        const Values location = model.at(Points(points.row(i)))(
            posterior.in_coordinates(curve->arguments[family.location]), 1, data.size());
        const auto exact = ((location - data).abs() <= 10 * std::max(rounding, 1e-150)).count();
        if (exact == 0) continue;
        causes[i] = fmt::format(
            "The distribution at {} fits {} of {} rows to 13 digits, so its scale is lost in "
            "rounding. Check that what is observed was not computed from the other columns. If "
            "its last digits matter, subtract a constant from it; if not, give the scale a prior "
            "with a lower bound.",
            syntax::place(model.specification().text, curve->span), exact, data.size());
      }
    }
  }
  return causes;
}

}  // namespace kilochain::model
