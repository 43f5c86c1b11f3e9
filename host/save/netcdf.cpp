#include "host/save/netcdf.hpp"

#include <netcdf.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <numeric>
#include <set>
#include <stdexcept>
#include <utility>

#include "host/report/json_object.hpp"
#include "host/shared_library.hpp"

namespace kilochain::netcdf {
namespace {

const SharedLibrary& library() {
  static const SharedLibrary loaded(KILOCHAIN_NETCDF_LIBRARY, "libnetcdf-dev");
  // HDF5's clean-up at exit crashes on a file that a full disk kept it from closing.
  [[maybe_unused]] static const int declined = loaded.find<int()>("H5dont_atexit")();
  return loaded;
}

#define KILOCHAIN_NC(name) library().find<decltype(nc_##name)>("nc_" #name)

void check(int status) {
  if (status != NC_NOERR) throw std::runtime_error(KILOCHAIN_NC(strerror)(status));
}

/// Bytes that are not UTF-8 become U+FFFD, as in the JSON.
std::string valid_text(const std::string& text) { return Json::parse(json_text(text)); }

std::string allowed_name(const std::string& wanted) {
  std::string name = valid_text(wanted.substr(0, NC_MAX_NAME / 4));
  std::ranges::replace_if(
      name, [](unsigned char byte) { return byte == '/' || byte < 0x20 || byte == 0x7F; }, '_');
  const auto first = static_cast<unsigned char>(name[0]);
  if (first < 0x80 && first != '_' && std::isalnum(first) == 0) name.insert(0, 1, '_');
  if (name.back() == ' ') name.back() = '_';
  return name;
}

std::mutex& one_at_a_time() {
  static std::mutex mutex;
  return mutex;
}

}  // namespace

void require_library() { library(); }

std::vector<std::string> allowed_names(const std::vector<std::string>& wanted,
                                       const std::vector<std::string>& taken) {
  std::set<std::string> used(taken.begin(), taken.end());
  std::vector<std::string> names;
  for (const std::string& text : wanted) {
    const std::string stem = allowed_name(text);
    names.push_back(stem);
    for (int count = 1; !used.insert(names.back()).second; ++count) {
      names.back() = fmt::format("{}_{}", stem, count);
    }
  }
  return names;
}

Group Group::add_group(const char* name) const {
  int id = 0;
  check(KILOCHAIN_NC(def_grp)(id_, name, &id));
  return Group(id);
}

void Group::set_text(const char* name, const std::string& text) const {
  const std::string valid = valid_text(text);
  const char* letters = valid.c_str();
  check(KILOCHAIN_NC(put_att_string)(id_, NC_GLOBAL, name, 1, &letters));
}

void Group::set_number(const char* name, double number) const {
  check(KILOCHAIN_NC(put_att)(id_, NC_GLOBAL, name, NC_DOUBLE, 1, &number));
}

void Group::set_count(const char* name, std::uint64_t count) const {
  check(KILOCHAIN_NC(put_att)(id_, NC_GLOBAL, name, NC_UINT64, 1, &count));
}

int Group::add_dimension(const std::string& name, std::size_t length) const {
  std::vector<std::size_t> coordinates(length);
  std::iota(coordinates.begin(), coordinates.end(), 0);
  return add_dimension(name, coordinates);
}

int Group::add_dimension(const std::string& name, std::span<const std::size_t> coordinates) const {
  static_assert(sizeof(std::size_t) == sizeof(std::int64_t));
  int dimension = 0;
  check(KILOCHAIN_NC(def_dim)(id_, name.c_str(), coordinates.size(), &dimension));
  check(KILOCHAIN_NC(put_var)(id_, define(name, NC_INT64, {dimension}), coordinates.data()));
  return dimension;
}

int Group::add_dimension(const std::string& name,
                         const std::vector<std::string>& coordinates) const {
  std::vector<std::string> valid(coordinates.size());
  std::ranges::transform(coordinates, valid.begin(), valid_text);
  std::vector<const char*> texts;
  for (const std::string& text : valid) texts.push_back(text.c_str());
  int dimension = 0;
  check(KILOCHAIN_NC(def_dim)(id_, name.c_str(), texts.size(), &dimension));
  check(KILOCHAIN_NC(put_var)(id_, define(name, NC_STRING, {dimension}),
                              static_cast<const void*>(texts.data())));
  return dimension;
}

void Group::add_numbers(const std::string& name, const Dimensions& dimensions,
                        std::span<const double> values) const {
  check(KILOCHAIN_NC(put_var)(id_, define(name, NC_DOUBLE, dimensions), values.data()));
}

void Group::add_counts(const std::string& name, const Dimensions& dimensions,
                       std::span<const double> values) const {
  const bool fit =
      std::ranges::all_of(values, [](double count) { return std::abs(count) < 0x1p53; });
  const int variable = define(name, fit ? NC_INT64 : NC_DOUBLE, dimensions);
  check(KILOCHAIN_NC(put_var_double)(id_, variable, values.data()));
}

void Group::add_bytes(const std::string& name, const Dimensions& dimensions,
                      std::span<const std::uint8_t> values) const {
  check(KILOCHAIN_NC(put_var)(id_, define(name, NC_UBYTE, dimensions), values.data()));
}

void Group::add_flags(const std::string& name, const Dimensions& dimensions,
                      std::span<const std::uint8_t> values) const {
  const int variable = define(name, NC_BYTE, dimensions);
  check(KILOCHAIN_NC(put_att)(id_, variable, "dtype", NC_CHAR, 4, "bool"));
  check(KILOCHAIN_NC(put_var)(id_, variable, values.data()));
}

Group Group::group(const char* name) const {
  int id = 0;
  check(KILOCHAIN_NC(inq_grp_ncid)(id_, name, &id));
  return Group(id);
}

std::vector<Array> Group::arrays() const {
  int variables = 0;
  check(KILOCHAIN_NC(inq_nvars)(id_, &variables));
  std::vector<Array> arrays;
  for (int variable = 0; variable < variables; ++variable) {
    int rank = 0;
    Dimensions dimensions(NC_MAX_VAR_DIMS);
    check(
        KILOCHAIN_NC(inq_var)(id_, variable, nullptr, nullptr, &rank, dimensions.data(), nullptr));
    if (rank < 2) continue;
    Array& array = arrays.emplace_back();
    std::size_t size = 1;
    for (const int dimension : std::span(dimensions).first(rank)) {
      check(KILOCHAIN_NC(inq_dimlen)(id_, dimension, &array.shape.emplace_back()));
      size *= array.shape.back();
    }
    array.values.resize(size);
    check(KILOCHAIN_NC(get_var_double)(id_, variable, array.values.data()));
  }
  return arrays;
}

int Group::define(const std::string& name, int type, const Dimensions& dimensions) const {
  int variable = 0;
  check(KILOCHAIN_NC(def_var)(id_, name.c_str(), type, static_cast<int>(dimensions.size()),
                              dimensions.data(), &variable));
  return variable;
}

File::File(const std::filesystem::path& path, Mode mode)
    : turn_(one_at_a_time()), close_(KILOCHAIN_NC(close)) {
  // The library would take a path with "://" in it for a URL.
  const std::filesystem::path plain = std::filesystem::weakly_canonical(path);
  check(mode == Mode::read ? KILOCHAIN_NC(open)(plain.c_str(), NC_NOWRITE, &id_)
                           : KILOCHAIN_NC(create)(plain.c_str(), NC_NETCDF4 | NC_CLOBBER, &id_));
}

File::~File() {
  if (id_ >= 0) close_(id_);
}

void File::close() { check(close_(std::exchange(id_, -1))); }

}  // namespace kilochain::netcdf
