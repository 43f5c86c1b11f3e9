// What predictions are made from.
#pragma once

#include "host/inference/target.hpp"
#include "host/model/table_model.hpp"

namespace kilochain {

/// Values hold all chains' first draws, then their second, and so on.
struct FinishedRun {
  Target& target;
  Extent extent;  ///< the rows that the chains summed over
  model::TableModel& model;
  int chains;
  const model::ParameterValues& reported;  ///< those behind Parameter::draws
  const model::ParameterValues& as_drawn;
  /// (draw, label): which component of the first mixture, as drawn, has that label.
  const Eigen::ArrayXXi& assignment;
  bool relabelled;

  Eigen::Index draws() const { return reported[0].rows(); }
  /// Throws Interrupted if the caller wants to stop.
  void report(double fraction) const { target.report_or_stop("predicting", fraction); }
};

}  // namespace kilochain
