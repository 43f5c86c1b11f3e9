// Fitting mixtures to one or more columns, and choosing the number of components by evidence.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kilochain/fit.hpp"

namespace kilochain {

enum class MixtureFamily : std::uint8_t { normal, lognormal, cauchy, student_t };

/// In the order of the enumerators.
inline constexpr std::array<std::string_view, 4> mixture_family_names{"normal", "lognormal",
                                                                      "cauchy", "student_t"};

inline constexpr int max_mixture_components = 20;

/// Both ends count as inside.
struct MixtureRange {
  double low = -std::numeric_limits<double>::infinity();
  double high = std::numeric_limits<double>::infinity();
};

struct MixtureRequest {
  std::vector<std::string> columns{};  ///< several make the components multivariate normal
  /// None, or for each column its standard errors, in its own units: a column's name, two names
  /// as in "MINUS,PLUS", or one number for all rows.
  std::vector<std::string> errors{};
  /// None, or one for each column. Rows outside are left out and the mixture is truncated, as it
  /// is to the table's own cuts.
  std::vector<MixtureRange> ranges{};
  bool log = false;  ///< whether the components describe the columns' natural logarithms
  MixtureFamily family = MixtureFamily::normal;
  int fewest = 2;  ///< components; every count from this to `most` is fitted
  int most = 2;
};

struct MixtureFit {
  int components = 0;
  Result result;
  /// Among the counts whose evidence is resolved, all equally likely beforehand.
  std::optional<double> probability;
};

struct MixtureChoice {
  std::vector<MixtureFit> fits;  ///< by count; the last ones are missing after an interruption
  std::size_t best = 0;          ///< an index into `fits`
  bool trustworthy = false;      ///< whether every fit that matters to the choice converged
  bool interrupted = false;
  std::vector<std::string> warnings;  ///< about the data and the choice; each fit has its own too
  Seconds seconds;                    ///< over all the counts
  bool out_of_time = false;           ///< whether it was Options::max_time that interrupted it
};

/// The model that `mixture` fits for one count, with priors scaled to the columns.
/// Throws InputError for a bad column or request.
ModelText mixture_model(const Table& table, const MixtureRequest& request, int components);

/// Throws InputError for a bad column, request or option.
MixtureChoice mixture(const Table& table, const MixtureRequest& request,
                      const Options& options = {});

}  // namespace kilochain
