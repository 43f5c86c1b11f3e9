// Options that take a decimal number within a range.
#pragma once

#include <fmt/core.h>

#include <CLI/App.hpp>
#include <charconv>
#include <string>
#include <system_error>
#include <type_traits>

namespace kilochain::cli {

template <class Number>
struct Range {
  Number low;
  Number high;
};

/// CLI11's own conversions would read 010 as eight, let NaN through and wrap a negative seed.
/// The target is a Number, or an optional one.
template <class Target, class Number = Target>
CLI::Option* add_number_option(CLI::App& parser, const std::string& name, Target& target,
                               Range<Number> range, const std::string& help) {
  const auto read = [name, range, &target](const std::string& text) {
    const char* last = text.data() + text.size();
    Number value{};
    const auto [end, error] = std::from_chars(text.data(), last, value);
    target = value;
    if (error == std::errc() && end == last && value >= range.low && value <= range.high) return;
    throw CLI::ValidationError(fmt::format("{} takes a {} from {} to {}, not '{}'", name,
                                           std::is_integral_v<Number> ? "whole number" : "number",
                                           range.low, range.high, text));
  };
  return parser.add_option_function<std::string>(name, read, help)->type_name("N");
}

}  // namespace kilochain::cli
