// Streams rows.csv, keeping the user's text from being run as a formula.
#include "host/save/rows_csv.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstddef>
#include <string>
#include <vector>

namespace kilochain {
namespace {

constexpr std::size_t piece_bytes = std::size_t{1} << 16;

/// The shortest text that reads back as the same value.
template <class Number>
void append_number(std::string& text, Number value) {
  std::array<char, 32> digits{};
  const char* end = std::to_chars(digits.data(), digits.data() + digits.size(), value).ptr;
  text.append(digits.data(), end - digits.data());
}

bool looks_like_formula(std::string_view cell) {
  const std::size_t first = cell.find_first_not_of(" \t\r\n");
  return first != std::string_view::npos &&
         std::string_view("=+-@").find(cell[first]) != std::string_view::npos;
}

/// Quotes as in RFC 4180. Spreadsheets run even a quoted formula, unless an apostrophe leads it.
void append_text(std::string& text, std::string_view cell) {
  if (cell.empty()) return;
  text += looks_like_formula(cell) ? "\"'" : "\"";
  for (const char letter : cell) {
    if (letter == '"') text += '"';
    text += letter;
  }
  text += '"';
}

std::string header(const Column* label, std::size_t components) {
  std::vector<std::string> results;
  results.reserve(components + 1);
  for (std::size_t i = 0; i < components; ++i) results.push_back('p' + std::to_string(i));
  if (components > 0) results.emplace_back("component");

  std::string text = "row";
  if (label != nullptr) {
    const std::string& name = label->name();
    const bool taken = name == "row" || std::ranges::find(results, name) != results.end();
    const std::string unique = taken ? name + "_label" : name;
    text += ',';
    if (looks_like_formula(unique) || unique.find_first_of(",;\"\t\r\n") != std::string::npos) {
      append_text(text, unique);
    } else {
      text += unique;
    }
  }
  for (const std::string& name : results) text.append(",").append(name);
  return text + '\n';
}

void append_membership(std::string& text, const Rows& rows, std::size_t index,
                       std::size_t components) {
  for (std::size_t component = 0; component < components; ++component) {
    const float probability = rows.probabilities[index * components + component];
    text += ',';
    if (std::isfinite(probability)) append_number(text, probability);
  }
  text += ',';
  append_number(text, int{rows.component[index]});
}

}  // namespace

void write_rows_csv(const Result& result, const Table& table,
                    const std::function<void(std::string_view)>& write) {
  const Rows& rows = result.rows;
  const Column* label = table.label_column();
  const std::size_t components =
      rows.used.empty() ? 0 : rows.probabilities.size() / rows.used.size();
  std::string text = header(label, components);
  for (std::size_t index = 0; index < rows.used.size(); ++index) {
    append_number(text, rows.numbers()[index]);
    if (label != nullptr) append_text(text += ',', label->text(rows.used[index]));
    if (components > 0) append_membership(text, rows, index, components);
    text += '\n';
    if (text.size() >= piece_bytes) {
      write(text);
      text.clear();
    }
  }
  write(text);
}

}  // namespace kilochain
