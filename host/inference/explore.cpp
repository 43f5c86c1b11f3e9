#include "host/inference/explore.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "host/backend/side_by_side.hpp"
#include "host/inference/anchoring.hpp"
#include "host/inference/bulk.hpp"
#include "host/inference/local_bests.hpp"
#include "host/inference/period_search.hpp"
#include "host/inference/regression.hpp"
#include "host/inference/swap_search.hpp"

namespace kilochain {
namespace {

using Eigen::ArrayXd;
using Eigen::Index;
using Eigen::VectorXd;

constexpr int island_count = 4;
/// Beyond this, islands of any affordable size do no more than supply starts.
constexpr int widest_tempered_dimension = 24;
/// The work, in rows, that a rugged posterior gets at the least and at the most.
constexpr double least_rugged_work = 2e8;
constexpr double most_rugged_work = 4e9;
/// However costly they are, it gets this many more batches of starts if it needs them.
constexpr int sure_batches = 12;
/// What the optimiser and the sorting of its summits add to each evaluation.
constexpr double work_of_a_step = 1000;
/// A peak that n optimisers reached has a rival as wide that none did, with probability 2^-n. It
/// takes more to convince where the peak's basin is one of very many.
constexpr int convincing_visits = 5;
constexpr int convincing_rare_visits = 16;
constexpr double rare_basin = 0.02;
/// These find a basin with a thousandth of the prior 98 times in 100.
constexpr int scanned_draws = 4096;
constexpr int most_scanned_dimension = 30;

class Explorer {
 public:
  Explorer(Target& target, int effort)
      : target_(target),
        model_(target.model()),
        random_(target.options().seed + effort - 1, Stream::search),
        width_(target.is_dense() ? effort * target.device().geometry().search_width : 1) {}

  /// Nothing if the search rows have shown themselves unfit to search on.
  std::optional<Exploration> run() {
    if (auto found = solve_regression(target_, random_)) return found;
    if (target_.has_groups() && !target_.is_dense() && !model_.has_periods()) {
      if (auto found = anneal_to_bulk(target_, random_)) {
        found->doubt = doubt_about_swaps(target_, found->labellings, found->peaks[0], random_);
        return found;
      }
    }
    draw_particles();
    if (!model_.anchored_ranges().empty()) {
      const std::vector<Summit> summits = climb_from(fresh_starts(32));
      if (!summits.empty()) anchor_coordinates(target_, summits.front());
      draw_particles();
    }
    Islands islands;
    PeakList list = first_pass(islands);
    list.add(climb_from(spread_sample(islands.particles.positions(), 32 * width_)));
    if (model_.has_periods()) plains_ = search_periods(target_, list, single_, random_);
    for (int batch = 0; !sample_misleads(list) && needs_more_starts(list, batch); ++batch) {
      const int doublings = std::clamp(batch - sure_batches / 2, 0, width_ > 1 ? 1 : 4);
      list.add(climb_from(fresh_starts((128 * width_) << doublings)));
    }
    if (sample_misleads(list)) return std::nullopt;
    search_swaps(target_, list, single_, random_);
    std::string doubt = plains_.empty() ? doubt_about(list) : "";
    if (doubt.empty() && list.collapsed() && !list.peaks().empty()) doubt = collapse_of(islands);
    list.move_to_all_rows(single_);
    if (list.peaks().empty() && target_.has(Extent::search_rows)) return std::nullopt;
    if (list.peaks().empty() && !list.collapsed()) model_.explain_zero_likelihood(particles_);
    // With nowhere else to go, the chains start in the collapse, and the run names it as the cause.
    if (list.peaks().empty()) list.insert(*list.collapsed());
    return Exploration{
        list.peaks(), list.labellings(), std::move(islands), cheapest_precision(list), doubt,
        plains_};
  }

 private:
  /// In float32, unless the peaks that it finds show that to be too rough.
  PeakList first_pass(Islands& islands) {
    const Points starts = fresh_starts(64 * width_);
    for (single_ = target_.callers_likelihood() == nullptr;; single_ = false) {
      PeakList list(target_, single_);
      // Each of the two pauses often for the host, so they share the cores better than they fill
      // them.
      side_by_side(
          target_.is_shared(), [&] { list.add(climb_from(starts)); },
          [&] {
            RandomEngine random(target_.options().seed, Stream::tempering);
            islands = temper(target_, particles_, {Extent::search_rows, single_, island_count, 1},
                             random);
          });
      if (!single_) return list;
      if (list.peaks().empty()) continue;
      checked_peaks_ = list.peaks().size();
      check_.emplace(target_, Extent::search_rows, draws_near(list));
      Precision way{Extent::search_rows, true, true};
      if (check_->passes(way, 0.02) && check_->keeps_gradients_in_single()) return list;
    }
  }

  /// The exact densities of the first pass serve again if no other peak or row has come in since.
  Precision cheapest_precision(const PeakList& list) {
    if (target_.callers_likelihood() != nullptr) return {};
    if (!check_ || !single_ || target_.has(Extent::search_rows) ||
        list.peaks().size() != checked_peaks_)
      check_.emplace(target_, Extent::all_rows, draws_near(list));
    return check_->cheapest();
  }

  void draw_particles() {
    const int size = target_.dimension() > widest_tempered_dimension
                         ? 64 * width_
                         : whole_blocks(std::min(6 * target_.dimension(), 128)) * width_;
    particles_ =
        model_.prior_draws(island_count * (target_.dimension() > 1000 ? 32 : size), random_);
    target_.set_prior_scale(robust_scale(particles_));
  }

  std::vector<Summit> climb_from(const Points& starts) {
    starts_ += static_cast<double>(starts.rows());
    return climb(target_, Extent::search_rows, single_, starts, target_.prior_scale());
  }

  static Points spread_sample(const Points& points, Index count) {
    count = std::min(count, points.rows());
    return points(Eigen::seqN(0, count, points.rows() / count), Eigen::all);
  }

  ArrayXd heights_of(const Points& points) {
    return Population(target_, Extent::search_rows, static_cast<int>(points.rows()))
        .evaluate(points, false)
        .log_density();
  }

  /// A caller's data cannot be seen, so a dense scan of the prior takes their place.
  Points informed_starts(int count) {
    if (target_.callers_likelihood() == nullptr) return model_.starts_at_data(count, random_);
    const int scanned = target_.dimension() <= most_scanned_dimension ? scanned_draws : 0;
    const Points pool = model_.prior_draws(std::max(scanned, 2 * count), random_);
    return local_bests(pool, heights_of(pool), count);
  }

  /// The likeliest of `pool` draws, in equal groups, so that they stay varied.
  Points best_of_groups(const Points& pool, Index count) {
    const ArrayXd heights = heights_of(pool);
    const Index size = pool.rows() / count;
    Points chosen(count, pool.cols());
    for (Index group = 0; group < count; ++group) {
      Index best = 0;
      heights.segment(group * size, size).maxCoeff(&best);
      chosen.row(group) = pool.row(group * size + best);
    }
    return chosen;
  }

  /// Half from the prior and half from the data. Where few have a finite density, more are tried.
  Points fresh_starts(int count) {
    Points starts(count, target_.dimension());
    starts << best_of_groups(model_.prior_draws(count / 2 * tries_, random_), count / 2),
        informed_starts(count / 2);
    return starts;
  }

  bool needs_more_starts(const PeakList& list, int batch) {
    if (list.peaks().empty()) {
      tries_ = std::min(4 * tries_, std::max(4, (1 << 18) / (width_ * 64 * target_.dimension())));
      return batch < 5;
    }
    if (!target_.is_dense() || model_.has_periods()) return false;
    if (list.stalled()) return batch < 2;
    const double work = static_cast<double>(target_.evaluations() - first_evaluation_) *
                        (target_.work(Extent::search_rows) + work_of_a_step) / width_;
    if (batch >= sure_batches && work > most_rugged_work) return false;
    const int visits = list.leading_visits();
    if (visits < rare_basin * starts_)
      return visits < convincing_rare_visits || work < least_rugged_work;
    // Among several rivals, the best peak so far says less of the best there is.
    return visits < convincing_visits || batch < std::min(list.rivals() - 2, 3);
  }

  /// Many peaks on a random sample of the rows may be peaks of its noise.
  bool sample_misleads(const PeakList& list) const {
    return target_.searches_a_sample() && !list.stalled() && list.peaks().size() > 2;
  }

  std::string doubt_about(const PeakList& list) const {
    if (list.stalled()) return "";
    if (list.overflows()) {
      return "The posterior has more separate modes than can be weighed; narrow the priors to the "
             "ones that matter.";
    }
    if (list.peaks().size() > 1 && !list.labellings().folds() && !model_.has_periods() &&
        target_.is_dense() && list.leading_visits() < convincing_visits) {
      return "The posterior is so rugged that the search seldom reached its best peak twice, and "
             "may have missed a better one; narrow the priors.";
    }
    return "";
  }

  /// Optimisers can collapse onto any tie. If most particles do too, the tied rows are a group of
  /// their own, and the peaks that remain misdescribe them.
  std::string collapse_of(const Islands& islands) {
    constexpr Index looked_at = 32;
    std::vector<std::string> causes =
        model_.collapses(spread_sample(islands.particles.positions(), looked_at));
    std::erase(causes, "");
    return 2 * std::ssize(causes) > looked_at ? causes.front() : "";
  }

  Points draws_near(const PeakList& list) {
    const std::vector<Peak>& peaks = list.peaks();
    const int each = std::max(4, 32 / static_cast<int>(peaks.size()));
    Points points(each * std::ssize(peaks), target_.dimension());
    for (Index i = 0; i < std::ssize(peaks); ++i) {
      points.middleRows(i * each, each) =
          permuted(peaks[i].shape.normal_draws(each, random_),
                   list.labellings().to_model()[peaks[i].labelling]);
    }
    return points;
  }

  Target& target_;
  Model& model_;
  RandomEngine random_;
  int width_;
  int tries_ = 4;
  double starts_ = 0;
  std::int64_t first_evaluation_ = target_.evaluations();
  bool single_ = false;
  Points particles_;
  std::optional<PrecisionCheck> check_;
  std::size_t checked_peaks_ = 0;
  std::vector<StudentComponent> plains_;
};

}  // namespace

Exploration explore(Target& target, int effort) {
  for (;; target.widen_search()) {
    if (auto found = Explorer(target, effort).run()) return std::move(*found);
  }
}

}  // namespace kilochain
