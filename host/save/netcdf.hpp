// The few calls of netCDF-C that posterior.nc needs. The library is loaded on first use, as it
// brings dozens of others with it. Every failure throws std::runtime_error.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <mutex>
#include <span>
#include <string>
#include <vector>

namespace kilochain::netcdf {

/// Throws unless the library is installed.
void require_library();

/// The nearest names that netCDF allows, none of them alike or in `taken`.
std::vector<std::string> allowed_names(const std::vector<std::string>& wanted,
                                       const std::vector<std::string>& taken);

using Dimensions = std::vector<int>;

struct Array {
  std::vector<std::size_t> shape;
  std::vector<double> values;  ///< the last index fastest
};

class Group {
 public:
  explicit Group(int id) : id_(id) {}

  Group add_group(const char* name) const;
  void set_text(const char* name, const std::string& text) const;
  void set_number(const char* name, double number) const;
  void set_count(const char* name, std::uint64_t count) const;

  /// Each adds a dimension and its coordinates: 0, 1, ..., or those given.
  int add_dimension(const std::string& name, std::size_t length) const;
  int add_dimension(const std::string& name, std::span<const std::size_t> coordinates) const;
  int add_dimension(const std::string& name, const std::vector<std::string>& coordinates) const;

  /// Each adds a variable, whose values have the last index fastest.
  void add_numbers(const std::string& name, const Dimensions& dimensions,
                   std::span<const double> values) const;
  /// Stored as integers if they all can be.
  void add_counts(const std::string& name, const Dimensions& dimensions,
                  std::span<const double> values) const;
  void add_bytes(const std::string& name, const Dimensions& dimensions,
                 std::span<const std::uint8_t> values) const;
  /// Marked so that xarray reads them as booleans.
  void add_flags(const std::string& name, const Dimensions& dimensions,
                 std::span<const std::uint8_t> values) const;

  Group group(const char* name) const;
  /// The variables of two or more dimensions, in the order in which they were added.
  std::vector<Array> arrays() const;

 private:
  int define(const std::string& name, int type, const Dimensions& dimensions) const;

  int id_;
};

/// The library is not safe among threads, so each file waits until no other is open.
class File {
 public:
  enum class Mode : std::uint8_t { read, write };

  File(const std::filesystem::path& path, Mode mode);
  ~File();
  File(const File&) = delete;
  File& operator=(const File&) = delete;

  Group root() const { return Group(id_); }
  /// What was written is complete only after this.
  void close();

 private:
  std::unique_lock<std::mutex> turn_;
  int (*close_)(int);  ///< found beforehand, since finding it can throw
  int id_ = -1;
};

}  // namespace kilochain::netcdf
