// What is said of a table itself: its preparation, and its columns.
#include "host/report/table_report.hpp"

#include <fmt/format.h>

#include "host/report/grid.hpp"
#include "host/report/numbers.hpp"
#include "kilochain/columns.hpp"

namespace kilochain {
namespace {

/// Long integers are strings, since most readers of JSON would round them.
Json extreme_json(const ColumnSummary& column, const std::string& cell) {
  constexpr std::size_t safe_digits = 15;
  if (cell.empty()) return nullptr;
  const double value = Column("", std::vector{cell}).numbers()[0];
  if (column.type == "number") return value;
  return cell.size() > safe_digits ? Json(cell) : Json(static_cast<std::int64_t>(value));
}

Json column_json(const ColumnSummary& column) {
  Json json{{"name", column.name}, {"type", column.type}, {"blanks", column.blanks}};
  if (!column.unit.empty()) json["unit"] = column.unit;
  if (column.type == "text") {
    json["distinct"] = column.distinct;
    json["commonest"] = column.examples;
  } else {
    json["text_cells"] = column.text_cells;
    json["min"] = extreme_json(column, column.least);
    json["max"] = extreme_json(column, column.greatest);
  }
  return json;
}

std::string values_text(const ColumnSummary& column) {
  constexpr std::size_t room = 56;
  if (column.type == "blank") return "";
  if (column.type != "text") {
    std::string text = column.least;
    if (column.greatest != column.least) text += " to " + column.greatest;
    if (column.text_cells == 0) return text;
    return fmt::format("{}; {} of text, such as \"{}\"", text, counted(column.text_cells, "cell"),
                       column.examples.front());
  }
  std::string text = counted(column.distinct, "value");
  std::size_t shown = 0;
  for (const std::string& example : column.examples) {
    if (text.size() + example.size() > room) break;
    text += fmt::format("{} \"{}\"", shown++ == 0 ? ":" : ",", example);
  }
  return shown > 0 && shown < column.distinct ? text + ", ..." : text;
}

}  // namespace

std::string preparation_text(const Preparation& preparation) {
  std::string text;
  for (const Join& join : preparation.joins) {
    text += fmt::format("  joined to {} on '{}': {} found no partner; {} of it matched none\n",
                        printable(join.table), printable(join.on), counted(join.unmatched, "row"),
                        counted(join.unused, "row"));
  }
  if (!preparation.where.empty()) {
    text += fmt::format("  {} left out by the test {}\n", counted(preparation.left_out, "row"),
                        printable(preparation.where));
  }
  for (const std::string& note : preparation.notes) text += "  " + printable(note) + '\n';
  return text;
}

void add_preparation(Json& rows, const Preparation& preparation) {
  if (!preparation.where.empty()) {
    rows["where"] = preparation.where;
    rows["left_out"] = preparation.left_out;
  }
  for (const Join& join : preparation.joins) {
    rows["joins"].push_back({{"table", join.table},
                             {"on", join.on},
                             {"unmatched", join.unmatched},
                             {"unused", join.unused}});
  }
  if (!preparation.notes.empty()) rows["notes"] = preparation.notes;
}

std::string json_of(const TableSummary& summary) {
  Json json{{"rows", {{"used", summary.rows}}}, {"columns", Json::array()}};
  add_preparation(json["rows"], summary.preparation);
  for (const ColumnSummary& column : summary.columns)
    json["columns"].push_back(column_json(column));
  return json_text(json);
}

std::string text_of(const TableSummary& summary) {
  const bool has_units = std::ranges::any_of(
      summary.columns, [](const ColumnSummary& column) { return !column.unit.empty(); });
  Grid grid{{"column", "type", "blank", "unit", "values"}};
  for (const ColumnSummary& column : summary.columns) {
    grid.push_back({printable(column.name), column.type, with_commas(column.blanks),
                    printable(column.unit), printable(values_text(column))});
  }
  for (std::vector<std::string>& line : grid) {
    if (!has_units) line.erase(line.begin() + 3);
  }
  return fmt::format("{}: {}, {}\n{}\n{}", printable(summary.name), counted(summary.rows, "row"),
                     counted(summary.columns.size(), "column"),
                     preparation_text(summary.preparation), lay_out(grid, "<<><<"));
}

}  // namespace kilochain
