// The score is a smooth curve plus a ragged part that depends on where the edges fall, so a local
// search stops early, and trying every count costs n^2. This one scores a ladder of counts, gives
// each gap in it a ceiling, and opens the gaps whose ceilings exceed the best score, highest first.
#include "host/histogram/bin_search.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <queue>

#include "host/histogram/bin_resonance.hpp"

namespace kilochain::histogram {
namespace {

/// Counts up to this are all tried: with few bins the ceilings are unreliable, and trials cheap.
constexpr std::size_t first_rung = 128;
constexpr double rung_ratio = 1.25;
/// A gap that holds more work than this, in occupied bins, is sampled before it is searched.
constexpr double affordable_work = 2e7;
constexpr std::size_t sampled_parts = 16;
/// The raggedness of 15 scores is about 2.3 sds, so this many times it is about nine.
constexpr double ragged_room = 4;
constexpr std::size_t resonances_tried = 16;
constexpr std::size_t scored_together = 16;
/// A gap with less work than this is not worth sifting.
constexpr double least_sifted_work = 1e6;
/// Waking another thread is not worth less work than this.
constexpr double least_parallel_work = 2e5;

/// The counts strictly between two that have been tried.
struct Gap {
  Trial low;
  Trial high;
  double ceiling;
  bool screened = false;  ///< for resonances, which are too narrow for a sample to find

  std::size_t size() const { return high.bins - low.bins - 1; }
  double work() const { return static_cast<double>(size() * high.occupied); }
  bool operator<(const Gap& other) const { return ceiling < other.ceiling; }
};

std::vector<std::size_t> counts_from(std::size_t first, std::size_t how_many) {
  std::vector<std::size_t> counts(how_many);
  std::iota(counts.begin(), counts.end(), first);
  return counts;
}

/// Calls `work(first, how_many)` for each batch of the counts.
template <class Work>
void in_batches(const std::vector<std::size_t>& counts, std::size_t batch, Work work) {
  const auto one = [&](std::size_t first) { work(first, std::min(batch, counts.size() - first)); };
  if (std::accumulate(counts.begin(), counts.end(), 0.0) < least_parallel_work) {
    for (std::size_t first = 0; first < counts.size(); first += batch) one(first);
  } else {
    tbb::parallel_for(std::size_t{0}, counts.size(), batch, one);
  }
}

template <class Function>
auto for_each_count(const std::vector<std::size_t>& counts, Function function) {
  std::vector<decltype(function(0))> results(counts.size());
  in_batches(counts, 1, [&](std::size_t i, std::size_t) { results[i] = function(counts[i]); });
  return results;
}

double on_line(const Trial& left, const Trial& right, std::size_t bins) {
  return std::lerp(
      left.score, right.score,
      static_cast<double>(bins - left.bins) / static_cast<double>(right.bins - left.bins));
}

/// The greatest distance of a score from the line through its neighbours.
double raggedness(const std::vector<Trial>& trials) {
  double most = 0;
  for (std::size_t i = 1; i + 1 < trials.size(); ++i) {
    const double expected = on_line(trials[i - 1], trials[i + 1], trials[i].bins);
    most = std::max(most, std::abs(trials[i].score - expected));
  }
  return most;
}

class Searcher {
 public:
  explicit Searcher(const BinScorer& scorer) : scorer_(scorer) { found_.best = scorer.score(1); }

  std::vector<Trial> try_counts(const std::vector<std::size_t>& counts) {
    std::vector<Trial> trials(counts.size());
    in_batches(counts, scored_together, [&](std::size_t first, std::size_t how_many) {
      std::ranges::copy(scorer_.scores(std::span(counts).subspan(first, how_many)), &trials[first]);
    });
    for (const Trial& trial : trials) {
      found_.trials.push_back(trial);
      work_ += static_cast<double>(trial.work);
      Trial& best = found_.best;
      if (trial.score > best.score || (trial.score == best.score && trial.bins < best.bins)) {
        best = trial;
      }
    }
    return trials;
  }

  void climb_ladder(std::size_t most) {
    std::vector<std::size_t> counts{first_rung};
    while (counts.back() < most) {
      const double next = rung_ratio * static_cast<double>(counts.back());
      counts.push_back(std::min(static_cast<std::size_t>(next), most));
    }
    const std::vector<Trial> rungs = try_counts(counts);
    const auto room = for_each_count(counts, [&](std::size_t m) { return scorer_.headroom(m); });
    for (std::size_t i = 1; i < rungs.size(); ++i) {
      gaps_.push({rungs[i - 1], rungs[i],
                  std::max(rungs[i - 1].score + room[i - 1], rungs[i].score + room[i])});
    }
  }

  void open_gaps(double budget) {
    while (!gaps_.empty() && gaps_.top().ceiling >= found_.best.score) {
      found_.complete = work_ < budget;
      if (!found_.complete) return;
      const Gap gap = gaps_.top();
      gaps_.pop();
      if (gap.work() > affordable_work && gap.size() > 4 * sampled_parts) {
        if (!gap.screened) {
          try_counts(resonant_counts(scorer_, gap.low.bins, gap.high.bins, resonances_tried));
        }
        sample(gap);
      } else if (!sift(gap)) {
        try_counts(counts_from(gap.low.bins + 1, gap.size()));
      }
    }
  }

  BinSearch finish() {
    std::ranges::sort(found_.trials, {}, &Trial::bins);
    const auto repeats = std::ranges::unique(found_.trials, {}, &Trial::bins);
    found_.trials.erase(repeats.begin(), repeats.end());
    return std::move(found_);
  }

 private:
  /// A gap's ends, and trials that divide it. Even steps could keep time with the data.
  std::vector<Trial> divide(const Gap& gap) {
    const double step = static_cast<double>(gap.size() + 1) / sampled_parts;
    std::vector<std::size_t> counts;
    for (double part = 1; part < sampled_parts; ++part) {
      const double jitter = 0.5 * std::fmod(part * part * std::numbers::phi, 1) - 0.25;
      counts.push_back(gap.low.bins + static_cast<std::size_t>((part + jitter) * step));
    }
    std::vector<Trial> trials = try_counts(counts);
    trials.insert(trials.begin(), gap.low);
    trials.push_back(gap.high);
    return trials;
  }

  void sample(const Gap& gap) {
    const std::vector<Trial> trials = divide(gap);
    const double room = ragged_room * raggedness(trials);
    for (std::size_t i = 1; i < trials.size(); ++i) {
      const double ceiling = std::max(trials[i - 1].score, trials[i].score) + room;
      gaps_.push({trials[i - 1], trials[i], std::min(ceiling, gap.ceiling), /*screened=*/true});
    }
  }

  /// Under a long tail, a few crowded bins make the score ragged and many sparse ones make it
  /// costly. So the first part is found for every count, and only the rest is given a ceiling.
  /// False if that would save little.
  bool sift(const Gap& gap) {
    if (!gap.screened || gap.size() <= 4 * sampled_parts || gap.work() < least_sifted_work)
      return false;
    const std::vector<Stretch> crowded = scorer_.crowded_stretches(gap.low.bins);
    const auto part = [&](std::size_t bins) { return scorer_.crowded_part(bins, crowded); };
    if (crowded.empty() || 4 * part(gap.high.bins).occupied > gap.high.occupied) return false;

    const auto parts = for_each_count(counts_from(gap.low.bins, gap.size() + 2), part);
    const auto part_of = [&](std::size_t bins) { return parts[bins - gap.low.bins].score; };
    std::vector<Trial> rests = divide(gap);
    for (Trial& rest : rests) rest.score -= part_of(rest.bins);
    const double room = ragged_room * raggedness(rests);
    std::vector<std::size_t> hopeful;
    for (std::size_t i = 1; i < rests.size(); ++i) {
      for (std::size_t bins = rests[i - 1].bins + 1; bins < rests[i].bins; ++bins) {
        const double ceiling = part_of(bins) + on_line(rests[i - 1], rests[i], bins) + room;
        if (ceiling >= found_.best.score) hopeful.push_back(bins);
      }
    }
    try_counts(hopeful);
    return true;
  }

  const BinScorer& scorer_;
  BinSearch found_;
  std::priority_queue<Gap> gaps_;
  double work_ = 0;
};

}  // namespace

BinSearch search_bins(const BinScorer& scorer, std::size_t most, double budget) {
  if (most <= first_rung) return try_every_count(scorer, most);
  Searcher searcher(scorer);
  searcher.try_counts(counts_from(1, first_rung - 1));
  searcher.climb_ladder(most);
  searcher.open_gaps(budget);
  return searcher.finish();
}

BinSearch try_every_count(const BinScorer& scorer, std::size_t most) {
  Searcher searcher(scorer);
  searcher.try_counts(counts_from(1, most));
  return searcher.finish();
}

}  // namespace kilochain::histogram
