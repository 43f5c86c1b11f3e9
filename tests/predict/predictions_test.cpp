// Labels, simulated tables and curves, against formulas.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <functional>
#include <numbers>
#include <numeric>

#include "host/model/families.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/examples.hpp"

namespace kilochain::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

Result predict(const Table& table, const std::string& model, const PredictionOptions& request,
               Options options = {}) {
  options.predict = request;
  options.evidence = EvidenceMethod::none;
  return fit_with(Backend::cpu, table, model, options);
}

double normal_density(double x, double mean, double sd) {
  return std::exp(-0.5 * std::pow((x - mean) / sd, 2)) / (sd * std::sqrt(2 * std::numbers::pi));
}

double normal_cumulative(double x, double mean, double sd) {
  return 0.5 * std::erfc((mean - x) / (sd * std::numbers::sqrt2));
}

double mean_of(std::size_t count, const std::function<double(std::size_t)>& term) {
  double sum = 0;
  for (std::size_t i = 0; i < count; ++i) sum += term(i);
  return sum / static_cast<double>(count);
}

/// By Dvoretzky, Kiefer and Wolfowitz, true draws fail with probability 2 exp(-2 * 2.7^2) < 1e-6.
void expect_distribution(Numbers draws, const std::function<double(double)>& cumulative) {
  std::ranges::sort(draws);
  const auto count = static_cast<double>(draws.size());
  double distance = 0;
  for (auto at = draws.begin(); at != draws.end();) {
    const double value = *at;
    at = std::upper_bound(at, draws.end(), value);
    distance = std::max(
        distance, std::abs(cumulative(value) - static_cast<double>(at - draws.begin()) / count));
  }
  EXPECT_LT(distance, 2.7 / std::sqrt(count));
}

void expect_uniform(Numbers draws) { expect_distribution(std::move(draws), std::identity()); }

/// Independent events with known probabilities.
struct Events {
  double excess = 0;
  double variance = 0;

  void add(bool happened, double probability) {
    excess += (happened ? 1 : 0) - probability;
    variance += probability * (1 - probability);
  }
  /// Five sd, and by Bernstein's inequality a few events more where they are rare.
  bool as_expected() const { return std::abs(excess) < 5 * std::sqrt(variance) + 5; }
};

/// Calls `visit` with the index of each cell of a [chain][draw][row] array, its row, and the
/// parameters' values in that draw.
void for_each_cell(const Result& result, int per_chain, std::size_t rows,
                   const std::function<void(std::size_t, std::size_t, const Numbers&)>& visit) {
  std::size_t cell = 0;
  for (int chain = 0; chain < result.sampling.chains; ++chain) {
    for (int draw = 0; draw < per_chain; ++draw) {
      Numbers values;
      for (const Parameter& parameter : result.parameters) {
        values.push_back(parameter.draws[chain * result.sampling.draws_per_chain + draw]);
      }
      for (std::size_t row = 0; row < rows; ++row) visit(cell++, row, values);
    }
  }
}

double area_under(const Numbers& x, const Numbers& height) {
  double area = 0;
  for (std::size_t i = 1; i < x.size(); ++i)
    area += (x[i] - x[i - 1]) * (height[i] + height[i - 1]) / 2;
  return area;
}

const std::string group_means = "m[g] ~ normal(1, 2)\nobserve x ~ normal(m[g], 0.5)";

/// One row is blank. A group's posterior has precision 1/4 + 4 n, and mean (1/4 + 4 sum) over that.
Table two_groups() {
  return {"table",
          {Column("g", std::vector<std::string>{"b", "b", "a", "b"}),
           Column("x", Numbers{0, std::nan(""), 3, 1})}};
}
const std::array<double, 2> group_centres{4.25 / 8.25, 12.25 / 4.25};
const std::array<double, 2> group_sds{1 / std::sqrt(8.25), 1 / std::sqrt(4.25)};

const std::string many_kinds = R"(w ~ beta(4, 4)
rate ~ gamma(6, 2)
s ~ normal(1, 1)
both = [w, rate]
observe `k` ~ mixture([w, 1 - w], poisson(rate), binomial(n, 0.5))
observe log(`x`) ~ mixture([0.5, 0.5], normal(1, 1), mixture([w, 1 - w], normal(0, 1), uniform(-0.3, 0)))
observe [flag, flag] ~ bernoulli(w * x)
observe 0.3 ~ normal(0, s)
)";

const Result& fit_of_many_kinds() {
  static const Result result =
      predict(example_table(), many_kinds,
              {.labels = 4000, .posterior = 4000, .prior = 4000, .figures = true});
  return result;
}

TEST(Predictions, AreEmptyUnlessAskedFor) {
  const Result plain = predict(two_groups(), group_means, {});
  EXPECT_TRUE(plain.predictions.observed.empty());
  const Result full =
      predict(two_groups(), group_means, {.posterior = 9, .prior = 9, .figures = true});
  EXPECT_EQ(full.parameters[0].draws, plain.parameters[0].draws);
  const Predictions listed = predict(two_groups(), group_means, {.observed = true}).predictions;
  EXPECT_THAT(listed.observed.at(0).values, ElementsAre(0, 3, 1));
  EXPECT_FALSE(listed.observed[0].density || listed.grid);
}

TEST(Predictions, NameWhatIsObserved) {
  std::vector<std::tuple<std::string, bool, bool, int>> found;
  for (const Observed& o : fit_of_many_kinds().predictions.observed)
    found.emplace_back(o.name, o.per_row, o.discrete, o.components);
  EXPECT_THAT(found,
              ElementsAre(std::tuple("k", true, true, 2), std::tuple("log(x)", true, false, 2),
                          std::tuple("flag", true, true, 0), std::tuple("flag_2", true, true, 0),
                          std::tuple("0.3", false, false, 0)));
}

TEST(Parameters, KnowThePartsOfTheirNames) {
  const auto parts = [](const Parameter& p) {
    return std::tuple(p.parts.base, p.parts.index.value_or(-1), p.parts.grouping, p.parts.group);
  };
  EXPECT_EQ(parts(fit_of_many_kinds().parameters.at(1)), std::tuple("rate", -1, "", ""));
  EXPECT_EQ(parts(fit_of_many_kinds().parameters.at(4)), std::tuple("both", 1, "", ""));
  EXPECT_EQ(parts(predict(two_groups(), group_means, {}).parameters.at(1)),
            std::tuple("m", -1, "g", "a"));
}

TEST(Predictions, DoNotDependOnTheThreads) {
  const Table table = table_of(draw_clusters({{90, 0, 1}, {60, 3, 1}}));
  const auto run = [&](int threads, std::uint64_t seed) {
    Options options{.seed = seed, .ess = 1000};
    options.threads = threads;
    const Observed o =
        predict(table, two_unit_normals(),
                {.labels = 500, .posterior = 500, .prior = 300, .figures = true}, options)
            .predictions.observed.at(0);
    return std::tuple(o.labels, o.posterior_predictive, o.prior_predictive, o.density.value().mean);
  };
  const auto alone = run(1, 5);
  EXPECT_TRUE(alone == run(3, 5));
  EXPECT_TRUE(std::get<2>(alone) != std::get<2>(run(1, 6)));
}

TEST(Predictions, RefuseWhatCannotFit) {
  const auto throws = [](const char* words) {
    return testing::ThrowsMessage<InputError>(HasSubstr(words));
  };
  const Table table = table_of(draw_clusters({{10'000, 0, 1}}));
  EXPECT_THAT([&] { predict(table, two_unit_normals(), {.prior = 1'000'000'000}); },
              throws("would take about 160192.0 GB of memory"));
  EXPECT_THAT([&] { predict(table, two_unit_normals(), {.labels = -1}); }, throws("negative"));
}

TEST(Predictions, CanBeInterrupted) {
  Options options;
  options.progress = [](const Progress& progress) { return progress.phase != "predicting"; };
  const Result result = predict(two_groups(), group_means, {.posterior = 9}, options);
  EXPECT_TRUE(result.interrupted);
  EXPECT_EQ(result.predictions.posterior_draws_per_chain, 0);
  EXPECT_EQ(result.predictions.observed.at(0).values.size(), 3);
}

// As drawn, the components swap from one draw to the next, and the labels must swap with them.
TEST(Labels, FollowTheParametersOfTheirDraw) {
  const Numbers x = draw_clusters({{50, 0, 1}, {30, 3, 1}});
  for (const bool relabel : {true, false}) {
    Options options;
    options.relabel = relabel;
    const Result result = predict(table_of(x), two_unit_normals(), {.labels = every_draw}, options);
    ASSERT_EQ(result.predictions.label_draws_per_chain, result.sampling.draws_per_chain);
    const auto& labels = result.predictions.observed[0].labels;
    ASSERT_EQ(labels.size(), result.parameters[0].draws.size() * x.size());
    std::vector<Events> events(2 * x.size());
    Events neighbours_agree;
    double previous = 0;
    for_each_cell(result, result.sampling.draws_per_chain, x.size(),
                  [&](auto cell, auto row, const Numbers& v) {
                    const double second = v[0] * normal_density(x[row], v[2], 1);
                    const double p =
                        second / (second + (1 - v[0]) * normal_density(x[row], v[1], 1));
                    events[2 * row + (v[1] < v[2] ? 1 : 0)].add(labels[cell] == 1, p);
                    if (row % 2 == 1)
                      neighbours_agree.add(labels[cell] == labels[cell - 1],
                                           p * previous + (1 - p) * (1 - previous));
                    previous = p;
                  });
    EXPECT_TRUE(std::ranges::all_of(events, &Events::as_expected)) << relabel;
    EXPECT_TRUE(neighbours_agree.as_expected());
    EXPECT_EQ(result.parameters[1].estimate.sd > 1, !relabel);
  }
}

TEST(Labels, NameTheOuterComponentOfEveryMixture) {
  const Result& result = fit_of_many_kinds();
  const Observed& nested = result.predictions.observed[1];
  std::vector<Events> events(nested.values.size());
  for_each_cell(
      result, result.predictions.label_draws_per_chain, events.size(),
      [&](auto cell, auto row, const Numbers& v) {
        const double x = nested.values[row];
        const double inner = v[0] * normal_density(x, 0, 1) + (x > -0.3 ? (1 - v[0]) / 0.3 : 0);
        events[row].add(nested.labels.at(cell) == 1, inner / (inner + normal_density(x, 1, 1)));
      });
  EXPECT_TRUE(std::ranges::all_of(events, &Events::as_expected));
  EXPECT_EQ(result.predictions.observed[0].labels.size(), nested.labels.size());
  EXPECT_TRUE(result.predictions.observed[2].labels.empty());
}

TEST(PosteriorPredictive, UsesTheRowsGroupInTheSameDraw) {
  const Result result = predict(two_groups(), group_means, {.posterior = 1000});
  const int per_chain = result.predictions.posterior_draws_per_chain;
  EXPECT_EQ(per_chain, (1000 + result.sampling.chains - 1) / result.sampling.chains);
  Numbers levels = result.predictions.observed[0].posterior_predictive;
  ASSERT_EQ(levels.size(), 3 * per_chain * result.sampling.chains);
  for_each_cell(result, per_chain, 3, [&](auto cell, auto row, const Numbers& v) {
    levels[cell] = normal_cumulative(levels[cell], v[row == 1 ? 1 : 0], 0.5);
  });
  expect_uniform(levels);
}

TEST(PosteriorPredictive, DrawsCountsAndNestedMixtures) {
  const Result& result = fit_of_many_kinds();
  const std::vector<Observed>& observed = result.predictions.observed;
  const Table table = example_table();
  Events no_count;
  Events flagged;
  Events flags_agree;
  Numbers levels;
  for_each_cell(
      result, result.predictions.posterior_draws_per_chain, table.row_count(),
      [&](auto cell, auto row, const Numbers& v) {
        const auto drawn = [&](int which) { return observed[which].posterior_predictive.at(cell); };
        const auto column = [&](const char* name) {
          return table.columns()[table.find_column(name).value()].numbers()[row];
        };
        const double w = v[0];
        const double p = w * column("x");
        no_count.add(drawn(0) == 0, w * std::exp(-v[1]) + (1 - w) * std::exp2(-column("n")));
        flagged.add(drawn(2) == 1, p);
        flags_agree.add(drawn(2) == drawn(3), p * p + (1 - p) * (1 - p));
        const double inner = w * normal_cumulative(drawn(1), 0, 1) +
                             (1 - w) * std::clamp(1 + drawn(1) / 0.3, 0.0, 1.0);
        levels.push_back((inner + normal_cumulative(drawn(1), 1, 1)) / 2);
      });
  EXPECT_TRUE(no_count.as_expected());
  EXPECT_TRUE(flagged.as_expected());
  EXPECT_TRUE(flags_agree.as_expected());
  expect_uniform(levels);
}

TEST(PriorPredictive, GoesWithThePriorDraws) {
  const Predictions found = predict(two_groups(), group_means, {.prior = 5001}).predictions;
  ASSERT_EQ(found.prior_draws, 5001);
  for (const Numbers& draws : {found.prior.at(0), found.prior.at(1)}) {
    expect_distribution(draws, [](double m) { return normal_cumulative(m, 1, 2); });
  }
  Numbers levels = found.observed[0].prior_predictive;
  ASSERT_EQ(levels.size(), 3 * 5001);
  for (std::size_t cell = 0; cell < levels.size(); ++cell) {
    levels[cell] =
        normal_cumulative(levels[cell], found.prior[cell % 3 == 1 ? 1 : 0][cell / 3], 0.5);
  }
  expect_uniform(levels);
}

TEST(PriorPredictive, IsBlankWhereAnArgumentIsOutOfRange) {
  const Predictions& found = fit_of_many_kinds().predictions;
  const Numbers& draws = found.observed[4].prior_predictive;
  ASSERT_EQ(draws.size(), 4000);
  EXPECT_TRUE(std::ranges::equal(draws, found.prior[2],
                                 [](double x, double sd) { return std::isnan(x) == (sd <= 0); }));
  EXPECT_EQ(found.prior.at(4), found.prior[1]);
}

TEST(CountFamilies, DrawTheirDistributions) {
  RandomEngine random(1, Stream::checks);
  const auto check = [&](const char* name, const Numbers& arguments,
                         const std::function<double(double)>& cumulative) {
    SCOPED_TRACE(name + testing::PrintToString(arguments));
    Numbers draws(20'000);
    for (double& draw : draws) draw = model::find_family(name)->draw(arguments, random);
    expect_distribution(draws, cumulative);
  };
  const auto summed = [](auto log_mass) {
    return [=](double k) {
      return (k + 1) * mean_of(static_cast<std::size_t>(k) + 1,
                               [&](auto i) { return std::exp(log_mass(static_cast<double>(i))); });
    };
  };
  for (const double rate : {0.3, 8.0, 400.0}) {
    check("poisson", {rate},
          summed([=](double k) { return k * std::log(rate) - rate - std::lgamma(k + 1); }));
  }
  for (const double rate : {1e11, 1e25}) {
    check("poisson", {rate}, [=](double k) { return normal_cumulative(k, rate, std::sqrt(rate)); });
  }
  for (const double n : {1.0, 9.0, 500.0}) {
    check("binomial", {n, 0.8}, summed([=](double k) {
            return std::lgamma(n + 1) - std::lgamma(k + 1) - std::lgamma(n - k + 1) +
                   k * std::log(0.8) + (n - k) * std::log(0.2);
          }));
  }
  for (const double p : {0.0, 1.0})
    check("bernoulli", {p}, [=](double k) { return k == p ? 1 : 0; });
  check("poisson", {0}, [](double k) { return k == 0 ? 1 : 0; });
}

// The curve rests on 1,024 draws, of which at least a quarter count as independent.
constexpr double curve_draws = 256;

TEST(FittedDensity, AveragesOverTheRows) {
  const FittedDensity curve =
      predict(two_groups(), group_means, {.figures = true}).predictions.observed[0].density.value();
  ASSERT_TRUE(std::ranges::is_sorted(curve.x));
  EXPECT_LT(curve.x.front(), 0);
  EXPECT_GT(curve.x.back(), 3);
  for (std::size_t i = 0; i < curve.x.size(); ++i) {
    double mean = 0;
    double variance = 0;
    for (const int g : {0, 1}) {
      const double share = (2 - g) / 3.0;
      const auto blurred = [&](double sd) {
        return normal_density(curve.x[i], group_centres.at(g), std::hypot(sd, group_sds.at(g)));
      };
      // The square of a normal density with sd s is one with sd s / sqrt(2), over 2 s sqrt(pi).
      mean += share * blurred(0.5);
      variance +=
          share * share *
          (blurred(std::sqrt(0.125)) * std::numbers::inv_sqrtpi - std::pow(blurred(0.5), 2));
    }
    EXPECT_NEAR(curve.mean[i], mean, (5 * std::sqrt(variance * curve_draws) + 1) / curve_draws)
        << curve.x[i];
  }
}

TEST(FittedDensity, HasTheBandsOfThePosterior) {
  const Table table("table", {Column("g", Numbers{0, 0}), Column("x", Numbers{0, 1})});
  const FittedDensity curve =
      predict(table, group_means, {.figures = true}).predictions.observed[0].density.value();
  // This far to the left, the density falls as m rises.
  const double x = curve.x.front();
  for (std::size_t i = 0; i < quantile_percents.size(); ++i) {
    const double m =
        x +
        0.5 * std::sqrt(-2 * std::log(curve.quantiles.at(i).front() / normal_density(0, 0, 0.5)));
    const double level = quantile_percents.at(i) / 100;
    EXPECT_NEAR(1 - normal_cumulative(m, group_centres[0], group_sds[0]), level,
                5 * std::sqrt(level * (1 - level) / curve_draws));
  }
}

TEST(FittedDensity, ResolvesANarrowComponentUnderItsLabel) {
  const Table table = table_of(draw_clusters({{300, -3, 1}, {100, 2, 0.001}}));
  Options options;
  options.relabel = false;
  const Result result = predict(table, two_normals(), {.figures = true}, options);
  const FittedDensity& curve = result.predictions.observed[0].density.value();
  for (const int k : {0, 1}) {
    const Estimate& weight = result.components.at(k).weight;
    // 0.002 for the trapezium rule and the tails beyond the margin.
    EXPECT_NEAR(area_under(curve.x, curve.components.at(k)), weight.mean,
                5 * weight.sd / std::sqrt(curve_draws) + 0.002);
  }
  for (std::size_t i = 0; i < curve.x.size(); ++i) {
    EXPECT_NEAR(curve.components[0][i] + curve.components[1][i], curve.mean[i], 1e-9);
  }
}

TEST(FittedDensity, IsAMassForCountsAndSpansALoneValue) {
  const Result& result = fit_of_many_kinds();
  const Observed& flag = result.predictions.observed[2];
  const Table table = example_table();
  const auto x = table.columns()[table.find_column("x").value()].numbers();
  const double mean_x = mean_of(x.size(), [&](auto row) { return x[row]; });
  const Estimate& w = result.parameters[0].estimate;
  EXPECT_THAT(flag.density.value().x, ElementsAre(0, 1));
  EXPECT_NEAR(flag.density.value().mean[1], w.mean * mean_x,
              5 * w.sd * mean_x / std::sqrt(curve_draws));
  EXPECT_NEAR(flag.density.value().mean[0] + flag.density.value().mean[1], 1, 1e-12);
  const FittedDensity& lone = result.predictions.observed[4].density.value();
  EXPECT_GT(area_under(lone.x, lone.mean), 0.95);
  EXPECT_FALSE(result.predictions.grid);
}

/// The grid is a multiple of `exact`, and holds 1 in all.
void expect_grid(const PosteriorGrid& grid, const std::function<double(double, double)>& exact) {
  Numbers expected;
  for (const double y : grid.y) {
    for (const double x : grid.x) expected.push_back(exact(x, y));
  }
  const double total = std::reduce(expected.begin(), expected.end()) * (grid.x[1] - grid.x[0]) *
                       (grid.y[1] - grid.y[0]);
  for (double& density : expected) density /= total;
  EXPECT_THAT(grid.density,
              testing::Pointwise(testing::DoubleNear(1e-8 * std::ranges::max(expected)), expected));
}

TEST(PosteriorGrid, CoversAConjugatePosterior) {
  const PosteriorGrid grid =
      predict(two_groups(), group_means, {.figures = true}).predictions.grid.value();
  expect_grid(grid, [](double x, double y) {
    return normal_density(x, group_centres[0], group_sds[0]) *
           normal_density(y, group_centres[1], group_sds[1]);
  });
  EXPECT_LT(grid.x.front(), group_centres[0] - 3.5 * group_sds[0]);
  EXPECT_GT(grid.y.back(), group_centres[1] + 3.5 * group_sds[1]);
}

TEST(PosteriorGrid, IsInTheParametersOwnUnitsAndStopsAtTheirBounds) {
  const std::string model =
      "s ~ half_normal(1)\nvariance = s^2\nm ~ normal(0, s)\nobserve x ~ normal(m, 1)";
  const PosteriorGrid grid =
      predict(table_of({1.5}), model, {.figures = true}).predictions.grid.value();
  EXPECT_THAT(grid.parameters, ElementsAre(0, 2));
  EXPECT_NEAR(grid.x[0], (grid.x[1] - grid.x[0]) / 2, 1e-12);
  expect_grid(grid, [](double s, double m) {
    return normal_density(s, 0, 1) * normal_density(m, 0, s) * normal_density(1.5, m, 1);
  });
}

TEST(PosteriorGrid, IsFoldedWithTheDraws) {
  const Numbers x = draw_clusters({{6, 0, 1}, {6, 2, 1}});
  const std::string model =
      "mu[2] ~ normal([2, 0], 2)\nobserve x ~ mixture([0.5, 0.5], normal(mu, 1))";
  expect_grid(predict(table_of(x), model, {.figures = true}).predictions.grid.value(),
              [&](double a, double b) {
                double density = normal_density(a, 2, 2) * normal_density(b, 0, 2) +
                                 normal_density(b, 2, 2) * normal_density(a, 0, 2);
                for (const double value : x)
                  density *= normal_density(value, a, 1) + normal_density(value, b, 1);
                return a < b ? density : 0;
              });
}

// The slope's posterior is normal, with the precision 1 + sum(x^2) / 0.25.
TEST(Curves, FollowARegressionOnOneColumn) {
  const Table table("t", {Column("x", Numbers{1, 2, 3, 4}), Column("y", Numbers{2, 3, 7, 8})});
  const Result result =
      predict(table, "b ~ normal(0, 1)\nobserve y ~ normal(b * x, 0.5)", {.figures = true});
  const Regression& found = result.predictions.regression.value();
  EXPECT_EQ(found.x.name, "x");
  EXPECT_THAT(found.y.low, ElementsAre(1.5, 2.5, 6.5, 7.5));
  EXPECT_TRUE(found.scatter[0].empty());
  const double sd = 1 / std::sqrt(121.0);
  for (std::size_t i = 0; i < found.curve_x.size(); ++i) {
    // The 97.5% quantile of n draws has the error 2.67 sd / sqrt(n), and 1,000 are independent.
    EXPECT_NEAR(found.curve[4][i] / found.curve_x[i], 244.0 / 121 + 1.96 * sd,
                5 * 2.67 * sd / std::sqrt(1000));
  }
}

TEST(Curves, DrawErrorsAtTheParametersMedians) {
  const Table table("t", {Column("x", Numbers{1, 2, 3}), Column("y", Numbers{2, 3, 7}),
                          Column("e", Numbers{0.1, 0.2, 2})});
  const Result result = predict(table, R"(j ~ lognormal(0, 0.3)
      b ~ normal(0, 3)
      observe y ~ normal(b * x, hypot(e, j)))",
                                {.figures = true});
  const Estimate& j = result.parameters[0].estimate;
  EXPECT_NEAR(result.predictions.regression.value().y.high[2], 7 + std::hypot(2, j.quantiles[2]),
              0.01 * j.sd);
}

TEST(Curves, ShowALatentPredictorWhereItWasMeasured) {
  const Table table("t", {Column("x", Numbers{1, 2, 30}), Column("y", Numbers{2, 3, 70}),
                          Column("flag", Numbers{0, 1, 0})});
  const Result result = predict(table, R"(s ~ lognormal(-1, 0.2)
      r[row] ~ lognormal(log(x), 0.1)
      observe y ~ censor(lognormal(log(2 * r), s), flag))",
                                {.figures = true});
  const Regression& found = result.predictions.regression.value();
  EXPECT_EQ(found.x.name, "x");
  EXPECT_TRUE(found.x.logarithmic);
  EXPECT_NEAR(found.x.high[2], 30 * std::exp(0.1), 1e-9);
  EXPECT_THAT(found.limits, ElementsAre(0, 1, 0));
  EXPECT_NEAR(found.curve[2].back(), 60, 1e-9);
  // The median of n draws has the error 1.25 sd / sqrt(n), and 1,000 are independent.
  const Estimate& s = result.parameters[0].estimate;
  EXPECT_NEAR(std::log(60 / found.scatter[0].back()), s.quantiles[2], 0.2 * s.sd);
  EXPECT_NEAR(std::log(found.scatter[1].back() / 60), s.quantiles[2], 0.2 * s.sd);
}

}  // namespace
}  // namespace kilochain::test
