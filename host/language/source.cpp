// The text of a model: reading it, and pointing at places in it.
#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <fstream>
#include <system_error>

#include "host/language/syntax.hpp"
#include "kilochain/module.hpp"

namespace kilochain {

ModelText read_model(const std::filesystem::path& path) {
  const std::string name = path.string();
  std::error_code ignored;
  if (std::filesystem::is_directory(path, ignored)) {
    throw InputError(name + ": this is a directory, not a model file");
  }
  std::ifstream file(path, std::ios::binary);
  if (!file) {
    throw InputError(name + ": cannot read the model: " + std::generic_category().message(errno));
  }
  // Only its name makes a file a module, so that what looks like a model never runs foreign code.
  const bool is_module = path.extension() == module_extension;
  std::string bytes;
  for (char byte = 0; (is_module || bytes.size() <= syntax::max_text_bytes) && file.get(byte);) {
    bytes += byte;
  }
  if (!is_module) {
    ModelText model{name, std::move(bytes)};
    syntax::check_length(model);
    return model;
  }
  const std::size_t end = bytes.find('\0');
  if (end == std::string::npos) {
    throw InputError(name + ": this is not a whole module; make it with 'kilochain compile'");
  }
  return {name, bytes.substr(0, end), bytes.substr(end + 1)};
}

namespace syntax {
namespace {

bool starts_character(char byte) { return (byte & 0xC0) != 0x80; }

std::size_t count_characters(std::string_view text) {
  return static_cast<std::size_t>(std::count_if(text.begin(), text.end(), starts_character));
}

/// The line that holds an offset, cut in two there.
struct SourceLine {
  std::size_t number = 1;
  std::string_view before;
  std::string_view after;
};

SourceLine line_at(std::string_view text, std::size_t offset) {
  offset = std::min(offset, text.size());
  std::size_t begin = offset >= 3 && text.starts_with("\xEF\xBB\xBF") ? 3 : 0;
  std::size_t number = 1;
  for (std::size_t i = 0; i < offset; ++i) {
    if (text[i] == '\n' || (text[i] == '\r' && text.substr(i + 1, 1) != "\n")) {
      ++number;
      begin = i + 1;
    }
  }
  const std::string_view rest = text.substr(offset);
  return {number, text.substr(begin, offset - begin), rest.substr(0, rest.find_first_of("\r\n"))};
}

/// Tabs and other control characters become spaces, so that an underline stays aligned.
std::string printable(std::string text) {
  std::replace_if(text.begin(), text.end(), [](unsigned char c) { return c < ' '; }, ' ');
  return text;
}

constexpr std::size_t context_bytes = 100;

std::string keep_end(std::string_view text) {
  if (text.size() <= context_bytes) return printable(std::string(text));
  const auto first = std::find_if(text.end() - context_bytes, text.end(), starts_character);
  return "..." + printable({first, text.end()});
}

std::string keep_start(std::string_view text) {
  if (text.size() <= context_bytes) return printable(std::string(text));
  const auto last = std::find_if(text.begin() + context_bytes, text.end(), starts_character);
  return printable({text.begin(), last}) + "...";
}

std::string lower_case(std::string word) {
  for (char& c : word) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return word;
}

/// The fewest insertions, deletions, substitutions and swaps of neighbours that turn a into b.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> older(b.size() + 1), previous(older), current(older);
  for (std::size_t j = 0; j <= b.size(); ++j) current[j] = j;
  for (std::size_t i = 1; i <= a.size(); ++i) {
    older.swap(previous);
    previous.swap(current);
    current[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t substitution = previous[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1);
      current[j] = std::min({previous[j] + 1, current[j - 1] + 1, substitution});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        current[j] = std::min(current[j], older[j - 2] + 1);
      }
    }
  }
  return current.back();
}

}  // namespace

void check_length(const ModelText& model) {
  if (model.text.size() <= max_text_bytes) return;
  throw InputError(
      fmt::format("{}: a model has at most {} bytes; if this is the table, give it first",
                  model.name, max_text_bytes));
}

std::string place(const ModelText& model, Span span) {
  const SourceLine line = line_at(model.text, span.begin);
  return fmt::format("{}:{}:{}", model.name, line.number, count_characters(line.before) + 1);
}

InputError error_at(const ModelText& model, Span span, const std::string& message) {
  const SourceLine line = line_at(model.text, span.begin);
  const std::string before = keep_end(line.before);
  const std::string after = keep_start(line.after);
  const std::size_t marked = count_characters(after.substr(0, span.end - span.begin));
  return InputError{fmt::format("{}: {}\n    {}{}\n    {}{}", place(model, span), message, before,
                                after, std::string(count_characters(before), ' '),
                                std::string(std::max<std::size_t>(marked, 1), '^'))};
}

std::string suggestion(const std::string& word, const std::vector<std::string>& candidates) {
  constexpr std::size_t longest_word = 100;  // since the work grows as its square
  if (word.size() > longest_word) return "";
  const std::string wanted = lower_case(word);
  const std::string* nearest = nullptr;
  std::size_t least = (word.size() + 1) / 3 + 1;  // about one slip in three letters is "near"
  for (const std::string& candidate : candidates) {
    if (candidate.size() >= word.size() + least) continue;
    const std::size_t distance = edit_distance(wanted, lower_case(candidate));
    if (distance < least && candidate != word) {
      least = distance;
      nearest = &candidate;
    }
  }
  return nearest ? fmt::format("; did you mean '{}'?", *nearest) : "";
}

}  // namespace syntax
}  // namespace kilochain
