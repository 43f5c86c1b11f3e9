// What a report says and shows, in the form that report.json keeps.
#pragma once

#include <array>
#include <cstddef>
#include <nlohmann/json.hpp>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "host/plot/chart.hpp"
#include "host/plot/contours.hpp"
#include "kilochain/fit.hpp"

namespace kilochain::page {

/// Of report.json and posterior.nc. It rises when a reader of the old files could misread the new.
inline constexpr int format_version = 1;

/// Every figure that a page may have, in the order shown.
inline constexpr std::array<std::string_view, 14> figure_names{
    "histogram", "bins", "rejection", "orbits",    "periodogram", "regression", "density",
    "evidence",  "odds", "classes",   "certainty", "corner",      "intervals",  "ranks"};

inline std::string svg_name(std::string_view figure) { return std::string(figure) + ".svg"; }

inline constexpr const char* html_name = "report.html";

struct Figure {
  std::string name;
  std::string heading;
  std::string caption;
  nlohmann::ordered_json chart;  ///< from plot::chart_json
  std::vector<std::vector<std::string>>
      table{};  ///< under the figure; its first line is the header
};

/// What the figures of the draws need to know of a parameter.
struct Quantity {
  std::string name;
  std::string base;   ///< the vector or the grouped parameter that it is an element of
  std::string place;  ///< in that base, as in "2" or "north"
  bool derived = false;
  bool least_mixed = false;  ///< whether its R-hat is the highest
};

/// The posterior of two parameters, from a grid.
struct ExactPosterior {
  std::vector<std::size_t> parameters;  ///< those along x and y; empty if there is no grid
  std::array<plot::Numbers, 2> places;
  std::array<plot::Numbers, 2> densities;  ///< of each alone
  plot::Contours contours;
};

/// All but the figures of the draws, which depend on what the reader asks to see.
struct Page {
  std::string title;
  std::vector<std::string> answer;  ///< sentences, the main one first
  bool trustworthy = true;
  std::vector<std::string> warnings;
  std::string summary;  ///< what the command prints
  std::vector<ModelText> models{};
  std::vector<Figure> figures{};
  std::vector<Quantity> quantities{};
  ExactPosterior exact{};
};

/// The draws of each of Page::quantities.
struct Draws {
  std::size_t chains = 0;
  std::vector<std::span<const double>> of;  ///< chain after chain
};

}  // namespace kilochain::page
