// Works out from a test the values that each column may take, by inverting it step by step.
#include <algorithm>
#include <cmath>
#include <optional>

#include "host/io/row_test.hpp"

namespace kilochain::io {
namespace {

constexpr double endless = std::numeric_limits<double>::infinity();

struct Interval {
  double low = -endless;
  double high = endless;
  auto operator<=>(const Interval&) const = default;
};

/// Values of one column, as a union of closed intervals.
struct Region {
  std::vector<Interval> pieces;  ///< ascending and apart
  bool is_exact = true;          ///< or else it may hold too much

  static Region of(Interval interval) {
    return interval.low <= interval.high ? Region{{interval}} : Region{};
  }
  static Region unknown() { return {{Interval{}}, false}; }
};

Region operator|(Region a, const Region& b) {
  a.pieces.insert(a.pieces.end(), b.pieces.begin(), b.pieces.end());
  std::sort(a.pieces.begin(), a.pieces.end());
  Region joined{{}, a.is_exact && b.is_exact};
  for (const Interval& piece : a.pieces) {
    if (joined.pieces.empty() || piece.low > joined.pieces.back().high) {
      joined.pieces.push_back(piece);
    }
    joined.pieces.back().high = std::max(joined.pieces.back().high, piece.high);
  }
  return joined;
}

Region operator&(const Region& a, const Region& b) {
  Region common{{}, a.is_exact && b.is_exact};
  for (const Interval& x : a.pieces) {
    for (const Interval& y : b.pieces) {
      const Interval overlap{std::max(x.low, y.low), std::min(x.high, y.high)};
      if (overlap.low <= overlap.high) common.pieces.push_back(overlap);
    }
  }
  return common;
}

class Inverter {
 public:
  explicit Inverter(std::size_t column) : column_(column) {}

  /// What the conjuncts that read the column leave of it.
  Region allowed(const Term& test, bool truth) const {
    if (!test.reads(column_)) return Region::of({});
    if (test.op == Op::opposite) return allowed(test.operands[0], !truth);
    if (test.op != (truth ? Op::both : Op::either)) return where_it_is(test, truth);
    return allowed(test.operands[0], truth) & allowed(test.operands[1], truth);
  }

 private:
  using Op = Term::Op;

  Region where_it_is(const Term& test, bool truth) const {
    if (!test.reads(column_) || test.op == Op::column) return Region::unknown();
    const Term& first = test.operands[0];
    if (test.op == Op::opposite) return where_it_is(first, !truth);
    if (test.op == Op::missing && first.op == Op::column) return truth ? Region{} : Region::of({});
    if (test.op == Op::both || test.op == Op::either) {
      const Region a = where_it_is(first, truth);
      const Region b = where_it_is(test.operands[1], truth);
      return (test.op == Op::both) == truth ? a & b : a | b;
    }
    const std::optional<Split> sides = split(test);
    if (!test.is_comparison() || !sides) return Region::unknown();
    const double bound = sides->constant;
    if (test.op == Op::equal) {
      return truth ? preimage(sides->variable, {bound, bound}) : Region::unknown();
    }
    const bool is_below = sides->constant_is_last == truth;
    return preimage(sides->variable, is_below ? Interval{-endless, bound} : Interval{bound});
  }

  /// The two operands, where one is a finite constant.
  struct Split {
    const Term& variable;
    double constant;
    bool constant_is_last;
  };

  static std::optional<Split> split(const Term& term) {
    for (std::size_t i = 0; term.operands.size() == 2 && i < 2; ++i) {
      const Term& side = term.operands[i];
      if ((side.op == Op::number || side.op == Op::string) && std::isfinite(side.number)) {
        return Split{term.operands[1 - i], side.number, i == 1};
      }
    }
    return {};
  }

  /// The values of the column for which `term` is in `target`.
  Region preimage(const Term& term, Interval target) const {
    if (!(target.low <= target.high) || target.low == endless || target.high == -endless) return {};
    if (term.op == Op::column) return Region::of(target);
    if (term.op == Op::function) return through_function(term, target);
    const std::optional<Split> sides = split(term);
    if (!sides) return Region::unknown();
    const Term& x = sides->variable;
    const double c = sides->constant;
    const bool last = sides->constant_is_last;
    if (term.op == Op::add) return through(x, target, [c](double y) { return y - c; });
    if (term.op == Op::subtract) {
      return through(x, target, [=](double y) { return last ? y + c : c - y; });
    }
    if (term.op == Op::fill && last) return preimage(x, target);
    if (c == 0) return Region::unknown();
    if (term.op == Op::multiply) return through(x, target, [c](double y) { return y / c; });
    if (term.op == Op::divide && last) return through(x, target, [c](double y) { return y * c; });
    if (term.op == Op::divide) {
      return by_sign(x, target, [c](double y) { return c / y; }, true);
    }
    return term.op == Op::power ? through_power(*sides, target) : Region::unknown();
  }

  /// For an `inverse` that is monotone on `target`.
  template <class Inverse>
  Region through(const Term& x, Interval target, Inverse inverse) const {
    if (target.low > target.high) return {};
    const double a = inverse(target.low);
    const double b = inverse(target.high);
    return preimage(x, {std::min(a, b), std::max(a, b)});
  }

  static Interval from(double low, Interval target) {
    return {target.low > low ? target.low : low, target.high};
  }

  /// For an odd or even function, whose `inverse` is given for values that are not negative.
  template <class Inverse>
  Region by_sign(const Term& x, Interval target, Inverse inverse, bool is_odd) const {
    const Interval mirrored = is_odd ? Interval{-target.high, -target.low} : target;
    return through(x, from(0, target), inverse) |
           through(x, from(0, mirrored), [&](double y) { return -inverse(y); });
  }

  Region through_function(const Term& term, Interval target) const {
    const Term::Function& function = *term.function;
    if (std::string_view(function.name) == "abs") {
      return by_sign(term.operands[0], target, [](double y) { return y; }, false);
    }
    if (function.inverse == nullptr) return Region::unknown();
    return through(term.operands[0], from(function.range_low, target), function.inverse);
  }

  Region through_power(const Split& sides, Interval target) const {
    const double c = sides.constant;
    if (!sides.constant_is_last) {
      if (c < 0 || c == 1) return Region::unknown();
      return through(sides.variable, from(0, target),
                     [c](double y) { return std::log(y) / std::log(c); });
    }
    const auto root = [c](double y) { return std::pow(y, 1 / c); };
    if (c != std::trunc(c)) return through(sides.variable, from(0, target), root);
    return by_sign(sides.variable, target, root, std::fmod(c, 2) != 0);
  }

  std::size_t column_;
};

}  // namespace

std::vector<Cut> cuts_of(const Term& test, std::size_t columns) {
  std::vector<Cut> cuts;
  for (std::size_t column = 0; column < columns; ++column) {
    if (!test.reads(column)) continue;
    const Region region = Inverter(column).allowed(test, true);
    Cut& cut = cuts.emplace_back(Cut{column});
    if (region.pieces.empty()) continue;
    cut.low = region.pieces.front().low;
    cut.high = region.pieces.back().high;
    cut.is_whole = region.is_exact && region.pieces.size() == 1;
  }
  return cuts;
}

}  // namespace kilochain::io
