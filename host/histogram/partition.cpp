// Functional pruning (Maidstone et al. 2017). Let Q(v) be the least cost of the cells so far if the
// last block has the value v. A cell turns it into min(Q(v), min Q + penalty) + cost(v). Q is kept
// as pieces, each owned by one start of the last block. A start that owns no piece can never win
// again, and noisy data leave about 2 log n pieces, whether or not they hold any change.
#include "host/histogram/partition.hpp"

#include <algorithm>
#include <utility>

namespace kilochain::histogram {
namespace {

/// Solves e^y - 1 - y = rise for y of the given sign. With s = ±sqrt(2 rise), the inverse series
/// is off by s^6 / 17010; where that matters, Newton's method finishes the job.
double log_factor(double rise, int side) {
  const double s = side * std::sqrt(2 * rise);
  double y = s * (1 + s * (-1.0 / 6 + s * (1.0 / 36 + s * (-1.0 / 270 + s / 4320))));
  if (std::abs(s) < 0.1) return y;
  if (std::abs(s) > 2) y = side < 0 ? -1 - rise : std::log(1 + rise + std::log(1 + rise));
  for (double step = 1; std::abs(step) > 1e-6; y -= step) {
    const double slope = std::exp(y) - 1;
    step = (slope - y - rise) / slope;
  }
  return y;
}

/// Q, as pieces in ascending order of the value.
template <class Block>
class Envelope {
 public:
  struct Least {
    double cost = std::numeric_limits<double>::infinity();
    std::size_t start = 0;
  };

  Envelope() { pieces_.push_back({.low = Block::lowest, .high = Block::highest}); }

  /// Adds the cell's cost to Q, and finds Q's minimum.
  Least add(const Block& cell) {
    Least least;
    for (Piece& piece : pieces_) {
      piece.block.add(cell);
      piece.at_low = piece.before + piece.block.cost_at(piece.low);
      piece.at_high = piece.before + piece.block.cost_at(piece.high);
      piece.least = piece.block.is_least_between(piece.low, piece.high)
                        ? piece.before + piece.block.least_cost()
                        : std::min(piece.at_low, piece.at_high);
      if (piece.least < least.cost) least = {piece.least, piece.start};
    }
    return least;
  }

  /// Gives to a block that begins at `start` every value at which Q exceeds `level`.
  void cap(double level, std::size_t start) {
    capped_.clear();
    Point reached = Block::lowest;
    const auto fill_up_to = [&](Point end) {
      if (!(reached.at < end.at)) return;
      capped_.push_back({.before = level, .start = start, .low = reached, .high = end});
    };
    for (Piece& piece : pieces_) {
      if (!(piece.least < level)) continue;
      if (piece.at_low > level) piece.low = piece.crossing(level, -1);
      if (piece.at_high > level) piece.high = piece.crossing(level, +1);
      fill_up_to(piece.low);
      capped_.push_back(piece);
      reached = piece.high;
    }
    fill_up_to(Block::highest);
    std::swap(pieces_, capped_);
  }

 private:
  using Point = typename Block::Point;

  struct Piece {
    Block block{};      ///< the cells from `start` on
    double before = 0;  ///< the cost of those before them, with this block's penalty
    std::size_t start = 0;
    Point low;
    Point high;
    double at_low = 0;
    double at_high = 0;
    double least = 0;

    /// Rounding must not take it outside the piece.
    Point crossing(double level, int side) const {
      const Point point = block.reaching(level - before, side);
      return point.at < low.at ? low : point.at > high.at ? high : point;
    }
  };

  std::vector<Piece> pieces_;
  std::vector<Piece> capped_;
};

}  // namespace

/// At e^y times the best rate, the cost is higher by count (e^y - 1 - y).
RateBlock::Point RateBlock::reaching(double cost, int side) const {
  if (count == 0) return side < 0 ? lowest : Point{cost / exposure, std::log(cost / exposure)};
  const double best = std::log(count / exposure);
  const double log = best + log_factor(std::max(cost / count + best, 0.0), side);
  return {std::exp(log), log};
}

template <class Block>
std::vector<std::size_t> best_partition(std::span<const Block> cells, double penalty) {
  std::vector<std::size_t> last_start(cells.size());
  Envelope<Block> envelope;
  for (std::size_t i = 0; i < cells.size(); ++i) {
    const auto least = envelope.add(cells[i]);
    last_start[i] = least.start;
    envelope.cap(least.cost + penalty, i + 1);
  }
  std::vector<std::size_t> starts{cells.size()};
  while (starts.back() > 0) starts.push_back(last_start[starts.back() - 1]);
  std::ranges::reverse(starts);
  return starts;
}

template std::vector<std::size_t> best_partition(std::span<const RateBlock>, double);
template std::vector<std::size_t> best_partition(std::span<const LevelBlock>, double);

}  // namespace kilochain::histogram
