#include "host/inference/swap_search.hpp"

#include <algorithm>

namespace kilochain {
namespace {

constexpr std::size_t most_swapped_peaks = 512;
/// A peak this much lower holds under 1% of the mass.
constexpr double negligible_drop = 5;

}  // namespace

void search_swaps(Target& target, PeakList& list, bool single_precision, RandomEngine& random) {
  std::vector<Eigen::VectorXd> done;
  while (done.size() < most_swapped_peaks && !list.overflows()) {
    const auto next = std::ranges::find_if(list.peaks(), [&](const Peak& peak) {
      return std::ranges::count(done, peak.shape.centre) == 0;
    });
    if (next == list.peaks().end()) return;
    done.push_back(next->shape.centre);
    const Points starts = target.model().unfolded_swaps(list.model_centre(*next), random);
    if (starts.rows() == 0) continue;
    list.expect_unfolded_labellings();
    list.add(climb(target, Extent::search_rows, single_precision, starts, target.prior_scale()));
  }
}

std::string doubt_about_swaps(Target& target, const Labellings& labellings, const Peak& peak,
                              RandomEngine& random) {
  const Points point =
      permuted(peak.shape.centre.transpose(), labellings.to_model()[peak.labelling]);
  const Points swapped = target.model().unfolded_swaps(point.transpose(), random);
  if (swapped.rows() == 0) return "";
  const double drop =
      target.model().log_prior(point)(0) - target.model().log_prior(swapped).maxCoeff();
  if (!(drop < negligible_drop)) return "";
  return "Components can trade places, and under priors with different bounds the chains stay in "
         "one labelling. Give the components the same bounds, or bounds that keep them apart.";
}

}  // namespace kilochain
