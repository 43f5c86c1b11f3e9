// The rows of a multivariate mixture by class, with its components' ellipses.
#pragma once

#include <optional>
#include <span>

#include "host/page/page.hpp"

namespace kilochain::page {

/// `observed` starts at the mixture's first quantity. Nothing unless it is of multi_normals.
std::optional<Figure> cluster_figure(std::span<const Observed> observed, const Result& result);

}  // namespace kilochain::page
