// Autocovariances on demand, summed by Geyer's rule.
#include "host/diagnostics/ess.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <complex>
#include <cstddef>
#include <unsupported/Eigen/FFT>
#include <vector>

namespace kilochain {
namespace {

/// The transform costs about as much as this many dot products.
constexpr int direct_lags = 384;

/// The sum over chains and steps of x(step) x(step + lag).
double lagged_product(const SplitChains& centred, int lag) {
  const Eigen::Map<const Eigen::VectorXd> flat(centred.data(), centred.size());
  const Eigen::Index overlap = centred.size() - lag * centred.rows();
  return flat.head(overlap).dot(flat.tail(overlap));
}

/// The same for every lag, as the inverse transform of the summed power spectra. Chains go in
/// pairs, as real and imaginary parts: the real part of the result is the sum of the two.
std::vector<double> all_lagged_products(const SplitChains& centred) {
  const auto length = static_cast<std::size_t>(centred.cols());
  const std::size_t padded = std::bit_ceil(2 * length - 1);
  std::vector<std::complex<double>> signal(padded);
  std::vector<std::complex<double>> spectrum(padded);
  std::vector<std::complex<double>> power(padded);
  Eigen::FFT<double> fft;
  for (Eigen::Index row = 0; row < centred.rows(); row += 2) {
    for (Eigen::Index step = 0; step < centred.cols(); ++step) {
      signal[step] = {centred(row, step), centred(row + 1, step)};
    }
    fft.fwd(spectrum, signal);
    for (std::size_t i = 0; i < padded; ++i) power[i] += std::norm(spectrum[i]);
  }
  fft.inv(signal, power);
  std::vector<double> products(length);
  for (std::size_t lag = 0; lag < length; ++lag) products[lag] = signal[lag].real();
  return products;
}

/// Chains that mix well need only a few lags, so the transform waits until more are asked for.
class Autocorrelation {
 public:
  Autocorrelation(const SplitChains& centred, const ChainMoments& moments)
      : centred_(centred),
        within_(moments.within),
        variance_(moments.within * (moments.length - 1) / moments.length + moments.between) {}

  double operator()(int lag) {
    if (lag >= direct_lags && products_.empty()) products_ = all_lagged_products(centred_);
    const double product = products_.empty() ? lagged_product(centred_, lag) : products_[lag];
    return 1 - (within_ - product / static_cast<double>(centred_.size())) / variance_;
  }

 private:
  const SplitChains& centred_;
  double within_;
  double variance_;
  std::vector<double> products_;
};

/// Adds pairs of lags while they are positive, each capped by the one before.
double autocorrelation_time(Autocorrelation rho, int length) {
  double even = 1;
  double pair = even + rho(1);
  double cap = pair;
  double sum = 0;
  for (int lag = 2; lag < length - 2 && pair > 0; lag += 2) {
    cap = std::min(cap, pair);
    sum += cap;
    even = rho(lag);
    pair = even + rho(lag + 1);
  }
  // Half of the last even lag steadies the estimate for antithetic chains.
  return -1 + 2 * sum + (even > 0 || pair >= 0 ? even : 0);
}

}  // namespace

double effective_size(const SplitChains& centred, const ChainMoments& moments) {
  const auto count = static_cast<double>(centred.size());
  if (moments.within + moments.between == 0) return count;
  const double time = autocorrelation_time({centred, moments}, moments.length);
  return count / std::max(time, 1 / std::log10(count));
}

}  // namespace kilochain
