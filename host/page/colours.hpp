// What each colour means, in every figure.
#pragma once

namespace kilochain::page {

inline constexpr const char* ink_colour = "#222222";
inline constexpr const char* data_colour = "#e2d7c1";
inline constexpr const char* guide_colour = "#8a8f96";
inline constexpr const char* result_colour = "#0072b2";
inline constexpr const char* truth_colour = "#d55e00";

}  // namespace kilochain::page
