// Selecting, joining and splitting rows.
#include <numeric>

#include "kilochain/columns.hpp"
#include "tests/io/files.hpp"

namespace kilochain {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;

Table planets() {
  return read(
      "name,r,pl period,kind,id,seen,mass\n"
      "a,0.5,10,Transit,5853498713190525696,True,1\n"
      "b,2,,Transit,5853498713190525697,False,2\n"
      "# a note\n"
      "c,3,200,Radial Velocity,5853498713190525698,True,<3\n"
      "d,,5,,7,,4\n"
      "e,12,1,Imaging,,False,5\n");
}

/// The names of the rows that pass, or the error.
std::string passing(const std::string& test) try {
  const Table table = planets().where(test);
  std::string names;
  for (std::size_t row = 0; row < table.row_count(); ++row) names += table.columns()[0].text(row);
  return names;
} catch (const InputError& error) {
  return error.what();
}

TEST(Where, SelectsRows) {
  const char* const cases[][2] = {
      {"1 < r < 4", "bc"},
      {"0 < r <= 3 < `pl period` < 100", "a"},
      {"r < 1 or r > 2 and kind == 'Imaging'", "ae"},
      {"(r < 1 OR r > 2) AND NOT kind == \"Imaging\"", "ac"},
      {"kind != \"Transit\"", "ce"},
      {"kind >= \"R\"", "abc"},
      {"not r > 1", "a"},
      {"not not r > 1", "bce"},
      {"missing(r) or r < 1", "ad"},
      {"not missing(kind)\n and not missing(`pl period`)", "ace"},
      {"r > 1 or `pl period` < 6", "bcde"},
      {"fill(r, 0) < 1", "ad"},
      {"log10(R) * 2 >= -r^2 + 9", "ce"},
      {"where(r < 1, 1, max(r, pi)) == pi", "bc"},
      {"id == 5853498713190525697", "b"},
      {"id == \"5853498713190525697\"", "b"},
      {"id > 5853498713190525696", "bc"},
      {"id != 5853498713190525697", "acd"},
      {"seen", "ac"},
      {"seen == False", "be"},
      {"seen == 'True'", "ac"},
      {"name != 'c' and mass > 2", "de"},
      {"mass == '<3'", "c"},
  };
  for (const auto& [test, names] : cases) EXPECT_EQ(passing(test), names) << test;
}

TEST(Where, NamesThePlaceAndCauseOfAFault) {
  const char* const cases[][2] = {
      {"mass > 2", ":5: column 7 ('mass'): '<3' is not a number"},
      {"mass == 2", "'<3' is not a number"},
      {"1 < mas", "where:1:5: no column 'mas'"},
      {"kind == Transit", "write text in quotes"},
      {"kind == 'transit'", "did you mean 'Transit'?"},
      {"kind == 'Transit", "never closed"},
      {"kind == ''", "missing()"},
      {"r = 2", "'=='"},
      {"r > 1 && r < 4", "write 'and'"},
      {"r <", "ends where a value"},
      {"r > 100", "'r' runs from 0.5 to 12"},
      {"lg(r) > 1", "did you mean 'log'"},
      {"log(r, 2) > 1", "takes 1 argument"},
      {"r + 'a' > 1", "only be compared"},
      {"r < 'a'", "neither before nor after"},
  };
  for (const auto& [test, cause] : cases) EXPECT_THAT(passing(test), HasSubstr(cause)) << test;
}

TEST(Where, RemembersTheOriginalRows) {
  const Table table = planets().where("1 < r").where("kind != 'Transit' and kind != 'Imagin'");
  EXPECT_EQ(table.original_row(1), 4U);
  EXPECT_THAT(table.place(0, 1), EndsWith(":5: column 2 ('r')"));
  EXPECT_EQ(table.preparation().left_out, 3U);
  EXPECT_THAT(table.preparation().notes, ElementsAre(HasSubstr("did you mean 'Imaging'")));
}

TEST(Where, ImpliesAnIntervalForEachColumn) {
  std::vector<double> grid(2001);
  std::iota(grid.begin(), grid.end(), -1000);
  for (double& value : grid) value /= 50;
  const Table table("t", {{"r", grid}, {"s", grid}});
  constexpr double open = INFINITY;
  const struct {
    const char* test;
    double low, high;
    bool is_whole;
  } cases[] = {
      {"1 < r < 4 and s < 3", 1, 4, true},
      {"log10(r) < 0.6", 0, std::pow(10, 0.6), true},
      {"r * 11.2 < 4", -open, 4 / 11.2, true},
      {"2 <= 3 - r / 2", -open, 2, true},
      {"not (r < 1 or r > 4 or s > 3)", 1, 4, true},
      {"abs(r - 2) <= 1", 1, 3, true},
      {"r^2 < 4", -2, 2, true},
      {"r^3 > -8", -2, open, true},
      {"r^-0.5 > 0.5", 0, 4, true},
      {"10^r > 100", 2, open, true},
      {"1 / r > 0.25", 0, 4, true},
      {"r > 0.1 and 1 / r < 2", 0.5, open, true},
      {"-sqrt(r) > -2 and exp(r) > -1", 0, 4, true},
      {"missing(r) or r < 4", -open, 4, true},
      {"not missing(r)", -open, open, true},
      {"r == 2", 2, 2, true},
      {"0 < r < 1 or 2 < r < 3", 0, 3, false},
      {"r < 4 and r != 3", -open, 4, false},
      {"r < 4 and s / r < 2", -open, 4, false},
      {"r < 4 or s > 5", -open, open, false},
      {"1 < r and sin(r) > 0", 1, open, false},
  };
  for (const auto& [test, low, high, is_whole] : cases) {
    const Cut cut = table.where(test).cuts().front();
    EXPECT_EQ(cut.column, 0U) << test;
    EXPECT_DOUBLE_EQ(cut.low, low) << test;
    EXPECT_DOUBLE_EQ(cut.high, high) << test;
    EXPECT_EQ(cut.is_whole, is_whole) << test;
  }
  const Cut twice = table.where("r > 1").where("r < 4").cuts().front();
  EXPECT_EQ(std::pair(twice.low, twice.high), std::pair(1.0, 4.0));
}

TEST(Join, AddsPartnersAndCountsTheRest) {
  const ScratchFile stars("star,r,age\n5853498713190525698,8,old\n7.0,9,1\n1,1,1\n1,2,2\n,3,3\n",
                          "-stars.csv");
  const Table table = planets().join(read_table(stars.path), "id=star").where("name != 'a'");
  EXPECT_THAT(show(table), EndsWith("r_2: _ 8 9 _ | age: _ 'old' 1 _"));
  EXPECT_EQ(table.preparation().joins.at(0).unmatched, 3U);
  EXPECT_EQ(table.preparation().joins.at(0).unused, 3U);
  EXPECT_THAT(table.preparation().notes, ElementsAre(HasSubstr("'r_2'")));
  EXPECT_THAT(table.place(1, 9), EndsWith("-stars.csv:2: column 3 ('age')"));
  EXPECT_EQ(show("star,r\n7,1\n7,2\n", {.join = stars.path, .on = "star", .needed = "r_2"}),
            "star: 7 7 | r: 1 2 | star_2: 7 7 | r_2: 9 9 | age:");

  const ReadOptions options{.join = stars.path, .on = "star"};
  EXPECT_THAT(
      show("star\n7\n1\n", options),
      AllOf(HasSubstr("-stars.csv:5"), HasSubstr("-stars.csv:4"), HasSubstr("two partners")));
  EXPECT_THAT(show("star\nHD-7\n", options), HasSubstr("starts with 'HD-7'"));
  EXPECT_THAT(show("stat\n7\n", options), HasSubstr("did you mean 'stat'"));
  EXPECT_THAT(show("star\n7\n", {.join = stars.path}), HasSubstr("'on'"));
}

TEST(Labels, AreRefusedIfOneNumberMayBeTwo) {
  const Table other = read("id,age\n7,1\n1.1,2\n1000,3\n");
  const auto joined = [&](const std::string& ids) -> std::string {
    try {
      return show(read("id\n" + ids, {.where = "id != 5"}).join(other, "id"));
    } catch (const InputError& error) {
      return error.what();
    }
  };
  for (const char* ids : {"7\n5\n007\n", "07\n5\n007\n", "1.10\n5\n1.1\n", "1000\n5\n1E3\n"})
    EXPECT_THAT(joined(ids), AllOf(HasSubstr(".csv:4: column 1 ('id')"), HasSubstr(":2 writes")));
  EXPECT_THAT(joined("7\n7.0\n5\n05\n7.00\n"), EndsWith("age: 1 1 1"));
  EXPECT_THAT(joined("007\n1.10\n007\n"), EndsWith("age: 1 2 1"));
  EXPECT_THAT(show("id\n7\n007\n8\n", {.where = "id == '007'"}), HasSubstr("one label or two"));
  EXPECT_EQ(show("id\n7\n007\n8\n", {.where = "id == 7 or id == '8'"}), "id: 7 7 8");
}

TEST(SplitRows, GroupsByLabelInOrderOfAppearance) {
  const RowGroups groups = split_rows(
      {"g", Names{"b", "1", "", "1.0", "b", "9007199254740993", "9007199254740992", "-0", "0"}});
  EXPECT_THAT(groups.labels, ElementsAre("b", "1", "9007199254740993", "9007199254740992", "0"));
  EXPECT_THAT(groups.rows, ElementsAre(0, 4, 1, 3, 5, 6, 7, 8));
  EXPECT_THAT(groups.starts, ElementsAre(0, 2, 4, 5, 6, 8));

  const Table table = planets().where("r > 1");
  const Table some = table.subset(split_rows(table.columns()[3])[1]);
  EXPECT_THAT(show(some), HasSubstr("name: 'c' | r: 3 |"));
  EXPECT_THAT(some.place(0), EndsWith(":5"));
  EXPECT_EQ(some.cuts().size(), 1U);
  EXPECT_THROW(table.subset(std::vector<std::size_t>{3}), std::out_of_range);
}

TEST(Columns, SumsUpEachKind) {
  std::string shown;
  for (const ColumnSummary& column : columns(planets()).columns) {
    shown += column.type + ' ' + std::to_string(column.blanks) + ' ' + column.least + ".." +
             column.greatest + (column.examples.empty() ? "" : " " + column.examples[0]) + '\n';
  }
  EXPECT_EQ(shown,
            "text 0 .. a\nnumber 1 0.5..12\ninteger 1 1..200\ntext 1 .. Transit\n"
            "integer 1 7..5853498713190525698\nboolean 1 False..True\ninteger 0 1..5 <3\n");
}

TEST(LabelColumn, IsTextOrElseLongIntegers) {
  EXPECT_EQ(planets().label_column()->name(), "name");
  EXPECT_EQ(read("x,id\n1,5853498713190525697\n", {.needed = "x"}).label_column()->name(), "id");
  EXPECT_EQ(read("x,ok\n1e30,True\n").label_column(), nullptr);
}

}  // namespace
}  // namespace kilochain
