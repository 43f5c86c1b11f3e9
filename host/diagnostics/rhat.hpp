// Comparisons of the spread between chains with the spread within them.
#pragma once

#include <vector>

namespace kilochain {

/// Of split chains: chain c's first half is entry 2c, and its second half entry 2c + 1.
struct ChainMoments {
  int length = 0;  ///< draws in a half
  std::vector<double> means;
  double within = 0;   ///< W, the mean of the halves' sample variances
  double between = 0;  ///< B, the sample variance of `means`
};

/// sqrt((n - 1) / n + B / W) for halves of n draws (Vehtari et al. 2021).
double rhat(const ChainMoments& moments);

/// sqrt(1 + Bs / (Bc + W)), where Bs is the variance of the superchains' means and Bc the mean
/// variance of the halves' means within a superchain (Margossian et al. 2024).
/// Needs at least 2 superchains, of equal size.
double nested_rhat(const ChainMoments& moments, int superchains);

/// The upper tail of the one-way analysis of variance of whole chains' means. For K superchains of
/// M chains that have forgotten their starts, the means are independent and nearly normal whatever
/// the autocorrelation, so M Bs / Bc follows F(K - 1, K (M - 1)). NaN unless M >= 2.
double nested_p_value(const ChainMoments& moments, int superchains);

}  // namespace kilochain
