// The hand-written functions of a pack, compiled at run time for each width of vector.
#include "tests/support/targets.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "host/backend/host_module.hpp"

namespace kilochain::test {
namespace {

constexpr const char* functions_unit = R"(#include "kernels/real_simd.hpp"
using namespace kilochain::kernels;
#define EXPORT(name, T) \
  extern "C" [[gnu::visibility("default")]] T name##_##T(T x) { \
    T all[pack_lanes]; \
    store(all, name(Pack<T>(x))); \
    return all[pack_lanes - 1]; \
  }
EXPORT(exp, float) EXPORT(log, float) EXPORT(log1p, float) EXPORT(fast_exp2, float)
EXPORT(exp, double) EXPORT(log, double) EXPORT(log1p, double) EXPORT(fast_exp2, double)
)";

/// Of both signs: every size that is not subnormal, closer steps around 1, and the special values.
template <class T>
std::vector<T> arguments() {
  using Limits = std::numeric_limits<T>;
  std::vector<T> sizes{0, Limits::max(), Limits::infinity(), Limits::quiet_NaN()};
  for (T x = Limits::min(); std::isfinite(x); x *= T(1.03)) sizes.push_back(x);
  for (int i = 1; i <= 4096; ++i) sizes.push_back(static_cast<T>(i) / 1024);
  std::vector<T> all = sizes;
  for (const T size : sizes) all.push_back(-size);
  return all;
}

/// `ulps(x)` bounds the relative error. Results near the type's limits may overflow or vanish.
template <class T, class Ulps>
void check_function(const HostModule& module, const std::string& name,
                    long double (*exact)(long double), Ulps ulps,
                    T most = std::numeric_limits<T>::infinity()) {
  using Limits = std::numeric_limits<T>;
  const std::string symbol = name + (sizeof(T) == sizeof(float) ? "_float" : "_double");
  const auto function = module.function<T(T)>(symbol.c_str());
  for (const T x : arguments<T>()) {
    if (x > most) continue;
    const long double expected = exact(x);
    const T found = function(x);
    if (std::isnan(expected)) {
      ASSERT_TRUE(std::isnan(found)) << symbol << " of " << x;
    } else if (std::abs(expected) > Limits::max() / 2) {
      ASSERT_GT(expected < 0 ? -found : found, Limits::max() / 2) << symbol << " of " << x;
    } else {
      const long double allowed = ulps(x) * Limits::epsilon() * std::abs(expected);
      ASSERT_LE(std::abs(found - expected), (expected == 0 ? 0 : allowed) + 2 * Limits::min())
          << symbol << " of " << x;
    }
  }
}

TEST(FastFunctions, AreRightForEveryWidthOfVector) {
  const auto few = [](long double /*x*/) { return 4; };
  for (const std::string& target : vector_targets()) {
    SCOPED_TRACE(target);
    const ChosenTarget chosen(target);
    const HostModule module(functions_unit);
    check_function<float>(module, "exp", expl, [](long double x) { return 2 + std::abs(x); });
    check_function<double>(module, "exp", expl, few);
    check_function<float>(module, "fast_exp2", exp2l, few, 127);
    check_function<double>(module, "fast_exp2", exp2l, few, 1023);
    check_function<float>(module, "log", logl, few);
    check_function<double>(module, "log", logl, few);
    // What 1 + x loses, up to half an ulp of 1, comes back through a reciprocal of 14 bits.
    check_function<float>(module, "log1p", log1pl, [](long double x) {
      return 4 + 0x1p-14 / std::max(std::abs(x), 0x1p-23L);
    });
    check_function<double>(module, "log1p", log1pl, few);
  }
}

}  // namespace
}  // namespace kilochain::test
