// FITS tables, binary or ASCII, through CFITSIO.
#pragma once

#include "host/io/input_file.hpp"
#include "kilochain/table.hpp"

namespace kilochain::io {

/// Nothing must have been taken from `file`.
Table read_fits(InputFile& file, const ReadOptions& options);

}  // namespace kilochain::io
