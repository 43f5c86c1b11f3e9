// A target and a proposal in one graph: their densities on the host, and their ratio as code.
#pragma once

#include <Eigen/Core>
#include <span>
#include <string>
#include <vector>

#include "host/model/interpreter.hpp"
#include "host/reject/variate.hpp"
#include "kilochain/reject.hpp"

namespace kilochain::rejection {

/// Minus infinity outside the support, and where float64 fails.
struct LogDensities {
  Eigen::ArrayXd target;
  Eigen::ArrayXd proposal;
};

/// A density whose log prior is log(target / proposal). Only `prepare` has any work to do.
struct RatioCode {
  std::string source;
  std::vector<double> constants{};
};

class Ratio {
 public:
  /// Throws InputError for a bad distribution, or a proposal that does not cover the target.
  explicit Ratio(const RejectRequest& request);

  const Variate& target() const { return target_; }
  const Variate& proposal() const { return proposal_; }
  LogDensities at(std::span<const double> points) const;
  RatioCode code() const;

 private:
  model::Specification model_;
  Variate target_;
  Variate proposal_;
  model::Expr x_;
  model::Expr log_target_;
  model::Expr log_proposal_;
};

}  // namespace kilochain::rejection
