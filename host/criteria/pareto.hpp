// Pareto-smoothed importance sampling (Vehtari, Simpson, Gelman, Yao and Gabry 2024).
#pragma once

#include <Eigen/Core>

namespace kilochain {

/// Shifts at least 25 log ratios so that the largest is 0, and replaces their upper tail by the
/// quantiles of a generalised Pareto distribution fitted to it. Returns its shape k: the ratios
/// have 1 / k finite moments. A flat tail is left alone, and has k = 0.
double smooth_log_ratios(Eigen::ArrayXd& log_ratios);

/// The largest k at which this many draws give a reliable estimate: min(1 - 1 / log10(S), 0.7).
double pareto_k_limit(Eigen::Index draws);

}  // namespace kilochain
