// Draws charts as SVG, by running Vega in JavaScriptCore.
#pragma once

#include <string>

struct OpaqueJSContext;

namespace kilochain::plot {

class Painter {
 public:
  /// Loads the engine and Vega, which takes some 50 ms. Throws std::runtime_error without the
  /// engine.
  Painter();
  ~Painter();
  Painter(const Painter&) = delete;
  Painter& operator=(const Painter&) = delete;

  /// `chart` is the text of what chart_json gives. One painter's drawings share no `id`, so they
  /// can stand in one page.
  std::string svg(const std::string& chart);

 private:
  std::string evaluate(const char* script);

  OpaqueJSContext* context_;
};

}  // namespace kilochain::plot
