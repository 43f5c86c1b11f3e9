// Numbers as text, with the digits that their errors warrant.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace kilochain {

/// Writes values of one quantity down to the second significant digit of its error.
class Digits {
 public:
  /// `typical` chooses between plain and scientific notation. An error that is zero or not finite
  /// gives 12 significant digits.
  Digits(double typical, double error);
  /// A dash stands for NaN.
  std::string operator()(double value) const;

 private:
  bool exact_;
  int last_place_ = 0;  ///< the power of ten of the last digit
  bool scientific_ = false;
};

/// "2459000.123450 ± 0.000010", "9.80e-06 ± 2.5e-07", or the value alone if the error is zero.
std::string with_error(double value, double error);

/// "62.9%", "<0.1%".
std::string percent(double fraction);

/// "1,234,567".
std::string with_commas(std::uint64_t count);

/// "1 row", "5,494 rows".
std::string counted(std::uint64_t count, std::string_view noun);

}  // namespace kilochain
