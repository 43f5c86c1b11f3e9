// Maps each part of a Comparison to its keys in the JSON.
#include "host/report/comparison.hpp"
#include "host/report/json_object.hpp"

namespace kilochain {
namespace {

Json model_json(const ComparedModel& model) {
  Json json{{"name", model.name},
            {"probability", model.probability},
            {"log_evidence", uncertain_json(model.log_evidence)},
            {"log_jacobian", model.log_jacobian},
            {"max_log_likelihood", model.criteria.max_log_likelihood},
            {"aic", model.criteria.aic},
            {"bic", model.criteria.bic}};
  if (model.fit.loo) {
    json["elpd"] = uncertain_json(model.elpd);
    json["elpd_difference"] = uncertain_json(model.elpd_difference);
  }
  json["fit"] = fit_json(model.fit);
  return json;
}

Json sequence_json(const Comparison& comparison) {
  Json steps = Json::array();
  for (const SequentialStep& step : comparison.sequence) {
    Json evidences = Json::array();
    for (const Uncertain& evidence : step.log_evidences)
      evidences.push_back(uncertain_json(evidence));
    steps.push_back({{"rows", step.rows},
                     {"last_row", comparison.rows.numbers()[step.rows - 1]},
                     {"log_evidences", evidences},
                     {"log_odds", uncertain_json(step.log_odds)}});
  }
  return {{"odds_of", comparison.models[comparison.leader].name},
          {"against", comparison.models[comparison.runner_up].name},
          {"steps", steps}};
}

}  // namespace

Json comparison_object(const Comparison& comparison) {
  const auto name_of = [&](std::size_t index) {
    return comparison.resolved ? Json(comparison.models[index].name) : Json();
  };
  Json json{{"best", name_of(comparison.leader)},
            {"runner_up", name_of(comparison.runner_up)},
            {"log_odds", uncertain_json(comparison.log_odds)},
            {"verdict", comparison.verdict},
            {"rows", rows_json(comparison.rows)},
            {"interrupted", comparison.interrupted},
            {"out_of_time", comparison.out_of_time},
            {"warnings", comparison.warnings}};
  for (const ComparedModel& model : comparison.models) json["models"].push_back(model_json(model));
  if (!comparison.sequence.empty()) json["sequential"] = sequence_json(comparison);
  return json;
}

std::string json_of(const Comparison& comparison) {
  return json_text(comparison_object(comparison));
}

}  // namespace kilochain
