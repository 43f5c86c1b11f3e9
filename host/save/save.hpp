// Writes each kind of run to its folder.
//
// A failed write throws std::runtime_error and leaves the folder as it was. A missing library, or a
// bad name in the page's options, also throws, but only once all else has been saved.
#pragma once

#include <span>

#include "host/save/output_folder.hpp"
#include "kilochain/compare.hpp"
#include "kilochain/fit.hpp"
#include "kilochain/histogram.hpp"
#include "kilochain/mixture.hpp"
#include "kilochain/reject.hpp"

namespace kilochain {

void save(const OutputFolder& folder, const Result& result, const Table& table,
          const ModelText& model, const Options& options);

/// The rows and the draws are the leading model's.
void save(const OutputFolder& folder, const Comparison& comparison, const Table& table,
          std::span<const ModelText> models, const Options& options);

/// The rows and the draws are the best count's.
void save(const OutputFolder& folder, const MixtureChoice& choice, const Table& table,
          const MixtureRequest& request, const Options& options);

void save(const OutputFolder& folder, const Blocks& result, const Table& table,
          const BlocksColumns& columns);
void save(const OutputFolder& folder, const KnuthBins& result, const Table& table);
void save(const OutputFolder& folder, const Rejection& result);

/// Draws a saved run's page and figures again, from its report.json and posterior.nc. Each part of
/// `options` that is not empty takes the place of the recorded one, from then on. Throws InputError
/// if the folder holds no run that can be read. Returns the page's path.
std::filesystem::path redraw(const std::filesystem::path& folder, const PageOptions& options);

}  // namespace kilochain
