// Split chains as a matrix, and their moments.
#pragma once

// GCC 12 mistakes the undefined lanes in its own AVX-512 intrinsics for uninitialised values.
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#include <Eigen/Core>
#pragma GCC diagnostic pop
#else
#include <Eigen/Core>
#endif

#include "host/diagnostics/rhat.hpp"

namespace kilochain {

/// A row per half chain, all the first halves first, and a column per step. The chain index runs
/// fastest, so a sum over all chains at one lag is a single dot product, however short the chains
/// are.
using SplitChains = Eigen::ArrayXXd;

/// Subtracts each row's mean from it.
inline ChainMoments centre(SplitChains& chains) {
  const auto rows = static_cast<double>(chains.rows());
  const auto length = static_cast<double>(chains.cols());
  Eigen::ArrayXd means = Eigen::ArrayXd::Zero(chains.rows());
  for (Eigen::Index step = 0; step < chains.cols(); ++step) means += chains.col(step);
  means /= length;
  for (Eigen::Index step = 0; step < chains.cols(); ++step) chains.col(step) -= means;
  const Eigen::ArrayXXd paired = means.reshaped(chains.rows() / 2, 2).transpose();
  return {.length = static_cast<int>(chains.cols()),
          .means = {paired.data(), paired.data() + paired.size()},
          .within = chains.matrix().squaredNorm() / (rows * (length - 1)),
          .between = (means - means.mean()).square().sum() / (rows - 1)};
}

}  // namespace kilochain
