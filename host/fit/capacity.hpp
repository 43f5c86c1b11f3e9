// What a fit needs of the host's memory, the device's and the disk, known before it starts.
#pragma once

#include <filesystem>

#include "host/backend/device.hpp"
#include "host/model/table_model.hpp"

namespace kilochain {

/// Each figure is that of a fit that converges at once, so a refusal is sure. The checks throw
/// InputError.
class Needs {
 public:
  Needs(const model::TableModel& model, const Options& options);

  /// Before the model is compiled: what the host holds whatever the device.
  void require_of_host() const;
  /// The rest: its own memory, or more of the host's.
  void require_of(const Device& device) const;
  /// For the files of a saved run. The folder need not exist yet.
  void require_of_disk(const std::filesystem::path& folder) const;

  /// Why the host has no room for so many draws beside those that it holds, or "" if it has.
  std::string why_no_room_for(double draws) const;

 private:
  double draws_bytes() const { return draws_ * bytes_per_draw_; }
  void require_memory(double of_rows, double of_chains) const;

  double rows_;
  double columns_;     ///< that the row loop reads
  double components_;  ///< of the reported mixture
  double reported_ = 0;
  double chains_;
  double draws_;
  double bytes_per_chain_;
  double bytes_per_draw_;
  bool cross_validates_;
};

}  // namespace kilochain
