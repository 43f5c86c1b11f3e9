// The files of a checkpoint.
#pragma once

namespace kilochain::checkpoint {

/// The journal that every kind of run keeps: if it is there, there is a checkpoint.
inline constexpr const char* main_name = "checkpoint";
/// The downloads and the device's memory of a fit that is under way.
inline constexpr const char* tape_name = "checkpoint.steps";
inline constexpr const char* state_name = "checkpoint.state";

}  // namespace kilochain::checkpoint
