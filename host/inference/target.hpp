// What is sampled: a model, its compiled density and its rows, on one device.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "host/backend/buffer.hpp"
#include "host/backend/density_input.hpp"
#include "host/inference/model.hpp"
#include "kilochain/fit.hpp"

namespace kilochain {

/// A search may run on a stand-in for a long table.
enum class Extent : std::uint8_t { all_rows, search_rows };

class Target {
 public:
  Target(Device& device, Model& model, const DensityInput& input, const Options& options);

  Device& device() const { return device_; }
  Model& model() const { return model_; }
  const Options& options() const { return options_; }
  int dimension() const { return dimension_; }

  const kernels::RowSet& rows(Extent extent) const {
    return (extent == Extent::search_rows && subset_ ? *subset_ : all_).view;
  }
  bool has_subset() const { return subset_.has_value(); }
  /// How many of the table's rows each row of an extent stands for, on average.
  double mean_weight(Extent extent) const { return total_weight_ / rows(extent).row_count; }
  void reload_constants();

  int slots() const { return slots_; }
  int sums() const { return sums_; }
  const int* group_sizes() const { return group_sizes_.data(); }

  /// A number that no other step of this run has, for its random numbers.
  unsigned next_step() { return steps_++; }
  void count_evaluations(std::int64_t count) { evaluations_ += count; }
  std::int64_t evaluations() const { return evaluations_; }

  /// Tells the caller how far the run is. False if the caller wants it to stop.
  bool report(std::string_view phase, double fraction) const;
  /// The same, for a phase that has nothing to show yet. Throws Interrupted.
  void report_or_stop(std::string_view phase, double fraction) const;

 private:
  struct DeviceRows {
    DeviceRows(Device& device, const PackedRows& rows, const double* constants);

    Buffer<float> values32;
    Buffer<double> values64;
    Buffer<int> groups;
    Buffer<kernels::Segment> segments;
    kernels::RowSet view;
  };

  Device& device_;
  Model& model_;
  const Options& options_;
  int dimension_;
  int slots_;
  int sums_;
  double total_weight_;
  Buffer<double> constants_;
  Buffer<int> group_sizes_;
  DeviceRows all_;
  std::optional<DeviceRows> subset_;
  unsigned steps_ = 0;
  std::int64_t evaluations_ = 0;
};

}  // namespace kilochain
