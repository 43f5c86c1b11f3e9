// Recognises a component that has collapsed onto one value of the data.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "host/model/table_model.hpp"

namespace kilochain::model {

/// What grows without limit. Any prior that lets a scale reach zero leaves the likelihood
/// unbounded.
enum class Unbounded : std::uint8_t { posterior, likelihood };

/// See Model::collapses.
std::vector<std::string> find_collapses(TableModel& model, const Points& points,
                                        Unbounded what = Unbounded::posterior);

}  // namespace kilochain::model
