// Draws from a distribution of the model language, given the values of its arguments.
#pragma once

#include <span>
#include <vector>

#include "host/model/interpreter.hpp"
#include "host/model/specification.hpp"

namespace kilochain::model {

/// Making one adds to the graph; threads may then share it. A row that is a limit gets a true
/// value.
class Simulator {
 public:
  explicit Simulator(const Distribution& distribution) : root_(plan(distribution)) {}

  const std::vector<Expr>& inputs() const { return inputs_; }

  /// A draw for each cell of the inputs' values, which have one shape. NaN where an argument or a
  /// weight is out of its range.
  Values operator()(std::span<const Values> inputs, RandomEngine& random) const;

 private:
  /// A function of a value, and of `count` of the inputs.
  struct Curve {
    Expr body;
    std::size_t first_input = 0;
    std::size_t count = 0;
  };
  /// An effect: errors, whose sides start at `first_input`, or else a sieve.
  struct Step {
    bool is_error;
    std::size_t first_input;
    Curve chance{};
    Curve log_cumulative{};  ///< of what comes through
  };
  struct Plan {
    const Family* family;
    std::size_t first_input;  ///< its arguments, or its weights, start here
    std::vector<Plan> components{};
    std::vector<Step> steps{};
  };
  class Run;

  Plan plan(const Distribution& distribution);
  Curve curve(const std::function<Expr(Expr)>& function);

  std::vector<Expr> inputs_;
  Plan root_;
};

}  // namespace kilochain::model
