// What a figure shows, in the data's units. chart.js turns it into a Vega specification.
#pragma once

#include <cstddef>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

namespace kilochain::plot {

using Numbers = std::vector<double>;

struct Interval {
  double low = 0;
  double high = 1;

  double width() const { return high - low; }
  bool holds(double value) const { return value >= low && value <= high; }
  /// Wider by `share` of its width on each side. A single point gains a width.
  Interval padded(double share) const;
};

/// Of the finite values; from 0 to 0 if there are none.
Interval extent(const Numbers& values);

/// Closed curves, one after another. A hole runs the other way round.
struct Rings {
  Numbers x{};
  Numbers y{};
  std::vector<std::size_t> starts{};
};

struct Style {
  std::string colour = "#222222";
  std::string legend{};  ///< none if empty
  double opacity = 1;
  double size = 1.6;  ///< a line's width or a dot's radius, in pixels
  bool dashed = false;
  std::string symbol{};  ///< Vega's name for a dot's shape, if it is no circle
};

struct Layer {
  std::string mark;
  Style style;
  Numbers x;
  Numbers y;
  Numbers x2{};
  Numbers y2{};
  std::vector<std::size_t> starts{};
  std::vector<std::string> text{};
};

Layer line(Numbers x, Numbers y, Style style);
Layer band(Numbers x, Numbers low, Numbers high, Style style);
Layer dots(Numbers x, Numbers y, Style style);
Layer segments(Numbers x, Numbers y, Numbers x2, Numbers y2, Style style);
/// Each text stands just above its point.
Layer notes(Numbers x, Numbers y, std::vector<std::string> text, Style style);
/// These two need linear axes.
Layer shape(Rings rings, Style style);
Layer outline(Rings rings, Style style);

struct Axis {
  std::string title{};
  Interval range{};
  std::string scale = "linear";  ///< or "log", or "symlog", which is linear near zero
  bool whole = false;            ///< whether ticks fall on whole numbers alone
  bool numbered = true;
  bool slanted = false;
  Numbers ticks{};                    ///< automatic if empty
  std::vector<std::string> labels{};  ///< for each tick, in place of its number
};

/// Places and sizes are in pixels, and those of the frame alone.
struct Panel {
  double left = 0;
  double top = 0;
  double width = 640;
  double height = 320;
  std::string title{};
  Axis x{};
  Axis y{};
  std::vector<Layer> layers{};  ///< the later cover the earlier
};

struct Chart {
  std::vector<Panel> panels;
  bool legend_inside = false;  ///< at the top right, not above the panels
};

/// The panels one below another.
Chart stacked(std::vector<Panel> panels);

/// The highest point of the panel's layers within the range of its x axis; 1 if none is positive.
double highest(const Panel& panel);

/// A series of colours that readers with the common colour blindnesses can tell apart.
std::string series_colour(std::size_t index);

nlohmann::ordered_json chart_json(const Chart& chart);

}  // namespace kilochain::plot
