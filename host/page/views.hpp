// Telling the reader what a panel leaves out.
#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <span>
#include <string>

#include "host/plot/chart.hpp"
#include "host/report/numbers.hpp"

namespace kilochain::page {

/// Empty if all the values are in view.
inline std::string view_title(std::span<const double> values, plot::Interval view) {
  const auto outside = std::ranges::count_if(values, [&](double x) { return !view.holds(x); });
  if (outside == 0) return "";
  return fmt::format("The centre, without {} of {}", with_commas(outside),
                     counted(values.size(), "value"));
}

}  // namespace kilochain::page
