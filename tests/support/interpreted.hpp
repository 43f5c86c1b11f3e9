// A model on a table, evaluated with no compiler. Tests reach TableModel through this alone.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "kilochain/fit.hpp"

namespace kilochain::model {
class TableModel;
}

namespace kilochain::test {

using Numbers = std::vector<double>;
/// A position in the samplers' unconstrained coordinates.
using Point = Numbers;

struct Density {
  double log_prior = 0;
  double log_likelihood = 0;
  Numbers prior_gradient{};
  Numbers likelihood_gradient{};
};

class Interpreted {
 public:
  /// Messages call the text "test.model".
  Interpreted(const std::string& text, Table table);
  ~Interpreted();

  model::TableModel& model() const { return *model_; }
  std::string source() const;
  std::vector<std::size_t> used_rows() const;
  std::map<std::string, std::size_t> blanks() const;
  /// The sets of mixture components that may trade places.
  std::vector<std::vector<int>> exchanges() const;

  std::vector<Point> prior_draws(int count) const;
  std::vector<Density> at(const std::vector<Point>& points) const;
  Density at(const Point& point) const { return at(std::vector<Point>{point})[0]; }
  /// A reported quantity: [point][group], with one group if it is a scalar.
  std::vector<Numbers> values(const std::string& name, const std::vector<Point>& points) const;
  /// Each row's component probabilities, summed over the points: [row][component].
  std::vector<Numbers> memberships(const std::vector<Point>& points) const;
  /// Adapts the coordinates of hierarchical priors, as if the data had pinned them down a little.
  void anchor() const;

 private:
  Table table_;
  std::unique_ptr<model::TableModel> model_;
};

/// The point, then for each coordinate a small step up and a small step down.
std::vector<Point> stencil(const Point& point);

/// Checks the gradients at the centre of a stencil against central differences across it.
void expect_gradients_match_differences(const std::vector<Density>& on_stencil);

/// Checks each number to `tolerance` times its scale: 1 plus the largest number of its kind.
void expect_near(const Density& found, const Density& expected, double tolerance);

}  // namespace kilochain::test
