// Let g(x) be the term of a bin centred on x. The score of M bins sums g at spacings of 1 / M, so
// by Poisson's summation formula its ragged part is mostly g's Fourier coefficient at frequency M.
// The bins' width changes little over a gap, so one transform ranks every count in it.
#include "host/histogram/bin_resonance.hpp"

#include <algorithm>
#include <bit>
#include <complex>
#include <numeric>
#include <unsupported/Eigen/FFT>

namespace kilochain::histogram {

std::vector<std::size_t> resonant_counts(const BinScorer& scorer, std::size_t low, std::size_t high,
                                         std::size_t how_many) {
  // Over three samples a bin keep the second harmonic from folding onto the first.
  std::vector<float> terms(std::bit_ceil(3 * high));
  const double half_width = 1 / static_cast<double>(low + high);
  const double spacing = 1 / static_cast<double>(terms.size());
  for (std::size_t i = 0; i < terms.size(); ++i) {
    const double centre = std::clamp(static_cast<double>(i) * spacing, half_width, 1 - half_width);
    terms[i] = static_cast<float>(scorer.term_between(centre - half_width, centre + half_width));
  }
  Eigen::FFT<float> transform;
  transform.SetFlag(Eigen::FFT<float>::HalfSpectrum);
  std::vector<std::complex<float>> spectrum;
  transform.fwd(spectrum, terms);

  std::vector<std::size_t> counts(high - low - 1);
  std::iota(counts.begin(), counts.end(), low + 1);
  const auto kept = static_cast<std::ptrdiff_t>(std::min(how_many, counts.size()));
  // By size, not sign: the wrong width can turn a line's phase over.
  std::ranges::partial_sort(counts, counts.begin() + kept, std::greater(),
                            [&](std::size_t bins) { return std::norm(spectrum[bins]); });
  counts.resize(kept);
  return counts;
}

}  // namespace kilochain::histogram
