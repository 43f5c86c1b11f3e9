// R-hat, nested R-hat and the latter's F test.
#include "host/diagnostics/rhat.hpp"

#include <boost/math/special_functions/beta.hpp>
#include <cmath>
#include <cstddef>
#include <limits>
#include <numeric>
#include <span>

namespace kilochain {
namespace {

using InDouble = boost::math::policies::policy<boost::math::policies::promote_double<false>>;

/// The means of consecutive groups of `size` values.
std::vector<double> group_means(std::span<const double> values, std::size_t size) {
  std::vector<double> means(values.size() / size);
  for (std::size_t group = 0; group < means.size(); ++group) {
    const auto members = values.subspan(group * size, size);
    means[group] = std::accumulate(members.begin(), members.end(), 0.0) / static_cast<double>(size);
  }
  return means;
}

/// The mean sample variance of consecutive groups of `size` values.
double variance_within(std::span<const double> values, std::size_t size) {
  const std::vector<double> means = group_means(values, size);
  double squares = 0;
  for (std::size_t group = 0; group < means.size(); ++group) {
    for (const double value : values.subspan(group * size, size)) {
      squares += (value - means[group]) * (value - means[group]);
    }
  }
  return squares / static_cast<double>(values.size() - means.size());
}

/// The sample variance of the means of consecutive groups of `size` values.
double variance_between(std::span<const double> values, std::size_t size) {
  return variance_within(group_means(values, size), values.size() / size);
}

}  // namespace

double rhat(const ChainMoments& moments) {
  return std::sqrt((moments.length - 1.0) / moments.length + moments.between / moments.within);
}

double nested_rhat(const ChainMoments& moments, int superchains) {
  const std::size_t size = moments.means.size() / superchains;
  return std::sqrt(1 + variance_between(moments.means, size) /
                           (variance_within(moments.means, size) + moments.within));
}

double nested_p_value(const ChainMoments& moments, int superchains) {
  constexpr double undefined = std::numeric_limits<double>::quiet_NaN();
  const std::vector<double> means = group_means(moments.means, 2);
  const std::size_t size = means.size() / superchains;
  if (size < 2) return undefined;
  const double dof_between = superchains - 1;
  const auto dof_within = static_cast<double>(means.size() - superchains);
  const double between = dof_between * static_cast<double>(size) * variance_between(means, size);
  const double within = dof_within * variance_within(means, size);
  if (between + within == 0) return undefined;
  // The F distribution's upper tail, as an incomplete beta function of the sums of squares.
  return boost::math::ibeta(dof_within / 2, dof_between / 2, within / (within + between),
                            InDouble());
}

}  // namespace kilochain
