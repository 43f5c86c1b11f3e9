#include "host/inference/period_search.hpp"

#include <algorithm>
#include <cmath>

#include "host/inference/plains.hpp"

namespace kilochain {
namespace {

/// Periods whose cycles over the series differ by less than this are one period.
constexpr double cycle_resolution = 0.5;
/// The same periods are tried again from a summit this much higher, since its residuals differ.
constexpr double worthwhile_gain = 2;
/// After the last gain it tries this many more, in case two periods must change together, and more
/// of those that are nearly as high as the best.
constexpr int sure_bases = 3;
constexpr int most_rival_bases = 8;
constexpr double rival_drop = 8;
constexpr std::size_t most_bases = 100;

/// The summits from which the search goes on.
class Bases {
 public:
  void offer(Model& model, const std::vector<Summit>& summits) {
    if (summits.empty()) return;
    Eigen::ArrayXXd cycles = model.orbit_cycles(positions_of(summits));
    for (Eigen::Index i = 0; i < cycles.rows(); ++i) {
      Base& base =
          waiting_.emplace_back(Base{summits[i].position, summits[i].log_density, cycles.row(i)});
      std::ranges::sort(base.cycles);
    }
    std::ranges::stable_sort(waiting_, {}, &Base::height);
  }

  /// The highest with new periods, while that may still lead to a peak that matters.
  std::optional<Eigen::VectorXd> next() {
    std::erase_if(waiting_, [&](const Base& base) {
      return std::ranges::any_of(given_, [&](const Base& given) {
        return base.height < given.height + worthwhile_gain &&
               !((base.cycles - given.cycles).abs() > cycle_resolution).any();
      });
    });
    if (waiting_.empty() || given_.size() == most_bases) return std::nullopt;
    const Base& best = waiting_.back();
    const double gain =
        given_.empty() ? 2 : best.height - std::ranges::max(given_, {}, &Base::height).height;
    since_gain_ = gain > 1 ? 0 : since_gain_ + 1;
    if (since_gain_ >= (gain > -rival_drop ? most_rival_bases : sure_bases)) return std::nullopt;
    given_.push_back(best);
    return best.position;
  }

 private:
  struct Base {
    Eigen::VectorXd position;
    double height;
    Eigen::ArrayXd cycles;  ///< in order, so the same under any labelling
  };

  std::vector<Base> waiting_;  ///< the highest last
  std::vector<Base> given_;
  int since_gain_ = 0;
};

}  // namespace

std::vector<StudentComponent> search_periods(Target& target, PeakList& list, bool single_precision,
                                             RandomEngine& random) {
  Model& model = target.model();
  const auto climb_beside = [&](const Eigen::VectorXd& base, int each) {
    return climb(target, Extent::search_rows, single_precision,
                 model.starts_beside(base, each, random), target.prior_scale());
  };
  Bases bases;
  for (const Peak& peak : list.peaks())
    bases.offer(model, {{list.model_centre(peak), {}, peak.log_density}});
  while (const auto base = bases.next()) {
    const std::vector<Summit> summits = climb_beside(*base, 32);
    bases.offer(model, summits);
    list.add(summits);
  }
  if (list.peaks().empty() || !target.is_dense()) return {};
  std::vector<StudentComponent> plains = find_plains(target, list, single_precision, random);
  // Chains stick on any high bump of a plain that the proposal does not know.
  if (!plains.empty()) list.add(climb_beside(list.model_centre(list.peaks().front()), 256), 128);
  return plains;
}

}  // namespace kilochain
