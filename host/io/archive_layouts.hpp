// The text formats that declare their own layout. Each function throws InputError if it cannot.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "host/io/layout.hpp"

namespace kilochain::io {

/// Astropy's APE 6: comments that hold YAML, then names and rows between spaces or commas.
Layout ecsv_layout(const std::string& file, std::string_view text);

/// Keywords after '\', then names, types, units and nulls between bars, over rows of fixed width.
Layout ipac_layout(const std::string& file, std::string_view text);

struct VizierTable {
  std::string title;
  Layout layout;
  std::size_t end = 0;  ///< the offset after its last row
};

/// Each has a line of names, a line of units and a line of dashes, between tabs, ';' or '|'.
/// There are none if the text has no such dashes.
std::vector<VizierTable> vizier_tables(std::string_view text);

}  // namespace kilochain::io
