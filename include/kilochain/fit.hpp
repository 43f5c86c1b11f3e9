// Fitting a model to a table.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

#include "kilochain/error.hpp"
#include "kilochain/result.hpp"
#include "kilochain/table.hpp"

namespace kilochain {

struct ModelText {
  std::string name;  ///< stands for the model in messages
  std::string text;
  std::string machine_code{};  ///< from a module, which spares the compiler; otherwise empty
};

/// Reads a model file or, if the name ends in .kcm, a module (see module.hpp).
/// Throws InputError if the file cannot be read.
ModelText read_model(const std::filesystem::path& path);

enum class DeviceChoice : std::uint8_t { automatic, cpu, cuda };

enum class SamplerChoice : std::uint8_t { automatic, hmc, nuts, metropolis };

/// In the order of the enumerators.
inline constexpr std::array<std::string_view, 4> sampler_names{"auto", "hmc", "nuts", "metropolis"};

enum class EvidenceMethod : std::uint8_t {
  automatic,
  none,
  bridge,
  smc,
  laplace,
  quadrature,
  prior,
  density
};

/// In the order of the enumerators.
inline constexpr std::array<std::string_view, 8> evidence_method_names{
    "auto", "none", "bridge", "smc", "laplace", "quadrature", "prior", "density"};

struct Progress {
  /// "compiling", "resuming", "searching", "adapting", "sampling", "weighing" or "predicting"
  std::string_view phase;
  double fraction = 0;  ///< of that phase, from 0 to 1
};

/// A run that is resumed ends with the same draws as one that was never stopped.
struct CheckpointOptions {
  std::filesystem::path folder{};  ///< which gets files named checkpoint*; empty for none
  /// Whether to go on from the checkpoint there, if there is one. That of another table, model or
  /// options is an InputError.
  bool resume = false;
  bool overwrite = false;  ///< whether a run that does not resume may replace it
  double interval = 2;     ///< seconds between them; longer where writing takes over 5% of that
};

struct Workbench;

struct Options {
  std::uint64_t seed = 1;
  double ess = 4000;  ///< the bulk effective sample size that every parameter must reach
  DeviceChoice device = DeviceChoice::automatic;
  int threads = 0;  ///< 0 uses every core
  int chains = 0;   ///< 0 suits the device and the table; otherwise rounded up to a multiple of 32
  SamplerChoice sampler = SamplerChoice::automatic;
  bool relabel = true;
  EvidenceMethod evidence = EvidenceMethod::automatic;
  bool criteria = false;  ///< whether to find the maximum likelihood, AIC and BIC
  bool loo = false;       ///< whether to cross-validate, leaving out one row at a time
  PredictionOptions predict{};
  /// Called often, on the caller's thread. Returning false stops the run.
  std::function<bool(const Progress&)> progress{};
  /// Whether relabelling gives up the order of location where the priors clearly favour another.
  bool follow_priors = false;
  double max_time = 0;  ///< seconds after which the run stops as if interrupted; 0 for no limit
  CheckpointOptions checkpoint{};
  const Workbench* workbench = nullptr;  ///< the library's own; leave it null
};

/// Samples the posterior. Throws InputError for a bad table, model or option.
Result fit(const Table& table, const ModelText& model, const Options& options = {});

}  // namespace kilochain
