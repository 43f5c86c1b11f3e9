// Draws charts as SVG, by running Vega in JavaScriptCore.
#pragma once

#include <string>
#include <vector>

namespace kilochain::plot {

/// Each chart is the text of what chart_json gives. The drawings share no `id`, so they can stand
/// in one page. Throws std::runtime_error without the engine.
std::vector<std::string> paint(const std::vector<std::string>& charts);

}  // namespace kilochain::plot
