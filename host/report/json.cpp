// Maps each part of a Result to its keys in the JSON.
#include <fmt/core.h>

#include <cstddef>
#include <vector>

#include "host/report/json_object.hpp"
#include "host/report/table_report.hpp"

namespace kilochain {
namespace {

/// An object with a key for each item's name. Appends, as inserting would search every earlier key.
template <class Item, class Function>
Json by_name(const std::vector<Item>& items, Function value_of) {
  Json::object_t object;
  object.reserve(items.size());
  for (const Item& item : items) object.emplace_back(item.name, value_of(item));
  return object;
}

Json quantiles_json(const Estimate& estimate) {
  Json quantiles;
  for (std::size_t i = 0; i < quantile_percents.size(); ++i) {
    quantiles[quantile_names()[i]] = estimate.quantiles[i];
  }
  return quantiles;
}

Json parameter_json(const Parameter& parameter) {
  const Diagnostics& diagnostics = parameter.diagnostics;
  return {{"mean", parameter.estimate.mean},
          {"sd", parameter.estimate.sd},
          {"mcse", diagnostics.mcse},
          {"ess_bulk", diagnostics.ess_bulk},
          {"ess_tail", diagnostics.ess_tail},
          {"rhat", diagnostics.rhat},
          {"nested_rhat", diagnostics.nested_rhat},
          {"nested_p_value", diagnostics.nested_p_value},
          {"quantiles", quantiles_json(parameter.estimate)},
          {"derived", parameter.derived}};
}

Json components_json(const Result& result) {
  const auto argument_json = [](const NamedEstimate& named) {
    return estimate_json(named.estimate);
  };
  const auto used = static_cast<double>(result.rows.used.size());
  Json components = Json::array();
  for (const Component& component : result.components) {
    components.push_back({{"family", component.family},
                          {"weight", estimate_json(component.weight)},
                          {"arguments", by_name(component.arguments, argument_json)},
                          {"rows", component.rows},
                          {"share", static_cast<double>(component.rows) / used}});
  }
  return components;
}

Json landmark_json(const Landmark& landmark) {
  Json json = estimate_json(landmark.position);
  json["probability"] = landmark.probability;
  return json;
}

void add_divisions(const Divisions& divisions, Json& json) {
  json["boundaries"] = Json::array();
  for (const Boundary& boundary : divisions.boundaries) {
    json["boundaries"].push_back(landmark_json(boundary));
    json["boundaries"].back().update({{"below", boundary.below}, {"above", boundary.above}});
  }
  json["density_minima"] = Json::array();
  for (const Landmark& minimum : divisions.density_minima) {
    json["density_minima"].push_back(landmark_json(minimum));
  }
}

Json modes_json(const Result& result) {
  Json modes = Json::array();
  for (const Mode& mode : result.modes) {
    std::size_t next = 0;
    const auto next_mean = [&](const Parameter& /*parameter*/) { return mode.means.at(next++); };
    modes.push_back({{"weight", mode.weight}, {"means", by_name(result.parameters, next_mean)}});
  }
  return modes;
}

Json sampling_json(const Sampling& sampling) {
  return {{"seed", sampling.seed},
          {"chains", sampling.chains},
          {"draws_per_chain", sampling.draws_per_chain},
          {"precision", sampling.precision},
          {"rows_summed", sampling.rows_summed},
          {"divergences", sampling.divergences},
          {"evaluations", sampling.evaluations},
          {"leapfrog_steps", sampling.leapfrog_steps},
          {"hmc_acceptance", sampling.hmc_acceptance},
          {"jump_acceptance", sampling.jump_acceptance}};
}

Json criteria_json(const Criteria& criteria) {
  return {{"max_log_likelihood", criteria.max_log_likelihood},
          {"free_parameters", criteria.free_parameters},
          {"aic", criteria.aic},
          {"bic", criteria.bic}};
}

Json loo_json(const Loo& loo) {
  Json worst = Json::array();
  for (const auto& [row, k] : loo.worst) worst.push_back({{"row", row}, {"k", k}});
  return {{"elpd", uncertain_json(loo.elpd)},
          {"p_loo", loo.p_loo},
          {"draws", loo.draws},
          {"pareto_k",
           {{"limit", loo.k_limit},
            {"good", loo.good},
            {"bad", loo.bad},
            {"very_bad", loo.very_bad},
            {"worst", worst}}}};
}

}  // namespace

const std::array<std::string, quantile_percents.size()>& quantile_names() {
  static const auto names = [] {
    std::array<std::string, quantile_percents.size()> all;
    for (std::size_t i = 0; i < all.size(); ++i) all[i] = fmt::format("{:g}", quantile_percents[i]);
    return all;
  }();
  return names;
}

Json uncertain_json(const Uncertain& number) {
  return {{"value", number.value}, {"error", number.error}};
}

Json rows_json(const Rows& rows) {
  Json json{{"used", rows.used.size()}, {"skipped", rows.skipped}};
  if (!rows.blanks.empty()) {
    json["blank"] = by_name(rows.blanks, [](const BlankColumn& blank) { return blank.rows; });
  }
  add_preparation(json, rows.preparation);
  return json;
}

Json estimate_json(const Estimate& estimate) {
  return {{"mean", estimate.mean}, {"sd", estimate.sd}, {"quantiles", quantiles_json(estimate)}};
}

Json fit_json(const Result& result) {
  Json json{
      {"rows", rows_json(result.rows)},
      {"device", result.sampling.device},
      {"converged", result.converged},
      {"interrupted", result.interrupted},
      {"out_of_time", result.out_of_time},
      {"relabelled", result.relabelled},
      {"warnings", result.warnings},
      {"seconds", {{"compile", result.seconds.compile}, {"inference", result.seconds.inference}}},
      {"sampling", sampling_json(result.sampling)},
      {"parameters", by_name(result.parameters, parameter_json)}};
  if (const auto& evidence = result.log_evidence) {
    json["log_evidence"] = {{"value", evidence->value ? Json(*evidence->value) : Json()},
                            {"error", evidence->value ? Json(evidence->error) : Json()},
                            {"method", evidence->method}};
  }
  if (result.criteria) json["criteria"] = criteria_json(*result.criteria);
  if (result.loo) json["loo"] = loo_json(*result.loo);
  if (!result.components.empty()) json["components"] = components_json(result);
  if (result.divisions) add_divisions(*result.divisions, json);
  if (!result.modes.empty()) json["modes"] = modes_json(result);
  return json;
}

std::string json_text(const Json& json) {
  // The library writes null for NaN and the infinities.
  return json.dump(2, ' ', /*ensure_ascii=*/false, Json::error_handler_t::replace) + '\n';
}

std::string json_of(const Result& result) { return json_text(fit_json(result)); }

}  // namespace kilochain
