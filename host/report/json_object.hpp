// The pieces from which a command that runs several fits builds its JSON.
#pragma once

#include <nlohmann/json.hpp>
#include <string>

#include "kilochain/report.hpp"

namespace kilochain {

using Json = nlohmann::ordered_json;

/// {"value", "error"}.
Json uncertain_json(const Uncertain& number);

/// {"used", "skipped", "blank"}.
Json rows_json(const Rows& rows);

/// {"mean", "sd", "quantiles"}.
Json estimate_json(const Estimate& estimate);

/// The objects that `json_of` writes, without draws or per-row values.
Json fit_json(const Result& result);
Json comparison_object(const Comparison& comparison);
Json mixture_object(const MixtureChoice& choice);

/// `quantile_percents`, as text.
const std::array<std::string, quantile_percents.size()>& quantile_names();

/// The object and a newline. Numbers round-trip, and those that are not finite are null. Bytes that
/// are not UTF-8 become U+FFFD.
std::string json_text(const Json& json);

}  // namespace kilochain
