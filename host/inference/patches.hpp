// Mends a proposal where the draws show it to be thin.
#pragma once

#include "host/inference/draws.hpp"
#include "host/inference/precision.hpp"

namespace kilochain {

/// On a long table, two components that share a group lie on a thin, bent sheet, whose edges no
/// fit to the draws follows. So draws of far higher p / q than the rest get components of their
/// own, shaped by the curvature there.
std::vector<StudentComponent> find_patches(Target& target, const Precision& precision,
                                           const Labellings& labellings, Proposal proposal,
                                           const Draws& draws);

}  // namespace kilochain
