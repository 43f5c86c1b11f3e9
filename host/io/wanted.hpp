// Which columns of a file are worth loading.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace kilochain::io {

/// For each name, whether ReadOptions::needed asks for that column or for one that it accompanies.
std::vector<bool> wanted_columns(const std::vector<std::string>& names,
                                 const std::optional<std::string>& needed);

}  // namespace kilochain::io
