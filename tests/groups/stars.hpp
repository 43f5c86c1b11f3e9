// A ragged table of stars, for the model of tests/interfaces/mean.hpp.
#pragma once

#include <fmt/core.h>

#include <string>
#include <vector>

#include "kilochain/table.hpp"
#include "tests/interfaces/mean.hpp"

namespace kilochain::stars {

inline std::string label(int star) { return fmt::format("HD {}", star); }

/// From 3 to 200 of them.
inline std::vector<double> values(int star) { return mean::values(3 + star * 37 % 198); }

/// The stars' rows are interleaved.
template <class Visit>
void for_each_row(const std::vector<int>& stars, const Visit& visit) {
  std::vector<std::vector<double>> all;
  all.reserve(stars.size());
  for (const int star : stars) all.push_back(values(star));
  for (std::size_t row = 0; row < 200; ++row) {
    for (std::size_t i = 0; i < stars.size(); ++i) {
      if (row < all[i].size()) visit(label(stars[i]), fmt::format("{}", all[i][row]));
    }
  }
}

inline std::vector<int> first(int count) {
  std::vector<int> stars(count);
  for (int star = 0; star < count; ++star) stars[star] = star;
  return stars;
}

/// `more` are further rows, as label and cell.
inline Table table(const std::vector<int>& stars,
                   const std::vector<std::pair<std::string, std::string>>& more = {}) {
  std::vector<std::string> labels;
  std::vector<std::string> cells;
  const auto add = [&](const std::string& name, const std::string& cell) {
    labels.push_back(name);
    cells.push_back(cell);
  };
  for (const auto& [name, cell] : more) add(name, cell);
  for_each_row(stars, add);
  return {"stars", {Column("star", labels), Column("x", cells)}};
}

inline std::string csv(int count) {
  std::string text = "star,x\n";
  for_each_row(first(count), [&](const std::string& name, const std::string& cell) {
    text.append(name).append(",").append(cell).append("\n");
  });
  return text;
}

}  // namespace kilochain::stars
