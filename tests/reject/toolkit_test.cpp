#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "host/backend/nvrtc.hpp"
#include "host/reject/ratio.hpp"

namespace kilochain::test {
namespace {

TEST(Nvrtc, CompilesTheRatioOfDensities) {
  for (const RejectRequest& request :
       {RejectRequest{"mixture([0.5, 0.5], beta(4, 1), gamma(2, 1))", "student_t(3, 0, 1)"},
        RejectRequest{"binomial(10, 0.3)", "poisson(3)"}}) {
    EXPECT_THAT(compile_cubin(rejection::Ratio(request).code().source, 90).bytes,
                testing::StartsWith("\177ELF"));
  }
}

}  // namespace
}  // namespace kilochain::test
