// Leave-one-out cross-validation from the posterior's draws (Vehtari, Gelman and Gabry 2017).
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "host/evidence/measure.hpp"
#include "host/model/table_model.hpp"

namespace kilochain {

/// Leaves out all of a row's observations together, and one copy of a weighted row. Holds the draws
/// of a few rows at a time. Adds a caution if some rows' estimates are unreliable, or if no
/// observation is made by row. Throws Interrupted if the caller stops it.
std::optional<Loo> cross_validate(const SampledPosterior& posterior, model::TableModel& model,
                                  std::vector<std::string>& cautions);

/// The sum of a term for each row, with the standard error sqrt(n variance). If there are frequency
/// weights, a term is that of all its row's copies.
Uncertain sum_over_rows(const Eigen::ArrayXd& terms, const std::vector<double>& weights);

}  // namespace kilochain
