// How a command ended: its exit status, which C returns too.
#pragma once

#include <cstdint>

namespace kilochain {

enum class Status : std::uint8_t {
  done = 0,
  failed = 1,
  bad_input = 2,
  not_converged = 3,
  interrupted = 130,
};

}  // namespace kilochain
