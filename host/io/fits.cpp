#include "host/io/fits.hpp"

#include <fitsio.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>

#include "host/io/cell.hpp"
#include "host/io/column_builder.hpp"
#include "host/io/names.hpp"
#include "host/io/source.hpp"
#include "host/io/wanted.hpp"
#include "host/shared_library.hpp"
#include "kilochain/error.hpp"

namespace kilochain::io {
namespace {

/// It brings curl and much else, which take longer to load than a fit does to run.
const SharedLibrary& cfitsio() {
  static const SharedLibrary loaded(fmt::format("libcfitsio.so.{}", CFITSIO_SONAME).c_str(),
                                    "libcfitsio-dev");
  return loaded;
}

#define KILOCHAIN_FITS_SYMBOL(name) cfitsio().find<decltype(name)>(#name)
/// The second step turns CFITSIO's long names, which are macros, into its symbols.
#define KILOCHAIN_FITS(name) KILOCHAIN_FITS_SYMBOL(name)

class FitsFile {
 public:
  /// A pipe or a compressed file is read into memory.
  explicit FitsFile(InputFile& input) : name_(input.name()) {
    int status = 0;
    fitsfile* opened = nullptr;
    if (!input.size()) input.read_all();
    bytes_ = input.size().value_or(input.ahead().size());
    if (input.size()) {
      KILOCHAIN_FITS(fits_open_diskfile)(&opened, std::filesystem::absolute(name_).c_str(),
                                         READONLY, &status);
    } else {
      memory_ = const_cast<char*>(input.ahead().data());
      KILOCHAIN_FITS(fits_open_memfile)(&opened, "table", READONLY, &memory_, &bytes_, 0, nullptr,
                                        &status);
    }
    file_.reset(opened);
    check(status);
  }

  /// Calls a function whose first argument is the file and whose last is the status.
  template <class Function, class... Arguments>
  void call(Function* function, Arguments... arguments) const {
    int status = 0;
    function(file_.get(), arguments..., &status);
    check(status);
  }

  /// Of the current extension; empty if it has none.
  std::string keyword(const std::string& name) const {
    std::array<char, FLEN_VALUE> value{};
    int status = 0;
    KILOCHAIN_FITS(fits_read_key)(file_.get(), TSTRING, name.c_str(), value.data(), nullptr,
                                  &status);
    return std::string(trim(value.data()));
  }

  LONGLONG integer(const std::string& keyword) const {
    LONGLONG value = 0;
    call(KILOCHAIN_FITS(fits_read_key), TLONGLONG, keyword.c_str(), &value, nullptr);
    return value;
  }

  /// CFITSIO trusts the sizes in a header, and divides by them.
  void check_rows_fit(LONGLONG rows, LONGLONG width) const {
    if (width <= 0 || width > static_cast<LONGLONG>(bytes_) / std::max(rows, 1LL))
      check(BAD_ROW_WIDTH);
  }

  /// Returns the extension's type.
  int move_to(int extension) const {
    int type = 0;
    call(KILOCHAIN_FITS(fits_movabs_hdu), extension, &type);
    return type;
  }

  /// Returns the chosen table's type.
  int move_to_table(std::optional<std::size_t> choice) const {
    int count = 0;
    call(KILOCHAIN_FITS(fits_get_num_hdus), &count);
    std::vector<int> extensions;
    std::vector<std::string> titles;
    for (int extension = 2; extension <= count; ++extension) {
      if (move_to(extension) == IMAGE_HDU) continue;
      extensions.push_back(extension);
      titles.push_back(keyword("EXTNAME"));
    }
    if (titles.empty())
      throw InputError(name_ + ": this FITS file holds no table, or is cut short");
    const int type = move_to(extensions[choose_table(name_, titles, choice)]);
    LONGLONG header = 0;
    LONGLONG data = 0;
    LONGLONG end = 0;
    call(KILOCHAIN_FITS(fits_get_hduaddrll), &header, &data, &end);
    // The last block's padding is often left out.
    if (end - 2880 >= static_cast<LONGLONG>(bytes_)) check(END_OF_FILE);
    return type;
  }

 private:
  struct Close {
    void operator()(fitsfile* file) const {
      int status = 0;
      KILOCHAIN_FITS(fits_close_file)(file, &status);
    }
  };

  void check(int status) const {
    if (status == 0) return;
    std::array<char, FLEN_STATUS> cause{};
    KILOCHAIN_FITS(fits_get_errstatus)(status, cause.data());
    throw InputError(
        fmt::format("{}: the FITS file is cut short or damaged ({})", name_, cause.data()));
  }

  std::string name_;
  void* memory_ = nullptr;
  std::size_t bytes_ = 0;
  std::unique_ptr<fitsfile, Close> file_;
};

struct RowRange {
  LONGLONG first = 1;  ///< counted from 1
  LONGLONG count = 0;
};

class FitsColumn {
 public:
  FitsColumn(const FitsFile& file, int number, bool is_ascii)
      : file_(&file), number_(number), is_ascii_(is_ascii) {
    file.call(KILOCHAIN_FITS(fits_get_eqcoltypell), number, &type_, &repeat_, &width_);
    if (is_ascii) file.check_rows_fit(1, width_);
  }

  bool holds_text() const { return type_ == TSTRING && !is_array(); }
  bool holds_long_integers() const { return type_ == TLONGLONG || type_ == TULONGLONG; }
  void reserve(std::size_t rows) { builder_.reserve(rows); }

  void read(RowRange rows) {
    if (is_array()) {
      for (LONGLONG row = 0; row < rows.count; ++row) builder_.add("an array");
    } else if (type_ == TSTRING) {
      read_text(rows);
    } else if (type_ == TLOGICAL) {
      read_as<char>(TLOGICAL, rows, [&](char x) { builder_.add(x != 0 ? "True" : "False"); });
    } else if (type_ == TLONGLONG) {
      read_as<LONGLONG>(type_, rows, [&](LONGLONG x) { builder_.add_integer(x); });
    } else if (type_ == TULONGLONG) {
      read_as<ULONGLONG>(type_, rows, [&](ULONGLONG x) { builder_.add_integer(x); });
    } else if (type_ == TFLOAT && !is_ascii_ && file_->keyword(numbered("TSCAL")).empty() &&
               file_->keyword(numbered("TZERO")).empty()) {
      read_as<float>(type_, rows, [&](float x) { builder_.add_number(as_printed(x)); });
    } else {
      read_as<double>(TDOUBLE, rows, [&](double x) { builder_.add_number(x); });
    }
  }

  Cells finish() && {
    Cells cells = std::move(builder_).finish({});
    cells.is_text = cells.is_text && !is_array();  // it is no label
    return cells;
  }

  std::string numbered(const char* keyword) const { return keyword + std::to_string(number_); }

 private:
  bool is_array() const {
    if (type_ == TSTRING) return repeat_ > width_ || repeat_ == 0;
    return type_ < 0 || repeat_ != 1 || type_ == TCOMPLEX || type_ == TDBLCOMPLEX;
  }

  template <class Value, class Add>
  void read_as(int type, RowRange rows, Add add) {
    const auto count = static_cast<std::size_t>(rows.count);
    std::vector<Value> values(count);
    std::vector<char> is_null(count);
    int any_null = 0;
    file_->call(KILOCHAIN_FITS(fits_read_colnull), type, number_, rows.first, 1, rows.count,
                values.data(), is_null.data(), &any_null);
    if (is_ascii_) mark_empty_fields(rows, is_null);
    for (std::size_t i = 0; i < count; ++i) {
      if (is_null[i] != 0) {
        builder_.add({});
      } else {
        add(values[i]);
      }
    }
  }

  /// The standard reads an empty field as zero, but catalogues leave a missing value so.
  void mark_empty_fields(RowRange rows, std::vector<char>& is_null) const {
    const LONGLONG start = file_->integer(numbered("TBCOL"));
    auto* const read_bytes = KILOCHAIN_FITS(fits_read_tblbytes);
    std::vector<unsigned char> field(static_cast<std::size_t>(width_));
    for (std::size_t i = 0; i < is_null.size(); ++i) {
      file_->call(read_bytes, rows.first + static_cast<LONGLONG>(i), start, width_, field.data());
      if (std::ranges::count(field, ' ') == width_) is_null[i] = 1;
    }
  }

  void read_text(RowRange rows) {
    const auto stride = static_cast<std::size_t>(std::max(width_, repeat_)) + 1;
    std::vector<char*> cells(static_cast<std::size_t>(rows.count));
    std::vector<char> characters(stride * cells.size());
    for (std::size_t i = 0; i < cells.size(); ++i) cells[i] = &characters[i * stride];
    std::vector<char> is_null(cells.size());
    int any_null = 0;
    file_->call(KILOCHAIN_FITS(fits_read_colnull), TSTRING, number_, rows.first, 1, rows.count,
                static_cast<void*>(cells.data()), is_null.data(), &any_null);
    for (std::size_t i = 0; i < cells.size(); ++i) {
      builder_.add(is_null[i] != 0 ? "" : trim(cells[i]));
    }
  }

  const FitsFile* file_;
  int number_;
  bool is_ascii_;
  int type_ = 0;
  LONGLONG repeat_ = 0;
  LONGLONG width_ = 0;
  ColumnBuilder builder_;
};

/// Adds the columns that may prove to be Table::label_column.
void want_labels(std::vector<FitsColumn> columns, LONGLONG rows, std::vector<bool>& wanted) {
  std::vector<Cells> top;
  for (FitsColumn& column : columns) {
    if (column.holds_text() || column.holds_long_integers()) {
      column.read({1, std::min<LONGLONG>(rows, sampled_rows)});
    }
    top.push_back(std::move(column).finish());
  }
  if (const std::size_t label = label_index(top); label < wanted.size()) wanted[label] = true;
}

}  // namespace

Table read_fits(InputFile& input, const ReadOptions& options) {
  const FitsFile file(input);
  const bool is_ascii = file.move_to_table(options.table) == ASCII_TBL;
  int count = 0;
  LONGLONG rows = 0;
  long batch = 0;
  file.call(KILOCHAIN_FITS(fits_get_num_cols), &count);
  file.call(KILOCHAIN_FITS(fits_get_num_rowsll), &rows);
  file.call(KILOCHAIN_FITS(fits_get_rowsize), &batch);
  if (rows == 0 || count == 0) throw InputError(input.name() + ": the table has no rows");
  file.check_rows_fit(rows, file.integer("NAXIS1"));

  std::vector<FitsColumn> readers;
  std::vector<std::string> names;
  for (int i = 0; i < count; ++i) {
    names.push_back(file.keyword(readers.emplace_back(file, i + 1, is_ascii).numbered("TTYPE")));
    if (names.back().empty()) names.back() = fmt::format("c{}", i);
  }
  std::vector<bool> wanted = wanted_columns(names, options.needed);
  want_labels(readers, rows, wanted);
  require_room_for(
      static_cast<double>(rows) * static_cast<double>(std::ranges::count(wanted, true)),
      input.name());

  // As many rows at a time as CFITSIO's buffers hold, so that the file is read once.
  for (LONGLONG first = 1; first <= rows; first += batch) {
    for (std::size_t i = 0; i < readers.size(); ++i) {
      if (wanted[i] && first == 1) readers[i].reserve(static_cast<std::size_t>(rows));
      if (wanted[i]) readers[i].read({first, std::min<LONGLONG>(batch, rows - first + 1)});
    }
  }
  std::vector<Column> columns;
  for (std::size_t i = 0; i < readers.size(); ++i) {
    const std::string unit = file.keyword(readers[i].numbered("TUNIT"));
    Cells cells = wanted[i] ? std::move(readers[i]).finish()
                            : Cells::unloaded(static_cast<std::size_t>(rows));
    columns.push_back(std::move(cells).into_column(names[i], unit));
  }
  apply_masks(columns);
  return Source{input.name()}.into_table(std::move(columns));
}

}  // namespace kilochain::io
