#include "host/model/simulator.hpp"

#include <array>
#include <bit>
#include <cmath>
#include <numeric>

#include "host/model/effects.hpp"
#include "host/model/integral.hpp"
#include "host/model/integral_values.hpp"
#include "host/model/parts.hpp"

namespace kilochain::model {
namespace {

using Eigen::ArrayXd;
using Eigen::Index;
using Cells = std::vector<Index>;

constexpr std::size_t most_arguments = 3;
/// Beyond so many tries, inverting the distribution function is cheaper.
constexpr int most_tries = 300;

/// The arguments or the weights, the first being NaN where any of them is out of its range.
std::vector<Expr> guarded_inputs(const Distribution& distribution) {
  const Family* family = distribution.family;
  std::vector<Expr> inputs = family != nullptr ? distribution.arguments : distribution.weights;
  std::vector<Expr> conditions;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const Range range = family != nullptr ? family->arguments[i].range : Range::not_negative;
    const Expr holds = lies_in(range, inputs[i], inputs);
    if (holds->varies) conditions.push_back(holds);
  }
  if (!conditions.empty()) {
    inputs[0] =
        where(reduce(Op::multiply, conditions), inputs[0], inputs[0].constant(std::nan("")));
  }
  return inputs;
}

/// Halves the count of doubles between two, so that 64 steps find any number.
double halfway(double low, double high) {
  const auto rank = [](double x) {
    return std::bit_cast<std::int64_t>(std::abs(x)) * (x < 0 ? -1 : 1);
  };
  const std::int64_t middle = std::midpoint(rank(low), rank(high));
  return std::bit_cast<double>(std::abs(middle)) * (middle < 0 ? -1 : 1);
}

}  // namespace

/// Each function fills in some cells of the result.
class Simulator::Run {
 public:
  Run(std::span<const Values> inputs, RandomEngine& random, Values& result)
      : inputs_(inputs), random_(random), result_(result) {}

  /// With only the first `steps` of the plan's effects.
  void draw(const Plan& plan, std::size_t steps, Cells cells) {
    if (steps == 0) {
      plan.family != nullptr ? draw_family(plan, cells) : draw_mixture(plan, cells);
      return;
    }
    const Step& step = plan.steps[steps - 1];
    for (int tries = 0; tries < most_tries && !cells.empty(); ++tries) {
      draw(plan, steps - 1, cells);
      if (step.is_error) {
        add_errors(step, cells);
        return;
      }
      cells = rejected(step, cells);
    }
    if (!cells.empty()) invert(step, cells);
  }

 private:
  void draw_family(const Plan& plan, const Cells& cells) {
    std::array<double, most_arguments> arguments{};
    for (const Index cell : cells) {
      for (std::size_t i = 0; i < plan.family->arguments.size(); ++i) {
        arguments.at(i) = inputs_[plan.first_input + i](cell);
      }
      result_(cell) = plan.family->draw(arguments, random_);
    }
  }

  void draw_mixture(const Plan& plan, const Cells& cells) {
    const std::span<const Values> weights = inputs_.subspan(plan.first_input);
    std::vector<Cells> chosen(plan.components.size());
    for (const Index cell : cells) {
      double left = random_.uniform() - weights[0](cell);
      std::size_t k = 0;
      while (left > 0 && k + 1 < chosen.size()) left -= weights[++k](cell);
      result_(cell) = left;
      if (!std::isnan(left)) chosen[k].push_back(cell);
    }
    for (std::size_t k = 0; k < chosen.size(); ++k) {
      draw(plan.components[k], plan.components[k].steps.size(), std::move(chosen[k]));
    }
  }

  /// The true value lies above the measured one with a probability in proportion to `plus`.
  void add_errors(const Step& step, const Cells& cells) {
    for (const Index cell : cells) {
      const double minus = std::abs(inputs_[step.first_input](cell));
      const double plus = std::abs(inputs_[step.first_input + 1](cell));
      const double size = std::abs(random_.normal());
      result_(cell) += size * (random_.uniform() * (minus + plus) < plus ? -plus : minus);
    }
  }

  ArrayXd evaluate(const Curve& curve, const ArrayXd& x, const Cells& cells) const {
    std::vector<Values> arguments{x};
    for (const Values& input : inputs_.subspan(curve.first_input, curve.count)) {
      arguments.emplace_back(Eigen::Map<const ArrayXd>(input.data(), input.size())(cells));
    }
    return evaluate_bodies({curve.body}, std::move(arguments))[0];
  }

  Cells rejected(const Step& step, const Cells& cells) {
    const ArrayXd x = Eigen::Map<const ArrayXd>(result_.data(), result_.size())(cells);
    const ArrayXd chance = evaluate(step.chance, x, cells);
    Cells left;
    for (Index i = 0; i < x.size(); ++i) {
      const bool passes = chance(i) == 1 || (chance(i) > 0 && random_.uniform() < chance(i));
      if (!passes && !std::isnan(x(i))) left.push_back(cells[i]);
    }
    return left;
  }

  void invert(const Step& step, const Cells& cells) {
    constexpr double far = 1e100;
    const Index count = std::ssize(cells);
    const ArrayXd level = ArrayXd::NullaryExpr(count, [&] { return std::log(random_.uniform()); });
    ArrayXd low = ArrayXd::Constant(count, -far);
    ArrayXd high = -low;
    for (int halving = 0; halving < 64; ++halving) {
      const ArrayXd middle = low.binaryExpr(high, &halfway);
      const auto reached = (evaluate(step.log_cumulative, middle, cells) >= level).eval();
      high = reached.select(middle, high);
      low = reached.select(low, middle);
    }
    for (Index i = 0; i < count; ++i) result_(cells[i]) = high(i) < far ? high(i) : std::nan("");
  }

  std::span<const Values> inputs_;
  RandomEngine& random_;
  Values& result_;
};

Simulator::Curve Simulator::curve(const std::function<Expr(Expr)>& function) {
  const Expr x = new_variable(*inputs_[0].graph);
  const Abstraction loose = abstract({function(x)}, x);
  inputs_.insert(inputs_.end(), loose.inputs.begin(), loose.inputs.end());
  return {loose.bodies[0], inputs_.size() - loose.inputs.size(), loose.inputs.size()};
}

Simulator::Plan Simulator::plan(const Distribution& distribution) {
  Plan result{distribution.family, inputs_.size()};
  std::ranges::copy(guarded_inputs(distribution), std::back_inserter(inputs_));
  for (const Distribution& component : distribution.components) {
    result.components.push_back(plan(component));
  }
  Distribution so_far = distribution;
  so_far.effects.clear();
  for (const Effect& effect : distribution.effects) {
    so_far.effects.push_back(effect);
    Step step{effect.kind == Effect::Kind::measured, inputs_.size()};
    if (step.is_error) {
      inputs_.insert(inputs_.end(), effect.arguments.begin(), effect.arguments.end());
    } else {
      step.chance = curve([&](Expr x) {
        return effect.kind == Effect::Kind::selected
                   ? chance_at(effect, x)
                   : Interval{effect.arguments[0], effect.arguments[1]}.holds(x);
      });
      step.log_cumulative = curve([&](Expr x) { return log_cumulative(so_far, x); });
    }
    result.steps.push_back(step);
  }
  return result;
}

Values Simulator::operator()(std::span<const Values> inputs, RandomEngine& random) const {
  Values result(inputs[0].rows(), inputs[0].cols());
  Cells all(result.size());
  std::iota(all.begin(), all.end(), 0);
  Run(inputs, random, result).draw(root_, root_.steps.size(), std::move(all));
  return result;
}

}  // namespace kilochain::model
