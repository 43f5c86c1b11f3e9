// posterior.nc, laid out by ArviZ's InferenceData schema.
#pragma once

#include <cstddef>
#include <filesystem>
#include <vector>

#include "kilochain/fit.hpp"

namespace kilochain {

/// Throws std::runtime_error on failure.
void write_posterior(const std::filesystem::path& path, const Result& result, const Table& table,
                     const ModelText& model, const Options& options);

struct SavedDraws {
  std::size_t chains = 0;
  std::vector<std::vector<double>> of;  ///< Parameter::draws of each of Result::parameters
};

/// Throws std::runtime_error, with the reason alone, on failure.
SavedDraws read_posterior(const std::filesystem::path& path);

}  // namespace kilochain
