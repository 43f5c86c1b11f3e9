// Each transition kernel leaves its target unchanged, and moves.
#include <gtest/gtest.h>

#include <algorithm>
#include <numbers>
#include <random>

#include "tests/support/compiled.hpp"
#include "tests/support/examples.hpp"

namespace kilochain::test {
namespace {

constexpr int chains = 8192;

/// Two rows give these models a mode for each labelling, and leave rejection sampling cheap.
const Numbers two_rows{-1.5, 2};

std::string three_unit_normals(const std::string& w, const std::string& mu) {
  return "w[3] ~ dirichlet(" + w + ")\nmu[3] ~ normal(" + mu +
         ", 2)\nobserve x ~ mixture(w, normal(mu, 1))";
}

/// By rejection from the prior. No row's density exceeds a unit normal's peak.
std::vector<Point> exact_draws(const Interpreted& model, double temperature) {
  const double ceiling = -std::log(2 * std::numbers::pi);
  const std::vector<Point> candidates = model.prior_draws(30 * chains);
  const std::vector<Density> densities = model.at(candidates);
  std::mt19937_64 random(1);
  std::vector<Point> kept;
  for (std::size_t i = 0; kept.size() < chains; ++i) {
    const double chance = std::exp(temperature * (densities.at(i).log_likelihood - ceiling));
    if (std::bernoulli_distribution(chance)(random)) kept.push_back(candidates[i]);
  }
  return kept;
}

/// The coordinates, their products, their order, and the densities.
std::vector<Numbers> statistics(const Interpreted& model, const std::vector<Point>& points) {
  std::vector<Numbers> all;
  for (const Density& density : model.at(points)) {
    const Point& x = points[all.size()];
    Numbers& own = all.emplace_back(x);
    own.insert(own.end(), {density.log_prior, density.log_likelihood});
    for (std::size_t i = 0; i < x.size(); ++i) {
      for (std::size_t j = 0; j <= i; ++j) {
        own.insert(own.end(), {x[i] * x[j], x[i] < x[j] ? 1.0 : 0.0});
      }
    }
  }
  return all;
}

/// From exact starts, an invariant kernel changes no statistic's mean. The chains are independent,
/// so the spread of their changes gives the standard error.
void expect_no_drift(const std::vector<Numbers>& before, const std::vector<Numbers>& after) {
  for (std::size_t which = 0; which < before[0].size(); ++which) {
    double sum = 0;
    double squares = 0;
    for (int chain = 0; chain < chains; ++chain) {
      const double change = after[chain][which] - before[chain][which];
      sum += change;
      squares += change * change;
    }
    EXPECT_LE(std::abs(sum), 5 * std::sqrt(squares)) << "statistic " << which;
  }
}

/// A stuck kernel has a correlation of 1 between start and end.
void expect_to_have_moved(const Journey& journey) {
  int moved = 0;
  for (int chain = 0; chain < chains; ++chain) moved += journey.start[chain] != journey.end[chain];
  EXPECT_GT(moved, 0.9 * chains);
  for (std::size_t i = 0; i < journey.start[0].size(); ++i) {
    double mean = 0;
    for (const Point& start : journey.start) mean += start[i] / chains;
    double covariance = 0;
    double variance = 0;
    for (int chain = 0; chain < chains; ++chain) {
      covariance += (journey.start[chain][i] - mean) * (journey.end[chain][i] - mean);
      variance += std::pow(journey.start[chain][i] - mean, 2);
    }
    EXPECT_LT(covariance / variance, 0.8) << "coordinate " << i;
  }
}

void check_invariance(Backend backend, const std::string& text, const Moves& moves,
                      int labellings = 1) {
  SCOPED_TRACE(text + (moves.leapfrog_steps > 0 ? " by a local move"
                       : moves.nudges           ? " by nudges"
                                                : " by jumps"));
  const Interpreted model(text, table_of(two_rows));
  const Journey journey =
      Compiled(backend, model).advance(exact_draws(model, moves.temperature), moves);
  EXPECT_EQ(journey.labellings, labellings);
  expect_no_drift(statistics(model, journey.start), statistics(model, journey.end));
  expect_to_have_moved(journey);
  // A wrong gradient would leave HMC exact, but slow.
  for (int chain = 0; chain < chains; chain += 511) {
    expect_near(journey.at_end[chain], model.at(journey.end[chain]), 1e-3);
  }
}

const std::string unequal_priors = two_unit_normals("2, 3", "[-0.5, 0.5], 2");

/// Unlike in scale, and weighted wrongly, so that the accept ratio has much to put right.
const std::vector<Blob> two_blobs{{{0, -1, 1.5}, 0.5, 0.3}, {{0, 1, -1}, 1.4, 0.7}};

// The steps are so long that the integrator alone would be far off.
TEST_P(EveryBackend, HmcWithOneMetricIsInvariant) {
  check_invariance(GetParam(), unequal_priors,
                   {.blobs = {{{0, 0, 0}}}, .leapfrog_steps = 3, .step_size = 1.1});
}

TEST_P(EveryBackend, MovesWithSpokesAreInvariant) {
  for (const int steps : {0, 3}) {
    check_invariance(
        GetParam(), unequal_priors,
        {.blobs = {{{0, 0, 0}, 1.2, 1, 2}}, .leapfrog_steps = steps, .step_size = 0.9});
  }
}

TEST_P(EveryBackend, HmcIsInvariantAtALowerTemperature) {
  check_invariance(
      GetParam(), unequal_priors,
      {.blobs = {{{0, 0, 0}}}, .leapfrog_steps = 2, .step_size = 1.1, .temperature = 0.4});
}

TEST_P(EveryBackend, HmcWithAMetricForEachModeIsInvariant) {
  check_invariance(GetParam(), unequal_priors,
                   {.blobs = two_blobs, .leapfrog_steps = 3, .step_size = 0.7});
}

// Long steps try the choice of the draw, and short ones the checks on deep trees.
TEST_P(EveryBackend, NutsIsInvariant) {
  for (const double step_size : {1.0, 0.25}) {
    check_invariance(GetParam(), unequal_priors,
                     {.blobs = two_blobs,
                      .leapfrog_steps = 32,
                      .step_size = step_size,
                      .count = 8,
                      .sampler = SamplerChoice::nuts});
  }
}

TEST_P(EveryBackend, MetropolisIsInvariant) {
  check_invariance(GetParam(), unequal_priors,
                   {.blobs = two_blobs, .leapfrog_steps = 4, .sampler = SamplerChoice::metropolis});
}

TEST_P(EveryBackend, JumpsAreInvariant) {
  check_invariance(GetParam(), unequal_priors, {.blobs = two_blobs, .count = 30});
}

// Seven components are more than a pack of chains blends.
TEST_P(EveryBackend, SkewedJumpsAndReflectionsAreInvariant) {
  const Blob skewed{{0, 0, 0}, 1.6, 1, 1, 0.7};
  const Blob other{{0, 1, -1}, 0.6, 0.5, 1, -0.5};
  for (const std::vector<Blob>& blobs : {std::vector{skewed},
                                         {skewed, other},
                                         {other, skewed, other, other, skewed, other, other}}) {
    for (const bool reflections : {false, true}) {
      check_invariance(GetParam(), unequal_priors,
                       {.blobs = blobs, .reflections = reflections, .count = 50});
    }
  }
}

void check_folded(Backend backend, const std::string& text, const Point& centre, int labellings) {
  const std::vector<Blob> blobs{{centre, 0.8, 0.4}, {Point(centre.size()), 1.3, 0.6}};
  check_invariance(backend, text,
                   {.blobs = blobs, .leapfrog_steps = 2, .step_size = 0.5, .folded = true},
                   labellings);
  for (const SamplerChoice sampler : {SamplerChoice::nuts, SamplerChoice::metropolis}) {
    check_invariance(backend, text,
                     {.blobs = blobs,
                      .leapfrog_steps = 8,
                      .step_size = 0.5,
                      .folded = true,
                      .count = 10,
                      .sampler = sampler},
                     labellings);
  }
  for (const bool reflections : {false, true}) {
    check_invariance(backend, text,
                     {.blobs = blobs, .folded = true, .reflections = reflections, .count = 80},
                     labellings);
  }
  check_invariance(backend, text, {.blobs = blobs, .folded = true, .nudges = true, .count = 80},
                   labellings);
}

TEST_P(EveryBackend, FoldingIsInvariantUnderExchangeablePriors) {
  check_folded(GetParam(), two_unit_normals(), {0, -1, 1.5}, 1);
  check_folded(GetParam(), three_unit_normals("[2, 2, 2]", "[0, 0, 0]"), {0, 0, 0, -2, 0, 2}, 1);
}

// Of three components some permutations are not their own inverses.
TEST_P(EveryBackend, FoldingIsInvariantUnderPriorsThatTellComponentsApart) {
  check_folded(GetParam(), unequal_priors, {0, -1, 1.5}, 2);
  check_folded(GetParam(), three_unit_normals("[2, 3, 4]", "[1, -1, 0]"), {0, 0, 0, -2, 0, 2}, 6);
}

}  // namespace
}  // namespace kilochain::test
