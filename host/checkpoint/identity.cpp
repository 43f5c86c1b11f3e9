#include "host/checkpoint/identity.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <map>

#include "host/backend/cache.hpp"
#include "host/io/cell.hpp"
#include "host/io/cells.hpp"

namespace kilochain::checkpoint {
namespace {

constexpr char hash_mark = '\x01';
constexpr std::size_t most_changes_named = 4;

Identity option_traits(const Options& options) {
  const auto flag = [](bool on) { return std::string(on ? "on" : "off"); };
  const PredictionOptions& predict = options.predict;
  return {{"--seed", std::to_string(options.seed)},
          {"--ess", fmt::to_string(options.ess)},
          {"--chains", options.chains > 0 ? std::to_string(options.chains) : "automatic"},
          {"--sampler", std::string(sampler_names.at(static_cast<int>(options.sampler)))},
          {"--evidence", std::string(evidence_method_names.at(static_cast<int>(options.evidence)))},
          {"--no-relabel", flag(!options.relabel)},
          {"--follow-priors", flag(options.follow_priors)},
          {"--criteria", flag(options.criteria)},
          {"--loo", flag(options.loo)},
          {"--labels", std::to_string(predict.labels)},
          {"--posterior-predictive", std::to_string(predict.posterior)},
          {"--prior-predictive", std::to_string(predict.prior)},
          {"the option 'figures'", flag(predict.figures)},
          {"the option 'observed'", flag(predict.observed || predict.figures)}};
}

std::string hash_of_cells(const io::Cells& cells) {
  std::string hash = hash_of(
      {reinterpret_cast<const char*>(cells.numbers.data()), cells.numbers.size() * sizeof(double)});
  if (cells.spellings.empty()) return hash;
  std::string text;
  for (std::size_t row = 0; row < cells.size(); ++row) {
    text.append(cells.spellings[row]).push_back('\0');
    if (text.size() > 1 << 16) text = digest(text);
  }
  return hash + digest(text);
}

/// A trait for each column, since which spare ones are loaded may differ between two runs. They go
/// by the loosest name that a model may use.
void add_columns(const Table& table, Identity& identity) {
  std::map<std::string, std::string> hashes;
  for (const Column& column : table.columns()) {
    if (!column.is_loaded()) continue;
    std::string name(io::trim(column.name()));
    for (char& letter : name)
      letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
    hashes[name] += hash_of_cells(io::Cells::of(column));
  }
  for (const auto& [name, hash] : hashes)
    identity.push_back({fmt::format("the table's column '{}'", name), hash});
}

std::string change_of(const Trait& saved, const Trait& now) {
  if (saved.value.starts_with(hash_mark)) return saved.what + " has changed";
  return fmt::format("{} was {} and is now {}", saved.what, saved.value, now.value);
}

}  // namespace

std::string hash_of(std::string_view bytes) { return hash_mark + digest(bytes); }

Identity identify(std::string_view command, const Table& table, std::span<const ModelText> models,
                  const Options& options) {
  Identity identity{{"the version of kilochain", KILOCHAIN_VERSION},
                    {"the command", std::string(command)}};
  std::ranges::move(option_traits(options), std::back_inserter(identity));
  identity.push_back({"--where", hash_of(table.preparation().where)});
  identity.push_back({"the number of the table's rows", std::to_string(table.row_count())});
  add_columns(table, identity);
  identity.push_back({"the number of models", std::to_string(models.size())});
  for (std::size_t i = 0; i < models.size(); ++i) {
    identity.push_back({models.size() == 1 ? "the model" : fmt::format("model {}", i + 1),
                        hash_of(models[i].text)});
  }
  return identity;
}

void require_same(const Identity& saved, const Identity& now, const std::filesystem::path& folder) {
  std::vector<std::string> changes;
  for (const Trait& trait : saved) {
    const auto same = std::ranges::find(now, trait.what, &Trait::what);
    if (same != now.end() && same->value != trait.value && changes.size() < most_changes_named)
      changes.push_back(change_of(trait, *same));
  }
  if (changes.empty()) return;
  throw InputError(
      fmt::format("the checkpoint in {} is of another run: {}. To start afresh, choose another "
                  "folder, or pass --overwrite in place of --resume",
                  folder.string(), fmt::join(changes, "; ")));
}

}  // namespace kilochain::checkpoint
