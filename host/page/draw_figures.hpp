// Figures of the posterior's draws.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <vector>

#include "host/page/page.hpp"
#include "kilochain/page_options.hpp"

namespace kilochain::page {

/// PageOptions, with indices into Page::quantities in place of names.
struct Choice {
  std::vector<std::size_t> plotted;
  std::map<std::size_t, double> truth;
};

/// Throws InputError for a name that the page does not have, or too many to plot.
Choice choose(const Page& page, const PageOptions& options);

/// Each parameter's histogram, and each pair's contours.
Figure corner_figure(const Page& page, const Draws& draws, const Choice& choice);

/// Whether the chains have forgotten where they were.
Figure ranks_figure(const Page& page, const Draws& draws, const Choice& choice);

/// The intervals of the elements of long vectors and grouped parameters; nothing if there are none.
std::optional<Figure> intervals_figure(const Page& page, const Draws& draws, const Choice& choice);

}  // namespace kilochain::page
