// Any text is a test on rows that keeps its promises, or else is refused.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include "tests/fuzz/cases.hpp"

namespace kilochain::fuzz {
namespace {

std::string spaced(const Words& parts) { return fmt::to_string(fmt::join(parts, " ")); }

std::string random_number(Chance& chance, int depth) {
  switch (depth == 0 ? 0 : chance.below(5)) {
    case 1:
      return spaced({chance.any_of({"log", "log10", "log1p", "exp", "expm1", "sqrt", "logistic",
                                    "abs", "round", "tan", "-"}),
                     "(", random_number(chance, depth - 1), ")"});
    case 2:
      return spaced({"(", random_number(chance, depth - 1),
                     chance.any_of({"+", "-", "*", "/", "^"}), random_number(chance, depth - 1),
                     ")"});
    case 3:
      return spaced({chance.any_of({"min(", "max(", "fill(", "where(y < 1, "}),
                     random_number(chance, depth - 1), ",", random_number(chance, depth - 1), ")"});
    default:
      return chance.any_of(
          {"x", "x", "x", "y", "0", "1", "2", "-2", "0.5", "id", "9007199254740993"});
  }
}

std::string random_test(Chance& chance, int depth) {
  const Words signs{"<", "<=", ">", ">=", "<", ">", "==", "!="};
  switch (depth == 0 ? 0 : chance.below(8)) {
    case 1: return spaced({"not (", random_test(chance, depth - 1), ")"});
    case 2:
    case 3:
      return spaced({random_test(chance, depth - 1), chance.any_of({"and", "and", "or"}),
                     random_test(chance, depth - 1)});
    case 4:
      return spaced(
          {"name", chance.any_of(signs), chance.any_of({"'b'", "\"1\"", "name", "''''"})});
    case 5:
      return spaced(
          {"-2", chance.any_of(signs), random_number(chance, 1), chance.any_of(signs), "3"});
    default:
      return spaced({random_number(chance, 2), chance.any_of(signs), random_number(chance, 1)});
  }
}

const Table& tested_table() {
  static const Table table = read(
      "name,x,y,id\na,-3,1,9007199254740992\nb,-1,,9007199254740993\nb,0,0,1\n,0.25,-2,2\n"
      "c,1,1,3\n1,2,0.5,\nd,7,3,4\ne,,4,5\n");
  return table;
}

/// The rows that pass lie within the cuts, which the likelihood will be truncated to.
void check_cuts(const std::string& test, const std::string& /*path*/) {
  const Table kept = tested_table().where(test);
  EXPECT_EQ(kept.row_count() + kept.preparation().left_out, tested_table().row_count());
  for (const Cut& cut : kept.cuts()) {
    EXPECT_LE(cut.low, cut.high);
    for (const double value : kept.columns()[cut.column].numbers()) {
      EXPECT_FALSE(value < cut.low - 1e-12 * std::abs(cut.low)) << value << " " << cut.low;
      EXPECT_FALSE(value > cut.high + 1e-12 * std::abs(cut.high)) << value << " " << cut.high;
    }
  }
}

TEST(RandomTests, KeepTheirRowsWithinTheirCuts) {
  const auto make = [](Chance& chance) { return random_test(chance, 2); };
  EXPECT_GT(share_accepted(3000, make, check_cuts), 0.4);
}

TEST(RandomTests, ShareNoRowWithTheirOpposites) {
  const auto make = [](Chance& chance) { return random_test(chance, 2); };
  const auto check = [](const std::string& test, const std::string& /*path*/) {
    std::set<std::size_t> seen;
    for (const Table& kept :
         {tested_table().where(test), tested_table().where("not (" + test + ")")}) {
      for (std::size_t row = 0; row < kept.row_count(); ++row) {
        EXPECT_TRUE(seen.insert(kept.original_row(row)).second);
      }
    }
  };
  EXPECT_GT(share_accepted(1000, make, check), 0.2);
}

TEST(DamagedTests, SelectRowsOrAreRefused) {
  const Words tokens{"(",  ")",    "[",     "]",     ",",    "'",      "\"",    "`",
                     "\n", "#",    " not ", " and ", "<",    "==",     "1e999", "missing",
                     "()", "name", "True",  "pi",    "\xE2", "\"and\""};
  const auto make = [&](Chance& chance) { return chance.damaged(random_test(chance, 2), tokens); };
  EXPECT_GT(share_accepted(3000, make, check_cuts), 0.03);
}

}  // namespace
}  // namespace kilochain::fuzz
