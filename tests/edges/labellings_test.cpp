// Wherever components can trade places, the evidence counts every labelling and the table shows
// one.
#include <fmt/ranges.h>
#include <bit>
#include <functional>
#include <numbers>
#include <random>

#include "tests/edges/runs.hpp"

namespace kilochain {
namespace {

constexpr double spacing = 3;
constexpr double noise = 0.1;

double normal_density(double x, double mean, double sd) {
  return std::exp(-0.5 * std::pow((x - mean) / sd, 2)) / (sd * std::sqrt(2 * std::numbers::pi));
}

/// The sum over permutations s of the product of entry(m, s[m]), by recursion over subsets.
double permanent(int size, const std::function<double(int, int)>& entry) {
  Numbers sums(1U << size);
  sums[0] = 1;
  for (unsigned taken = 1; taken < sums.size(); ++taken) {
    for (int j = 0; j < size; ++j) {
      if ((taken >> j & 1U) != 0)
        sums[taken] += sums[taken ^ 1U << j] * entry(std::popcount(taken) - 1, j);
    }
  }
  return sums.back();
}

class Labels : public Runs {
 protected:
  /// Cluster j is eight rows at j * spacing, so far from the next that no row is in doubt.
  /// `prior(m, x)` is component m's density for a cluster's mean.
  void expect_all_labellings(int size, const std::string& priors,
                             const std::function<double(int, double)>& prior) const {
    constexpr int each = 8;
    Numbers values;
    for (int row = 0; row < each * size; ++row) values.push_back(row % size * spacing);
    write_table(values);
    scratch_.write("a.model", fmt::format("mu[{}] ~ {}\nobserve x ~ mixture({}, normal(mu, {}))",
                                          size, priors, Numbers(size, 1.0 / size), noise));
    const double of_a_cluster = each * std::log(normal_density(0, 0, noise) / size) -
                                std::log(normal_density(0, 0, noise / std::sqrt(each)));
    const double exact =
        size * of_a_cluster +
        std::log(permanent(size, [&](int m, int j) { return prior(m, j * spacing); }));
    const nlohmann::json evidence = json_of("fit t.csv a.model")["log_evidence"];
    EXPECT_NEAR(evidence["value"], exact, 5 * evidence["error"].get<double>()) << priors;
  }

  void write_two_groups(int rows, double sd) const {
    std::mt19937_64 random(3);
    std::normal_distribution<double> normal(0, sd);
    Numbers values;
    for (int row = 0; row < rows; ++row) values.push_back((row % 2 == 0 ? -2 : 2) + normal(random));
    write_table(values);
  }
};

TEST_F(Labels, TooManyToListAreAllCounted) {
  Numbers means;
  for (int m = 0; m < 10; ++m) means.push_back(spacing * (7 * m % 10));
  for (const double sd : {1, 4, 15}) {
    expect_all_labellings(10, fmt::format("normal({}, {})", means, sd), [&](int m, double x) {
      return normal_density(x, means[m], std::hypot(sd, noise / std::sqrt(8)));
    });
  }
}

TEST_F(Labels, UnderPriorsWithDifferentBoundsAreAllCounted) {
  const Numbers ends{20, 21, 22, 23, 24};
  expect_all_labellings(5, fmt::format("uniform(-10, {})", ends),
                        [&](int m, double /*x*/) { return 1 / (ends[m] + 10); });
}

TEST_F(Labels, OfAMixtureThatIsAPriorAreAllCounted) {
  write_two_groups(120, 0.8);
  const std::string priors = "w ~ beta(2, 2)\nmu[2] ~ normal(0, 3)\n";
  const std::string population = "mixture([1 - w, w], normal(mu, 0.7))";
  scratch_.write("a.model", priors + "t[row] ~ " + population + "\nobserve x ~ normal(t, e)");
  scratch_.write("b.model", priors + "observe x ~ measured(" + population + ", e)");
  const nlohmann::json latent = json_of("fit t.csv a.model");
  const nlohmann::json summed = json_of("fit t.csv b.model");
  expect_same_evidence(latent, summed);
  EXPECT_NEAR(latent["parameters"]["mu[0]"]["mean"], summed["parameters"]["mu[0]"]["mean"],
              5 * std::hypot(latent["parameters"]["mu[0]"]["mcse"].get<double>(),
                             summed["parameters"]["mu[0]"]["mcse"].get<double>()));
}

/// Given nu, the gap is normal with mean nu / 101 and variance 25 / 101.
TEST_F(Labels, TakeTheirHyperparametersAlong) {
  write_two_groups(80, 0.25);
  scratch_.write("a.model",
                 "c[2] ~ normal(0, 5)\nnu[2] ~ normal(c, 0.5)\ngap = nu - c\n"
                 "observe x ~ mixture([0.5, 0.5], normal(nu, 0.25))");
  const nlohmann::json found = json_of("fit t.csv a.model")["parameters"];
  EXPECT_NEAR(found["gap[0]"]["mean"], found["nu[0]"]["mean"].get<double>() / 101,
              5 * found["gap[0]"]["mcse"].get<double>());
  EXPECT_NEAR(found["gap[0]"]["sd"], 0.4975, 5 * 0.5 / std::sqrt(2000));
}

/// Ordered by weight, each mean would have the sd of both groups together, 2.
TEST_F(Labels, OfASpareComponentLeaveEachGroupItsOwn) {
  for (const int rows : {30, 40, 60}) {
    write_two_groups(rows, 1);
    const nlohmann::json found =
        json_of("mixture t.csv --column x --components 3")["fits"]["3"]["parameters"];
    EXPECT_LT(found["mu[0]"]["mean"], -1.3) << rows;
    EXPECT_GT(found["mu[2]"]["mean"], 1.3) << rows;
  }
}

/// By symmetry, the spare shares either group about as often. On the search's stand-in for these
/// rows, it would rather shrink onto one of them.
TEST_F(Labels, OfASpareComponentOnALongTableVisitEachGroup) {
  write_two_groups(20000, 0.6);
  std::vector<nlohmann::json> fits;
  for (const int seed : {1, 2}) {
    fits.push_back(json_of(
        fmt::format("mixture t.csv --column x --components 3 --seed {}", seed))["fits"]["3"]);
    EXPECT_GT(fits.back()["parameters"]["mu[1]"]["sd"], 0.8);
  }
  expect_same_evidence(fits[0], fits[1]);
}

}  // namespace
}  // namespace kilochain
