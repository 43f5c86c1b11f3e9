// Results as the commands print and save them.
#pragma once

#include <filesystem>
#include <span>
#include <string>

#include "kilochain/compare.hpp"
#include "kilochain/fit.hpp"
#include "kilochain/histogram.hpp"
#include "kilochain/mixture.hpp"
#include "kilochain/page_options.hpp"
#include "kilochain/reject.hpp"

namespace kilochain {

/// What the command prints with --json: one object and a newline.
std::string json_of(const Result& result);
std::string json_of(const Comparison& comparison);
std::string json_of(const MixtureChoice& choice);

/// What it prints without. `table` is the one that was fitted; a Likelihood's fit has none.
std::string text_of(const Result& result, const Table& table = {"", {}});
std::string text_of(const Comparison& comparison, const Table& table);
std::string text_of(const MixtureChoice& choice, const Table& table);

struct Destination {
  std::filesystem::path folder;
  bool overwrite = false;  ///< whether to replace an earlier run's files
  PageOptions page{};
};

/// Writes what --out does, given the arguments of the run. The page has all its figures only if
/// PredictionOptions::figures was set. Throws InputError for a folder that cannot be used, and
/// std::runtime_error if the writing fails.
void save(const Destination& destination, const Result& result, const Table& table,
          const ModelText& model, const Options& options);
void save(const Destination& destination, const Comparison& comparison, const Table& table,
          std::span<const ModelText> models, const Options& options);
void save(const Destination& destination, const MixtureChoice& choice, const Table& table,
          const MixtureRequest& request, const Options& options);
void save(const Destination& destination, const Blocks& result, const Table& table,
          const BlocksColumns& columns);
void save(const Destination& destination, const KnuthBins& result, const Table& table);
void save(const Destination& destination, const Rejection& result);

/// Draws the page and figures of a saved run again, as `kilochain report` does, and returns the
/// page's path. Throws InputError if the folder holds no run that can be read.
std::filesystem::path report(const std::filesystem::path& folder, const PageOptions& page = {});

}  // namespace kilochain
