#include "host/settings/setting.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "host/language/syntax.hpp"

namespace kilochain {
namespace {

const Setting& setting_named(const std::string& name, const Settings& settings) {
  const auto found = std::ranges::find(settings, name, &Setting::name);
  if (found != settings.end()) return *found;
  std::vector<std::string> names;
  for (const Setting& setting : settings) names.push_back(setting.name);
  std::string hint = syntax::suggestion(name, names);
  if (hint.empty()) hint = fmt::format("; the options are {}", fmt::join(names, ", "));
  throw InputError(fmt::format("no option '{}'{}", name, hint));
}

}  // namespace

Settings operator+(Settings first, const Settings& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

InputError takes(std::string_view what, std::string_view value) {
  return InputError{fmt::format("takes {}, not '{}'", what, value)};
}

Setting choice_setting(std::string name, std::span<const std::string_view> names,
                       std::string_view help, const std::function<void(std::size_t)>& choose) {
  const std::string list = fmt::format("{}", fmt::join(names, ", "));
  const auto read = [names, list, choose](std::string_view text) {
    const auto found = std::ranges::find(names, text);
    if (found == names.end()) throw takes("one of " + list, text);
    choose(found - names.begin());
  };
  return {std::move(name), "NAME", fmt::format("{}: {}", help, list), read};
}

Setting flag_setting(std::string name, bool& target, std::string help) {
  const auto read = [&target](std::string_view text) {
    if (text != "true" && text != "false") throw takes("true or false", text);
    target = text == "true";
  };
  return {.name = std::move(name),
          .value_name = "",
          .help = std::move(help),
          .read = read,
          .negated = target};
}

Setting text_setting(std::string name, std::string& target, std::string value_name,
                     std::string help) {
  return {std::move(name), std::move(value_name), std::move(help),
          [&target](std::string_view text) { target = text; }};
}

Setting mandatory(Setting setting) {
  setting.required = true;
  return setting;
}

void apply_keywords(const Keywords& keywords, const Settings& settings) {
  for (const auto& [name, value] : keywords) {
    const Setting& setting = setting_named(name, settings);
    try {
      setting.read(value);
    } catch (const InputError& refusal) {
      throw InputError(fmt::format("the option '{}' {}", name, refusal.what()));
    }
  }
  for (const Setting& setting : settings) {
    const auto is_it = [&](const auto& keyword) { return keyword.first == setting.name; };
    if (setting.required && std::ranges::none_of(keywords, is_it)) {
      throw InputError(fmt::format("the option '{}' is required", setting.name));
    }
  }
}

}  // namespace kilochain
