#include "tests/support/examples.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <numbers>
#include <random>

namespace kilochain::test {

// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define KILOCHAIN_EXACT(formula) \
  []([[maybe_unused]] double a, [[maybe_unused]] double b) -> double { return formula; }

const std::vector<FunctionExample>& function_examples() {
  static const std::vector<FunctionExample> all{
      {"{0} + {1} * pi", KILOCHAIN_EXACT(a + b * std::numbers::pi)},
      {"{0} - {1} / {0}", KILOCHAIN_EXACT(a - b / a)},
      {"1 / {0} + (1 - {1})", KILOCHAIN_EXACT(1 / a + (1 - b))},
      {"-{0}^2 + (-{1})^3", KILOCHAIN_EXACT(-a * a - b * b * b)},
      {"(1 + {0})^-3 + {1}^0.5", KILOCHAIN_EXACT(std::pow(1 + a, -3) + std::sqrt(b))},
      {"{0}^{1} + {1}^1.7", KILOCHAIN_EXACT(std::pow(a, b) + std::pow(b, 1.7))},
      {"pow(-{0}, 3)", KILOCHAIN_EXACT(-a * a * a)},
      {"({0} < {1}) + 2 * ({0} > {1})", KILOCHAIN_EXACT(a < b ? 1 : 2)},
      {"({0} <= {1}) + 2 * ({0} >= {0})", KILOCHAIN_EXACT(a < b ? 3 : 2)},
      {"{0} * ({0} == {0}) + ({0} != {1})", KILOCHAIN_EXACT(a + 1)},
      {"abs({0} - {1})", KILOCHAIN_EXACT(std::abs(a - b))},
      {"{0} * sign({0} - {1})", KILOCHAIN_EXACT(a < b ? -a : a)},
      {"min({0}, {1}) + 2 * max({0}, {1})", KILOCHAIN_EXACT(std::min(a, b) + 2 * std::max(a, b))},
      {"where({0} > {1}, sqrt({0} - {1}), {1})", KILOCHAIN_EXACT(a > b ? std::sqrt(a - b) : b)},
      {"floor(5 * {0}) * {1}", KILOCHAIN_EXACT(std::floor(5 * a) * b)},
      {"ceil(5 * {0}) * {1}", KILOCHAIN_EXACT(std::ceil(5 * a) * b)},
      {"round(5 * {0}) * {1}", KILOCHAIN_EXACT(std::round(5 * a) * b)},
      {"exp({0})", KILOCHAIN_EXACT(std::exp(a))},
      {"exp2({0})", KILOCHAIN_EXACT(std::exp2(a))},
      {"expm1({0})", KILOCHAIN_EXACT(std::expm1(a))},
      {"log({0})", KILOCHAIN_EXACT(std::log(a))},
      {"log2({0})", KILOCHAIN_EXACT(std::log2(a))},
      {"log10({0})", KILOCHAIN_EXACT(std::log10(a))},
      {"log1p({0})", KILOCHAIN_EXACT(std::log1p(a))},
      {"log(exp({0})) + log(sqrt({1}))", KILOCHAIN_EXACT(a + std::log(b) / 2)},
      {"log(1 / {0})", KILOCHAIN_EXACT(-std::log(a))},
      {"log(1 - logistic({0}))", KILOCHAIN_EXACT(-std::log1p(std::exp(a)))},
      {"sqrt({0}) + square({1})", KILOCHAIN_EXACT(std::sqrt(a) + b * b)},
      {"hypot({0}, {1})", KILOCHAIN_EXACT(std::hypot(a, b))},
      {"sin(9 * {0})", KILOCHAIN_EXACT(std::sin(9 * a))},
      {"cos(9 * {0})", KILOCHAIN_EXACT(std::cos(9 * a))},
      {"tan({0})", KILOCHAIN_EXACT(std::tan(a))},
      {"asin({0})", KILOCHAIN_EXACT(std::asin(a))},
      {"acos({1})", KILOCHAIN_EXACT(std::acos(b))},
      {"atan({0})", KILOCHAIN_EXACT(std::atan(a))},
      {"atan2({0}, {1} - 0.5)", KILOCHAIN_EXACT(std::atan2(a, b - 0.5))},
      {"sinh({0})", KILOCHAIN_EXACT(std::sinh(a))},
      {"cosh({0})", KILOCHAIN_EXACT(std::cosh(a))},
      {"tanh({0})", KILOCHAIN_EXACT(std::tanh(a))},
      {"erf({0})", KILOCHAIN_EXACT(std::erf(a))},
      {"erfc({1})", KILOCHAIN_EXACT(std::erfc(b))},
      {"normal_cdf({0} - {1})", KILOCHAIN_EXACT((1 + std::erf((a - b) / std::sqrt(2))) / 2)},
      {"lgamma(9 * {0})", KILOCHAIN_EXACT(std::lgamma(9 * a))},
      {"logistic({0})", KILOCHAIN_EXACT(1 / (1 + std::exp(-a)))},
      {"logit({0})", KILOCHAIN_EXACT(std::log(a / (1 - a)))},
      {"softplus({0} - {1})", KILOCHAIN_EXACT(std::log1p(std::exp(a - b)))},
      {"sum([{0}, {1}, 2] * {0})", KILOCHAIN_EXACT((a + b + 2) * a)},
      {"mean([{0}, {1}, 2])", KILOCHAIN_EXACT((a + b + 2) / 3)},
      {"sd([{0}, -{1}])", KILOCHAIN_EXACT((a + b) / std::sqrt(2))},
      {"min([{0}, {1}, 2]) * max([-1, {0}, {1}])", KILOCHAIN_EXACT(a * b)},
  };
  return all;
}

#undef KILOCHAIN_EXACT

const std::vector<FamilyExample>& family_examples() {
  static const std::vector<FamilyExample> all{
      {"normal({0}, {1})"},
      {"cauchy({0}, {1})"},
      {"student_t(9 * {0}, {0}, {1})"},
      {"laplace({0}, {1})"},
      {"lognormal({0}, {1})"},
      {"half_normal({1})"},
      {"half_cauchy({1})"},
      {"exponential({1})"},
      {"rayleigh({1})"},
      {"gamma(5 * {0}, {1})"},
      {"inverse_gamma(5 * {0}, {1})"},
      {"beta(5 * {0}, 3 * {1})"},
      {"uniform(-{0}, 1 + {1})"},
      {"log_uniform({0} / 10, 1 + {1})"},
      {"bernoulli({0})", "flag"},
      {"bernoulli(logistic({0} - {1}))", "flag"},
      {"binomial(n, {0})", "k"},
      {"binomial(n, logistic({0} - {1}))", "k"},
      {"poisson(9 * {0})", "k"},
  };
  return all;
}

std::string Level::fill(const std::string& example) const {
  return fmt::format(fmt::runtime(example), a, b);
}

Table example_table(int rows) {
  std::mt19937_64 random(1);
  const auto column = [&](const char* name, const auto& cell) {
    Numbers cells(rows);
    for (int row = 0; row < rows; ++row) cells[row] = cell(row);
    return Column(name, cells);
  };
  const auto between = [&](double low, double high) {
    return [&, low, high](int) { return std::uniform_real_distribution(low, high)(random); };
  };
  return {
      "table",
      {column("g", [](int row) { return row % 3; }), column("h", [](int row) { return row % 2; }),
       column("x", between(0.5, 1)), column("y", between(0.1, 0.9)), column("z", between(0.5, 1)),
       column("wide", between(-1, 3)),
       column("gappy", [](int row) { return row % 4 == 1 ? std::nan("") : 1 + 0.1 * row; }),
       column("flag", [](int row) { return row % 5 < 2; }),
       column("k", [](int row) { return row % 7; }),
       column("n", [](int row) { return 6 + row % 4; })}};
}

std::string model_of_every_function() {
  std::array<std::string, 3> terms;
  int count = 0;
  for (const FunctionExample& example : function_examples()) {
    terms[2] += row_level.fill(example.text) + ",";
    terms[count % 2] += levels[count % 2].fill(example.text) + ",";
    ++count;
  }
  std::string text = level_priors;
  for (const std::string& list : terms) text += "observe y ~ normal(mean([" + list + "]), 0.1)\n";
  return text;
}

std::string model_of_every_observation() {
  std::string text = level_priors;
  for (const FamilyExample& example : family_examples()) {
    text += fmt::format("observe {} ~ {}\n", example.column, row_level.fill(example.text));
  }
  return text;
}

std::string model_of_every_prior() {
  std::string text = level_priors + "observe y ~ normal(p, 1)\n";
  int count = 0;
  for (const FamilyExample& example : family_examples()) {
    if (example.is_discrete()) continue;
    text += fmt::format("v{}{} ~ {}\n", count, count % 2 == 0 ? "" : "[g]",
                        levels[count % 2].fill(example.text));
    ++count;
  }
  return text;
}

const std::string awkward_model = R"(
tau ~ half_normal(1)
guess ~ lognormal(0, 0.5)
w[3] ~ dirichlet([2, 3, 4])
a[g] ~ normal(guess * g, tau)
b[h] ~ lognormal(mean(a) / 9, tau / 2)
observe y ~ normal(a[g] - mean(a) + sd(a) * b[h] + a[2], 1 + b[0])
observe y ~ normal(guess * log(fill(gappy, guess)) + tau * missing(gappy), 1)
observe x ~ normal(where(missing(gappy), a[g], sqrt(gappy * b[h])), 1)
observe z ~ normal(sqrt(guess * k) + (tau * k)^w[0] + k^w[1] + hypot(a[g] * k, flag), 3)
observe k ~ poisson(guess * k)
observe y ~ mixture([1 - w[0] * flag, w[0] * flag], normal([guess, tau], 1))
observe wide ~ mixture(w, normal(a[g], 1), exponential(tau), uniform(0, 2))
observe wide ~ mixture([w[0], 1 - w[0]], normal(0, 2),
                       mixture([1 - w[1], w[1]], exponential(tau), gamma(2, guess)))
observe 0.3 ~ normal(guess, 2)
)";

std::string two_normals(const std::string& mu, const std::string& sigma) {
  return fmt::format(R"(w ~ beta(1, 1)
mu[2] ~ normal({})
sigma[2] ~ half_normal({})
observe x ~ mixture([1 - w, w], normal(mu, sigma))
)",
                     mu, sigma);
}

std::string two_unit_normals(const std::string& w, const std::string& mu) {
  return fmt::format(R"(w ~ beta({})
mu[2] ~ normal({})
observe x ~ mixture([1 - w, w], normal(mu, 1))
)",
                     w, mu);
}

Numbers draw_clusters(const std::vector<Cluster>& clusters) {
  std::mt19937_64 random(1);
  std::normal_distribution<double> normal;
  Numbers x;
  for (const auto& [rows, mean, sd] : clusters) {
    for (int row = 0; row < rows; ++row) x.push_back(mean + sd * normal(random));
  }
  return x;
}

}  // namespace kilochain::test
