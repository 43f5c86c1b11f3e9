// What the C handles hold, and the one place where exceptions become statuses.
#pragma once

#include <functional>
#include <mutex>
#include <optional>
#include <string>

#include "host/api/calls.hpp"
#include "kilochain/kilochain.h"

struct kc_options {
  kilochain::calls::Request request;
};

struct kc_table {
  std::shared_ptr<kilochain::Table> table;
};

struct kc_model {
  kilochain::ModelText text;
};

struct kc_result {
  explicit kc_result(kilochain::Outcome whole);

  kilochain::Outcome outcome;
  std::vector<std::unique_ptr<kc_result>> groups;
  /// The two texts are written when they are first wanted.
  mutable std::mutex writing;
  mutable std::optional<std::string> json;
  mutable std::optional<std::string> text;
};

namespace kilochain::c {

/// Sets this thread's kc_message.
kc_status record(kc_status status, const char* message) noexcept;

/// The status of the exception that is being handled.
kc_status status_of_exception() noexcept;

/// Runs `work`, which returns a status or nothing.
template <class Work>
kc_status guarded(const Work& work) noexcept {
  try {
    if constexpr (std::is_void_v<decltype(work())>) {
      work();
      return record(KC_OK, "");
    } else {
      return work();
    }
  } catch (...) {
    return status_of_exception();
  }
}

template <class T>
T* required(T* pointer, const char* name) {
  if (pointer == nullptr) throw InputError(std::string("the argument '") + name + "' is NULL");
  return pointer;
}

/// Stores a new handle that holds what `make` returns.
template <class Handle, class Make>
kc_status create(Handle** handle, const Make& make) noexcept {
  return guarded([&] {
    *required(handle, "handle") = nullptr;
    // NOLINTNEXTLINE(bugprone-unhandled-exception-at-new): `guarded` catches it
    *handle = new Handle{make()};
  });
}

inline calls::Request request_of(const kc_options* options) {
  return options != nullptr ? options->request : calls::Request{};
}

}  // namespace kilochain::c
