// Rows that share a cell: groups within a table, and partners in another.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <unordered_map>

#include "host/io/cell.hpp"
#include "host/io/cells.hpp"
#include "host/io/labels.hpp"
#include "host/io/names.hpp"
#include "host/io/source.hpp"
#include "kilochain/error.hpp"

namespace kilochain {
namespace {

/// A cell, equal to another's exactly when Column::text is, but with nothing to format.
struct Key {
  double number = 0;
  std::string_view spelling;

  Key(const io::Cells& cells, std::size_t row) : spelling(cells.spellings[row]) {
    if (spelling.empty()) number = cells.numbers[row];
  }
  bool is_blank() const { return std::isnan(number); }
  bool operator==(const Key&) const = default;
};

struct KeyHash {
  std::size_t operator()(const Key& key) const {
    return key.spelling.empty() ? std::hash<double>()(key.number)
                                : std::hash<std::string_view>()(key.spelling);
  }
};

struct KeyColumns {
  std::size_t own = 0;
  std::size_t other = 0;
};

KeyColumns key_columns(const Table& table, const Table& other, const std::string& on) {
  const std::size_t equals = table.find_column(on) ? std::string::npos : on.find('=');
  return {io::require_column(table, on.substr(0, equals)),
          io::require_column(other, equals == std::string::npos ? on : on.substr(equals + 1))};
}

/// For each row of `table`, its partner's in `other`, or `no_row`.
std::vector<std::size_t> find_partners(const Table& table, const Table& other, KeyColumns keys) {
  struct Holders {
    std::size_t first = 0;
    std::size_t second = io::no_row;
  };
  const io::Cells& offered = io::Cells::loaded(other.columns()[keys.other]);
  std::unordered_map<Key, Holders, KeyHash> holders(offered.size());
  for (std::size_t row = 0; row < offered.size(); ++row) {
    const Key key(offered, row);
    if (key.is_blank()) continue;
    const auto [entry, is_new] = holders.try_emplace(key, Holders{row});
    if (!is_new) entry->second.second = std::min(entry->second.second, row);
  }
  const io::Cells& wanted = io::Cells::loaded(table.columns()[keys.own]);
  std::vector<std::size_t> partners(wanted.size(), io::no_row);
  for (std::size_t row = 0; row < wanted.size(); ++row) {
    const auto found = holders.find(Key(wanted, row));
    if (found == holders.end()) continue;
    const auto [first, second] = found->second;
    if (second != io::no_row) {
      throw InputError(fmt::format(
          "{}: '{}' is also at {}, so {} has two partners; leave one row for each value, or swap "
          "the tables, since the first may repeat values",
          other.place(second, keys.other), other.columns()[keys.other].text(second),
          other.place(first), table.place(row)));
    }
    partners[row] = first;
  }
  return partners;
}

Join tally(const Table& other, const std::string& on, const std::vector<std::size_t>& partners) {
  Join join{other.name(), on};
  std::vector<bool> used(other.row_count());
  for (const std::size_t partner : partners) {
    if (partner == io::no_row) {
      ++join.unmatched;
    } else {
      used[partner] = true;
    }
  }
  join.unused = static_cast<std::size_t>(std::count(used.begin(), used.end(), false));
  return join;
}

std::string first_value(const Column& column) {
  for (std::size_t row = 0; row < column.numbers().size(); ++row) {
    if (!column.is_blank(row)) return "starts with '" + column.text(row) + "'";
  }
  return "is blank";
}

/// The column's name, with a suffix if `table` has taken it.
std::string free_name(const Table& table, std::string name) {
  const auto is_taken = [&](const Column& column) {
    return io::lower_case(io::trim(column.name())) == io::lower_case(io::trim(name));
  };
  while (std::ranges::any_of(table.columns(), is_taken)) name += io::second_table_suffix;
  return name;
}

}  // namespace

void io::check_labels(const Table& table, std::size_t column, std::optional<double> value) {
  const Cells& cells = Cells::loaded(table.columns()[column]);
  if (cells.paddings.empty()) return;
  std::unordered_map<Key, std::size_t, KeyHash> first_rows;
  for (std::size_t row = 0; row < cells.size(); ++row) {
    const Key key(cells, row);
    if (key.is_blank() || (value && cells.numbers[row] != *value)) continue;
    const std::size_t first = first_rows.try_emplace(key, row).first->second;
    if (cells.padding(first) == cells.padding(row)) continue;
    throw InputError(fmt::format(
        "{}: this is the number {}, which {} writes in another way, so they may be one label or "
        "two; write them alike, or start every label with a letter",
        table.place(row, column), table.columns()[column].text(row), table.place(first)));
  }
}

RowGroups split_rows(const Column& column) {
  const io::Cells& cells = io::Cells::loaded(column);
  RowGroups groups;
  std::unordered_map<Key, std::size_t, KeyHash> known;
  std::vector<std::size_t> group_of(cells.size(), io::no_row);
  for (std::size_t row = 0; row < cells.size(); ++row) {
    const Key key(cells, row);
    if (key.is_blank()) continue;
    const bool repeats = row > 0 && key == Key(cells, row - 1);
    group_of[row] =
        repeats ? group_of[row - 1] : known.try_emplace(key, known.size()).first->second;
    if (group_of[row] == groups.size()) {
      groups.labels.push_back(column.text(row));
      groups.starts.push_back(0);
    }
    ++groups.starts[group_of[row] + 1];
  }
  std::partial_sum(groups.starts.begin(), groups.starts.end(), groups.starts.begin());
  groups.rows.resize(groups.starts.back());
  std::vector<std::size_t> next = groups.starts;
  for (std::size_t row = 0; row < cells.size(); ++row) {
    if (group_of[row] != io::no_row) groups.rows[next[group_of[row]]++] = row;
  }
  return groups;
}

Table Table::join(const Table& other, const std::string& on) const {
  const KeyColumns keys = key_columns(*this, other, on);
  io::check_labels(*this, keys.own);
  const std::vector<std::size_t> partners = find_partners(*this, other, keys);
  const Join join = tally(other, on, partners);
  if (join.unmatched == row_count()) {
    const Column& own = columns_[keys.own];
    const Column& others = other.columns_[keys.other];
    throw InputError(fmt::format("no row of {} has a partner in {}: '{}' {} in one, and '{}' {}",
                                 name_, other.name_, own.name(), first_value(own), others.name(),
                                 first_value(others) + " in the other"));
  }
  Table joined = *this;
  joined.preparation_.joins.push_back(join);
  for (const Part& part : other.parts_) {
    Part& added = joined.parts_.emplace_back(Part{
        part.source ? part.source : std::make_shared<const io::Source>(io::Source{other.name_}),
        columns_.size() + part.first_column, partners});
    for (std::size_t& row : added.rows) {
      if (row != io::no_row && !part.rows.empty()) row = part.rows[row];
    }
  }
  std::vector<std::string> renamed;
  for (std::size_t i = 0; i < other.columns_.size(); ++i) {
    const Column& column = other.columns_[i];
    const std::string name = free_name(*this, column.name());
    if (name != column.name() && i != keys.other) renamed.push_back(name);
    joined.columns_.push_back(
        io::Cells::of(column).gather(partners).into_column(name, column.unit()));
  }
  if (!renamed.empty()) {
    constexpr std::size_t most_listed = 6;
    const char* more = renamed.size() > most_listed ? ", ..." : "";
    renamed.resize(std::min(renamed.size(), most_listed));
    joined.preparation_.notes.push_back(
        fmt::format("where both tables have a name, the column of {} is '{}'{}", other.name_,
                    fmt::join(renamed, "', '"), more));
  }
  return joined;
}

}  // namespace kilochain
