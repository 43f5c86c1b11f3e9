// The survey likelihoods of every family, against Boost.Math's distributions and adaptive
// quadrature.
#include <gtest/gtest.h>

#include <boost/math/distributions/beta.hpp>
#include <boost/math/distributions/binomial.hpp>
#include <boost/math/distributions/cauchy.hpp>
#include <boost/math/distributions/exponential.hpp>
#include <boost/math/distributions/gamma.hpp>
#include <boost/math/distributions/inverse_gamma.hpp>
#include <boost/math/distributions/laplace.hpp>
#include <boost/math/distributions/lognormal.hpp>
#include <boost/math/distributions/normal.hpp>
#include <boost/math/distributions/poisson.hpp>
#include <boost/math/distributions/rayleigh.hpp>
#include <boost/math/distributions/students_t.hpp>
#include <boost/math/quadrature/tanh_sinh.hpp>
#include <functional>
#include <numbers>

#include "host/model/simulator.hpp"
#include "tests/survey/rows.hpp"

namespace kilochain::test {
namespace {

namespace math = boost::math;
using Function = std::function<double(double)>;
constexpr double infinite = std::numeric_limits<double>::infinity();

/// The accuracy that docs/survey.md states, in the log of a row's likelihood.
constexpr double formula_error = 1e-8;
constexpr double mass_error = 1e-6;
constexpr double blur_error = 3e-4;

struct Truth {
  std::string text;
  Function density;
  Function below;
  Function above;
  Function quantile;
  double low = 0;
  double high = infinite;
  bool blurs_in_closed_form = false;

  double width() const { return (quantile(0.84) - quantile(0.16)) / 2; }
};

template <class Distribution>
Truth truth_of(const std::string& text, const Distribution& d, double low = 0,
               double high = infinite) {
  return {text,
          [=](double x) { return x <= low || x >= high ? 0 : pdf(d, x); },
          [=](double x) { return x <= low    ? 0
                                 : x >= high ? 1
                                             : cdf(d, x); },
          [=](double x) { return x <= low    ? 1
                                 : x >= high ? 0
                                             : cdf(complement(d, x)); },
          [=](double p) { return quantile(d, p); },
          low,
          high};
}

Truth folded(const Truth& whole) {
  return {whole.text, [=](double x) { return x < 0 ? 0 : 2 * whole.density(x); },
          [=](double x) { return x < 0 ? 0 : 2 * whole.below(x) - 1; },
          [=](double x) { return x < 0 ? 1 : 2 * whole.above(x); },
          [=](double p) { return whole.quantile((1 + p) / 2); }};
}

Truth closed(Truth truth) {
  truth.blurs_in_closed_form = true;
  return truth;
}

std::vector<Truth> truths() {
  const auto share = [](double x) {
    return x <= 1 ? 0 : std::min(std::log(x) / std::log(50), 1.0);
  };
  return {
      closed(truth_of("normal(3 * one, 0.5 * one)", math::normal(3, 0.5), -infinite)),
      closed(truth_of("laplace(one, 2 * one)", math::laplace(1, 2), -infinite)),
      closed(truth_of("exponential(3 * one)", math::exponential(3))),
      closed(folded(truth_of("half_normal(2 * one)", math::normal(0, 2), -infinite))),
      closed(truth_of("uniform(one - 1, one)", math::beta_distribution(1.0, 1.0), 0, 1)),
      truth_of("lognormal(one, 0.2 * one)", math::lognormal(1, 0.2)),
      truth_of("lognormal(one, one)", math::lognormal(1, 1)),
      truth_of("cauchy(one, 2 * one)", math::cauchy(1, 2), -infinite),
      folded(truth_of("half_cauchy(2 * one)", math::cauchy(0, 2), -infinite)),
      truth_of("student_t(4 * one, one - 1, one)", math::students_t(4), -infinite),
      truth_of("rayleigh(0.3 * one)", math::rayleigh(0.3)),
      truth_of("gamma(0.6 * one, 2 * one)", math::gamma_distribution(0.6, 0.5)),
      truth_of("gamma(80 * one, 2 * one)", math::gamma_distribution(80.0, 0.5)),
      truth_of("inverse_gamma(3 * one, 2 * one)", math::inverse_gamma(3, 2)),
      truth_of("beta(0.8 * one, 3 * one)", math::beta_distribution(0.8, 3.0), 0, 1),
      truth_of("beta(30 * one, 6 * one)", math::beta_distribution(30.0, 6.0), 0, 1),
      {"log_uniform(one, 50 * one)",
       [](double x) { return x < 1 || x > 50 ? 0 : 1 / (x * std::log(50)); }, share,
       [=](double x) { return 1 - share(x); }, [](double p) { return std::pow(50, p); }, 1, 50},
  };
}

struct Bars {
  double minus;
  double plus;

  /// Of measuring x when the truth is t.
  double density(double x, double t) const {
    return std::sqrt(2 / std::numbers::pi) / (minus + plus) *
           std::exp(-std::pow((t - x) / (t > x ? plus : minus), 2) / 2);
  }
  /// Of measuring at most x.
  double below(double x, double t) const {
    const double side = t > x ? plus : minus;
    const double across = side / (minus + plus) * std::erfc(std::abs(t - x) / side / std::sqrt(2));
    return t > x ? across : 1 - across;
  }
  Numbers around(const Numbers& places) const {
    Numbers marks;
    for (const double x : places) {
      for (const double k : {0.0, 2.0, 8.0})
        marks.insert(marks.end(), {x - k * minus, x + k * plus});
    }
    return marks;
  }
};

/// The mean of a function of the true value, in pieces that end at the marks.
double mean_of(const Truth& truth, const Function& function, Numbers marks = {}) {
  static math::quadrature::tanh_sinh<double> rule(7);
  for (const double p : {1e-12, 1e-6, 0.01, 0.5, 0.99, 1 - 1e-6, 1 - 1e-12})
    marks.push_back(truth.quantile(p));
  for (double& mark : marks) mark = std::clamp(mark, truth.low, truth.high);
  if (truth.low > -infinite) marks.push_back(truth.low);
  marks.push_back(std::min(truth.high, 100 * std::ranges::max(marks)));
  std::ranges::sort(marks);
  double total = 0;
  for (std::size_t i = 0; i + 1 < marks.size(); ++i) {
    const double length = marks[i + 1] - marks[i];
    const auto integrand = [&](double s) {
      const double t = marks[i] + length * std::max(s, 1e-100);
      return truth.density(t) * function(t);
    };
    if (length > 0) total += length * rule.integrate(integrand, 0.0, 1.0, 1e-9);
  }
  return total;
}

double blurred(const Truth& truth, double x, Bars bars) {
  return mean_of(truth, [&](double t) { return bars.density(x, t); }, bars.around({x}));
}

/// x, minus and plus, with errors from a thousandth of the distribution's width to a thousand
/// times.
std::vector<Numbers> blurred_rows(const Truth& truth, double lopsided) {
  std::vector<Numbers> rows;
  for (const double ratio : {1e-3, 0.1, 0.7, 4.0, 1e3}) {
    const double error = ratio * truth.width();
    for (const auto& [p, z] : {std::pair(0.001, -2.5), {0.3, 0.4}, {0.9, -1}, {0.999, 2.5}}) {
      rows.push_back({truth.quantile(p) + z * error, -lopsided * error, error});
    }
  }
  return rows;
}

void expect_rows(const std::string& distribution, const std::vector<std::string>& names,
                 const std::vector<Numbers>& rows, double tolerance,
                 const std::function<double(const Numbers&)>& likelihood) {
  const Interpreted model(with_one + "observe x ~ " + distribution, table_from(names, rows));
  const Numbers found = row_likelihoods(model);
  ASSERT_EQ(found.size(), rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    EXPECT_NEAR(found[i], std::log(likelihood(rows[i])), tolerance)
        << distribution << " at " << testing::PrintToString(rows[i]);
  }
  // The rule's own error moves with the parameters, and the gradient leaves that out.
  // Closed forms cancel large terms, and so need a longer step; some cuts leave room for no more.
  const double step = tolerance == formula_error ? 1e-6 : 3e-8;
  const std::vector<Density> at = model.at(std::vector<Point>{{0}, {step}, {-step}});
  const double slope = (at[1].log_likelihood - at[2].log_likelihood) / (2 * step);
  EXPECT_NEAR(at[0].likelihood_gradient[0], slope, (1e-5 + 10 * tolerance) * (10 + std::abs(slope)))
      << distribution;
}

TEST(Measured, HoldsForErrorsOfAnySize) {
  for (const Truth& truth : truths()) {
    for (const double lopsided : {1.0, 1.7}) {
      expect_rows("measured(" + truth.text + (lopsided == 1 ? ", plus)" : ", minus, plus)"),
                  {"x", "minus", "plus"}, blurred_rows(truth, lopsided),
                  truth.blurs_in_closed_form ? formula_error : blur_error,
                  [&](const Numbers& row) { return blurred(truth, row[0], {-row[1], row[2]}); });
    }
  }
}

TEST(Measured, TakesAZeroErrorAsExactAndOneZeroSideAsEmpty) {
  for (const Truth& truth : truths()) {
    const double x = truth.quantile(0.4);
    expect_rows("measured(" + truth.text + ", minus, plus)", {"x", "minus", "plus"},
                {{x, 0, 0}, {x, 0, truth.width()}}, blur_error, [&](const Numbers& row) {
                  return row[2] == 0 ? truth.density(x) : blurred(truth, x, {1e-12, row[2]});
                });
  }
}

TEST(Censor, GivesEitherTailOfEveryFamily) {
  for (const Truth& truth : truths()) {
    std::vector<Numbers> rows;
    for (const double p : {1e-5, 0.2, 0.7, 1 - 1e-5}) {
      for (const double flag : {-1, 0, 1}) rows.push_back({truth.quantile(p), flag});
    }
    if (truth.high == infinite) rows.push_back({3 * truth.quantile(1 - 1e-9), -1});
    expect_rows(
        "censor(" + truth.text + ", flag)", {"x", "flag"}, rows, mass_error,
        [&](const Numbers& row) {
          return (row[1] == 0 ? truth.density : row[1] > 0 ? truth.below : truth.above)(row[0]);
        });
  }
}

TEST(Truncate, NormalisesEveryFamily) {
  for (const Truth& truth : truths()) {
    std::vector<Numbers> rows;
    for (const auto& [p, q] :
         {std::pair(1e-6, 1e-5), {0.1, 0.8}, {0.6, 0.601}, {0.9999, 0.99999}}) {
      rows.push_back({truth.quantile((p + q) / 2), truth.quantile(p), truth.quantile(q), q - p});
    }
    expect_rows("truncate(" + truth.text + ", low, high)", {"x", "low", "high", "mass"}, rows,
                mass_error, [&](const Numbers& row) { return truth.density(row[0]) / row[3]; });
  }
}

TEST(Truncate, CountsWhatErrorsCarryAcrossBoundsThatAreParameters) {
  for (const Truth& truth : truths()) {
    std::vector<Numbers> rows;
    for (const double ratio : {0.01, 0.5, 10.0}) {
      const double error = ratio * truth.width();
      for (const auto& [p, q] : {std::pair(0.2, 0.9), {0.99, 0.9999}}) {
        rows.push_back({truth.quantile((p + q) / 2), 1.3 * error, error, truth.quantile(p),
                        truth.quantile(q) + error});
      }
    }
    expect_rows("truncate(measured(" + truth.text + ", minus, plus), low * one^2, high * one^3)",
                {"x", "minus", "plus", "low", "high"}, rows, blur_error, [&](const Numbers& row) {
                  const Bars bars{row[1], row[2]};
                  const auto lands = [&](double t) {
                    return bars.below(row[4], t) - bars.below(row[3], t);
                  };
                  return blurred(truth, row[0], bars) /
                         mean_of(truth, lands, bars.around({row[3], row[4]}));
                });
  }
}

TEST(Measured, BlursATruncatedPopulation) {
  for (Truth truth : truths()) {
    const std::vector<Numbers> wide = blurred_rows(truth, 1.4);
    truth.low = truth.quantile(0.2);
    truth.high = truth.quantile(0.95);
    std::vector<Numbers> rows;
    for (const Numbers& row : wide) {
      const double x = std::clamp(row[0], truth.low - 3 * row[2], truth.high + 3 * row[2]);
      rows.push_back({x, row[1], row[2], truth.low, truth.high});
    }
    expect_rows("measured(truncate(" + truth.text + ", low * one^2, high), minus, plus)",
                {"x", "minus", "plus", "low", "high"}, rows, blur_error, [&](const Numbers& row) {
                  return blurred(truth, row[0], {-row[1], row[2]}) / 0.75;
                });
  }
}

double detection(double x, const Numbers& row) { return 1 / (1 + std::exp((row[1] - x) / row[2])); }

TEST(Selected, DividesByTheShareThatIsDetected) {
  for (const Truth& truth : truths()) {
    const double width = truth.width();
    const std::vector<Numbers> rows{{truth.quantile(0.6), truth.quantile(0.3), 0.2 * width},
                                    {truth.quantile(0.99), truth.quantile(0.98),
                                     0.1 * (truth.quantile(0.98) - truth.quantile(0.5))}};
    const std::string chance = ", logistic((x - edge * one) / softness))";
    const std::vector<std::string> names{"x", "edge", "softness"};
    const auto detected = [&](const Numbers& row, const Function& also) {
      return mean_of(truth, [&](double t) { return detection(t, row) * also(t); },
                     {row[0], row[1]});
    };
    const auto share = [&](const Numbers& row) { return detected(row, [](double) { return 1; }); };
    expect_rows("selected(" + truth.text + chance, names, rows, blur_error,
                [&](const Numbers& row) {
                  return truth.density(row[0]) * detection(row[0], row) / share(row);
                });
    expect_rows("measured(selected(" + truth.text + chance + ", softness)", names, rows, blur_error,
                [&](const Numbers& row) {
                  const Bars bars{row[2], row[2]};
                  return detected(row, [&](double t) { return bars.density(row[0], t); }) /
                         share(row);
                });
  }
}

// A probit of the measured value is a wider probit of the true one.
TEST(Selected, MayActOnTheMeasuredValue) {
  for (const Truth& truth : truths()) {
    const double width = truth.width();
    const double x = truth.quantile(0.7);
    expect_rows("selected(measured(" + truth.text + ", e), normal_cdf((x - edge) / softness))",
                {"x", "edge", "softness", "e"},
                {{x, truth.quantile(0.5), 0.4 * width, 0.3 * width},
                 {x, truth.quantile(0.5), 0.4 * width, 0}},
                blur_error, [&](const Numbers& row) {
                  const math::normal wider(row[1], std::hypot(row[2], row[3]));
                  return (row[3] == 0 ? truth.density(x) : blurred(truth, x, {row[3], row[3]})) *
                         cdf(math::normal(row[1], row[2]), x) /
                         mean_of(truth, [&](double t) { return cdf(wider, t); }, {row[1]});
                });
  }
}

TEST(Counts, MayBeTruncatedAndCensored) {
  const std::vector<Numbers> rows{{1, 0}, {4, 1}, {4, -1}, {1, -1}, {12, -1}, {12, 1}};
  const auto check = [&](const std::string& text, const auto& d) {
    expect_rows("censor(truncate(" + text + ", 1, inf), flag)", {"x", "flag"}, rows, mass_error,
                [&](const Numbers& row) {
                  const double own = row[1] == 0  ? pdf(d, row[0])
                                     : row[1] > 0 ? cdf(d, row[0]) - pdf(d, 0)
                                                  : cdf(complement(d, row[0] - 1));
                  return own / (1 - pdf(d, 0));
                });
  };
  check("poisson(2.5 * one)", math::poisson(2.5));
  check("binomial(12, 0.3 * one)", math::binomial(12, 0.3));
}

/// Checks new values against the model's own density, summed over a grid. By Dvoretzky, Kiefer and
/// Wolfowitz, true draws fail with probability 2 exp(-2 * 2.7^2) < 1e-6.
void expect_draws_follow_density(const std::string& distribution, double low, double high) {
  constexpr int cells = 2000;
  constexpr int count = 2000;
  const double step = (high - low) / cells;
  std::vector<Numbers> grid;
  for (int i = 0; i < cells; ++i) grid.push_back({low + (i + 0.5) * step});
  const Interpreted model(with_one + "observe x ~ " + distribution, table_from({"x"}, grid));
  const model::Simulator simulate(model.model().specification().observations[0].distribution);
  model::Interpreter here = model.model().at(model::ParameterValues{model::Values::Ones(1, 1)});
  std::vector<model::Values> inputs;
  for (const model::Expr input : simulate.inputs()) inputs.push_back(here(input, count, 1));
  RandomEngine random(1, Stream::checks);
  const model::Values draws = simulate(inputs, random);
  double mass = 0;
  double distance = 0;
  const Numbers logs = row_likelihoods(model);
  for (int i = 0; i < cells; ++i) {
    mass += step * std::exp(logs[i]);
    const auto drawn = static_cast<double>((draws <= low + (i + 1) * step).count());
    distance = std::max(distance, std::abs(drawn / count - mass));
  }
  EXPECT_NEAR(mass, 1, 1e-4) << distribution;
  EXPECT_LT(distance, 2.7 / std::sqrt(count)) << distribution;
}

TEST(Draws, FollowDensitiesThatIntegrateToOne) {
  const std::string pair = "mixture([0.3, 0.7], lognormal([0.3, 0.9] * one, [0.2, 0.3]))";
  expect_draws_follow_density("truncate(measured(" + pair + ", 0.5, 0.1), 1, 4)", 1, 4);
  expect_draws_follow_density("measured(truncate(" + pair + ", 1, 4), 0.1, 0.4)", -2, 5);
  expect_draws_follow_density("selected(measured(" + pair + ", 0.2), logistic(5 * (x - 2)))", -1,
                              12);
  expect_draws_follow_density("truncate(selected(" + pair + ", x / 3), 1, 3)", 1, 3);
  expect_draws_follow_density(
      "mixture([0.5, 0.5], truncate(normal(one, 1), 2, 3), measured(gamma(9, 4 * one), 0.2))", -2,
      8);
  expect_draws_follow_density("truncate(normal(one, 1), 31, inf)", 31, 31.5);
  expect_draws_follow_density("truncate(measured(gamma(3, one), 0.5), 30, 40)", 30, 40);
}

}  // namespace
}  // namespace kilochain::test
