// What is sampled: a model, its compiled density and its rows, on one device.
#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <thread>

#include "host/backend/buffer.hpp"
#include "host/backend/density_input.hpp"
#include "host/inference/model.hpp"
#include "kilochain/fit.hpp"

namespace kilochain {

/// Which rows a density sums over. Where a table has no such stand-in, it is all of them.
enum class Extent : std::uint8_t { all_rows, search_rows, coarse_rule, fine_rule };

class Target {
 public:
  Target(Device& device, Model& model, const DensityInput& input, const Options& options);

  Device& device() const { return device_; }
  Model& model() const { return model_; }
  const Options& options() const { return options_; }
  int dimension() const { return dimension_; }

  bool has(Extent extent) const { return rows_.contains(extent); }
  const kernels::RowSet& rows(Extent extent) const { return held(extent).view; }
  /// The work of one evaluation, in rows.
  int cost(Extent extent) const { return held(extent).cost; }
  /// The same, with what a sampler adds for each coordinate.
  double work(Extent extent) const {
    return cost(extent) * std::max(1.0, dimension_ / 5.0) + 50.0 * dimension_;
  }
  /// How many of the table's rows each row of an extent stands for, on average.
  double mean_weight(Extent extent) const { return total_weight_ / rows(extent).row_count; }
  /// Whether the search rows are a random sample, which can be blind to a weak signal.
  bool searches_a_sample() const { return has(Extent::search_rows) && !one_column_; }
  /// From now on the search rows are all the rows.
  void search_all_rows() { rows_.erase(Extent::search_rows); }
  void reload_constants();

  int slots() const { return slots_; }
  int sums() const { return sums_; }
  const int* group_sizes() const { return group_sizes_.data(); }

  /// A number that no other step of this run has, for its random numbers.
  unsigned next_step() { return steps_++; }
  void count_evaluations(std::int64_t count) { evaluations_ += count; }
  std::int64_t evaluations() const { return evaluations_; }

  /// Tells the caller how far the run is. False if the caller wants it to stop. On other threads
  /// than the caller's, this only passes on the last answer.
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
    int cost;
  };

  const DeviceRows& held(Extent extent) const {
    return rows_.at(has(extent) ? extent : Extent::all_rows);
  }

  Device& device_;
  Model& model_;
  const Options& options_;
  int dimension_;
  int slots_;
  int sums_;
  double total_weight_;
  bool one_column_;
  Buffer<double> constants_;
  Buffer<int> group_sizes_;
  std::map<Extent, DeviceRows> rows_;
  unsigned steps_ = 0;
  std::atomic<std::int64_t> evaluations_ = 0;
  std::thread::id caller_ = std::this_thread::get_id();
  mutable std::atomic<bool> stopping_ = false;
};

}  // namespace kilochain
