#include "host/io/wanted.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "host/io/cell.hpp"
#include "host/io/names.hpp"

namespace kilochain::io {
namespace {

bool is_in_word(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

/// As a whole word, or with the suffix that a join may add.
bool mentions(std::string_view text, std::string_view name) {
  // A model doubles a backtick.
  if (name.empty() || name.find('`') != std::string_view::npos) return true;
  for (auto at = text.find(name); at != std::string_view::npos; at = text.find(name, at + 1)) {
    std::string_view rest = text.substr(at + name.size());
    while (rest.starts_with(second_table_suffix)) rest.remove_prefix(second_table_suffix.size());
    if ((at == 0 || !is_in_word(text[at - 1])) && (rest.empty() || !is_in_word(rest[0]))) {
      return true;
    }
  }
  return false;
}

/// `masslim`, `mass_err1` or `l_mass`; but `x12` does not accompany `x1`.
bool accompanies(std::string_view name, std::string_view main) {
  if (name.size() <= main.size() || main.empty()) return false;
  return (name.starts_with(main) && !is_digit(name[main.size()])) ||
         (name.ends_with(main) && name[name.size() - main.size() - 1] == '_');
}

}  // namespace

std::vector<bool> wanted_columns(const std::vector<std::string>& names,
                                 const std::optional<std::string>& needed) {
  std::vector<bool> wanted(names.size(), !needed);
  if (!needed) return wanted;
  const std::string text = lower_case(*needed);
  std::vector<std::string> plain;
  std::vector<std::string> named;
  for (std::size_t i = 0; i < names.size(); ++i) {
    plain.push_back(lower_case(trim(names[i])));
    wanted[i] = mentions(text, plain[i]) || mentions(text, fmt::format("c{}", i));
    if (wanted[i]) named.push_back(plain[i]);
  }
  for (std::size_t i = 0; i < names.size(); ++i) {
    wanted[i] = wanted[i] || std::ranges::any_of(named, [&](const std::string& main) {
                  return accompanies(plain[i], main);
                });
  }
  return wanted;
}

}  // namespace kilochain::io
