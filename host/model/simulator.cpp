#include "host/model/simulator.hpp"

#include <array>
#include <cmath>

namespace kilochain::model {
namespace {

constexpr std::size_t most_arguments = 3;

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

}  // namespace

Simulator::Part Simulator::plan(const Distribution& distribution) {
  Part part{distribution.family, inputs_.size(), {}};
  std::ranges::copy(guarded_inputs(distribution), std::back_inserter(inputs_));
  for (const Distribution& component : distribution.components) {
    part.components.push_back(plan(component));
  }
  return part;
}

double Simulator::draw(const Part& part, std::span<const Values> inputs, Eigen::Index cell,
                       RandomEngine& random) {
  const std::span<const Values> own = inputs.subspan(part.first_input);
  if (part.family == nullptr) {
    double left = random.uniform() - own[0](cell);
    std::size_t k = 0;
    while (left > 0 && k + 1 < part.components.size()) left -= own[++k](cell);
    return std::isnan(left) ? left : draw(part.components[k], inputs, cell, random);
  }
  std::array<double, most_arguments> arguments{};
  for (std::size_t i = 0; i < part.family->arguments.size(); ++i) arguments.at(i) = own[i](cell);
  return part.family->draw(arguments, random);
}

Values Simulator::operator()(std::span<const Values> inputs, RandomEngine& random) const {
  Values result(inputs[0].rows(), inputs[0].cols());
  for (Eigen::Index cell = 0; cell < result.size(); ++cell) {
    result(cell) = draw(root_, inputs, cell, random);
  }
  return result;
}

}  // namespace kilochain::model
