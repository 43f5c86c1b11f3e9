// Measures a column, and writes the mixture models that are scaled to it.
#pragma once

#include <string>

#include "host/column/rounding.hpp"
#include "kilochain/mixture.hpp"

namespace kilochain {

class MixtureWriter {
 public:
  /// Throws InputError for a bad column or request.
  MixtureWriter(const Table& table, const MixtureRequest& request);

  ModelText model(int components) const;
  /// The recording step at a component's location, on the scale of its arguments.
  double step_at(double location) const;
  /// A component's location in the column's units.
  double in_column_units(double location) const;

 private:
  std::string step_text() const;

  MixtureFamily family_;
  bool on_log_scale_;
  std::string observed_;
  Rounding rounding_;
  double middle_ = 0;  ///< of the range; this and the next two are on the components' scale
  double half_range_ = 0;
  double width_ = 0;  ///< an sd that outliers do not inflate
};

}  // namespace kilochain
