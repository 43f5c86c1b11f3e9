// Runs the program on a table and a model, under a cap on time.
#pragma once

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cmath>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "tests/cli/program.hpp"

namespace kilochain {

using Numbers = std::vector<double>;

inline constexpr const char* normal_model =
    "m ~ normal(0, 10)\ns ~ half_normal(5)\nobserve x ~ normal(m, s)\n";

class Runs : public testing::Test {
 protected:
  /// To t.csv: the values as `x`, the same backwards as `y`, and an error `e`.
  void write_table(const Numbers& values, double error = 0.25) const {
    std::string text = "x,y,e\n";
    for (std::size_t i = 0; i < values.size(); ++i) {
      text += fmt::format("{},{},{}\n", values[i], values[values.size() - 1 - i], error);
    }
    scratch_.write("t.csv", text);
  }

  /// A hang ends with a status of over 128.
  Outcome run(const std::string& arguments) const {
    return run_script(scratch_, "ulimit -t 60; \"$KILOCHAIN\" " + arguments);
  }

  nlohmann::json json_of(const std::string& arguments) const {
    const Outcome outcome = run(arguments + " --json");
    EXPECT_EQ(outcome.status, 0) << arguments << "\n" << outcome.err;
    return nlohmann::json::parse(outcome.out);
  }

  static void expect_same_evidence(const nlohmann::json& a, const nlohmann::json& b,
                                   double shift = 0) {
    const double error = std::hypot(a["log_evidence"]["error"].get<double>(),
                                    b["log_evidence"]["error"].get<double>());
    EXPECT_NEAR(a["log_evidence"]["value"].get<double>() + shift, b["log_evidence"]["value"],
                5 * error);
  }

  Scratch scratch_;
};

}  // namespace kilochain
