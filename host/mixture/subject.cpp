#include "host/mixture/subject.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>

#include "host/column/lookup.hpp"
#include "host/io/cell.hpp"
#include "host/model/covariance.hpp"

namespace kilochain {
namespace {

constexpr double no_limit = std::numeric_limits<double>::infinity();

/// An error that is normal in x, and a share e of it, is centred this times e^2 below log x.
constexpr double lean_of_logarithm = 1.5;

std::string rows_text(std::size_t count) {
  return fmt::format("{} row{}", count, count == 1 ? "" : "s");
}

void check_lists(const MixtureRequest& request) {
  const std::size_t count = request.columns.size();
  if (count < 1 || count > model::max_joint_dimension) {
    throw InputError(fmt::format("a mixture describes from 1 to {} columns, not {}",
                                 model::max_joint_dimension, count));
  }
  const auto check = [&](std::size_t given, std::string_view what, std::string_view nothing) {
    if (given == 0 || given == count) return;
    throw InputError(
        fmt::format("give '{}' once for each column, in their order, but there {} for "
                    "{}; '{}' stands for none",
                    what, given == 1 ? "is 1" : fmt::format("are {}", given), count, nothing));
  };
  check(request.errors.size(), "error", "0");
  check(request.ranges.size(), "range", "..");
  for (const auto& [low, high] : request.ranges) {
    if (!(low < high)) throw InputError(fmt::format("the range {}..{} is empty", low, high));
  }
}

std::string in_backticks(const Table& table, std::size_t index) {
  const std::string& name = table.columns()[index].name();
  if (name.empty() || name.find_first_of("\r\n") != std::string::npos) {
    throw InputError(fmt::format(
        "{}: a model cannot use a column whose name is empty or has a line break; rename it",
        table.name()));
  }
  std::string quoted = "`";
  for (const char letter : name) quoted.append(letter == '`' ? 2 : 1, letter);
  return quoted + '`';
}

Table within_ranges(const Table& table, const MixtureRequest& request) {
  check_lists(request);
  std::vector<std::string> tests;
  for (std::size_t i = 0; i < request.ranges.size(); ++i) {
    const auto [low, high] = request.ranges[i];
    const std::string name = in_backticks(table, column_named(table, request.columns[i]));
    if (std::isfinite(low)) tests.push_back(fmt::format("{} >= {}", name, low));
    if (std::isfinite(high)) tests.push_back(fmt::format("{} <= {}", name, high));
  }
  return tests.empty() ? table : table.where(fmt::to_string(fmt::join(tests, " and ")));
}

/// The cells that go with one column.
class Companions {
 public:
  Companions(const Table& table, std::size_t index)
      : table_(table), index_(index), flag_(limit_flag_of(table, index)) {}

  /// Returns the errors in the model language. A name wins over a number, or a pair of names.
  std::vector<std::string> read_errors(const std::string& given) {
    const std::size_t comma = table_.find_column(given) ? std::string::npos : given.find(',');
    std::vector<std::string> texts{read_error(given.substr(0, comma))};
    if (comma != std::string::npos) texts.push_back(read_error(given.substr(comma + 1)));
    if (texts.front() == texts.back() || have_equal_sizes()) texts.resize(1);
    if (texts.size() == 1 && texts[0] == "0") texts.clear();
    return texts;
  }

  std::optional<std::size_t> flag() const { return flag_; }
  bool is_limit(std::size_t row) const {
    return flag_ && !table_.columns()[*flag_].is_blank(row) &&
           table_.columns()[*flag_].numbers()[row] != 0;
  }
  /// A limit needs none.
  bool lacks_error(std::size_t row) const {
    const auto is_blank = [&](std::size_t error) { return table_.columns()[error].is_blank(row); };
    return std::ranges::any_of(errors_, is_blank) && !is_limit(row);
  }
  /// 0 for a limit.
  double relative_error(std::size_t row) const {
    double largest = fixed_error_;
    for (const std::size_t error : errors_) {
      largest = std::max(largest, std::abs(table_.columns()[error].numbers()[row]));
    }
    return is_limit(row) ? 0 : largest / table_.columns()[index_].numbers()[row];
  }

 private:
  std::string read_error(const std::string& given) {
    const std::string_view text = io::trim(given);
    double number = 0;
    const auto [end, fault] = std::from_chars(text.begin(), text.end(), number);
    if (!table_.find_column(given) && fault == std::errc() && end == text.end() &&
        std::isfinite(number)) {
      fixed_error_ = std::max(fixed_error_, std::abs(number));
      return fmt::to_string(std::abs(number));
    }
    errors_.push_back(column_named(table_, given));
    if (errors_.back() != index_) return in_backticks(table_, errors_.back());
    throw InputError(fmt::format("'{}' cannot be its own error", given));
  }

  /// Such a pair is one normal error, which is cheaper than a split one.
  bool have_equal_sizes() const {
    const auto same = [](double a, double b) {
      return std::abs(a) == std::abs(b) || (std::isnan(a) && std::isnan(b));
    };
    return errors_.size() == 2 && !table_.columns()[errors_[1]].is_text() &&
           std::ranges::equal(table_.columns()[errors_[0]].numbers(),
                              table_.columns()[errors_[1]].numbers(), same);
  }

  const Table& table_;
  std::size_t index_;
  std::optional<std::size_t> flag_;
  std::vector<std::size_t> errors_;
  double fixed_error_ = 0;
};

std::string range_text(const std::string& name, const MixtureRange& range) {
  if (std::isinf(range.low)) return fmt::format("'{}' up to {:.10g}", name, range.high);
  if (std::isinf(range.high)) return fmt::format("'{}' from {:.10g} up", name, range.low);
  return fmt::format("'{}' from {:.10g} to {:.10g}", name, range.low, range.high);
}

class SubjectBuilder {
 public:
  SubjectBuilder(Subject& subject, const MixtureRequest& request)
      : subject_(subject),
        table_(subject.table),
        observes_log_(request.log),
        on_log_scale_(request.log || request.family == MixtureFamily::lognormal) {
    std::vector<std::size_t> indices;
    for (std::size_t i = 0; i < request.columns.size(); ++i) {
      const std::size_t index = column_named(table_, request.columns[i]);
      if (std::ranges::count(indices, index) > 0) {
        throw InputError(fmt::format("the column '{}' is given twice", request.columns[i]));
      }
      indices.push_back(index);
      SubjectColumn& column = subject.columns.emplace_back(index, in_backticks(table_, index));
      companions_.emplace_back(table_, index);
      if (!request.errors.empty()) column.errors = companions_[i].read_errors(request.errors[i]);
    }
    used_ = complete_rows(table_, indices).used;
  }

  void finish() {
    leave_out_rows_without_errors();
    for (std::size_t i = 0; i < companions_.size(); ++i) {
      SubjectColumn& column = subject_.columns[i];
      column.scale = scale_of(column);
      read_limits(column, companions_[i]);
      read_cut(column);
      if (observes_log_) choose_logarithmic_errors(column, companions_[i]);
    }
    if (std::ranges::count_if(subject_.columns, &SubjectColumn::is_truncated) > 2) {
      throw InputError(
          "the rows are cut on more than two of the mixture's columns, and it can be truncated in "
          "two at most; loosen the selection, or describe fewer columns");
    }
  }

 private:
  template <class... Arguments>
  void note(fmt::format_string<Arguments...> form, Arguments&&... arguments) {
    subject_.notes.push_back(fmt::format(form, std::forward<Arguments>(arguments)...));
  }

  const std::string& name_of(const SubjectColumn& column) const {
    return table_.columns()[column.index].name();
  }

  void leave_out_rows_without_errors() {
    const std::size_t with_values = used_.size();
    const std::size_t lacking = std::erase_if(used_, [&](std::size_t row) {
      return std::ranges::any_of(companions_, [&](auto& each) { return each.lacks_error(row); });
    });
    if (lacking == 0) return;
    if (used_.empty()) {
      throw InputError(fmt::format("{}: every row with a value has a blank error", table_.name()));
    }
    note(
        "A blank error leaves out {} of the {} with a value, so the fit describes the others "
        "alone. To keep them, write fill(error, value) in the model.",
        rows_text(lacking), with_values);
  }

  ColumnScale scale_of(const SubjectColumn& column) const {
    std::vector<double> values;
    const std::span<const double> cells = table_.columns()[column.index].numbers();
    for (const std::size_t row : used_) {
      if (on_log_scale_ && cells[row] <= 0) {
        throw InputError(fmt::format("{}: {} has no logarithm; the values must be positive",
                                     table_.place(row, column.index), cells[row]));
      }
      values.push_back(cells[row]);
    }
    std::ranges::sort(values);
    const ColumnScale scale = values.empty() ? ColumnScale() : ColumnScale(values, on_log_scale_);
    if (std::isinf(scale.highest - scale.lowest)) {
      throw InputError(fmt::format("{}: the range of '{}' overflows a float64; change its units",
                                   table_.name(), name_of(column)));
    }
    if (scale.rounding.step > 0) return scale;
    throw InputError(fmt::format("{}: a mixture needs two different values, but '{}' has {}",
                                 table_.name(), name_of(column),
                                 values.empty() ? "none" : "only one"));
  }

  void read_limits(SubjectColumn& column, const Companions& companions) {
    const auto is_limit = [&](std::size_t row) { return companions.is_limit(row); };
    const auto count = static_cast<std::size_t>(std::ranges::count_if(used_, is_limit));
    if (count == 0) return;
    const std::string& flag = table_.columns()[*companions.flag()].name();
    column.limit_flag = in_backticks(table_, *companions.flag());
    const bool is_text = table_.columns()[*companions.flag()].is_text();
    if (is_text || companions_.size() > 1) {
      throw InputError(fmt::format(
          "{}: this marks '{}' as a limit, in {} in all, and {}; to leave them out, select the "
          "rows where {}",
          table_.place(*std::ranges::find_if(used_, is_limit), *companions.flag()), name_of(column),
          rows_text(count),
          companions_.size() > 1 ? "a mixture of several columns cannot use limits"
                                 : "a mixture needs 1 for an upper limit and -1 for a lower one",
          is_text ? fmt::format("missing({})", flag) : flag + " == 0"));
    }
    note("'{}' marks '{}' as a limit in {}, which the mixture takes as such and not as measured.",
         flag, name_of(column), rows_text(count));
  }

  /// Equal bars on the logarithm keep a cut on a single column in closed form. They will do
  /// while their bias is under the standard error of the mean.
  void choose_logarithmic_errors(SubjectColumn& column, const Companions& companions) {
    if (column.errors.empty()) return;
    const auto count = static_cast<double>(used_.size());
    double bias = 0;
    for (const std::size_t row : used_) {
      bias +=
          lean_of_logarithm * std::pow(std::min(companions.relative_error(row), 0.5), 2) / count;
    }
    const bool is_slight = bias < column.scale.width / std::sqrt(count);
    column.skews_errors =
        !is_slight || !column.is_truncated() || column.errors.size() == 2 || companions_.size() > 1;
  }

  void read_cut(SubjectColumn& column) {
    const auto cut = std::ranges::find(table_.cuts(), column.index, &Cut::column);
    if (cut == table_.cuts().end()) return;
    const MixtureRange asked{on_log_scale_ && cut->low <= 0 ? -no_limit : cut->low, cut->high};
    column.range = {column.scale.edge(asked.low, -1), column.scale.edge(asked.high, 1)};
    if (on_log_scale_ && column.range.low <= 0) column.range.low = -no_limit;
    if (column.is_truncated()) {
      note(
          "The mixture is truncated to {}, as the rows are. Its weights and components describe "
          "the population before that cut.",
          range_text(name_of(column), asked));
    }
    if (!cut->is_whole) {
      note(
          "The selection depends on '{}' otherwise than by a range, which the mixture cannot allow "
          "for. That may invent groups or move them.",
          name_of(column));
    }
  }

  Subject& subject_;
  const Table& table_;
  bool observes_log_;
  bool on_log_scale_;
  std::vector<Companions> companions_;
  std::vector<std::size_t> used_;
};

}  // namespace

bool SubjectColumn::is_truncated() const {
  return std::isfinite(range.low) || std::isfinite(range.high);
}

void check_column_names(const Table& table, const MixtureRequest& request) {
  check_lists(request);
  for (std::size_t i = 0; i < request.columns.size(); ++i) {
    Companions companions(table, column_named(table, request.columns[i]));
    if (!request.errors.empty()) companions.read_errors(request.errors[i]);
  }
}

Subject::Subject(const Table& whole_table, const MixtureRequest& request)
    : table(within_ranges(whole_table, request)) {
  SubjectBuilder(*this, request).finish();
}

}  // namespace kilochain
