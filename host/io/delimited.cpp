#include "host/io/delimited.hpp"

#include <fmt/format.h>
#include <tbb/parallel_pipeline.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <numeric>
#include <utility>

#include "host/io/row_block.hpp"
#include "host/io/totals.hpp"
#include "host/io/wanted.hpp"
#include "kilochain/error.hpp"

namespace kilochain::io {
namespace {

/// Beyond this, a quote is taken never to close.
constexpr std::size_t longest_quoted_cell = std::size_t{4} << 20;

class TableReader {
 public:
  TableReader(InputFile& file, Layout layout)
      : file_(file), format_{file.name(), std::move(layout), {}}, rows_(format_) {}

  Table read(std::string_view head, const std::optional<std::string>& needed) {
    const Layout& layout = format_.layout;
    head.remove_prefix(std::min(layout.first_row.offset, head.size()));
    line_ = layout.first_row.line;
    survey(head, needed);
    rows_ = RowBlock(format_);
    read_in_order(head, !file_.is_used_up());
    if (!file_.is_used_up()) {
      reserve(head.size());
      read_side_by_side();
      read_in_order({}, false);
    }
    return finish();
  }

 private:
  /// A block is read at once as if it began a record on line 1, which is nearly always so, bar the
  /// line. It is read again if that proves wrong, or to place a fault.
  struct Attempt {
    std::string text;
    std::optional<RowBlock> rows = {};
    Position end = {};
  };
  using SharedAttempt = std::shared_ptr<Attempt>;

  /// Reads every column of the first rows, to learn the decimal marks and which columns to load.
  void survey(std::string_view head, const std::optional<std::string>& needed) {
    const Layout& layout = format_.layout;
    format_.loaded.resize(layout.names.size());
    std::iota(format_.loaded.begin(), format_.loaded.end(), std::size_t{0});
    RowBlock sample(format_);
    sample.read(head, line_, !file_.is_used_up(), sampled_rows);
    convention_ = {layout.is_declared ? ',' : layout.delimiter, {}};
    for (const ColumnBuilder& column : sample.columns) convention_.decimals.add(column.decimals());

    std::vector<std::string> names;
    std::vector<Cells> top;
    for (ColumnBuilder& column : sample.columns) {
      names.push_back(layout.name(names.size()));
      top.push_back(std::move(column).finish(convention_));
    }
    const std::vector<bool> wanted = wanted_columns(names, needed);
    const std::size_t label = label_index(top);
    std::erase_if(format_.loaded, [&](std::size_t i) {
      const bool may_be_dropped = layout.names[i].empty() && top[i].is_blank();
      return !wanted[i] && i != label && !may_be_dropped && !has_total_label(top[i], top[i].size());
    });
  }

  /// Room that is never used takes no memory, whereas growing would hold two copies.
  void reserve(std::size_t bytes_read) {
    if (!file_.size() || bytes_read == 0) return;
    const double share = static_cast<double>(bytes_read) / static_cast<double>(*file_.size());
    double cells = 0;
    for (const ColumnBuilder& column : rows_.columns)
      cells += static_cast<double>(column.size()) / share;
    require_room_for(cells, file_.name());
    for (ColumnBuilder& column : rows_.columns) column.reserve_times(1.25 / share);
  }

  void read_in_order(std::string_view text, bool more_follows) {
    std::string joined;
    if (!unfinished_.empty()) text = joined = std::exchange(unfinished_, {}).append(text);
    require_text(format_.file, text, line_);
    const Position end = rows_.read(text, line_, more_follows);
    unfinished_ = text.substr(end.offset);
    line_ = end.line;
    if (unfinished_.size() > longest_quoted_cell) rows_.read(unfinished_, line_, false);
  }

  void try_to_read(Attempt& attempt) const {
    turn_lone_returns_to_newlines(attempt.text);
    try {
      require_text(format_.file, attempt.text, 1);
      attempt.end = attempt.rows.emplace(format_).read(attempt.text, 1, true);
    } catch (const InputError&) {
      attempt.rows.reset();
    }
  }

  void accept(const Attempt& attempt) {
    if (!attempt.rows || !unfinished_.empty()) return read_in_order(attempt.text, true);
    rows_.append(*attempt.rows, line_ - 1);
    line_ += attempt.end.line - 1;
    unfinished_ = attempt.text.substr(attempt.end.offset);
  }

  void read_side_by_side() {
    using tbb::filter_mode;
    const auto take = [&](tbb::flow_control& flow) {
      auto attempt = std::make_shared<Attempt>(Attempt{file_.take_lines()});
      if (attempt->text.empty()) flow.stop();
      return attempt;
    };
    const auto attempt = [&](SharedAttempt block) {
      try_to_read(*block);
      return block;
    };
    tbb::parallel_pipeline(
        2 * static_cast<std::size_t>(tbb::this_task_arena::max_concurrency()),
        tbb::make_filter<void, SharedAttempt>(filter_mode::serial_in_order, take) &
            tbb::make_filter<SharedAttempt, SharedAttempt>(filter_mode::parallel, attempt) &
            tbb::make_filter<SharedAttempt, void>(
                filter_mode::serial_in_order, [&](const SharedAttempt& block) { accept(*block); }));
  }

  std::vector<Column> finish_columns() {
    const Layout& layout = format_.layout;
    std::vector<Column> columns;
    for (std::size_t i = 0, next = 0; i < layout.names.size(); ++i) {
      const bool is_loaded = next < format_.loaded.size() && format_.loaded[next] == i;
      Cells cells = is_loaded ? std::move(rows_.columns[next++]).finish(convention_)
                              : Cells::unloaded(rows_.lines.rows());
      if (const Cell null = read_cell(layout.nulls.empty() ? "" : layout.nulls[i]);
          null.is_numeric() && !cells.has_long_integers) {
        std::ranges::replace(cells.numbers, null.value, not_a_number);
      }
      columns.push_back(std::move(cells).into_column(
          layout.name(i), i < layout.units.size() ? layout.units[i] : ""));
    }
    while (columns.size() > 1 && layout.names[columns.size() - 1].empty() &&
           columns.back().is_loaded() && Cells::of(columns.back()).is_blank()) {
      columns.pop_back();
    }
    if (layout.is_declared) apply_masks(columns);
    return columns;
  }

  Table finish() {
    const Layout& layout = format_.layout;
    std::vector<Column> columns = finish_columns();
    const Table table =
        Source{format_.file, rows_.lines, layout.named_by_comment}.into_table(std::move(columns));
    const bool is_empty = table.row_count() == 0;
    if (rows_.row_like_comment != 0 && (is_empty || table.columns().front().is_text())) {
      throw InputError(fmt::format(
          "{}:{}: column 1: this line could be a comment or a row whose label starts with '#'; put "
          "a space after the '#' of a comment, or quote the label",
          format_.file, rows_.row_like_comment));
    }
    if (is_empty) {
      throw InputError(fmt::format("{}:{}: the table has a header but no rows", format_.file,
                                   layout.model_line));
    }
    if (!layout.is_declared) refuse_totals(table, rows_.last_row);
    return table;
  }

  InputFile& file_;
  RowFormat format_;
  Convention convention_;
  RowBlock rows_;
  std::string unfinished_;  ///< a record whose quote is open at the end of the last block
  std::size_t line_ = 1;    ///< where that record, or else the next block, starts
};

}  // namespace

Table read_rows(InputFile& file, std::string_view head, Layout layout,
                const std::optional<std::string>& needed) {
  return TableReader(file, std::move(layout)).read(head, needed);
}

}  // namespace kilochain::io
