// Tables as people save them, and the messages for those that cannot be read.
#include "kilochain/table.hpp"

#include "tests/io/files.hpp"

namespace kilochain {
namespace {

using testing::AllOf;
using testing::EndsWith;
using testing::HasSubstr;
using testing::ThrowsMessage;

TEST(ReadTable, ReadsOneTableHoweverItIsSaved) {
  for (const char* text : {
           "id,x\nA,1.5\nB,-2\n",
           "\xEF\xBB\xBFid,x\r\nA,1.5\r\nB,-2",
           "id,x\rA,1.5\rB,-2\r",
           "id\tx\nA\t1.5\nB\t-2\n",
           "id;x\nA;1,5\nB;\u22122\n",
           "sep=;\nid;x\nA;1,5\nB;-2\n",
           "  id    x\n  A \t+1.5  # note\n  B   -2\n",
           "id x\nA 1,5\nB -2,0\n",
           "\"id\"  \"x\"\n\"A\"\t1.5\n\"B\" -2\n",
           "\"id\",\"x\"\r\n\"A\",\"1,5\"\r\n\" B\", \"-2\" \r\n",
           "id , x\n A , 15e-1\u00A0\n B , -2\n",
           "# a, b\n#\nid,x\nA,1.5\n# C,3\n# it's \"odd\nB,-2\n",
           "# id,x\n#---\nA,1.5\nB,-2\n",
           "My planets,\n,\n# id,x\nA,1.5\nB,-2\n",
           "sep=,\n# id,x\nA,1.5\nB,-2\n",
           "id,x\n# name,cm\nA,1.5\nB,-2\n",
           "My planets\nid,x\nA,1.5\nB,-2\n",
           "My planets,\n,\nid,x\nA,1.5\n,\n  \nB,-2\n\n\n",
           "Planets, by mass\nYear,2020\n\nid,x\nA,1.5\nB,-2\n",
           "\"Hot\" planets\nid,x\nA,1.5\nB,-2\n",
           "id,x,\nA,1.5,\nB,-2,\n",
           "id,x\nA,1.5,\nB,-2,\n",
           "id,x,\nA,1.5\nB,-2\n",
           "id|x\nA|1.5\nB|-2\n",
           "id\tx\n--\t-\nA\t1.5\nB\t-2\n",
           "Planets\nid   x\n=======\nA  1.5\nB   -2\n",
           "id x\nA 0.15D+01\nB \u20132\n",
           "id;x\nA;15E\u22121\nB;\u22122,0\n",
       }) {
    EXPECT_EQ(show(text), "id: 'A' 'B' | x: 1.5 -2") << text;
  }
}

TEST(ReadTable, NamesColumnsThatHaveNoName) {
  EXPECT_EQ(show("1.5,,2\n3,4,nan\n"), "c0: 1.5 3 | c1: _ 4 | c2: 2 _");
  EXPECT_EQ(show("1,5 2,5\n3,5 4,5\n"), "c0: 1.5 3.5 | c1: 2.5 4.5");
  EXPECT_EQ(show(",x\n0,5\n"), "c0: 0 | x: 5");
  EXPECT_EQ(show(",0,1\n0,5,6\n"), "c0: 0 | 0: 5 | 1: 6");
  EXPECT_EQ(show("\"x\" \"y\"\n\"1\" 5 6\n\"2\" 7 8\n"), "c0: 1 2 | x: 5 7 | y: 6 8");
  EXPECT_EQ(show("Title\nA,1\nB,2\n", {.names = {"id", "x"}}), "id: 'A' 'B' | x: 1 2");
  EXPECT_THAT(show("1 2 3\n", {.names = {"a", "b"}}), HasSubstr("number of columns is 3"));
  EXPECT_THAT(show("x,y\n1,2\n", {.names = {"a", "b"}}), HasSubstr("has a header"));
  EXPECT_EQ(read("# some numbers\n1 2\n").find_column("c1"), 1U);
}

TEST(ReadTable, KeepsTheFirstRowOfATableWithNoHeader) {
  EXPECT_EQ(show("1.5 old\n2.5 new\n3.5 old\n"), "c0: 1.5 2.5 3.5 | c1: 'old' 'new' 'old'");
  EXPECT_EQ(show("Velocities\t\n\t\n1.5\t2\n3\t4\n"), "c0: 1.5 3 | c1: 2 4");
  EXPECT_EQ(show("id,2019\nA,1\nid,2019\n"), "id: 'A' 'id' | 2019: 1 2019");
  EXPECT_THAT(show("A,1.5\nB,2.5\n", {.where = "c1 > 0"}), HasSubstr("give --names"));
  EXPECT_THAT(read("x\n1\nx\n2\n").columns()[0].why_not_a_number(1),
              HasSubstr("repeats the header"));
}

TEST(ReadTable, TakesNoClosingSumForData) {
  const std::string rows = "id,x\nA,1.1\nB,2.2\nC,\nD,3.3\nE,4.4\nF,5.5\n";
  for (const char* last : {",16.5", "Summe,16.5"}) {
    EXPECT_THAT(show(rows + last), HasSubstr(":8: column 2 ('x'): 16.5 is the sum"));
  }
  EXPECT_THAT(show(rows + "Average:,3.3"), HasSubstr("totals"));
  EXPECT_EQ(read(rows + "G,16.6").row_count(), 7U);
  EXPECT_EQ(read("n\n1\n1\n2\n1\n1\n6\n").row_count(), 6U);
  EXPECT_EQ(read("id,x\nmean,1\nsd,2\nmean,3\n").row_count(), 3U);
}

TEST(ReadTable, ReadsOneColumn) {
  EXPECT_EQ(show("rod length\n----------\n1\n1d3\n1\u2009000\n"), "rod length: 1 '1d3' 1000");
  EXPECT_EQ(show("x\n1\n\n2\n\"\"\n3\n\n"), "x: 1 _ 2 _ 3");
  EXPECT_EQ(show("x\n1,5\n2,25\n"), "x: 1.5 2.25");
  EXPECT_EQ(show("Lengths, in cm\n\nx\n1,5\n2,5\n"), "x: 1.5 2.5");
  EXPECT_EQ(show("My lengths\nx\n1\n2\n"), "x: 1 2");
  EXPECT_EQ(show("rod length\n1\n2\n"), "rod length: 1 2");
  EXPECT_EQ(show("x\noops\n2\n"), "x: 'oops' 2");
  EXPECT_EQ(show("x\n1 234\n2 345\n"), "x: 1234 2345");
}

TEST(ReadTable, AsksWhetherACommaSeparatesColumns) {
  EXPECT_THAT(show("1,5\n2,7\n"), AllOf(HasSubstr(":1: '1,5'"), HasSubstr("--names")));
  EXPECT_EQ(show("1,5\n2,7\n", {.names = {"a"}}), "a: 1.5 2.7");
  EXPECT_EQ(show("1,5\n2,7\n", {.names = {"a", "b"}}), "a: 1 2 | b: 5 7");
  EXPECT_EQ(show("a,b\n1,5\n2,7\n"), "a: 1 2 | b: 5 7");
  EXPECT_EQ(show("1,5\n2,05\n"), "c0: 1.5 2.05");
  EXPECT_EQ(show("1,5\n2,10\n"), "c0: 1 2 | c1: 5 10");
}

TEST(ReadTable, SettlesThousandsOnlyOnEvidence) {
  EXPECT_EQ(show("x;y\n1,234;1,234\n2,5;7\n"), "x: 1.234 2.5 | y: 1.234 7");
  EXPECT_EQ(show("x;y\n1.234;1.234\n2.345,5;7\n"), "x: 1234 2345.5 | y: '1.234' 7");
  EXPECT_EQ(show("x,y\n\"1,234\",1.234\n\"1,234,567\",7\n"), "x: 1234 1234567 | y: 1.234 7");
  EXPECT_EQ(show("x,y\n\"-1,234\",1\nabc,2\n2.5,3\n"), "x: '-1,234' 'abc' 2.5 | y: 1 2 3");
  EXPECT_THAT(read("x;y\n1,234;1\n").columns()[0].why_not_a_number(0),
              HasSubstr("could mean 1.234 or 1234"));
}

TEST(ReadTable, KeepsQuotedTextAndLineNumbers) {
  const Table table = read("# c\nid,x\n\"a, \"\"b\"\"\nc\",1\n\n5\" pipe,2\n#N/A,3\n");
  EXPECT_EQ(table.columns()[0].text(0), "a, \"b\"\nc");
  EXPECT_EQ(table.columns()[0].text(1), "5\" pipe");
  EXPECT_THAT(table.place(0), EndsWith(".csv:3"));
  EXPECT_THAT(table.place(2, 1), EndsWith(".csv:7: column 2 ('x')"));
}

TEST(ReadTable, NamesThePlaceAndCauseOfAFault) {
  const char* const cases[][3] = {
      {"x,y\n1,2\n3\n4,5\n", ":3: column 2 ('y')", "1 cell"},
      {"x,y\n1,2\n3,4,\n4,5\n", ":3: column 3", "3 cells"},
      {"x,y\n1,5,2\n3,4,5\n", ":2: column 3", "line 1 has 2"},
      {"x,y\n1,2\n3,\"4\n5,6\n", ":3: column 2", "never closed"},
      {"x,y\n1,2\n\"3\"a,4\n5,6\n", ":3: column 1", "misplaced quote"},
      {"id,y\nA,2\n#7,4\nB,6\n", ":3: column 1", "comment"},
      {"id,y\nA,2\nB,4\nTotal,6\n", ":4: column 1", "totals"},
      {"x,y\n", ":1:", "no rows"},
      {"", ".csv:", "empty"},
      {"# c\n\n", ".csv:", "no table"},
      {"SIMPLE  =  T", ".csv:", "FITS"},
      {"{\"x\": [1]}", ":1:", "JSON"},
  };
  for (const auto& [text, where, cause] : cases) {
    EXPECT_THAT(show(text), AllOf(HasSubstr(where), HasSubstr(cause))) << text;
  }
  EXPECT_THAT(show(std::string("\xFF\xFEx\0\n\0", 6)), HasSubstr(":1:4: a zero byte"));
  EXPECT_THAT([] { read_table("."); }, ThrowsMessage<InputError>(HasSubstr("directory")));
  EXPECT_THAT([] { read_table("no/such.csv"); }, ThrowsMessage<InputError>(HasSubstr("such.csv")));
}

TEST(ReadTable, ReadsAPipe) {
  int ends[2];
  ASSERT_EQ(pipe(ends), 0);
  ASSERT_EQ(write(ends[1], "x\n1\n2\n", 6), 6);
  close(ends[1]);
  EXPECT_EQ(read_table("/dev/fd/" + std::to_string(ends[0])).row_count(), 2U);
  close(ends[0]);
}

TEST(Column, TellsBlanksFromText) {
  EXPECT_EQ(show("x\n1\nnan\nNaN\nnull\nNA\n-inf\n+Inf\nNa\n1e999\n--1\n1.2.3\n3 cm\n"),
            "x: 1 _ _ _ _ _ _ 'Na' '1e999' '--1' '1.2.3' '3 cm'");
  EXPECT_TRUE(Column("x", std::vector<double>{INFINITY}).is_blank(0));
  EXPECT_TRUE(Column("x", Names{"a", "b", "1", ""}).is_text());
  EXPECT_FALSE(Column("x", Names{"a", "2", "1", ""}).is_text());
}

TEST(Column, LabelsAreCanonicalAndExact) {
  const Column column("x", Names{"1", "1.0", " A", "A", "-0", "0", "5853498713190525697",
                                 "+05853498713190525697.0", "5853498713190525698"});
  for (std::size_t row = 0; row < 8; row += 2) EXPECT_EQ(column.text(row), column.text(row + 1));
  EXPECT_EQ(column.text(6), "5853498713190525697");
  EXPECT_EQ(column.text(8), "5853498713190525698");
  EXPECT_EQ(column.numbers()[8], 5853498713190525698.0);
}

TEST(Table, FindsColumnsAndChecksLengths) {
  const std::vector<double> one{1};
  const Table table("t", {{"ab", one}, {"AB", one}, {" Mass ", one}});
  EXPECT_EQ(table.find_column("AB"), 1U);
  EXPECT_EQ(table.find_column("mass"), 2U);
  EXPECT_EQ(table.find_column("c0"), std::nullopt);
  EXPECT_THROW(table.find_column("Ab"), InputError);
  EXPECT_EQ(table.place(0), "t, row 0");
  EXPECT_THROW(Table("t", {{"a", one}, {"b", std::vector<double>{}}}), InputError);
}

}  // namespace
}  // namespace kilochain
