// A likelihood that the caller computes, with and without its gradient.
#include <gmock/gmock.h>

#include <cmath>
#include <numbers>
#include <thread>

#include "kilochain/density.hpp"

namespace kilochain::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

const ModelText square{"square", "x[2] ~ uniform(-10, 10)"};

/// From the log likelihood at one point of the square.
template <class Function>
Likelihood pointwise_likelihood(Function function) {
  return {.evaluate = [=](const Batch& batch) {
    EXPECT_EQ(batch.gradient, nullptr);
    for (std::size_t i = 0; i < batch.points; ++i)
      batch.log_likelihood[i] = function(batch.values[i], batch.values[batch.stride + i]);
  }};
}

double round_bump(double x, double y, double sd) {
  return std::exp(-(x * x + y * y) / (2 * sd * sd)) / (2 * std::numbers::pi * sd * sd);
}

void expect_answer(const Result& result, double mean, double log_evidence) {
  ASSERT_TRUE(result.converged) << testing::PrintToString(result.warnings);
  const Parameter& first = result.parameters[0];
  EXPECT_NEAR(first.estimate.mean, mean, 5 * first.diagnostics.mcse);
  const LogEvidence found = result.log_evidence.value_or(LogEvidence{});
  EXPECT_NEAR(found.value.value_or(1e9), log_evidence, 5 * found.error);
  EXPECT_LT(found.error, 0.011);
}

// Seven events in a time of 2: the rate's posterior is gamma(10, 3), and the second parameter's is
// its prior.
TEST(CallersLikelihood, CarriesItsGradientThroughTheTransforms) {
  const auto caller = std::this_thread::get_id();
  const auto evaluate = [&](const Batch& batch) {
    EXPECT_EQ(std::this_thread::get_id(), caller);
    for (std::size_t i = 0; i < batch.points; ++i) {
      batch.log_likelihood[i] = 7 * std::log(batch.values[i]) - 2 * batch.values[i];
      if (batch.gradient == nullptr) continue;
      batch.gradient[i] = 7 / batch.values[i] - 2;
      batch.gradient[batch.stride + i] = 0;
    }
  };
  const ModelText priors{"rate", "rate ~ gamma(3, 1)\nshare ~ beta(2, 2)\nwait = 1 / rate"};
  EXPECT_THAT(parameter_names(priors), testing::ElementsAre("rate", "share"));
  for (const SamplerChoice sampler : {SamplerChoice::automatic, SamplerChoice::nuts}) {
    const Result result = fit({evaluate, true}, priors, {.sampler = sampler});
    expect_answer(result, 10.0 / 3, std::lgamma(10) - 10 * std::log(3) - std::lgamma(3));
    EXPECT_EQ(result.parameters[2].name, "wait");
    // A wrong gradient would leave the draws exact, but need very short steps. Lock-step trees say
    // little of that, since one deep tree keeps them all growing.
    if (sampler == SamplerChoice::automatic) {
      EXPECT_LT(result.sampling.leapfrog_steps, 6);
    }
  }
}

TEST(CallersLikelihood, WeighsUnequalModesWithoutAGradient) {
  const auto two_modes = [](double x, double y) {
    return std::log(0.3 * round_bump(x + 4, y, 0.05) + 0.7 * round_bump(x - 3, y - 2, 0.5));
  };
  const Result result = fit(pointwise_likelihood(two_modes), square);
  expect_answer(result, 0.3 * -4 + 0.7 * 3, -std::log(400));
  EXPECT_EQ(result.sampling.sampler, "metropolis");
  EXPECT_EQ(result.modes.size(), 2);
}

TEST(CallersLikelihood, MayBeRoundedToFloat32) {
  const auto rounded = [](double x, double y) {
    return static_cast<float>(-1000 + std::log(round_bump(x - 1, y, 0.3)));
  };
  expect_answer(fit(pointwise_likelihood(rounded), square), 1, -1000 - std::log(400));
}

TEST(CallersLikelihood, MayBeAPlateauWithNaNAroundIt) {
  const auto disc = [](double x, double y) { return std::hypot(x - 2, y) < 3 ? 0 : std::nan(""); };
  expect_answer(fit(pointwise_likelihood(disc), square), 2, std::log(9 * std::numbers::pi / 400));
}

TEST(CallersLikelihood, PassesOnWhatItThrows) {
  struct Own {
    int code;
  };
  int calls = 0;
  const auto failing = [&](double, double) { return ++calls < 5000 ? 0.0 : throw Own{7}; };
  try {
    fit(pointwise_likelihood(failing), square);
    FAIL();
  } catch (const Own& error) {
    EXPECT_EQ(error.code, 7);
  }
}

TEST(CallersLikelihood, NamesTheCauseOfBadInput) {
  const Likelihood flat = pointwise_likelihood([](double, double) { return 0.0; });
  const auto says = [](const char* text) { return ThrowsMessage<InputError>(HasSubstr(text)); };
  const ModelText observing{"m", "a ~ normal(0, 1)\nobserve 1 ~ normal(a, 1)"};
  EXPECT_THAT([&] { fit(flat, observing); }, says("m:2:1: the likelihood is a function of yours"));
  EXPECT_THAT([&] { fit(flat, {"m", "a ~ normal(b, 1)"}); }, says("no column 'b'"));
  EXPECT_THAT([&] { fit(flat, square, {.sampler = SamplerChoice::nuts}); }, says("gradient"));
  const Likelihood nowhere = pointwise_likelihood([](double, double) { return std::nan(""); });
  EXPECT_THAT([&] { fit(nowhere, square); }, says("no finite value"));
}

}  // namespace
}  // namespace kilochain::test
