// A model compiled for a back end. Tests reach Target, Population and Tuning through this alone.
#pragma once

#include <memory>
#include <vector>

#include "tests/support/backends.hpp"
#include "tests/support/interpreted.hpp"

namespace kilochain::test {

enum class RowType : std::uint8_t { float32, float64 };

/// One component of a metric or a proposal. Neighbouring coordinates are correlated.
struct Blob {
  Point centre;
  double scale = 1;
  double weight = 1;
  int spokes = 0;   ///< how many of the last coordinates depend on the others alone
  double skew = 0;  ///< of every other coordinate
};

struct Moves {
  std::vector<Blob> blobs;
  int leapfrog_steps = 0;  ///< 0 makes each move a jump
  double step_size = 1;
  double temperature = 1;
  bool folded = false;
  bool nudges = false;       ///< in place of the jumps
  bool reflections = false;  ///< in place of four jumps in five
  int count = 20;
  SamplerChoice sampler = SamplerChoice::hmc;  ///< what takes those steps
};

/// In the model's coordinates, but in one labelling if the chains cannot tell them apart.
struct Journey {
  std::vector<Point> start;
  std::vector<Point> end;
  std::vector<Density> at_end;  ///< what the chains carry with them
  int labellings = 1;
};

/// One island's part in a resampling.
struct IslandStep {
  double rise;  ///< in temperature
  double uniform;
};

class Compiled {
 public:
  Compiled(Backend backend, const Interpreted& model);
  ~Compiled();

  std::vector<Density> at(const std::vector<Point>& points, RowType type = RowType::float64) const;
  /// See Interpreted::memberships. Component k of each point counts towards labels[k].
  std::vector<Numbers> memberships(const std::vector<Point>& points, const std::vector<int>& labels,
                                   RowType type) const;

  /// These take whole blocks of points for each island.
  Journey advance(const std::vector<Point>& start, const Moves& moves) const;
  std::vector<Point> resample(const std::vector<Point>& points,
                              const std::vector<IslandStep>& islands) const;
  /// [island][coordinate]
  std::vector<Numbers> mean_log_gradients(const std::vector<Point>& points, int islands) const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace kilochain::test
