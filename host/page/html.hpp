// A page as HTML and SVG.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "host/page/page.hpp"
#include "kilochain/page_options.hpp"

namespace kilochain::page {

/// The names and the texts of report.html, which needs no other file, and of each figure's SVG.
/// Throws InputError for bad options, and std::runtime_error if the figures cannot be drawn.
std::vector<std::pair<std::string, std::string>> drawn_files(const Page& page, const Draws& draws,
                                                             const PageOptions& options);

}  // namespace kilochain::page
