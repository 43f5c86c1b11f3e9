// The C interface: its numbers are the C++ interface's, and every fault is a status.
#include <gmock/gmock.h>

#include <array>
#include <cstring>
#include <memory>
#include <thread>

#include "kilochain/kilochain.h"
#include "kilochain/kilochain.hpp"
#include "tests/interfaces/mean.hpp"

namespace {

using testing::HasSubstr;

class C : public testing::Test {
 protected:
  C() {
    EXPECT_EQ(kc_table_create("values", &table), KC_OK);
    EXPECT_EQ(kc_table_add_numbers(table, "x", x.data(), x.size()), KC_OK);
    EXPECT_EQ(kc_model_create("mean", mean::model, &model), KC_OK);
    EXPECT_EQ(kc_options_create(&options), KC_OK);
  }
  ~C() override {
    kc_result_free(result);
    kc_options_free(options);
    kc_model_free(model);
    kc_table_free(table);
  }

  void set(const char* name, const char* value) {
    EXPECT_EQ(kc_options_set(options, name, value), KC_OK);
  }

  void use_model(const char* text) {
    kc_model_free(model);
    EXPECT_EQ(kc_model_create("other", text, &model), KC_OK);
  }

  kc_result** fresh_result() {
    kc_result_free(result);
    return &result;
  }

  kc_status fit() { return kc_fit(table, model, options, fresh_result()); }

  std::string json() const {
    const char* text = nullptr;
    return kc_result_json(result, &text) == KC_OK ? text : "";
  }

  const std::vector<double> x = mean::values(20);
  kc_table* table = nullptr;
  kc_model* model = nullptr;
  kc_options* options = nullptr;
  kc_result* result = nullptr;
};

TEST_F(C, FitsByGroups) {
  std::vector<const char*> labels(x.size(), "most");
  labels[0] = "first";
  ASSERT_EQ(kc_table_add_text(table, "star", labels.data(), labels.size()), KC_OK);
  set("by", "star");
  set("draws", "true");
  ASSERT_EQ(fit(), KC_OK);
  ASSERT_EQ(kc_groups(result), 2);
  EXPECT_STREQ(kc_group_label(result, 1), "most");
  const mean::Exact exact = mean::exact({x.begin() + 1, x.end()});
  EXPECT_NEAR(kc_group_figure(result, 1, "mu.mean"), exact.mean, mean::tolerance * exact.sd);
  EXPECT_EQ(kc_parameter_mean(kc_result_best(kc_group_result(result, 1)), 0),
            kc_group_figure(result, 1, "mu.mean"));
  EXPECT_THAT(json(), HasSubstr(kc_group_json(result, 0)));
  EXPECT_EQ(kc_group_label(result, 2), nullptr);

  use_model("mu ~ normal(0, 10)\nobserve x / sd(x) ~ normal(mu, 1)\n");
  EXPECT_EQ(fit(), KC_BAD_INPUT);
  EXPECT_EQ(kc_group_status(result, 0), KC_BAD_INPUT);
  EXPECT_EQ(kc_group_result(result, 0), nullptr);
  EXPECT_EQ(kc_group_status(result, 1), KC_OK);
}

TEST_F(C, JoinsSelectsAndDescribesRows) {
  const std::array ages{5.0, 1.0, 6.0};
  kc_table* other = nullptr;
  kc_table* joined = nullptr;
  ASSERT_EQ(kc_table_create("ages", &other), KC_OK);
  ASSERT_EQ(kc_table_add_numbers(other, "x", &x[4], ages.size()), KC_OK);
  ASSERT_EQ(kc_table_add_numbers(other, "age", ages.data(), ages.size()), KC_OK);
  ASSERT_EQ(kc_table_join(table, other, "x", &joined), KC_OK);
  kc_table_free(other);
  kc_table_free(table);
  EXPECT_EQ(kc_table_where(joined, "age >", &table), KC_BAD_INPUT);
  ASSERT_EQ(kc_table_where(joined, "age > 2", &table), KC_OK);
  kc_table_free(joined);
  ASSERT_EQ(kc_columns(table, fresh_result()), KC_OK);
  EXPECT_THAT(json(), HasSubstr("\"left_out\": 18"));
  ASSERT_EQ(fit(), KC_OK);
  ASSERT_EQ(kc_rows(kc_result_best(result)), 2U);
  EXPECT_EQ(kc_row_indices(kc_result_best(result))[1], 6U);
}

TEST_F(C, GivesTheNumbersOfCpp) {
  set("seed", "4");
  set("seed", "5");
  ASSERT_EQ(fit(), KC_OK);
  EXPECT_STREQ(kc_message(), "");
  kilochain::Options same;
  same.seed = 5;
  const kilochain::Result expected =
      kilochain::fit({"values", {kilochain::Column("x", x)}}, {"mean", mean::model}, same);
  const kilochain::Parameter& mu = expected.parameters.at(0);

  const kc_posterior* posterior = kc_result_best(result);
  ASSERT_EQ(kc_parameters(posterior), 1U);
  EXPECT_STREQ(kc_parameter_name(posterior, 0), "mu");
  EXPECT_EQ(kc_parameter_mean(posterior, 0), mu.estimate.mean);
  EXPECT_EQ(kc_parameter_sd(posterior, 0), mu.estimate.sd);
  const double* draws = kc_parameter_draws(posterior, 0);
  EXPECT_EQ(std::vector(draws, draws + kc_chains(posterior) * kc_draws_per_chain(posterior)),
            mu.draws);
  EXPECT_EQ(kc_log_evidence(posterior), expected.log_evidence->value);
  EXPECT_EQ(kc_log_evidence_error(posterior), expected.log_evidence->error);
  EXPECT_THAT(json(), HasSubstr(R"("seed": 5)"));
}

TEST_F(C, AResultOutlivesItsInputs) {
  ASSERT_EQ(fit(), KC_OK);
  EXPECT_EQ(kc_table_add_numbers(table, "y", x.data(), x.size()), KC_OK);
  kc_table_free(std::exchange(table, nullptr));
  kc_model_free(std::exchange(model, nullptr));
  kc_options_free(std::exchange(options, nullptr));
  const char* text = nullptr;
  ASSERT_EQ(kc_result_text(result, &text), KC_OK);
  EXPECT_THAT(text, HasSubstr("values: 20 rows used"));
}

TEST_F(C, ReadsTextCellsAndSkipsBlanks) {
  std::array<const char*, 20> cells{};
  cells.fill("2.5");
  cells[0] = nullptr;
  cells[2] = "nan";
  ASSERT_EQ(kc_table_add_text(table, "y", cells.data(), cells.size()), KC_OK);
  use_model("mu ~ normal(0, 10)\nobserve y ~ normal(mu, 1)");
  ASSERT_EQ(fit(), KC_OK);
  ASSERT_EQ(kc_rows(kc_result_best(result)), 18U);
  EXPECT_EQ(kc_row_indices(kc_result_best(result))[1], 3U);
}

TEST_F(C, NamesTheCauseOfBadInput) {
  const auto refused = [](kc_status status) { return status == KC_BAD_INPUT ? kc_message() : ""; };
  EXPECT_THAT(refused(kc_table_add_numbers(table, "y", x.data(), 3)), HasSubstr("has 3 rows"));
  EXPECT_THAT(refused(kc_table_add_numbers(table, "y", nullptr, 20)), HasSubstr("'numbers'"));
  EXPECT_THAT(refused(kc_fit(nullptr, model, nullptr, &result)), HasSubstr("'table' is NULL"));
  EXPECT_THAT(refused(kc_fit(table, model, nullptr, nullptr)), HasSubstr("NULL"));
  EXPECT_THAT(refused(kc_mixture(table, nullptr, &result)), HasSubstr("'column' is required"));
  kc_table* absent = table;
  EXPECT_THAT(refused(kc_table_read("absent.csv", nullptr, &absent)), HasSubstr("absent.csv"));
  EXPECT_EQ(absent, nullptr);
  use_model("mu ~ normal(0, 10)\nobserve z ~ normal(mu, 1)");
  EXPECT_THAT(refused(fit()), HasSubstr("other:2:9: no column 'z' in values"));
  set("ess", "many");
  EXPECT_THAT(refused(fit()), HasSubstr("'ess' takes a number"));
  set("ess", "100");
  set("sead", "1");
  EXPECT_THAT(refused(fit()), HasSubstr("did you mean 'seed'?"));
  EXPECT_EQ(result, nullptr);
}

TEST_F(C, AnswersForWhatIsNotThere) {
  set("evidence", "none");
  ASSERT_EQ(fit(), KC_OK);
  const kc_posterior* posterior = kc_result_best(result);
  EXPECT_TRUE(std::isnan(kc_log_evidence(posterior)));
  EXPECT_TRUE(std::isnan(kc_parameter_mean(posterior, 1)));
  EXPECT_EQ(kc_parameter_draws(posterior, 1), nullptr);
  EXPECT_EQ(kc_probabilities(posterior), nullptr);
  EXPECT_EQ(kc_result_posterior(result, 1), nullptr);
  EXPECT_EQ(kc_parameters(kc_result_best(nullptr)), 0U);
}

TEST_F(C, KeepsAMessageForEachThread) {
  EXPECT_EQ(kc_options_set(options, "seed", nullptr), KC_BAD_INPUT);
  std::vector<std::jthread> threads(4);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      kc_result* own = nullptr;
      EXPECT_EQ(kc_fit(table, model, options, &own), KC_OK);
      EXPECT_STREQ(kc_message(), "");
      kc_result_free(own);
    });
  }
  threads.clear();
  EXPECT_THAT(kc_message(), HasSubstr("'value'"));
}

TEST_F(C, StopsWithOrWithoutDraws) {
  const kc_progress at_once = [](const char*, double, void*) { return 1; };
  ASSERT_EQ(kc_options_set_progress(options, at_once, nullptr), KC_OK);
  EXPECT_EQ(fit(), KC_INTERRUPTED);
  EXPECT_EQ(result, nullptr);

  int calls = 0;
  const kc_progress later = [](const char* phase, double, void* count) {
    return static_cast<int>(std::strcmp(phase, "sampling") == 0 && ++*static_cast<int*>(count) > 4);
  };
  ASSERT_EQ(kc_options_set_progress(options, later, &calls), KC_OK);
  set("ess", "1e7");
  EXPECT_EQ(fit(), KC_INTERRUPTED);
  EXPECT_GT(kc_draws_per_chain(kc_result_best(result)), 0U);
}

TEST_F(C, LetsNoExceptionOut) {
  const kc_progress throwing = [](const char*, double, void*) -> int { throw 42; };
  ASSERT_EQ(kc_options_set_progress(options, throwing, nullptr), KC_OK);
  EXPECT_EQ(fit(), KC_FAILED);
  EXPECT_THAT(kc_message(), HasSubstr("a callback threw"));
}

TEST_F(C, ComparesModels) {
  kc_model* narrow = nullptr;
  ASSERT_EQ(kc_model_create("narrow", "mu ~ normal(0, 0.1)\nobserve x ~ normal(mu, 1)", &narrow),
            KC_OK);
  const std::array<const kc_model*, 2> models{narrow, model};
  EXPECT_EQ(kc_compare(table, models.data(), 2, options, &result), KC_OK);
  kc_model_free(narrow);
  EXPECT_EQ(kc_result_posteriors(result), 2U);
  EXPECT_EQ(kc_result_best(result), kc_result_posterior(result, 1));
  EXPECT_THAT(json(), HasSubstr(R"("best": "mean")"));
}

TEST_F(C, FindsTheGroupsInAColumn) {
  std::vector<double> y = x;
  for (std::size_t row = 0; row < 8; ++row) y[row] += 30;
  ASSERT_EQ(kc_table_add_numbers(table, "y", y.data(), y.size()), KC_OK);
  set("column", "y");
  set("labels", "1");
  ASSERT_EQ(kc_mixture(table, options, &result), KC_OK) << kc_message();
  ASSERT_EQ(kc_components(kc_result_best(result)), 2U);
  const float* probabilities = kc_probabilities(kc_result_best(result));
  for (std::size_t row = 0; row < y.size(); ++row) {
    EXPECT_EQ(probabilities[2 * row + 1] > 0.5, row < 8);
    EXPECT_EQ(kc_labels(kc_result_best(result), 0, nullptr)[row], row < 8 ? 1 : 0);
  }
}

TEST_F(C, BinsAColumn) {
  set("column", "x");
  ASSERT_EQ(kc_knuth(table, options, fresh_result()), KC_OK);
  const double* edges = kc_bin_edges(result);
  EXPECT_EQ(std::vector(edges, edges + kc_bins(result) + 1), kilochain::knuth(x).edges);
  set("penalty", "0.5");
  ASSERT_EQ(kc_blocks(table, options, fresh_result()), KC_OK);
  const kilochain::Blocks expected = kilochain::blocks({x}, {.penalty = 0.5});
  ASSERT_GT(kc_bins(result), 1U);
  const std::size_t bins = kc_bins(result);
  EXPECT_EQ(std::vector(kc_bin_counts(result), kc_bin_counts(result) + bins), expected.counts);
  EXPECT_EQ(std::vector(kc_bin_heights(result), kc_bin_heights(result) + bins), expected.heights);
  EXPECT_EQ(kc_result_best(result), nullptr);
}

TEST_F(C, DrawsByRejection) {
  set("target", "beta(4, 1)");
  EXPECT_EQ(kc_reject(options, fresh_result()), KC_BAD_INPUT);
  EXPECT_THAT(kc_message(), HasSubstr("'proposal' is required"));
  set("proposal", "uniform(0, 1)");
  ASSERT_EQ(kc_reject(options, fresh_result()), KC_OK);
  EXPECT_EQ(std::vector(kc_kept_draws(result), kc_kept_draws(result) + kc_kept(result)),
            kilochain::reject({"beta(4, 1)", "uniform(0, 1)"}).draws);
}

TEST_F(C, GivesThePredictionsOfCpp) {
  set("posterior_predictive", "256");
  set("prior_predictive", "30");
  ASSERT_EQ(fit(), KC_OK);
  kilochain::Options same;
  same.predict = {.posterior = 256, .prior = 30};
  const kilochain::Predictions expected =
      kilochain::fit({"values", {{"x", x}}}, {"mean", mean::model}, same).predictions;
  const kc_posterior* posterior = kc_result_best(result);
  ASSERT_EQ(kc_observed(posterior), 1U);
  EXPECT_STREQ(kc_observed_name(posterior, 0), "x");
  ASSERT_EQ(kc_observed_size(posterior, 0), x.size());
  std::size_t draws = 0;
  const double* values = kc_posterior_predictive(posterior, 0, &draws);
  EXPECT_EQ(std::vector(values, values + draws * x.size()),
            expected.observed[0].posterior_predictive);
  values = kc_prior_predictive(posterior, 0, &draws);
  EXPECT_EQ(std::vector(values, values + draws * x.size()), expected.observed[0].prior_predictive);
  values = kc_parameter_prior(posterior, 0, &draws);
  EXPECT_EQ(std::vector(values, values + draws), expected.prior[0]);
  EXPECT_EQ(kc_labels(posterior, 0, &draws), nullptr);
  EXPECT_EQ(draws, 0U);
  EXPECT_EQ(kc_prior_predictive(posterior, 1, nullptr), nullptr);
}

TEST_F(C, FitsACallersLikelihood) {
  const kc_likelihood normal = [](const kc_batch* batch, void* context) {
    const std::vector<double>& data = *static_cast<const std::vector<double>*>(context);
    for (std::size_t i = 0; i < batch->points; ++i) {
      batch->log_likelihood[i] = mean::log_likelihood(data, batch->values[i]);
      if (batch->gradient == nullptr) continue;
      batch->gradient[i] = 0;
      for (const double value : data) batch->gradient[i] += value - batch->values[i];
    }
    return 0;
  };
  use_model(mean::prior);
  std::vector<double> data = x;
  const mean::Exact exact = mean::exact(x);
  for (const int flags : {0, KC_HAS_GRADIENT}) {
    ASSERT_EQ(kc_fit_likelihood(normal, &data, flags, model, options, fresh_result()), KC_OK);
    const kc_posterior* posterior = kc_result_best(result);
    EXPECT_NEAR(kc_parameter_mean(posterior, 0), exact.mean, mean::tolerance * exact.sd);
    EXPECT_NEAR(kc_log_evidence(posterior), exact.log_evidence,
                5 * kc_log_evidence_error(posterior));
  }
  const kc_likelihood failing = [](const kc_batch*, void*) { return 7; };
  EXPECT_EQ(kc_fit_likelihood(failing, nullptr, 0, model, options, fresh_result()), KC_FAILED);
  EXPECT_STREQ(kc_message(), "the likelihood returned 7");
}

}  // namespace
