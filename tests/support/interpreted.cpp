#include "tests/support/interpreted.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "host/model/table_model.hpp"
#include "tests/support/matrices.hpp"

namespace kilochain::test {
namespace {

/// Central differences then err by 1e-12 of the third derivative, plus 1e-10 of the value.
constexpr double step = 1e-6;

void expect_near(const Numbers& found, const Numbers& expected, double tolerance,
                 const char* what) {
  ASSERT_EQ(found.size(), expected.size());
  double largest = 0;
  for (const double value : expected) largest = std::max(largest, std::abs(value));
  for (std::size_t i = 0; i < found.size(); ++i) {
    EXPECT_NEAR(found[i], expected[i], tolerance * (1 + largest)) << what << " " << i;
  }
}

}  // namespace

Interpreted::Interpreted(const std::string& text, Table table)
    : table_(std::move(table)),
      model_(std::make_unique<model::TableModel>(ModelText{"test.model", text}, table_)) {}

Interpreted::~Interpreted() = default;

std::string Interpreted::source() const { return model_->source(); }

std::vector<std::size_t> Interpreted::used_rows() const { return model_->selection().rows; }

std::map<std::string, std::size_t> Interpreted::blanks() const {
  std::map<std::string, std::size_t> counts;
  for (const BlankColumn& column : model_->blanks()) counts[column.name] = column.rows;
  return counts;
}

std::vector<std::vector<int>> Interpreted::exchanges() const {
  std::vector<std::vector<int>> sets;
  for (const model::Exchange& exchange : model_->exchanges()) sets.push_back(exchange.components);
  return sets;
}

std::vector<Point> Interpreted::prior_draws(int count) const {
  RandomEngine random(1, Stream::search);
  return rows_of(model_->prior_draws(count, random));
}

std::vector<Density> Interpreted::at(const std::vector<Point>& points) const {
  const model::Posterior& posterior = model_->posterior();
  model::Interpreter here = model_->at(matrix_of(points));
  std::vector<Density> densities(points.size());
  const auto append = [&](Numbers Density::* member, model::Expr node, int size) {
    const model::Values values = here(node, std::ssize(points), size);
    for (int i = 0; i < values.rows(); ++i) {
      for (int j = 0; j < size; ++j) (densities[i].*member).push_back(values(i, j));
    }
  };
  std::vector<int> order = posterior.order;
  std::ranges::sort(order, {}, [&](int unknown) { return model_->range_of(unknown).first; });
  for (const int unknown : order) {
    const int size = model_->range_of(unknown).size;
    append(&Density::prior_gradient, posterior.prior_gradient[unknown], size);
    append(&Density::likelihood_gradient, posterior.likelihood_gradient[unknown], size);
  }
  const model::Values priors = here(posterior.log_prior, std::ssize(points), 1);
  const model::Values likelihoods = here(posterior.log_likelihood, std::ssize(points), 1);
  for (int i = 0; i < priors.rows(); ++i) {
    densities[i].log_prior = priors(i);
    densities[i].log_likelihood = likelihoods(i);
  }
  return densities;
}

std::vector<Numbers> Interpreted::values(const std::string& name,
                                         const std::vector<Point>& points) const {
  for (const model::Quantity& quantity : model_->specification().quantities) {
    if (quantity.name != name) continue;
    return rows_of(model_->at(model_->parameters_at(matrix_of(points)))(quantity.value));
  }
  return {};
}

std::vector<Numbers> Interpreted::memberships(const std::vector<Point>& points) const {
  model::Interpreter here = model_->at(matrix_of(points));
  std::vector<Numbers> totals(used_rows().size());
  for (const model::Expr share : model_->posterior().shares) {
    const model::Values values = here(share, std::ssize(points), std::ssize(totals));
    for (int row = 0; row < values.cols(); ++row) totals[row].push_back(values.col(row).sum());
  }
  return totals;
}

void Interpreted::anchor() const {
  const Eigen::VectorXd ones = Eigen::VectorXd::Ones(model_->dimension());
  model_->anchor(0.1 * ones, 0.5 * ones, 2 * ones);
}

std::vector<Point> stencil(const Point& point) {
  std::vector<Point> points(1 + 2 * point.size(), point);
  for (std::size_t i = 0; i < point.size(); ++i) {
    points[1 + 2 * i][i] += step;
    points[2 + 2 * i][i] -= step;
  }
  return points;
}

void expect_gradients_match_differences(const std::vector<Density>& on_stencil) {
  const auto check = [&](double Density::* value, Numbers Density::* gradient, const char* what) {
    const Density& centre = on_stencil[0];
    for (std::size_t i = 0; i < (centre.*gradient).size(); ++i) {
      const double rise = on_stencil[1 + 2 * i].*value - on_stencil[2 + 2 * i].*value;
      const double slope = rise / (2 * step);
      const double tolerance = 1e-6 * (1 + std::abs(slope)) + 1e-8 * std::abs(centre.*value);
      EXPECT_NEAR((centre.*gradient)[i], slope, tolerance) << what << ", coordinate " << i;
    }
  };
  check(&Density::log_prior, &Density::prior_gradient, "prior");
  check(&Density::log_likelihood, &Density::likelihood_gradient, "likelihood");
}

void expect_near(const Density& found, const Density& expected, double tolerance) {
  expect_near({found.log_prior}, {expected.log_prior}, tolerance, "log prior");
  expect_near({found.log_likelihood}, {expected.log_likelihood}, tolerance, "log likelihood");
  expect_near(found.prior_gradient, expected.prior_gradient, tolerance, "prior gradient");
  expect_near(found.likelihood_gradient, expected.likelihood_gradient, tolerance,
              "likelihood gradient");
}

}  // namespace kilochain::test
