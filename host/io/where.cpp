// Finds the rows that pass a test.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "host/io/cells.hpp"
#include "host/io/labels.hpp"
#include "host/io/row_test.hpp"
#include "kilochain/error.hpp"

namespace kilochain {
namespace io {
namespace {

using RowList = std::span<const std::size_t>;
using Values = std::vector<double>;

/// Works on many rows at a time, and reads a cell only if the answer can depend on it.
class TestRunner {
 public:
  explicit TestRunner(const Table& table) : table_(table) {}

  std::vector<std::size_t> passing_rows(const Term& test) const {
    constexpr std::size_t batch = 1024;
    std::vector<std::size_t> passing;
    std::vector<std::size_t> rows;
    for (std::size_t first = 0; first < table_.row_count(); first += batch) {
      rows.resize(std::min(batch, table_.row_count() - first));
      std::iota(rows.begin(), rows.end(), first);
      const Values verdicts = evaluate(test, rows);
      for (std::size_t i = 0; i < rows.size(); ++i) {
        if (verdicts[i] < 0 || verdicts[i] > 0) passing.push_back(rows[i]);
      }
    }
    return passing;
  }

 private:
  using Op = Term::Op;

  const Column& column_of(const Term& term) const { return table_.columns()[term.column]; }

  Values evaluate(const Term& term, RowList rows) const {
    if (term.op == Op::column) return numbers(term, rows);
    if (term.operands.empty()) return Values(rows.size(), term.number);
    if (term.op == Op::missing && term.operands[0].op == Op::column) {
      const Column& column = column_of(term.operands[0]);
      return each(rows, [&](std::size_t row) { return column.is_blank(row) ? 1 : 0; });
    }
    if (compares_labels(term)) {
      return each(rows, [&](std::size_t row) { return compare(term, row); });
    }
    Values first = evaluate(term.operands[0], rows);
    const Values second = operand(term, 1, rows, first);
    const Values third = operand(term, 2, rows, first);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      first[i] = apply(term, first[i], second[i], third[i]);
    }
    return first;
  }

  template <class Value>
  static Values each(RowList rows, Value value) {
    Values values(rows.size());
    std::ranges::transform(rows, values.begin(), value);
    return values;
  }

  /// Zero in the rows where the first operand makes this one irrelevant.
  Values operand(const Term& term, std::size_t index, RowList rows, const Values& first) const {
    if (index >= term.operands.size()) return Values(rows.size());
    if (term.op != Op::both && term.op != Op::either && term.op != Op::choose) {
      return evaluate(term.operands[index], rows);
    }
    const bool needs_true = term.op == Op::both || (term.op == Op::choose && index == 1);
    const auto is_open = [&](double x) { return std::isnan(x) || (x != 0) == needs_true; };
    std::vector<std::size_t> open;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      if (is_open(first[i])) open.push_back(rows[i]);
    }
    const Values found = evaluate(term.operands[index], open);
    Values values(rows.size());
    for (std::size_t i = 0, next = 0; i < rows.size(); ++i) {
      if (is_open(first[i])) values[i] = found[next++];
    }
    return values;
  }

  [[noreturn]] void refuse_text(const Term& term, std::size_t row) const {
    throw InputError(table_.place(row, term.column) + ": " + column_of(term).why_not_a_number(row));
  }

  Values numbers(const Term& term, RowList rows) const {
    const Cells& cells = Cells::loaded(column_of(term));
    return each(rows, [&](std::size_t row) {
      if (std::isnan(cells.numbers[row]) && !cells.spellings[row].empty()) refuse_text(term, row);
      return cells.numbers[row];
    });
  }

  /// Whether it compares columns or constants, of which one may hold more than a double can.
  bool compares_labels(const Term& term) const {
    const auto is_plain = [](const Term& side) { return side.operands.empty(); };
    const auto is_spelled = [&](const Term& side) {
      return side.op == Op::column ? !Cells::loaded(column_of(side)).spellings.empty()
                                   : !side.label.empty();
    };
    return term.is_comparison() && std::ranges::all_of(term.operands, is_plain) &&
           std::ranges::any_of(term.operands, is_spelled);
  }

  struct Side {
    double number;
    std::string_view label;
    bool expects_text;
  };

  Side side_of(const Term& term, std::size_t row) const {
    if (term.op != Op::column) return {term.number, term.label, std::isnan(term.number)};
    const Cells& cells = Cells::loaded(column_of(term));
    return {cells.numbers[row], cells.spellings[row], cells.is_text};
  }

  double compare(const Term& term, std::size_t row) const {
    const Side a = side_of(term.operands[0], row);
    const Side b = side_of(term.operands[1], row);
    const bool a_is_word = std::isnan(a.number);
    const bool b_is_word = std::isnan(b.number);
    if ((a_is_word && a.label.empty()) || (b_is_word && b.label.empty())) return not_a_number;
    if (a_is_word == b_is_word) {
      const int order = a_is_word ? a.label.compare(b.label)
                                  : ExactNumber{a.number, a.label}.compare({b.number, b.label});
      return apply(term, order, 0, 0);
    }
    if (term.op == Op::equal && (a.expects_text || b.expects_text)) return 0;
    const Term& word = term.operands[a_is_word ? 0 : 1];
    if (word.op == Op::column) refuse_text(word, row);
    const Term& number = term.operands[a_is_word ? 1 : 0];
    throw InputError(fmt::format("{}: this number is neither before nor after the text '{}'",
                                 table_.place(row, number.column), word.label));
  }

  const Table& table_;
};

/// A misspelt value selects nothing, or under != everything; "007" would select 7 too.
void check_quoted_values(const Term& term, const Table& table, std::vector<std::string>& notes) {
  for (const Term& operand : term.operands) check_quoted_values(operand, table, notes);
  if (term.op != Term::Op::equal) return;
  const auto text = std::ranges::find(term.operands, Term::Op::string, &Term::op);
  const auto named = std::ranges::find(term.operands, Term::Op::column, &Term::op);
  if (text == term.operands.end() || named == term.operands.end()) return;
  if (!std::isnan(text->number)) {
    check_labels(table, named->column, text->number);
    return;
  }
  constexpr std::size_t most_candidates = 10000;
  const Column& column = table.columns()[named->column];
  const Spellings& spellings = Cells::of(column).spellings;
  std::set<std::string_view> others;
  for (std::size_t row = 0; row < table.row_count(); ++row) {
    if (spellings[row] == text->label) return;
    if (others.size() < most_candidates && !spellings[row].empty()) others.insert(spellings[row]);
  }
  notes.push_back(fmt::format("no row has '{}' in '{}'{}", text->label, column.name(),
                              syntax::suggestion(text->label, {others.begin(), others.end()})));
}

std::string why_none_passes(const Table& table, const std::vector<Cut>& cuts,
                            const std::vector<std::string>& notes) {
  if (!notes.empty()) return "; " + notes.front();
  std::string ranges;
  for (const Cut& cut : cuts) {
    const Column& column = table.columns()[cut.column];
    const auto [low, high] = Cells::of(column).range();
    if (column.is_text()) continue;
    ranges += low <= high ? fmt::format("; '{}' runs from {} to {}", column.name(), low, high)
                          : fmt::format("; '{}' is blank", column.name());
  }
  return ranges;
}

}  // namespace
}  // namespace io

Table Table::where(const std::string& test) const {
  const io::Term compiled = io::compile_test(test, *this);
  const std::vector<std::size_t> rows = io::TestRunner(*this).passing_rows(compiled);
  std::vector<std::string> notes;
  io::check_quoted_values(compiled, *this, notes);
  const std::vector<Cut> cuts = io::cuts_of(compiled, columns_.size());
  if (rows.empty()) {
    throw InputError(fmt::format("{}: no row passes the test '{}'{}", name_, test,
                                 io::why_none_passes(*this, cuts, notes)));
  }
  Table passed = rows.size() == row_count() ? *this : subset(rows);
  for (const Cut& cut : cuts) {
    auto known = std::ranges::find(passed.cuts_, cut.column, &Cut::column);
    if (known == passed.cuts_.end()) known = passed.cuts_.insert(known, cut);
    // Rounding in an inverse function must not leave a row that passed outside the interval.
    const auto [least, most] = io::Cells::of(passed.columns_[cut.column]).range();
    known->low = std::min(std::max(known->low, cut.low), least);
    known->high = std::max(std::min(known->high, cut.high), most);
    known->is_whole = known->is_whole && cut.is_whole;
  }
  Preparation& done = passed.preparation_;
  done.where = done.where.empty() ? test : fmt::format("({}) and ({})", done.where, test);
  done.left_out += row_count() - rows.size();
  done.notes.insert(done.notes.end(), notes.begin(), notes.end());
  return passed;
}

}  // namespace kilochain
