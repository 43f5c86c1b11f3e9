// An option that is set by name, from text: by the command line, by C and by Python alike.
#pragma once

#include <fmt/core.h>

#include <charconv>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "kilochain/error.hpp"

namespace kilochain {

/// It refers to the variable that it sets.
struct Setting {
  std::string name;        ///< with underscores, where the command line has hyphens
  std::string value_name;  ///< for the help; empty for a flag, which reads "true" or "false"
  std::string help;
  /// Throws InputError with what follows the option's name: "takes a number, not 'x'".
  std::function<void(std::string_view value)> read;
  bool required = false;
  bool negated = false;     ///< for a flag that is on unless the command line says --no-NAME
  bool repeatable = false;  ///< whether each value adds to those before it
};

using Settings = std::vector<Setting>;

Settings operator+(Settings first, const Settings& second);

/// The refusal of `value` by a setting that takes `what`.
InputError takes(std::string_view what, std::string_view value);

/// Decimal only, so 010 is ten. NaN and a negative for an unsigned type are refused. The target is
/// a Number, or an optional one.
template <class Target, class Number = Target>
Setting number_setting(std::string name, Target& target, std::type_identity_t<Number> low,
                       std::type_identity_t<Number> high, std::string help) {
  const auto read = [&target, low, high](std::string_view text) {
    Number value{};
    const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
    target = value;
    if (error == std::errc() && end == text.end() && value >= low && value <= high) return;
    const char* kind = std::is_integral_v<Number> ? "whole number" : "number";
    throw takes(fmt::format("a {} from {} to {}", kind, low, high), text);
  };
  return {std::move(name), "N", std::move(help), read};
}

/// `names` must be static.
Setting choice_setting(std::string name, std::span<const std::string_view> names,
                       std::string_view help, const std::function<void(std::size_t)>& choose);

/// `names` are in the order of the enumerators.
template <class Enum>
Setting choice_setting(std::string name, Enum& target, std::span<const std::string_view> names,
                       std::string_view help) {
  return choice_setting(std::move(name), names, help,
                        [&target](std::size_t index) { target = static_cast<Enum>(index); });
}

Setting flag_setting(std::string name, bool& target, std::string help);

Setting text_setting(std::string name, std::string& target, std::string value_name,
                     std::string help);

Setting mandatory(Setting setting);

/// Names and values, in the order given.
using Keywords = std::vector<std::pair<std::string, std::string>>;

/// Throws InputError for an unknown name, a bad value or a required setting that is missing.
void apply_keywords(const Keywords& keywords, const Settings& settings);

}  // namespace kilochain
