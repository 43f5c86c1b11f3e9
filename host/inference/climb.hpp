// Climbs from many starts at once to the peaks above them.
#pragma once

#include <optional>

#include "host/inference/population.hpp"

namespace kilochain {

struct Summit {
  Eigen::VectorXd position;
  Eigen::VectorXd scale;  ///< the optimiser's guess at the posterior's, for each coordinate
  double log_density = 0;
  bool settled = true;  ///< false if it was still rising fast when the rest were done

  /// The log of the mass that the guess implies, less a constant.
  double rough_log_mass() const { return log_density + scale.array().log().sum(); }
};

Points positions_of(const std::vector<Summit>& summits);

/// Highest first; starts of zero density are left out. `scale` is how far a first step may go.
/// The density is the prior times the likelihood to the power `temperature`. If `moving` is given,
/// the other coordinates stay, and keep their `scale`.
std::vector<Summit> climb(Target& target, Extent extent, bool single_precision,
                          const Points& starts, const Eigen::VectorXd& scale,
                          double temperature = 1, std::optional<CoordinateRange> moving = {});

}  // namespace kilochain
