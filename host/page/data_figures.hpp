// Figures of a fit's rows. Each function adds nothing if the result lacks what it would show.
#pragma once

#include <string>
#include <vector>

#include "host/page/page.hpp"
#include "kilochain/compare.hpp"

namespace kilochain::page {

/// The other models of a comparison.
struct Rivals {
  std::string own_name = "Fitted density";
  std::vector<const ComparedModel*> others{};
};

/// The histogram of what is observed, under the fitted density, its band and its components.
void add_density_figure(Page& page, const Result& result, const Rivals& rivals);

/// A mixture's rows by component, how certain they are, and the least certain of them.
void add_class_figures(Page& page, const Result& result, const Table& table);

}  // namespace kilochain::page
