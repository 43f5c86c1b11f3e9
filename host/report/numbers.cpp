// Rounding to an error's digits, and grouping of counts.
#include "host/report/numbers.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstddef>

namespace kilochain {
namespace {

constexpr int most_digits = 17;  // all that a double holds

/// The power of ten of the first digit, once the value is rounded to `digits` significant ones.
int first_place(double value, int digits = most_digits) {
  const std::string text = fmt::format("{:.{}e}", value, digits - 1);
  return std::stoi(text.substr(text.find('e') + 1));
}

std::string scientific(double value, int last_place) {
  const int digits = first_place(value) - last_place + 1;
  if (value == 0 || digits < 1) return "0";
  std::string text = fmt::format("{:.{}e}", value, std::min(digits, most_digits) - 1);
  if (digits < most_digits && first_place(value, digits) > first_place(value)) {
    // Rounding up to a power of ten takes one more digit to reach the same place.
    if (digits == 1) text.insert(text.find('e'), 1, '.');
    text.insert(text.find('e'), 1, '0');
  }
  return text;
}

std::string plain(double value, int last_place) {
  if (last_place > 0) {
    const double unit = std::pow(10.0, last_place);
    value = std::round(value / unit) * unit;
  }
  std::string text = fmt::format("{:.{}f}", value, std::max(-last_place, 0));
  if (text.front() == '-' && text.find_first_of("123456789") == std::string::npos) text.erase(0, 1);
  return text;
}

}  // namespace

Digits::Digits(double typical, double error)
    : exact_(!(error > 0 && std::isfinite(error) && std::isfinite(typical))) {
  if (exact_) return;
  const int first = first_place(std::max(std::abs(typical), error));
  last_place_ = std::max(first_place(error, 2) - 1, first - most_digits + 1);
  scientific_ = first < -4 || first > 14 || last_place_ > 3;
}

std::string Digits::operator()(double value) const {
  if (std::isnan(value)) return "-";
  if (exact_ || std::isinf(value)) return fmt::format("{:.12g}", value);
  if (scientific_ || std::abs(value) >= 1e15) return scientific(value, last_place_);
  return plain(value, last_place_);
}

std::string with_error(double value, double error) {
  const Digits digits(value, error);
  return error > 0 ? fmt::format("{} ± {}", digits(value), digits(error)) : digits(value);
}

std::string percent(double fraction) {
  if (fraction > 0 && fraction < 0.0005) return "<0.1%";
  if (fraction < 1 && fraction >= 0.9995) return ">99.9%";
  return fmt::format("{:.1f}%", 100 * fraction);
}

std::string with_commas(std::uint64_t count) {
  std::string text = std::to_string(count);
  for (std::size_t end = text.size(); end > 3; end -= 3) text.insert(end - 3, 1, ',');
  return text;
}

std::string counted(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", with_commas(count), noun, count == 1 ? "" : "s");
}

}  // namespace kilochain
