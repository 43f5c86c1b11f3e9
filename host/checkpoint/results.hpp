// A Result as bytes.
#pragma once

#include <string>
#include <string_view>

#include "kilochain/result.hpp"

namespace kilochain::checkpoint {

/// Its bytes follow those of `heading`.
std::string encode_result(const Result& result, std::string heading = {});
Result decode_result(std::string_view bytes);

}  // namespace kilochain::checkpoint
