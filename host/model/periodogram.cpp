#include "host/model/periodogram.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "kernels/kepler.hpp"
#include "kernels/real_simd.hpp"

namespace kilochain::model {
namespace {

using Floats = kernels::Pack<float>;
using Doubles = kernels::Pack<double>;

/// Weighted means of products of c = cos E / (1 - e cos E), s = sin E / (1 - e cos E) and the
/// value.
enum Moment : std::uint8_t { of_c, of_s, of_cc, of_cs, of_ss, of_cv, of_sv, moment_count };
using Moments = std::array<std::array<float, kernels::pack_lanes>, moment_count>;

/// Lanes are trials. The weights add up to 1.
template <bool eccentric>
Moments moments_of(const Series& series, std::span<const TrialOrbit> trials) {
  const auto lanes_of = [&](double TrialOrbit::* field) {
    return kernels::by_lane<Doubles>(
        [&](int lane) { return trials[std::min<std::size_t>(lane, trials.size() - 1)].*field; });
  };
  const Doubles frequency = lanes_of(&TrialOrbit::frequency);
  const Doubles phase = lanes_of(&TrialOrbit::phase);
  const auto e = kernels::convert<Floats>(lanes_of(&TrialOrbit::e));
  std::array<Floats, moment_count> sums{};
  sums.fill(0.0F);
  for (Eigen::Index row = 0; row < series.time.size(); ++row) {
    const Doubles all_turns = frequency * series.time(row) + phase;
    const auto turns = kernels::convert<Floats>(all_turns - floor(all_turns + 0.5));
    const Floats anomaly = eccentric ? kernels::eccentric_anomaly(turns, e)
                                     : turns * static_cast<float>(2 * std::numbers::pi);
    const Floats half = kernels::half_sine(anomaly);
    Floats c = 1.0F - 2.0F * half * half;
    Floats s = 2.0F * half * kernels::half_cosine(anomaly);
    if constexpr (eccentric) {
      const Floats nearness = 1.0F / (1.0F - e * c);
      c *= nearness;
      s *= nearness;
    }
    const auto weight = static_cast<float>(series.weight(row));
    const auto value = static_cast<float>(series.value(row));
    const Floats wc = weight * c;
    const Floats ws = weight * s;
    sums[of_c] += wc;
    sums[of_s] += ws;
    sums[of_cc] += wc * c;
    sums[of_cs] += wc * s;
    sums[of_ss] += ws * s;
    sums[of_cv] += wc * value;
    sums[of_sv] += ws * value;
  }
  Moments moments{};
  for (int i = 0; i < moment_count; ++i) kernels::store(moments[i].data(), sums[i]);
  return moments;
}

/// The velocity is a c + b s, with a = k (1 - e^2) cos(omega) and b = -k sqrt(1 - e^2) sin(omega).
/// `ridge` is the prior's precision, in units of the rows' total.
void solve_trial(const Moments& moments, int lane, double ridge, double unit, TrialOrbit& trial) {
  const auto mean = [&](Moment which) { return double{moments[which][lane]}; };
  const double minor = 1 - trial.e * trial.e;
  // The floor is what float32 sums can tell from zero.
  const double least = 1e-5 * (mean(of_cc) + mean(of_ss));
  const double ridge_c = ridge / (minor * minor);
  const double ridge_s = ridge / minor;
  const double cc = mean(of_cc) - mean(of_c) * mean(of_c) + std::max(ridge_c, least);
  const double ss = mean(of_ss) - mean(of_s) * mean(of_s) + std::max(ridge_s, least);
  const double cs = mean(of_cs) - mean(of_c) * mean(of_s);
  const double determinant = cc * ss - cs * cs;
  const double a = (ss * mean(of_cv) - cs * mean(of_sv)) / determinant;
  const double b = (cc * mean(of_sv) - cs * mean(of_cv)) / determinant;
  const double x = a / minor;
  const double y = -b / std::sqrt(minor);
  trial.k = unit * std::sqrt(x * x + y * y);
  trial.omega = std::atan2(y, x);
  trial.gain = (a * mean(of_cv) + b * mean(of_sv)) / 2;
  trial.log_ratio = trial.gain - std::log(determinant / (ridge_c * ridge_s)) / 2;
}

}  // namespace

void fit_trial_orbits(const Series& series, double amplitude, std::span<TrialOrbit> trials) {
  // In units of the error of the weighted mean, so that float32 holds any table's numbers.
  const double unit = 1 / std::sqrt(series.weight.sum());
  Series scaled{series.time, series.value / unit, series.weight * unit * unit};
  scaled.value -= (scaled.weight * scaled.value).sum();
  const double ridge = std::pow(unit / amplitude, 2);
  const std::size_t lanes = kernels::pack_lanes;
  tbb::parallel_for(std::size_t{0}, trials.size(), lanes, [&](std::size_t first) {
    const std::span pack = trials.subspan(first, std::min(lanes, trials.size() - first));
    const Moments moments = std::ranges::max(pack, {}, &TrialOrbit::e).e > 0
                                ? moments_of<true>(scaled, pack)
                                : moments_of<false>(scaled, pack);
    for (int lane = 0; lane < std::ssize(pack); ++lane)
      solve_trial(moments, lane, ridge, unit, pack[lane]);
  });
}

}  // namespace kilochain::model
