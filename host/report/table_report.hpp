// How a table was joined and selected, for the reports of every command.
#pragma once

#include <string>

#include "host/report/json_object.hpp"
#include "kilochain/table.hpp"

namespace kilochain {

/// Indented lines; none if nothing was done.
std::string preparation_text(const Preparation& preparation);

/// Adds "where" and "left_out", "joins" and "notes", where they apply.
void add_preparation(Json& rows, const Preparation& preparation);

}  // namespace kilochain
