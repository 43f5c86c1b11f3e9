// What is sampled: a model, its compiled density and its rows, on one device.
#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <thread>

#include "host/backend/buffer.hpp"
#include "host/backend/density_input.hpp"
#include "host/inference/model.hpp"
#include "kilochain/density.hpp"

namespace kilochain {

/// Which rows a density sums over. Where a table has no such stand-in, it is all of them.
enum class Extent : std::uint8_t { all_rows, search_rows, coarse_rule, fine_rule, fitted_rule };

class Target {
 public:
  Target(Device& device, Model& model, const DensityInput& input, const Options& options,
         const Likelihood* callers_likelihood = nullptr);

  Device& device() const { return device_; }
  Model& model() const { return model_; }
  const Options& options() const { return options_; }
  int dimension() const { return dimension_; }
  /// Of the ellipsoids that describe it: all coordinates, or those before the groups.
  int hubs() const { return hubs_; }
  /// Whether the rows outnumber the coordinates so that even the highest point is near the mass.
  bool is_determined() const { return total_weight_ >= 2 * dimension_; }
  bool is_dense() const { return hubs_ == dimension_; }

  /// Null unless the caller computes the likelihood.
  const Likelihood* callers_likelihood() const { return callers_likelihood_; }
  /// If not, a gradient costs two evaluations for each coordinate.
  bool has_gradient() const {
    return callers_likelihood_ == nullptr || callers_likelihood_->has_gradient;
  }
  /// Whether two host threads may evaluate at once.
  bool is_shared() const { return device_.geometry().shared && callers_likelihood_ == nullptr; }
  /// Of each coordinate. The search measures it before anything is evaluated.
  const Eigen::VectorXd& prior_scale() const { return prior_scale_; }
  void set_prior_scale(Eigen::VectorXd scale) { prior_scale_ = std::move(scale); }

  bool has(Extent extent) const { return rows_.contains(extent); }
  const kernels::RowSet& rows(Extent extent) const { return held(extent).view; }
  /// The work of one evaluation, in rows.
  int cost(Extent extent) const {
    return callers_likelihood_ != nullptr ? callers_cost : held(extent).cost;
  }
  /// The same, in rows that need no quadrature.
  double plain_cost(Extent extent) const {
    return static_cast<double>(cost(extent)) * held(extent).row_cost;
  }
  /// The same, with what a sampler adds for each coordinate.
  double work(Extent extent) const {
    return plain_cost(extent) * std::max(1.0, dimension_ / 5.0) + 50.0 * dimension_;
  }
  double total_weight() const { return total_weight_; }
  /// How many of the table's rows each row of an extent stands for, on average.
  double mean_weight(Extent extent) const { return total_weight_ / rows(extent).row_count; }
  /// Whether the search rows are a random sample, which can be blind to a weak signal.
  bool searches_a_sample() const { return has(Extent::search_rows) && !one_column_; }
  /// From now on the search rows are the next longer stand-in, and after the last all the rows.
  void widen_search();
  /// Gives each segment of the fitted rule its first weight times its tilt.
  void tilt_rule(const Eigen::VectorXd& tilts);
  void reload_constants();

  int slots() const { return slots_; }
  int sums() const { return sums_; }
  /// Whether some parameters have a value for each group or row.
  bool has_groups() const { return has_groups_; }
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
  /// A guess, since results may not depend on timings: a few microseconds.
  static constexpr int callers_cost = 10'000;

  struct DeviceRows {
    DeviceRows(Device& device, const PackedRows& rows, const double* constants);

    Buffer<float> values32;
    Buffer<double> values64;
    Buffer<int> groups;
    Buffer<kernels::Segment> segments;
    Buffer<kernels::MeshRow> mesh_rows;
    Buffer<kernels::MeshTerm> mesh_terms;
    Buffer<float> mesh_edges;
    kernels::RowSet view;
    int cost;
    int row_cost;
  };

  const DeviceRows& held(Extent extent) const {
    return rows_.at(has(extent) ? extent : Extent::all_rows);
  }

  Device& device_;
  Model& model_;
  const Options& options_;
  const Likelihood* callers_likelihood_;
  Eigen::VectorXd prior_scale_;
  int dimension_;
  int hubs_ = 0;
  int slots_;
  int sums_;
  double total_weight_;
  bool has_groups_;
  bool one_column_;
  Buffer<double> constants_;
  Buffer<int> group_sizes_;
  std::map<Extent, DeviceRows> rows_;
  std::vector<PackedRows> wider_subsets_;
  std::vector<kernels::Segment> untilted_rule_;
  unsigned steps_ = 0;
  std::atomic<std::int64_t> evaluations_ = 0;
  std::thread::id caller_ = std::this_thread::get_id();
  mutable std::atomic<bool> stopping_ = false;
};

}  // namespace kilochain
