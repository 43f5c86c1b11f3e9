// Writes each kind of run to its folder. Every function throws std::runtime_error on failure.
#pragma once

#include <span>

#include "host/save/output_folder.hpp"
#include "kilochain/compare.hpp"
#include "kilochain/fit.hpp"
#include "kilochain/mixture.hpp"

namespace kilochain {

void save(const OutputFolder& folder, const Result& result, const Table& table,
          const ModelText& model, const Options& options);

/// The rows and the draws are the leading model's.
void save(const OutputFolder& folder, const Comparison& comparison, const Table& table,
          std::span<const ModelText> models, const Options& options);

/// The rows and the draws are the best count's.
void save(const OutputFolder& folder, const MixtureChoice& choice, const Table& table,
          const MixtureRequest& request, const Options& options);

}  // namespace kilochain
