// The pieces from which a command that runs several fits builds its JSON.
#pragma once

#include <nlohmann/json.hpp>
#include <string>

#include "kilochain/compare.hpp"
#include "kilochain/mixture.hpp"

namespace kilochain {

using Json = nlohmann::ordered_json;

/// {"value", "error"}.
Json uncertain_json(const Uncertain& number);

/// {"used", "skipped", "blank"}.
Json rows_json(const Rows& rows);

/// {"mean", "sd", "quantiles"}.
Json estimate_json(const Estimate& estimate);

/// The object that summary_json writes.
Json fit_json(const Result& result);
Json comparison_object(const Comparison& comparison);
Json mixture_object(const MixtureChoice& choice);

/// `quantile_percents`, as text.
const std::array<std::string, quantile_percents.size()>& quantile_names();

/// The object and a newline, written by the rules of summary_json.
std::string json_text(const Json& json);

}  // namespace kilochain
