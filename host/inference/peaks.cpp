#include "host/inference/peaks.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "host/inference/curvature.hpp"
#include "host/inference/rule.hpp"

namespace kilochain {
namespace {

/// Laplace's approximation can be several units off, so this is well below what would matter.
constexpr double least_relative_log_mass = -11;
constexpr int most_rule_rounds = 4;
/// Beyond this, the fine rule resolves any component that the search rows do.
constexpr int most_judging_rows = 32768;
/// Peaks within this log mass of the heaviest are not crowded out by its near copies.
constexpr double crowded_drop = 7;

/// An optimiser's guess at a peak's width can be far too small, so none this high is passed over.
constexpr double sure_drop = 5;

double log_volume(const Ellipsoid& shape) {
  return shape.log_determinant() +
         0.5 * static_cast<double>(shape.centre.size()) * std::log(2 * std::numbers::pi);
}

/// Each summit's index and its height on the `judge`'s rows, if there are any; highest first.
std::vector<std::pair<std::size_t, double>> judged(Target& target, std::optional<Extent> judge,
                                                   const std::vector<Summit>& summits) {
  std::vector<std::pair<std::size_t, double>> all;
  for (const Summit& summit : summits) all.emplace_back(all.size(), summit.log_density);
  if (!judge) return all;
  const Eigen::ArrayXd heights = Population(target, *judge, static_cast<int>(summits.size()))
                                     .evaluate(positions_of(summits), false)
                                     .log_density();
  for (auto& [i, height] : all) {
    if (const double found = heights(static_cast<Eigen::Index>(i)); std::isfinite(found))
      height = found;
  }
  std::ranges::stable_sort(all, {}, [](const auto& one) { return -one.second; });
  return all;
}

/// The index of the peak that lies nearest to a heavier one, in that one's sds.
Eigen::Index most_redundant(const std::vector<Peak>& peaks) {
  const Eigen::Index count = std::ssize(peaks);
  Points centres(count, peaks[0].shape.centre.size());
  for (Eigen::Index i = 0; i < count; ++i) centres.row(i) = peaks[i].shape.centre;
  Eigen::ArrayXd nearest = Eigen::ArrayXd::Constant(count, std::numeric_limits<double>::infinity());
  for (Eigen::Index lighter = count - 1; lighter > 0; --lighter) {
    const Ellipsoid& heavier = peaks[count - 1 - lighter].shape;
    nearest.tail(lighter) =
        nearest.tail(lighter).min(heavier.squared_distances(centres.bottomRows(lighter)));
  }
  return std::ranges::min_element(nearest.begin() + 1, nearest.end()) - nearest.begin();
}

}  // namespace

PeakList::PeakList(Target& target, bool single_precision)
    : target_(target),
      labellings_(target.dimension()),
      search_noise_(target.has(Extent::search_rows)
                        ? target.dimension() * target.mean_weight(Extent::search_rows)
                        : 0) {
  probe_on(Extent::search_rows);
  probes_->use_single_precision(single_precision);
  if (!target.has(Extent::search_rows) || target.searches_a_sample() ||
      target.model().exchangeable_sets().empty()) {
    return;
  }
  const bool is_long = target.rows(Extent::all_rows).row_count > most_judging_rows;
  judge_ = is_long ? Extent::fine_rule : Extent::all_rows;
}

void PeakList::probe_on(Extent extent) {
  const int d = target_.dimension();
  probes_ = std::make_unique<Population>(target_, extent, target_.is_dense() ? 2 * d : 1);
}

double PeakList::negligible_log_mass() const {
  if (peaks_.empty()) return -std::numeric_limits<double>::infinity();
  return std::ranges::max(peaks_, {}, &Peak::log_mass).log_mass + least_relative_log_mass -
         search_noise_;
}

void PeakList::add(const std::vector<Summit>& summits, int most_measurements) {
  const int d = target_.dimension();
  if (summits.empty()) return;
  const std::vector<std::string> collapses = target_.model().collapses(positions_of(summits));
  int measurements = 0;
  for (const auto& [i, height] : judged(target_, judge_, summits)) {
    const Summit& summit = summits[i];
    const double flattery = summit.log_density - height;
    if (collapses[i].empty() && height > highest_) {
      highest_ = height;
      stalled_ = !summit.settled;
    }
    if (!collapses[i].empty()) {
      if (!collapsed_) collapsed_ = summit;
    } else if (Peak* known = holder_of(summit)) {
      ++known->visits;
    } else if (!summit.settled && !peaks_.empty() &&
               summit.log_density < peaks_.front().log_density - 5) {
      continue;
    } else if ((height > highest_ - sure_drop ||
                summit.rough_log_mass() - flattery + 3 * d + 5 > negligible_log_mass()) &&
               ++measurements <= most_measurements) {
      insert(summit);
      peaks_.back().log_mass -= flattery;
    }
  }
  sort_and_trim();
}

void PeakList::insert(const Summit& summit) {
  insert(measure_peak(*probes_, summit, target_.hubs()), summit.log_density);
}

void PeakList::insert(const Ellipsoid& shape, double log_density) {
  if (peaks_.empty()) labellings_ = Labellings(target_.model(), shape.centre, shape.scale());
  peaks_.push_back(fold(shape, log_density));
}

Peak PeakList::fold(const Ellipsoid& shape, double log_density) const {
  Peak peak{shape, 0, log_density, log_density + log_volume(shape), 1};
  if (labellings_.folds()) peak.shape = shape.permuted(labellings_.folding(shape.centre));
  if (labellings_.count() > 1) {
    Model& model = target_.model();
    const Eigen::ArrayXd gains = labellings_.log_priors(model, peak.shape.centre) -
                                 model.log_prior(shape.centre.transpose())(0);
    peak.log_density += (gains - labellings_.log_weights()).maxCoeff(&peak.labelling);
    peak.log_mass += log_sum_exp(gains.transpose())(0);
  }
  return peak;
}

/// The peak whose slope the summit is on: near it, and no higher than that slope could be. A spike
/// that stands on a broad peak is too high to be part of it.
Peak* PeakList::holder_of(const Summit& summit) {
  const Points folded = labellings_.folded(summit.position.transpose());
  const double d = target_.dimension();
  const auto found = std::ranges::find_if(peaks_, [&](const Peak& peak) {
    const double distance = peak.shape.squared_distances(folded)(0);
    const double rise = summit.log_density - peak.log_density;
    return (distance < 3 + 0.5 * d && rise < 1) ||
           (distance < 25 + 3 * d && rise < -0.25 * distance);
  });
  return found == peaks_.end() ? nullptr : &*found;
}

int PeakList::rivals() const {
  const double least = negligible_log_mass() + 4 + 0.75 * search_noise_;
  return static_cast<int>(
      std::ranges::count_if(peaks_, [&](const Peak& peak) { return peak.log_mass > least; }));
}

int PeakList::leading_visits() const {
  int most = 0;
  for (const Peak& peak : peaks_) {
    if (peak.log_mass > peaks_.front().log_mass - 1.5) most = std::max(most, peak.visits);
  }
  return most;
}

bool PeakList::is_folded_mixture() const { return folds_all() && !target_.model().has_periods(); }

/// A mixture's chains find its lesser arrangements by themselves, through nudges.
std::size_t PeakList::most_peaks() const { return is_folded_mixture() ? 24 : 128; }

bool PeakList::overflows() const {
  return !folds_all() && peaks_.size() == most_peaks() &&
         peaks_.back().log_mass > peaks_.front().log_mass - 5;
}

void PeakList::sort_and_trim() {
  const double least = negligible_log_mass();
  std::erase_if(peaks_, [&](const Peak& peak) { return !(peak.log_mass >= least); });
  std::ranges::stable_sort(peaks_, {}, [](const Peak& peak) { return -peak.log_mass; });
  while (peaks_.size() > most_peaks() && is_folded_mixture()) {
    const double drop = peaks_.front().log_mass - peaks_.back().log_mass;
    peaks_.erase(drop > crowded_drop + std::sqrt(search_noise_)
                     ? peaks_.end() - 1
                     : peaks_.begin() + most_redundant(peaks_));
  }
  peaks_.resize(std::min(peaks_.size(), most_peaks()));
}

Eigen::VectorXd PeakList::model_centre(const Peak& peak) const {
  return permuted(peak.shape.centre.transpose(), labellings_.to_model()[peak.labelling])
      .transpose();
}

std::vector<Ellipsoid> PeakList::model_shapes() const {
  std::vector<Ellipsoid> shapes;
  for (const Peak& peak : peaks_)
    shapes.push_back(peak.shape.permuted(labellings_.to_model()[peak.labelling]));
  return shapes;
}

void PeakList::climb_again(Extent extent, bool single_precision) {
  Points starts(std::ssize(peaks_), target_.dimension());
  for (Eigen::Index i = 0; i < starts.rows(); ++i) starts.row(i) = model_centre(peaks_[i]);
  const Eigen::VectorXd scale = model_shapes().front().scale();
  const bool has_rivals = judge_ && peaks_.size() > 1 && extent != Extent::all_rows;
  if (has_rivals) {
    // The search rows' own errors can hide a place for a spare component that the table allows.
    const Points more = permuted(labellings_.with_spare_moved(peaks_[0].shape.centre),
                                 labellings_.to_model()[peaks_[0].labelling]);
    starts.conservativeResize(starts.rows() + more.rows(), Eigen::NoChange);
    starts.bottomRows(more.rows()) = more;
  }
  judge_ = has_rivals ? std::optional(Extent::all_rows) : std::nullopt;
  peaks_.clear();
  probe_on(extent);
  add(climb(target_, extent, single_precision, starts, 4 * scale));
}

/// The rule is fitted around the peaks and they are climbed again, until they stay among the points
/// that it was fitted at.
bool PeakList::move_by_fitted_rule(RandomEngine& random) {
  for (int round = 0; round < most_rule_rounds && !peaks_.empty(); ++round) {
    const std::vector<Ellipsoid> fitted = model_shapes();
    if (!fit_rule(target_, fitted, random)) return false;
    search_noise_ = 3 * std::sqrt(search_noise_);
    climb_again(Extent::fitted_rule, false);
    const auto has_stayed = [&](const Ellipsoid& peak) {
      return std::ranges::any_of(fitted, [&](const Ellipsoid& before) {
        return before.squared_distances(peak.centre.transpose())(0) < target_.dimension();
      });
    };
    if (std::ranges::all_of(model_shapes(), has_stayed)) return !peaks_.empty();
  }
  return false;
}

bool PeakList::move_by_rule() {
  RandomEngine random(target_.options().seed, Stream::checks);
  for (const Extent rule : {Extent::fitted_rule, Extent::fine_rule, Extent::coarse_rule}) {
    if (!target_.has(rule)) continue;
    if (rule != Extent::fitted_rule) search_noise_ = 0;
    climb_again(rule, false);
    if (rule == Extent::fitted_rule) return move_by_fitted_rule(random);
    return !peaks_.empty() && rule_holds(target_, rule, model_shapes(), random);
  }
  return false;
}

void PeakList::move_to_all_rows(bool single_precision) {
  if (peaks_.empty()) return;
  if (!target_.has(Extent::search_rows)) {
    RandomEngine random(target_.options().seed, Stream::checks);
    if (target_.has(Extent::fitted_rule)) fit_rule(target_, model_shapes(), random);
    return;
  }
  const std::vector<Peak> searched = peaks_;
  const Labellings searched_labellings = labellings_;
  const bool moved = move_by_rule();
  search_noise_ = 0;
  if (moved) {
    sort_and_trim();
    return;
  }
  peaks_ = searched;
  labellings_ = searched_labellings;
  climb_again(Extent::all_rows, single_precision);
}

}  // namespace kilochain
