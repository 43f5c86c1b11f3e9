#include "host/reject/reject.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <tbb/global_control.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "host/reject/bound.hpp"
#include "host/reject/trials.hpp"
#include "tests/support/backends.hpp"

namespace kilochain::test {
namespace {

using std::numbers::e;
using std::numbers::pi;

Rejection reject_with(Backend backend, const RejectRequest& request, const Options& options = {}) {
  return reject_on([&](const std::string& source, double) { return open_device(backend, source); },
                   request, options);
}

void expect_share(double count, double total, double chance) {
  EXPECT_NEAR(count, total * chance, 5 * std::sqrt(total * chance * (1 - chance)));
}

/// Kolmogorov's distance exceeds 2.7 / sqrt(n) once in a million samples.
template <class Cdf>
void expect_distribution(std::vector<double> draws, Cdf cdf) {
  std::ranges::sort(draws);
  const auto count = static_cast<double>(draws.size());
  double distance = 0;
  for (std::size_t i = 0; i < draws.size(); ++i) {
    distance = std::max(distance, std::abs(cdf(draws[i]) - (static_cast<double>(i) + 0.5) / count));
  }
  EXPECT_LT(distance * std::sqrt(count), 2.7);
}

TEST_P(EveryBackend, RejectionAcceptsOneInTheBound) {
  const Rejection result = reject_with(GetParam(), {"beta(4, 1)", "uniform(0, 1)", 4, 100'003});
  const auto accepted = static_cast<double>(result.accepted);
  EXPECT_EQ(result.tries, 100'003);
  expect_share(accepted, 100'003, 0.25);
  ASSERT_EQ(result.draws.size(), result.accepted);
  expect_distribution(result.draws, [](double x) { return std::pow(x, 4); });
  const double mean = std::reduce(result.draws.begin(), result.draws.end()) / accepted;
  double scatter = 0;
  for (const double x : result.draws) scatter += (x - mean) * (x - mean);
  EXPECT_NEAR(result.mean, mean, 1e-12);
  EXPECT_NEAR(result.sd, std::sqrt(scatter / (accepted - 1)), 1e-12);

  const Rejection narrow = reject_with(GetParam(), {"beta(20, 2)", "uniform(0, 1)", 8, 100'000});
  expect_share(static_cast<double>(narrow.accepted), 100'000, 0.125);
  expect_distribution(narrow.draws, [](double x) { return std::pow(x, 20) * (21 - 20 * x); });
  for (const std::uint64_t tries : {1, 7, 65, 2049}) {
    EXPECT_EQ(reject_with(GetParam(), {"beta(1, 1)", "uniform(0, 1)", {}, tries}).accepted, tries);
  }
}

// A family that drew from anything but its own density would leave its mark on the accepted draws.
TEST_P(EveryBackend, RejectionProposesFromEveryContinuousFamily) {
  const std::vector<std::string> families{
      "normal(1, 2)",       "cauchy(2, 0.7)",      "student_t(1.5, 1, 2)",  "laplace(1, 2)",
      "lognormal(0.3, 2)",  "half_normal(2)",      "half_cauchy(0.6)",      "exponential(0.5)",
      "rayleigh(1.5)",      "gamma(0.6, 0.4)",     "inverse_gamma(2.5, 3)", "beta(0.7, 1.6)",
      "uniform(-0.5, 3.5)", "log_uniform(0.01, 9)"};
  // Every run has one shape, so compiles nothing new. The uniform is there to cover the target.
  for (std::size_t chosen = 0; chosen < families.size(); ++chosen) {
    std::string weights = "0.2";
    std::string parts = "uniform(0.3, 2.5)";
    for (std::size_t k = 0; k < families.size(); ++k) {
      weights += k == chosen ? ", 0.8" : ", 0";
      parts += ", " + families[k];
    }
    SCOPED_TRACE(families[chosen]);
    const Rejection result = reject_with(
        GetParam(),
        {"uniform(0.3, 2.5)", "mixture([" + weights + "], " + parts + ")", {}, 200'000});
    expect_share(static_cast<double>(result.accepted), 200'000, 1 / result.bound);
    expect_distribution(result.draws, [](double x) { return (x - 0.3) / 2.2; });
  }
}

TEST_P(EveryBackend, RejectionProposesFromEveryDiscreteFamily) {
  for (const auto& [n, proposal] :
       {std::pair(9, "[1, 0, 0], poisson(3.5), binomial(9, 0.5), bernoulli(0.5)"),
        {9, "[0, 0.7, 0.3], poisson(1), binomial(12, 0.3), bernoulli(0.2)"},
        {1000, "[1, 0, 0], poisson(405), binomial(9, 0.5), bernoulli(0.5)"},
        {1000, "[0, 1, 0], poisson(1), binomial(1500, 0.27), bernoulli(0.5)"}}) {
    SCOPED_TRACE(proposal);
    const Rejection result = reject_with(GetParam(), {"binomial(" + std::to_string(n) + ", 0.4)",
                                                      "mixture(" + std::string(proposal) + ")",
                                                      {},
                                                      100'000});
    const auto accepted = static_cast<double>(result.accepted);
    expect_share(accepted, 100'000, 1 / result.bound);
    for (int k = 0; k <= n; ++k) {
      const double chance =
          std::exp(std::lgamma(n + 1) - std::lgamma(k + 1) - std::lgamma(n - k + 1) +
                   k * std::log(0.4) + (n - k) * std::log(0.6));
      if (chance * accepted < 100) continue;
      expect_share(static_cast<double>(std::ranges::count(result.draws, k)), accepted, chance);
    }
  }
}

TEST(Rejection, SamplesAMixtureWithAGapFarFromTheOrigin) {
  const Rejection result =
      reject({"mixture([0.25, 0.75], uniform(2459000 + [0, 0.002], 2459000 + [0.001, 0.003]))",
              "normal(2459000.002, 0.002)",
              {},
              100'000});
  expect_distribution(result.draws, [](double x) {
    const double t = (x - 2459000) / 0.001;
    return 0.25 * std::clamp(t, 0.0, 1.0) + 0.75 * std::clamp(t - 2, 0.0, 1.0);
  });
  EXPECT_NEAR(result.mean, 2459000.002, 5 * result.sd / std::sqrt(result.accepted));
}

TEST(Rejection, SamplesATruncatedTarget) {
  const Rejection result = reject({"truncate(normal(0, 1), 5, inf)", "laplace(5, 0.2)"});
  const auto tail = [](double x) { return std::erfc(x / std::sqrt(2.0)); };
  expect_distribution(result.draws, [&](double x) { return 1 - tail(x) / tail(5); });
  EXPECT_LT(result.curves.x.front(), 5);
  EXPECT_GT(result.curves.x.back(), 6);
}

TEST(Rejection, DependsOnTheSeedAndNotOnTheThreads) {
  const auto run = [](int threads, std::uint64_t seed) {
    const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, threads);
    Options options;
    options.seed = seed;
    return tbb::task_arena(threads).execute([&] {
      return reject_with(Backend::cpu, {"beta(4, 1)", "uniform(0, 1)", {}, 3'000'000, 400'000},
                         options);
    });
  };
  const Rejection alone = run(1, 5);
  const Rejection shared = run(3, 5);
  EXPECT_EQ(alone.draws.size(), 400'000);
  EXPECT_TRUE(alone.draws == shared.draws);
  EXPECT_EQ(alone.mean, shared.mean);
  EXPECT_NE(alone.mean, run(1, 5 + (1ULL << 32U)).mean);
  std::vector<double> sorted = alone.draws;
  std::ranges::sort(sorted);
  EXPECT_EQ(std::ranges::adjacent_find(sorted), sorted.end());
}

TEST(Rejection, KeepsWhatItHasWhenInterrupted) {
  Options options;
  options.progress = [](const Progress& progress) { return progress.phase != "sampling"; };
  const Rejection result = reject({"beta(4, 1)", "uniform(0, 1)", {}, 1'000'000'000}, options);
  EXPECT_TRUE(result.interrupted);
  EXPECT_LT(result.tries, 1'000'000'000);
  expect_share(static_cast<double>(result.accepted), static_cast<double>(result.tries), 0.25);
}

TEST(Rejection, GivesCurvesOfTheTargetUnderItsEnvelope) {
  const RejectionCurves curves = reject({"beta(4, 1)", "uniform(0, 1)", 5}).curves;
  ASSERT_GT(curves.x.size(), 100);
  for (std::size_t i = 0; i < curves.x.size(); ++i) {
    EXPECT_NEAR(curves.target[i], 4 * std::pow(curves.x[i], 3), 1e-12);
    EXPECT_NEAR(curves.envelope[i], 5, 1e-12);
  }
}

TEST(Rejection, TheKernelNoticesABoundThatIsTooSmall) {
  const RejectRequest request{"beta(4, 1)", "uniform(0, 1)"};
  const rejection::Ratio ratio(request);
  const rejection::RatioCode code = ratio.code();
  Rejection result;
  result.bound = 3.9;
  EXPECT_THROW(run_trials(*open_cpu(code.source), ratio, code.constants, request, {}, result),
               InputError);
}

TEST(Bound, MatchesClosedForms) {
  const auto expect = [](const std::string& target, const std::string& proposal, double bound) {
    EXPECT_NEAR(find_peak(rejection::Ratio({target, proposal})).log_ratio, std::log(bound), 1e-8)
        << target << " over " << proposal;
  };
  expect("beta(4, 1)", "uniform(0, 1)", 4);
  expect("beta(20, 2)", "uniform(0, 1)", 420 * std::pow(0.95, 19) * 0.05);
  expect("uniform(0, 1)", "beta(0.5, 0.5)", pi / 2);
  expect("normal(0, 1)", "cauchy(0, 1)", std::sqrt(2 * pi / e));
  expect("normal(0, 1)", "laplace(0, 1)", std::sqrt(2 * e / pi));
  expect("normal(1e6, 1e-3)", "normal(1e6 + 0.5, 2)", 2000 * std::exp(0.125 / (4 - 1e-6)));
  expect("normal(0, 1)", "normal(0.1, 1.001)", 1.001 * std::exp(0.005 / (1.001 * 1.001 - 1)));
  expect("gamma(3, 1)", "exponential(1 / 3)", 13.5 / (e * e));
  expect("exponential(2)", "gamma(1, 2)", 1);
  expect("cauchy(0, 3)", "student_t(1, 0, 1)", 3);
  expect("laplace(0.3, 1)", "laplace(0.3, 5)", 5);
  expect("lognormal(0, 1)", "lognormal(0, 3)", 3);
  expect("uniform(0, 5)", "normal(0, 1)", std::sqrt(2 * pi) * std::exp(12.5) / 5);
  expect("mixture([0.999, 0.001], uniform(0, 1), normal(0.7, 1e-9))",
         "mixture([0.5, 0.5], uniform(0, 1), laplace(0.7, 1e9))",
         (0.999 + 1e6 / std::sqrt(2 * pi)) / (0.5 + 0.25e-9));
  expect("uniform(0, 3)", "mixture([0.1, 0.9], uniform([0, 1], [1, 3]))", 10.0 / 3);
  expect("truncate(cauchy(0, 1), -1, 1)", "uniform(-1, 1)", 4 / pi);
  expect("truncate(mixture([0.5, 0.5], uniform([0, 2], [1, 3])), 0.5, 1.5)", "uniform(0, 1)", 2);
  expect("truncate(poisson(2), 0.5, inf)", "poisson(2)", 1 / (1 - std::exp(-2)));
  expect("poisson(2)", "poisson(3)", e);
  expect("bernoulli(0.9)", "poisson(1)", 0.9 * e);
}

TEST(Rejection, RefusesWhatWouldBeBiased) {
  const auto refuses = [](const RejectRequest& request, const std::string& words) {
    EXPECT_THAT([&] { reject(request); },
                testing::ThrowsMessage<InputError>(testing::HasSubstr(words)))
        << request.target << " over " << request.proposal;
  };
  refuses({"beta(20, 2)", "uniform(0, 1)", 7.92}, "is 7.924");
  refuses({"normal(0, 1)", "uniform(-50, 50)"}, "from -inf to -50");
  refuses({"uniform(0, 3)", "mixture([0.5, 0.5], uniform([0, 2], [1, 3]))"}, "from 1 to 2");
  refuses({"poisson(1)", "binomial(99, 0.01)"}, "from 100 to inf");
  refuses({"bernoulli(0.5)", "bernoulli(1)"}, "from 0 to 0");
  refuses({"poisson(1)", "exponential(1)"}, "must be discrete");
  refuses({"cauchy(0, 1)", "normal(0, 100)", 1e6}, "without limit");
  refuses({"normal(0, 1)", "normal(1e-6, 1)"}, "goes to -inf");
  refuses({"student_t(2.99, 0, 1)", "student_t(3, 0, 5)"}, "without limit");
  refuses({"beta(0.999, 2)", "uniform(0, 1)"}, "goes to 0");
  refuses({"uniform(0, 1)", "beta(1, 1.001)"}, "goes to 1");
  refuses({"gamma(2, 1)", "exponential(1)"}, "goes to inf");
  refuses({"poisson(3)", "poisson(2.9)"}, "goes to inf");
  refuses({"normal(0, 1)", "normal(20, 1.1)"}, "exceeds 1e+15");
  refuses({"beta(0.05, 0.05)", "beta(0.04, 0.04)"}, "float64");
  refuses({"normal(1e17, 1)", "normal(1e17, 2)"}, "where the bound predicts 10000");
  refuses({"normal(0, 1e-200)", "normal(0, 2e-200)"}, "too small for float64");
  refuses({"uniform(0, 1)", "truncate(normal(0, 1), 0, 1)"}, "only the target");
  refuses({"truncate(exponential(1), -2, -1)", "normal(0, 1)"}, "leaves no values");

  refuses({"beta(4, -1)", "uniform(0, 1)"}, "target:1:5: beta's b must be positive");
  refuses({"beta(4, 1)", "uniform(a, 1)"}, "proposal:1:13");
  refuses({"normal(0, inf)", "cauchy(0, 1)"}, "with numbers");
  refuses({"betta(4, 1)", "uniform(0, 1)"}, "did you mean 'beta'");
  refuses({"", "uniform(0, 1)"}, "target:1");
  refuses({"normal([0, 1], 1)", "cauchy(0, 1)"}, "2 distributions");
  refuses({"mixture([0.5, 0.6], normal([0, 1], 1))", "cauchy(0, 1)"}, "add up to 1");
  refuses({"mixture([0.5, 0.5], normal(0, 1), poisson(1))", "cauchy(0, 1)"}, "no density");
  refuses({"beta(4, 1)", "uniform(0, 1)", {}, 0}, "tries");
}

}  // namespace
}  // namespace kilochain::test
