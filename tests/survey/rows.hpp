// Small tables written in place, and each row's likelihood under a model.
#pragma once

#include <string>
#include <vector>

#include "host/model/table_model.hpp"
#include "tests/support/interpreted.hpp"

namespace kilochain::test {

inline Table table_from(const std::vector<std::string>& names, const std::vector<Numbers>& rows) {
  Table table("table", {});
  for (std::size_t i = 0; i < names.size(); ++i) {
    Numbers cells;
    for (const Numbers& row : rows) cells.push_back(row[i]);
    table.add(Column(names[i], std::move(cells)));
  }
  return table;
}

/// Declares a parameter that is 1 at the point {0}, to make arguments vary.
inline const std::string with_one = "one ~ lognormal(0, 1)\n";

/// Of the first observation, where `one` is 1.
inline Numbers row_likelihoods(const Interpreted& model) {
  const model::Values values = model.model().at(Points(Points::Zero(1, 1)))(
      model.model().posterior().pointwise[0], 1, std::ssize(model.used_rows()));
  return {values.data(), values.data() + values.size()};
}

inline Numbers row_likelihoods(const std::string& distribution, const Table& table) {
  return row_likelihoods(Interpreted(with_one + "observe x ~ " + distribution, table));
}

}  // namespace kilochain::test
