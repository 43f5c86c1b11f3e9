#include "host/model/quadrature.hpp"

#include <cmath>
#include <numbers>

#include "host/model/integral.hpp"
#include "host/model/tails.hpp"

namespace kilochain::model {
namespace {

/// How far the log of an integrand falls within its window.
constexpr double blur_drop = 12.5;
constexpr double mass_drop = 22;

constexpr int blur_nodes = 12;
/// For a kink that may leave one panel nearly all of the peak.
constexpr int kinked_blur_nodes = 14;
constexpr int mass_nodes = 24;
constexpr int selection_nodes = 32;

using IntegrandAt = std::function<Integrand(Expr u)>;

Expr inverse_sinh(Expr x) {
  const Expr a = fabs(x);
  const Expr size = log1p(a + a * (a / (1 + sqrt(1 + square(a)))));
  return where(less(x, 0), -size, size);
}

/// The coordinate v of u = centre + width sinh(v). Even steps in it serve every scale from the
/// width up.
struct Grading {
  Expr centre;
  Expr width;

  Expr of(Expr u) const { return u == centre ? u.constant(0) : inverse_sinh((u - centre) / width); }
};

/// The log of the integral over u from `low` to `high`, where `wanted`.
Expr even_panel(Expr low, Expr high, int nodes, Expr wanted, const IntegrandAt& integrand) {
  const Expr length = high - low;
  return log_integral(wanted * length, nodes, [&](Expr s) -> Integrand {
    const auto [level, factor] = integrand(low + length * s);
    return {level + log(length), factor};
  });
}

Expr graded_panel(const Grading& grading, Expr low, Expr high, int nodes, Expr wanted,
                  const IntegrandAt& integrand) {
  const Expr half = 0.5 * grading.width;
  // Adding a zero that is no literal gives all panels one form, and so one loop.
  const auto end = [&](Expr u) { return u == grading.centre ? detach(u - u) : grading.of(u); };
  return even_panel(end(low), end(high), nodes, wanted, [&](Expr v) -> Integrand {
    const Expr up = exp(v);
    const Expr down = exp(-v);
    const auto [level, factor] = integrand(grading.centre + half * (up - down));
    return {level + log(half), factor * (up + down)};
  });
}

/// At absurd arguments the nodes' values overflow, and a search would take the result for a peak.
/// The margin keeps the rule's own small error from making a corner.
Expr at_most(Expr logarithm, Expr bound) { return minimum(logarithm, bound + 0.01); }

/// A window with its ends in order, and held still unless they are the range's.
Interval window_in(const Interval& reach, const Interval& range) {
  const Interval window = Interval{detach(reach.low), detach(reach.high)}.within(range);
  return {window.low, maximum(window.high, window.low)};
}

/// Around the highest point of a range, with the density's own scale there.
Grading grading_in(const Outline& outline, Expr top, Expr loss) {
  return {top, detach((outline.width + fabs(top - outline.peak)) / (1 + loss))};
}

/// The integral over true values of their density times a function of their distance from x, which
/// falls at least as fast as the error's own density.
class Blur {
 public:
  enum class Kernel : std::uint8_t { density, tail };

  Blur(const Population& population, const ErrorBars& errors, Expr x, Kernel kernel)
      : population_(population),
        outline_(population.outline),
        ruler_(outline_.ruler),
        errors_(errors),
        x_(x),
        kernel_(kernel),
        range_(ruler_.coordinates(population.range)),
        at_x_(ruler_.coordinate(x)),
        near_x_(ruler_.coordinate(moved_inside(0.5))) {}

  /// Both factors are at most 1 times their peak. So where either alone has lost more than their
  /// product has at some good point, plus the drop, the product has too.
  std::vector<Crossing> panels(std::optional<Expr> log_scale) const {
    const auto [best, height] = best_guess();
    const Expr least = log_scale ? maximum(height, *log_scale - log(outline_.width)) : height;
    const Expr drop = maximum(blur_drop + outline_.log_density(outline_.peak) - least, 0);
    const Expr sds = sqrt(2 * drop);
    const Interval of_error =
        ruler_.coordinates({x_ - sds * errors_.minus, x_ + sds * errors_.plus});
    const Interval window = window_in(outline_.reach(drop).within(of_error), range_);
    return population_.is_normal && !population_.chance ? two_panels(window, best)
                                                        : four_panels(window);
  }

 private:
  bool is_kinked() const { return kernel_ == Kernel::tail || errors_.minus != errors_.plus; }

  /// x, or the nearest value that is so many errors inside what the ruler covers.
  Expr moved_inside(double sds) const {
    if (ruler_.kind == Ruler::Kind::linear) return x_;
    if (ruler_.kind == Ruler::Kind::logarithmic) return maximum(x_, sds * errors_.plus);
    return Interval{minimum(sds * errors_.plus, 0.5), maximum(1 - sds * errors_.minus, 0.5)}.clamp(
        x_);
  }

  Expr per_error(Expr above) const { return where(above, 1 / errors_.plus, 1 / errors_.minus); }

  Expr height_at(Expr u) const {
    const Expr gap = ruler_.value(u) - x_;
    return outline_.log_density(u) - 0.5 * square(gap * per_error(less(0, gap)));
  }

  /// The best of the two factors' peaks and of a Gauss-Newton step between them, with its height.
  std::pair<Expr, Expr> best_guess() const {
    const Expr peak = outline_.peak;
    const Expr pull =
        square(outline_.width * ruler_.stretch(near_x_) * per_error(less(at_x_, peak)));
    Expr best = range_.clamp(near_x_ + (peak - near_x_) / (1 + pull));
    Expr height = height_at(best);
    for (const Expr rival : {range_.clamp(peak), range_.clamp(near_x_)}) {
      const Expr worse = less_equal(height_at(rival), height);
      best = where(worse, best, rival);
      height = where(worse, height, height_at(rival));
    }
    return {best, height};
  }

  /// A panel lies on one side of x.
  Crossing panel(Expr low, Expr high, const std::optional<Grading>& grading, int nodes) const {
    const Expr above = less(at_x_, 0.5 * (low + high));
    const Expr slope = std::sqrt(0.5) * per_error(above);
    const Expr spread = errors_.minus + errors_.plus;
    const Expr scale =
        kernel_ == Kernel::density
            ? std::log(std::sqrt(2 / std::numbers::pi)) - log(spread)
            : where(above, log(2 * errors_.plus / spread), log(2 * errors_.minus / spread));
    const auto integrand = [&](Expr u) -> Integrand {
      const Expr value = ruler_.value(u);
      const Expr z = (value - x_) * slope;
      Expr factor = population_.chance ? population_.chance(value) : u.constant(1);
      if (kernel_ == Kernel::tail) factor = factor * scaled_normal_tail(std::sqrt(2.0) * fabs(z));
      return {outline_.log_density(u) - square(z) + scale, factor};
    };
    return {grading ? graded_panel(*grading, low, high, nodes, errors_.present, integrand)
                    : even_panel(low, high, nodes, errors_.present, integrand),
            above};
  }

  /// The integrand is nearly a normal curve, which fills the window.
  std::vector<Crossing> two_panels(const Interval& window, Expr best) const {
    const Expr inside = less(window.low, at_x_) * less(at_x_, window.high);
    const Expr cut = window.clamp(detach(is_kinked() ? where(inside, at_x_, best) : best));
    const Expr middle = kernel_ == Kernel::tail && at_x_->smooth ? where(inside, at_x_, cut) : cut;
    const int nodes = is_kinked() && kernel_ == Kernel::density ? kinked_blur_nodes : blur_nodes;
    return {panel(window.low, middle, {}, nodes), panel(middle, window.high, {}, nodes)};
  }

  /// The integrand may have a peak for each factor, of very different widths, with tails between.
  std::vector<Crossing> four_panels(const Interval& window) const {
    const bool linear = ruler_.kind == Ruler::Kind::linear;
    // The tail's sides count with opposite signs, so its panels part exactly at x, and move with
    // it.
    const Expr kink = kernel_ == Kernel::tail
                          ? where(less(fabs(at_x_), KILOCHAIN_INFINITY), at_x_, detach(near_x_))
                          : detach(where(equal(x_, moved_inside(0.05)), at_x_, near_x_));
    const Expr peak = window.clamp(detach(outline_.peak));
    const Expr edge = window.clamp(kink);
    Expr blur = 0.5 * (errors_.minus + errors_.plus) / ruler_.stretch(near_x_);
    if (!linear) blur = minimum(blur, 1);
    const auto grading_at = [&](Expr u) -> Grading {
      const Expr width = minimum(outline_.width + fabs(u - outline_.peak), blur + fabs(u - kink));
      return {u, detach((linear ? 1 : 2) * width)};
    };
    const Grading left = grading_at(minimum(peak, edge));
    const Grading right = grading_at(maximum(peak, edge));
    const Expr middle = 0.5 * (left.centre + right.centre);
    const int nodes = population_.chance ? selection_nodes : blur_nodes;
    return {panel(window.low, left.centre, left, nodes), panel(left.centre, middle, left, nodes),
            panel(middle, right.centre, right, nodes),
            panel(right.centre, window.high, right, nodes)};
  }

  const Population& population_;
  const Outline& outline_;
  Ruler ruler_;
  ErrorBars errors_;
  Expr x_;
  Kernel kernel_;
  Interval range_;
  Expr at_x_;
  Expr near_x_;
};

}  // namespace

Expr log_mass_by_quadrature(const Outline& outline, const Interval& range) {
  const Interval ends = outline.ruler.coordinates(range);
  const Expr top = ends.clamp(detach(outline.peak));
  const Expr loss = maximum(outline.log_density(outline.peak) - outline.log_density(top), 0);
  const Interval window = window_in(outline.reach(mass_drop + loss), ends);
  const Grading grading = grading_in(outline, top, loss);
  const Expr one = top.constant(1);
  const auto density = [&](Expr u) { return Integrand{outline.log_density(u), one}; };
  const Expr wanted = less(ends.low, ends.high);
  const Expr mass = log_sum({graded_panel(grading, window.low, top, mass_nodes, wanted, density),
                             graded_panel(grading, top, window.high, mass_nodes, wanted, density)});
  return at_most(mass, mass.constant(0));
}

Expr log_selected_mass(const Outline& outline, const std::function<Expr(Expr u)>& log_density,
                       const Interval& range, const Chance& chance, const Interval& seen) {
  const Ruler ruler = outline.ruler;
  const Interval ends = ruler.coordinates(range);
  const auto loss_at = [&](Expr u) {
    return maximum(outline.log_density(outline.peak) - outline.log_density(u), 0);
  };
  const Expr top = ends.clamp(detach(outline.peak));
  const auto mark = [&](Expr value) {
    const Expr u = ends.clamp(detach(ruler.coordinate(value)));
    return where(less(fabs(u), KILOCHAIN_INFINITY), u, top);
  };
  const Expr first = mark(seen.low);
  const Expr last = mark(seen.high);
  const Interval window =
      window_in(outline.reach(mass_drop + maximum(loss_at(first), loss_at(last))), ends);
  std::vector<Expr> cuts{window.low, minimum(first, top), maximum(last, top), window.high};
  if (first != last) cuts.insert(cuts.begin() + 2, Interval{first, last}.clamp(top));
  const Grading grading = grading_in(outline, top, loss_at(top));
  std::vector<Expr> terms;
  for (std::size_t i = 0; i + 1 < cuts.size(); ++i) {
    terms.push_back(
        graded_panel(grading, cuts[i], cuts[i + 1], selection_nodes, less(ends.low, ends.high),
                     [&](Expr u) { return Integrand{log_density(u), chance(ruler.value(u))}; }));
  }
  return at_most(log_sum(terms), top.constant(0));
}

std::vector<Expr> blurred_density_terms(const Population& population, const ErrorBars& errors,
                                        Expr x) {
  const Expr log_peak = std::log(std::sqrt(2 / std::numbers::pi)) - log(errors.minus + errors.plus);
  std::vector<Expr> terms;
  for (const Crossing& panel : Blur(population, errors, x, Blur::Kernel::density).panels({})) {
    terms.push_back(at_most(panel.log_chance, log_peak));
  }
  return terms;
}

std::vector<Crossing> crossings(const Population& population, const ErrorBars& errors, Expr bound,
                                Expr log_scale) {
  return Blur(population, errors, bound, Blur::Kernel::tail).panels(log_scale);
}

}  // namespace kilochain::model
