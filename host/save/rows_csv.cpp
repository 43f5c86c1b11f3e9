// Streams rows.csv.
#include "host/save/rows_csv.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <string>
#include <vector>

#include "host/save/csv.hpp"

namespace kilochain {
namespace {

constexpr std::size_t piece_bytes = std::size_t{1} << 16;

std::string header(const Column* label, std::size_t components) {
  std::vector<std::string> results;
  results.reserve(components + 1);
  for (std::size_t i = 0; i < components; ++i) results.push_back('p' + std::to_string(i));
  if (components > 0) results.emplace_back("component");

  std::string text = "row";
  if (label != nullptr) {
    const std::string& name = label->name();
    const bool taken = name == "row" || std::ranges::find(results, name) != results.end();
    csv::append_name(text += ',', taken ? name + "_label" : name);
  }
  for (const std::string& name : results) text.append(",").append(name);
  return text + '\n';
}

void append_membership(std::string& text, const Rows& rows, std::size_t index,
                       std::size_t components) {
  for (std::size_t component = 0; component < components; ++component) {
    const float probability = rows.probabilities[index * components + component];
    text += ',';
    if (std::isfinite(probability)) csv::append_number(text, probability);
  }
  text += ',';
  csv::append_number(text, int{rows.component[index]});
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
    csv::append_number(text, rows.numbers()[index]);
    if (label != nullptr) csv::append_text(text += ',', label->text(rows.used[index]));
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
