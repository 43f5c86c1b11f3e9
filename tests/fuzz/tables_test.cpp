// A table comes back however it is saved, and any bytes are a table or else are refused.
#include <fmt/format.h>

#include "kilochain/columns.hpp"
#include "tests/fuzz/cases.hpp"
#include "tests/io/samples.hpp"

namespace kilochain::fuzz {
namespace {

/// A random table, and one of the ways in which it may be saved.
class SavedTable {
 public:
  explicit SavedTable(Chance& chance)
      : chance_(chance),
        delimiter_(chance.any_of({",", ", ", ";", "\t", " ", "   ", "|"})),
        line_end_(chance.any_of({"\n", "\n", "\r\n", "\r"})),
        has_decimal_commas_(delimiter_[0] != ',' && chance.one_in(3)),
        quotes_all_(chance.one_in(6)) {
    const std::size_t width = 2 + chance.below(4);
    const std::size_t rows = 3 + chance.below(8);
    const std::size_t labels = chance.below(2 * width);
    std::vector<Words> columns(width);
    Words line;
    if (chance.one_in(5)) text = "\xEF\xBB\xBF";
    if (chance.one_in(5)) text += "# Saved on 1 May, by hand" + line_end_;
    if (chance.one_in(5)) text += "Measurements" + line_end_ + line_end_;
    for (std::size_t i = 0; i < width; ++i) line.push_back(name(i));
    add_line(line);
    for (std::size_t row = 0; row < rows; ++row) {
      for (std::size_t i = 0; i < width; ++i) {
        line[i] = i == labels ? label() : i > 0 && chance.one_in(8) ? "" : number();
        columns[i].push_back(line[i]);
        if (i != labels && has_decimal_commas_) std::ranges::replace(line[i], '.', ',');
      }
      add_line(line);
      if (chance.one_in(12)) text += chance.any_of({"", "# a note"}) + line_end_;
    }
    if (chance.one_in(4)) text.resize(text.size() - line_end_.size());
    for (std::size_t i = 0; i < width; ++i) table.add({name(i), columns[i]});
  }

  std::string text;
  Table table{"table", {}};

 private:
  static std::string name(std::size_t column) { return fmt::format("x{}", column); }

  std::string label() {
    return chance_.any_of(
        {"b", "K2-18 b", "a,b", "a;b", "a|b", "5\" disc", "two\nlines", "\u00E9"});
  }

  std::string number() {
    const double value = (static_cast<double>(chance_.below(200'000)) - 50'000) / 64;
    return fmt::format(
        fmt::runtime(chance_.any_of({"{:.0f}", "{:.1f}", "{:.2f}", "{:+.6f}", "{:.4E}"})), value);
  }

  void add_line(const Words& cells) {
    for (std::size_t i = 0; i < cells.size(); ++i) {
      if (i > 0) text += delimiter_;
      const std::string cell = cells[i].empty() && delimiter_[0] == ' ' ? "nan" : cells[i];
      const bool is_quoted =
          quotes_all_ || cell.find_first_of(delimiter_ + "\"\n") != std::string::npos;
      if (is_quoted) text += '"';
      for (const char letter : cell) text.append(letter == '"' ? 2 : 1, letter);
      if (is_quoted) text += '"';
    }
    text += line_end_;
  }

  Chance& chance_;
  std::string delimiter_;
  std::string line_end_;
  bool has_decimal_commas_;
  bool quotes_all_;
};

TEST(RandomTables, ComeBackHoweverTheyAreSaved) {
  std::string expected;
  const auto make = [&](Chance& chance) {
    const SavedTable saved(chance);
    expected = show(saved.table);
    return saved.text;
  };
  const auto check = [&](const std::string& /*text*/, const std::string& path) {
    EXPECT_NO_THROW(EXPECT_EQ(show(read_table(path)), expected));
  };
  share_accepted(2000, make, check);
}

void check_table(const std::string& path, ReadOptions options) {
  const Table table = read_table(path, options);
  ASSERT_GT(table.row_count(), 0);
  for (const Column& column : table.columns()) {
    ASSERT_EQ(column.numbers().size(), table.row_count());
    for (const double number : column.numbers()) ASSERT_FALSE(std::isinf(number));
  }
  EXPECT_THAT(table.place(table.row_count() - 1, table.columns().size() - 1),
              testing::StartsWith(path));
  columns(table);

  // Loading one column alone changes none of its cells.
  options.needed =
      table.columns().back().name() + " c" + std::to_string(table.columns().size() - 1);
  const Table part = read_table(path, options);
  EXPECT_EQ(show(Table("", {part.columns().back()})), show(Table("", {table.columns().back()})));
}

const Words table_tokens{",",      ";",
                         "\t",     " ",
                         "|",      "\"",
                         "\"\"",   "\n",
                         "\r",     "\n\n",
                         "#",      "\n#",
                         "\\",     "-",
                         "---",    "1,234",
                         "1.234",  "1e999",
                         "1.5D9",  "nan",
                         "Total",  "\u2212",
                         "\u00A0", "x.mask",
                         "True",   "9007199254740993",
                         "-99"};

TEST(DamagedTables, AreReadOrRefused) {
  const Words others{ipac, vizier,
                     "# %ECSV 1.0\n# ---\nid x x.mask\n\"a b\" 1.5 False\n\"\" 2 True\n",
                     "1,5\n2,25\n\n3\n", "# t v\n1 2 # first\n3 4\n"};
  const auto make = [&](Chance& chance) {
    return chance.damaged(chance.one_in(2) ? chance.any_of(others) : SavedTable(chance).text,
                          table_tokens);
  };
  const auto check = [](const std::string& text, const std::string& path) {
    check_table(path, {.names = text.size() % 8 == 0 ? Names{"a", "b"} : Names{}});
  };
  EXPECT_GT(share_accepted(6000, make, check), 0.15);
}

TEST(DamagedFits, IsReadOrRefused) {
  const std::string whole = fits_bytes();
  const Words values{"0",   "-1",   "3",    "999",        "99999999999", "1E30",
                     "T",   "''",   "'0A'", "'9999999A'", "'4A2'",       "'1PE(3)'",
                     "'X'", "'2C'", "'A0'", "'F9999.2'",  "'I2'",        "'K'"};
  // A header is cards of 80 bytes, with their values after "= ".
  std::vector<std::size_t> places;
  for (std::size_t card = 0; card < whole.size(); card += 80) {
    if (whole.compare(card + 8, 2, "= ") == 0) places.push_back(card + 10);
  }
  std::size_t choice = 0;
  const auto make = [&](Chance& chance) {
    std::string bytes = whole;
    choice = 1 + chance.below(2);
    do {
      const std::size_t place = chance.any_of(places);
      bytes.replace(place, 20, fmt::format("{:20}", chance.any_of(values)));
    } while (chance.one_in(3));
    return chance.one_in(4) ? chance.damaged(bytes, values) : bytes;
  };
  const auto check = [&](const std::string& /*text*/, const std::string& path) {
    check_table(path, {.table = choice});
  };
  EXPECT_GT(share_accepted(600, make, check), 0.1);
}

}  // namespace
}  // namespace kilochain::fuzz
