// The formats of archives, and files long enough to be read in blocks.
#include <fmt/format.h>
#include <zlib.h>

#include "tests/io/samples.hpp"

namespace kilochain {
namespace {

using testing::AllOf;
using testing::EndsWith;
using testing::HasSubstr;

std::string gzipped(const std::string& bytes) {
  const ScratchFile file("", ".gz");
  gzFile out = gzopen(file.path.c_str(), "wb1");
  gzfwrite(bytes.data(), 1, bytes.size(), out);
  gzclose(out);
  return bytes_of(file.path);
}

TEST(Formats, GiveTheSameTable) {
  for (const std::string text :
       {ipac, vizier, "# %ECSV 1.0\n# ---\nid x\n\"Sum 1\" 1.500\n\"\" \"\"\nTotal -2\n",
        "# %ECSV 1.0\n# ---\n# delimiter: ','\nid,x\nSum 1,1.500\n,\nTotal,-2\n",
        "#   VizieR Astronomical Server\nid\tx\n\t\n--\t-\nSum 1\t1.500\nNA\t\nTotal\t-2\n",
        "#   VizieR Astronomical Server\nid|x\n|\n--|-\nSum 1|1.500\n|\nTotal|-2\n",
        "|--id--|--x--|\n Sum 1  1.500\n null   null\n Total  -2\n"}) {
    EXPECT_EQ(show(text), "id: 'Sum 1' _ 'Total' | x: 1.5 _ -2") << text;
    EXPECT_EQ(show(gzipped(text)), show(text));
    EXPECT_THAT(show(text, {.names = {"a", "b"}}), HasSubstr("has a header"));
  }
  EXPECT_EQ(read(ipac).columns()[1].unit(), "km / s");
  EXPECT_EQ(read(vizier).columns()[1].unit(), "km / s");
  EXPECT_THAT(read(ipac).place(2), EndsWith(":9"));
  EXPECT_THAT(read(vizier).place(2), EndsWith(":10"));
  EXPECT_EQ(show("# %ECSV 1.0\nx x.mask\n1 False\n2 True\n"), "x: 1 _ | x.mask: False True");
}

TEST(Formats, AskWhichOfSeveralTables) {
  const std::string two = std::string(vizier) + "#Name: J/two\na;b\n ; \n-;-\n7;8\n";
  EXPECT_THAT(show(two), HasSubstr("--table 1 ('J/one'), 2 ('J/two')"));
  EXPECT_EQ(show(two, {.table = 1}), show(vizier));
  EXPECT_EQ(show(two, {.table = 2}), "a: 7 | b: 8");
  EXPECT_THAT(show("x\n1\n", {.table = 2}), HasSubstr("one table"));
}

TEST(Formats, NameTheirFaults) {
  EXPECT_THAT(show("|a  |b  |\n 1234567\n"), HasSubstr(":2: column 1 ('a'): this value crosses"));
  EXPECT_THAT(show("|a  |b  |\n 1   2     3\n"), HasSubstr(":2: column 2 ('b')"));
  EXPECT_THAT(show("| a | b |\n|--|--|\n| 1 | 2 |\n"), HasSubstr("Markdown"));
  EXPECT_THAT(show("# %ECSV 1.0\n# ---\n"), HasSubstr("ends before"));
  EXPECT_THAT(show("<?xml version='1.0'?>\n<VOTABLE>"),
              AllOf(HasSubstr("VOTable"), HasSubstr("Python")));
  const std::string whole = gzipped("x\n1\n2\n3\n");
  EXPECT_THAT(show(whole.substr(0, whole.size() - 6)), HasSubstr("cut short"));
}

TEST(Fits, RefusesRowsOfNoWidth) {
  std::string bytes = fits_bytes();
  bytes.replace(bytes.rfind("NAXIS1  = ") + 10, 20, fmt::format("{:20}", 0));
  EXPECT_THAT(show(bytes, {.table = 2}), HasSubstr("damaged"));
}

TEST(Fits, ReadsEveryKindOfColumn) {
  const std::string bytes = fits_bytes();
  const std::string stars =
      "flux: 'an array' 'an array' | id: 5853498713190525697 -3 | big: 18446744073709551615 0 | "
      "name: 'a b' _ | x: 0.1 _ | n: _ 7 | ok: True False";
  EXPECT_EQ(show(bytes, {.table = 1}), stars);
  EXPECT_EQ(show(gzipped(bytes), {.table = 1}), stars);
  EXPECT_EQ(show(bytes, {.table = 2}), "y: 1.25 _ | k: 0 5");
  EXPECT_EQ(read(bytes, {.table = 1}).columns()[4].unit(), "mag");
  EXPECT_EQ(show(bytes, {.table = 1, .needed = "x"}),
            "flux: | id: | big: | name: 'a b' _ | x: 0.1 _ | n: | ok:");
  EXPECT_THAT(show(bytes), HasSubstr("--table 1 ('stars'), 2 ('notes')"));
  EXPECT_THAT(show(bytes.substr(0, bytes.size() - 2880), {.table = 2}), HasSubstr("cut short"));
  EXPECT_THAT(show(bytes.substr(0, 2880)), HasSubstr("no table"));
}

TEST(Needed, LoadsTheNamedColumnsTheirCompanionsAndTheLabel) {
  const std::string text = "ass,name,Mass,masslim,l_mass,mass2,p,kind\n1,a,2,0,0,3,4,b\n";
  EXPECT_EQ(show(text, {.where = "p > 0", .needed = "observe log(mass) ~ d"}),
            "ass: | name: 'a' | Mass: 2 | masslim: 0 | l_mass: 0 | mass2: | p: 4 | kind:");
  EXPECT_THROW(read(text, {.needed = "p"}).columns()[0].numbers(), InputError);
  EXPECT_THAT(show("n,x\n1,2\n2,3\nTotal,5\n", {.needed = "x"}), HasSubstr("totals"));
  EXPECT_EQ(show("x;y\n1,234;2,5\n", {.needed = "x"}), "x: 1.234 | y:");
}

constexpr std::size_t long_rows = 60000;

/// Most line breaks are inside quotes, where they hide what looks like a row.
std::string long_text(const std::string& line_end) {
  std::string text = "i,note,x" + line_end;
  for (std::size_t i = 0; i < long_rows; ++i) {
    text += fmt::format("{0},\"a{1}1,2,3{1}\"\"{0}\",{2}.125{1}", i, line_end, i % 7);
  }
  return text;
}

TEST(LongFile, KeepsRowsAndLinesAcrossBlocks) {
  for (const std::string end : {"\n", "\r\n", "\r"}) {
    const Table table = read(end == "\r" ? gzipped(long_text(end)) : long_text(end));
    ASSERT_EQ(table.row_count(), long_rows);
    for (std::size_t i = 0; i < long_rows; ++i) {
      ASSERT_EQ(table.columns()[0].numbers()[i], static_cast<double>(i));
      ASSERT_TRUE(table.columns()[1].text(i).ends_with('"' + std::to_string(i)));
      ASSERT_EQ(table.columns()[2].numbers()[i], static_cast<double>(i % 7) + 0.125);
      ASSERT_TRUE(table.place(i).ends_with(':' + std::to_string(2 + 3 * i)));
    }
  }
}

TEST(LongFile, PlacesAFaultInALateBlock) {
  const std::string text = long_text("\n");
  const std::string line = fmt::format(":{}:", 2 + 3 * long_rows);
  EXPECT_THAT(show(text + "1,2\n"), AllOf(HasSubstr(line), HasSubstr("2 cells")));
  EXPECT_THAT(show(text + "1,\"2,3\n"), AllOf(HasSubstr(line), HasSubstr("never closed")));
  EXPECT_THAT(show(text + std::string(1, '\0')), AllOf(HasSubstr(line), HasSubstr("zero byte")));
  EXPECT_THAT(show(text + "Total,,3\n", {.needed = "x"}),
              AllOf(HasSubstr(line), HasSubstr("totals")));
}

TEST(LongFile, KeepsOneColumnsBlanksAndSettlesItsMarksLate) {
  constexpr std::size_t pairs = 200000;
  std::string text = "x\n";
  for (std::size_t i = 0; i < pairs; ++i) text += "1.234\n\n";
  const Table table = read(text + "1.234.567\n\n");
  ASSERT_EQ(table.row_count(), 2 * pairs + 1);
  for (std::size_t i = 0; i < pairs; ++i) {
    ASSERT_EQ(table.columns()[0].numbers()[2 * i], 1234);
    ASSERT_TRUE(table.columns()[0].is_blank(2 * i + 1));
  }
}

}  // namespace
}  // namespace kilochain
