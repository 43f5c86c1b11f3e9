// The kernels' random numbers and fast functions, as packs and as scalars.
#include "kernels/real_simd.hpp"  // first, so that the templates find the packs' functions

#include <gtest/gtest.h>

#include <array>
#include <limits>
#include <random>
#include <vector>

#include "kernels/random.hpp"

namespace kilochain::kernels {
namespace {

constexpr Key key{12345, 678};

// From the known answers that are published with Random123.
TEST(Philox, GivesTheKnownAnswers) {
  const auto bits = [](Words counter, Key with) {
    return std::to_array(philox(counter, with).word);
  };
  using Bits = std::array<unsigned, 4>;
  EXPECT_EQ(bits({}, {}), (Bits{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}));
  EXPECT_EQ(bits({{~0U, ~0U, ~0U, ~0U}}, {~0U, ~0U}),
            (Bits{0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd}));
  EXPECT_EQ(bits({{0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344}}, {0xa4093822, 0x299f31d0}),
            (Bits{0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1}));
}

constexpr int uniforms = 4;
constexpr int normals = 7;
constexpr int dof = 10;
constexpr int kinds = uniforms + normals + 1;

/// [kind * chains + chain]: uniforms, then normals, then a chi-squared.
template <class Real>
std::vector<double> draws(int chains) {
  std::vector<double> all(static_cast<std::size_t>(kinds) * chains);
  for (int chain = 0; chain < chains; chain += lanes<Real>) {
    const Vector<Real> out = Matrix{all.data(), chains}.of<Real>(chain);
    Random<Real> random(key, chain, 9);
    const auto u = random.uniforms();
    for (int i = 0; i < uniforms; ++i) out.set(i, u[i]);
    random.fill_normal(out.from(uniforms), normals);
    out.set(kinds - 1, random.chi_squared(dof));
  }
  return all;
}

TEST(Random, PacksDrawWhatScalarsDo) {
  constexpr int chains = 256;
  const std::vector<double> packs = draws<Pack<double>>(chains);
  const std::vector<double> scalars = draws<double>(chains);
  for (int i = 0; i < kinds * chains; ++i) {
    // The rest go through two libraries' float32 logarithms and sines.
    ASSERT_NEAR(packs[i], scalars[i], i < uniforms * chains ? 0 : 1e-5) << i;
  }
}

// Standardised, each kind has mean 0, variance 1 and no correlation with another. No product of
// two has a standard deviation above 2.
TEST(Random, DrawsHaveTheRightMomentsAndAreUncorrelated) {
  constexpr int chains = 1 << 16;
  const std::vector<double> all = draws<Pack<double>>(chains);
  const auto standardised = [&](int kind, int chain) {
    const double x = all[kind * chains + chain];
    if (kind < uniforms) return (x - 0.5) * std::sqrt(12.0);
    return kind == kinds - 1 ? (x - dof) / std::sqrt(2.0 * dof) : x;
  };
  const double error = 1 / std::sqrt(chains);
  for (int a = 0; a < kinds; ++a) {
    for (int b = a; b < kinds; ++b) {
      double sum = 0;
      double products = 0;
      for (int chain = 0; chain < chains; ++chain) {
        sum += standardised(a, chain);
        products += standardised(a, chain) * standardised(b, chain);
      }
      EXPECT_NEAR(sum / chains, 0, 5 * error) << a;
      EXPECT_NEAR(products / chains, a == b ? 1 : 0, 5 * (a == b ? 2 : 1) * error) << a << " " << b;
    }
  }
}

/// Library routines branch on all lanes at once, so each pack mixes arguments from 0.01 to 30.
template <class T, class Function>
void check_lanes(const char* name, const Function& function) {
  std::mt19937 random(1);
  std::uniform_real_distribution<double> exponent(-2, 1.5);
  for (int pack = 0; pack < 500; ++pack) {
    std::array<T, pack_lanes> x{};
    std::array<T, pack_lanes> found{};
    for (T& value : x) value = static_cast<T>(std::pow(10, exponent(random)));
    store(found.data(), function(load<Pack<T>>(x.data())));
    for (int lane = 0; lane < pack_lanes; ++lane) {
      const double exact = function(double{x[lane]});
      if (std::isnan(exact) && std::isnan(found[lane])) continue;
      ASSERT_NEAR(found[lane], exact,
                  64 * std::numeric_limits<T>::epsilon() * (1 + std::abs(exact)))
          << name << "(" << x[lane] << ") in " << sizeof(T) << " bytes";
    }
  }
}

TEST(LibraryFunctions, AreRightInEveryLane) {
#define KILOCHAIN_CHECK(name)                                \
  check_lanes<float>(#name, [](auto x) { return name(x); }); \
  check_lanes<double>(#name, [](auto x) { return name(x); });
  KILOCHAIN_LIBRARY_FUNCTIONS(KILOCHAIN_CHECK)
#undef KILOCHAIN_CHECK
}

template <class T>
T last_lane(Pack<T> pack) {
  std::array<T, pack_lanes> values{};
  store(values.data(), pack);
  return values.back();
}

template <class T>
void check_exp2(double tolerance) {
  const auto fast = [](T x) { return last_lane(fast_exp2(Pack<T>(x))); };
  double worst = 0;
  for (int i = 0; i <= 1'000'000; ++i) {
    const auto x = static_cast<T>(-125e-12 * i * i);
    worst = std::max(worst, std::abs(fast(x) / std::exp2(static_cast<double>(x)) - 1));
  }
  EXPECT_LT(worst, tolerance);
  EXPECT_EQ(fast(-5000), 0);
  EXPECT_EQ(fast(-1e30F), 0);
  EXPECT_EQ(fast(-std::numeric_limits<T>::infinity()), 0);
  EXPECT_TRUE(std::isnan(fast(std::numeric_limits<T>::quiet_NaN())));
}

TEST(FastFunctions, Exp2IsGoodToAFewUnitsInTheLastPlace) {
  check_exp2<float>(2 * std::numeric_limits<float>::epsilon());
  check_exp2<double>(4 * std::numeric_limits<double>::epsilon());
  EXPECT_EQ(last_lane(fast_exp2(Pack<float>(0))), 1);
}

TEST(FastFunctions, ReciprocalIsGoodToFourteenBits) {
  for (int i = 1000; i <= 64'000; ++i) {
    const float x = 0.001F * static_cast<float>(i);
    ASSERT_NEAR(double{last_lane(fast_reciprocal(Pack<float>(x)))} * x, 1, 0x1p-14);
  }
}

}  // namespace
}  // namespace kilochain::kernels
