// What a fit says of cuts and limits that its model ignores, and of quadratures that fall short.
#include <gmock/gmock.h>

#include "host/model/oversights.hpp"
#include "tests/survey/rows.hpp"

namespace kilochain::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

std::vector<std::string> oversights_of(const std::string& observation, const Table& table) {
  return find_oversights(Interpreted(with_one + "observe " + observation, table).model());
}

std::vector<std::string> after_cut(const std::string& test, const std::string& observation) {
  std::vector<Numbers> rows;
  for (int i = 1; i <= 60; ++i)
    rows.push_back({0.1013 * i, 0.1 + 0.1 * (i * 7 % 5), 1.0 * (i % 4)});
  return oversights_of(observation, table_from({"x", "err", "other"}, rows).where(test));
}

TEST(Oversights, NameARangeThatTheModelReachesBeyond) {
  const std::string range = "x > 1 and x < 4";
  EXPECT_THAT(after_cut(range, "x ~ normal(one, 1)"),
              ElementsAre(AllOf(HasSubstr("cut on 'x'"), HasSubstr("truncate(..., 1, 4)"))));
  EXPECT_THAT(after_cut(range, "1 / x ~ normal(one, 1)"),
              ElementsAre(HasSubstr("truncate(..., 0.25, 1)")));
  for (const char* loose : {"x ~ truncate(normal(one, 1), 1, inf)",
                            "x ~ measured(truncate(normal(one, 1), 1, 4), err)"}) {
    EXPECT_THAT(after_cut(range, loose), ElementsAre(HasSubstr("truncate(..., 1, 4)"))) << loose;
  }
  EXPECT_THAT(after_cut(range, "x ~ truncate(measured(normal(one, 1), err), 1, 4)"), IsEmpty());
  EXPECT_THAT(after_cut("x > 0", "x ~ lognormal(one, 1)"), IsEmpty());
  EXPECT_THAT(after_cut("other < 2", "x ~ normal(one, 1)"), IsEmpty());
}

TEST(Oversights, NameACutThatIsNoRangeEvenUnderATruncation) {
  EXPECT_THAT(after_cut("x / err > 3", "x ~ normal(one, 1)"),
              ElementsAre(HasSubstr("with truncate or selected")));
  for (const char* test : {"x / err > 3", "x / err > 3 and x < 7"}) {
    EXPECT_THAT(after_cut(test, "x ~ truncate(normal(one, 1), 0, 7)"),
                ElementsAre(HasSubstr("covers a range alone")))
        << test;
    EXPECT_THAT(after_cut(test, "x ~ truncate(normal(one, 1), 3 * err, 7)"), IsEmpty()) << test;
  }
  EXPECT_THAT(after_cut("x / err > 3", "x / err ~ truncate(normal(one, 1), 3, inf)"), IsEmpty());
  EXPECT_THAT(after_cut("x / err > 3", "x ~ selected(normal(one, 1), logistic(x / err - 3))"),
              IsEmpty());
}

TEST(Oversights, CountTheLimitsThatAreFittedAndSkipped) {
  const double blank = std::nan("");
  const Table table = table_from(
      {"m", "err", "mlim"}, {{1, 0.1, 0}, {2, blank, 1}, {3, blank, 1}, {4, 1, -1}, {blank, 1, 1}});
  EXPECT_THAT(oversights_of("m ~ measured(normal(one, 1), err)", table),
              ElementsAre(AllOf(HasSubstr("'mlim' marks 3 of the values of 'm'"),
                                HasSubstr("1 fitted as measurements, 2 skipped"))));
  EXPECT_THAT(oversights_of("m ~ censor(measured(normal(one, 1), err), mlim)", table), IsEmpty());
  EXPECT_THAT(oversights_of("m ~ normal(one, 1)", table.where("mlim == 0")), IsEmpty());
}

// The slope is an argument of the compiled code, so both fits share it.
TEST(Quadrature, IsNotVouchedForWhereASelectionIsTooSharp) {
  std::vector<Numbers> rows;
  for (int i = 0; i < 400; ++i) rows.push_back({i == 0 ? -0.01 : -std::log(i / 400.0) / 2});
  rows.push_back({-3});
  const auto with_slope = [&](const std::string& slope) {
    return fit(table_from({"x"}, rows),
               {"sharp.model",
                "m ~ normal(0, 1)\nobserve x ~ selected(normal(m, 1), 0.001 + 0.99 * "
                "logistic(" +
                    slope + " * (x - 0.1)))"});
  };
  EXPECT_TRUE(with_slope("3").converged);
  const Result sharp = with_slope("3000");
  EXPECT_FALSE(sharp.converged);
  EXPECT_THAT(sharp.warnings, testing::Contains(AllOf(
                                  HasSubstr("The quadrature for the distribution at sharp.model:2"),
                                  HasSubstr("changes too sharply"))));
}

}  // namespace
}  // namespace kilochain::test
