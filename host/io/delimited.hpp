// Reads the rows of a table that is text, a block to each thread.
#pragma once

#include <string>

#include "host/io/input_file.hpp"
#include "host/io/layout.hpp"
#include "kilochain/table.hpp"

namespace kilochain::io {

/// `head` is the whole lines that have been taken from `file`, and in which `layout` was found.
Table read_rows(InputFile& file, std::string_view head, Layout layout,
                const std::optional<std::string>& needed);

}  // namespace kilochain::io
