// The commands as functions whose options are given by name, for C and Python.
// Each throws what the C++ function does, and InputError for a bad keyword.
#pragma once

#include <memory>
#include <span>

#include "host/api/outcome.hpp"
#include "host/settings/setting.hpp"

namespace kilochain::calls {

struct Request {
  Keywords keywords;
  std::function<bool(const Progress&)> progress{};
};

Table read_table(const std::filesystem::path& path, const Keywords& keywords);
Outcome columns(const Table& table);

Outcome fit(const SharedTable& table, const ModelText& model, const Request& request);
Outcome compare(const SharedTable& table, std::span<const ModelText> models,
                const Request& request);
Outcome mixture(const SharedTable& table, const Request& request);
Outcome fit_likelihood(const Likelihood& likelihood, const ModelText& priors,
                       const Request& request);
Outcome blocks(const SharedTable& table, const Request& request);
Outcome knuth(const SharedTable& table, const Request& request);
Outcome reject(const Request& request);
std::filesystem::path report(const std::filesystem::path& folder, const Keywords& keywords);

}  // namespace kilochain::calls
