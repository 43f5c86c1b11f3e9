// Draws from a distribution of the model language, given the values of its arguments.
#pragma once

#include <span>
#include <vector>

#include "host/model/interpreter.hpp"
#include "host/model/specification.hpp"

namespace kilochain::model {

/// Making one adds to the graph; threads may then share it.
class Simulator {
 public:
  explicit Simulator(const Distribution& distribution) : root_(plan(distribution)) {}

  const std::vector<Expr>& inputs() const { return inputs_; }

  /// A draw for each cell of the inputs' values, which have one shape. NaN where an argument or a
  /// weight is out of its range.
  Values operator()(std::span<const Values> inputs, RandomEngine& random) const;

 private:
  struct Part {
    const Family* family;
    std::size_t first_input;  ///< its arguments, or its weights, start here
    std::vector<Part> components;
  };

  Part plan(const Distribution& distribution);
  static double draw(const Part& part, std::span<const Values> inputs, Eigen::Index cell,
                     RandomEngine& random);

  std::vector<Expr> inputs_;
  Part root_;
};

}  // namespace kilochain::model
