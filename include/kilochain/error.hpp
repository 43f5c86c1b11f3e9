// The exceptions that the library throws on purpose. Anything else means that a run failed.
#pragma once

#include <stdexcept>

namespace kilochain {

/// A fault in the table, the model or the options. The message names the place and the cause.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The caller's progress callback asked to stop, or the time ran out, before any draw was kept.
class Interrupted : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
  Interrupted() : std::runtime_error("interrupted before any draw was kept") {}
};

}  // namespace kilochain
