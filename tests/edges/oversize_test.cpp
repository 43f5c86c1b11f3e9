// Input far beyond a limit is refused quickly, and in little memory. tests/scale has the limits
// themselves.
#include "tests/edges/runs.hpp"

namespace kilochain {
namespace {

class Oversize : public Runs {
 protected:
  void expect_refusal(const std::string& arguments, const std::string& cause) const {
    const Outcome outcome =
        run_script(scratch_, "ulimit -t 10 -d 1000000; \"$KILOCHAIN\" " + arguments);
    EXPECT_EQ(outcome.status, 2) << cause;
    EXPECT_THAT(outcome.err.substr(0, 1000), testing::HasSubstr(cause));
  }

  void expect_refused_model(const std::string& text, const std::string& cause) const {
    write_table({1, 2, 4});
    scratch_.write("a.model", text);
    expect_refusal("fit t.csv a.model", cause);
  }
};

/// In `form`, {0} counts from 0.
std::string repeated(int count, const std::string& form) {
  std::string text;
  for (int i = 0; i < count; ++i) text += fmt::format(fmt::runtime(form), i);
  return text;
}

TEST_F(Oversize, Models) {
  const std::string start = normal_model;
  expect_refused_model(start + repeated(20'000, "a{0} = m\n"), "10000 statements");
  expect_refused_model(start + "a = sum([" + repeated(200'000, "1,") + "])", "50000 operations");
  expect_refused_model(start + "a = " + repeated(100'000, "("), "nested too deeply");
  expect_refused_model(start + "a = m" + repeated(100'000, "+m"), "too many operations");
  expect_refused_model(start + "v[1000000000] ~ normal(0, 1)", "1 to 1000");
  expect_refused_model(start + "v[1000] ~ normal(0, 1)\n" + repeated(5000, "a{0} = v\n"),
                       "100000 quantities");
  expect_refused_model(
      start + "a = " + std::string(300'000, 'b') + "\n" + std::string(300'000, 'c') + " = 1",
      "no column");
  std::string nest = "normal(m, s)";
  for (int depth = 0; depth < 14; ++depth)
    nest = fmt::format("mixture([0.5, 0.5], {0}, {0})", nest);
  expect_refused_model(start + "observe y ~ " + nest, "1000 components");
  expect_refusal("fit t.csv /dev/zero", "2000000 bytes");
}

TEST_F(Oversize, Tables) {
  expect_refusal("columns /dev/zero", "over 16 MB");
  scratch_.write("t.csv", repeated(1'100'000, "1 "));
  expect_refusal("columns t.csv", "1000000 columns");
  scratch_.write("t.csv", repeated(50'000, "a{0},") + "\n\n" + repeated(50'000, "b{0},") + "\n");
  expect_refusal("columns t.csv", "no rows");
  scratch_.write("t.csv", "x,y\n1,\"" + std::string(5'000'000, '\n'));
  expect_refusal("columns t.csv", "never closed");
}

TEST_F(Oversize, Tests) {
  write_table({1, 2, 4});
  expect_refusal("columns t.csv --where '" + repeated(10'000, "not ") + "x > 1'",
                 "nested too deeply");
  expect_refusal("columns t.csv --where '" + repeated(10, "1 < (") + "f(" + repeated(20'000, "x,") +
                     ")" + repeated(10, ") < 2") + "'",
                 "chain is too long");
}

}  // namespace
}  // namespace kilochain
