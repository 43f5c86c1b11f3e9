// Text in aligned columns, for a terminal.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace kilochain {

/// Lines of cells. A line may have fewer cells than the others.
using Grid = std::vector<std::vector<std::string>>;

/// `alignments` holds '<' or '>' for each of the first columns. The others align to the right.
std::string lay_out(const Grid& grid, std::string_view alignments);

/// Replaces control characters, so that a name cannot move the cursor or break a line.
std::string printable(std::string_view text);

}  // namespace kilochain
