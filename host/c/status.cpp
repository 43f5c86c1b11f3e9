// Statuses and their messages.
#include <new>

#include "host/c/handles.hpp"

namespace kilochain::c {
namespace {

thread_local std::string message_text;
thread_local const char* last_message = "";

}  // namespace

kc_status record(kc_status status, const char* message) noexcept {
  try {
    message_text = message;
    last_message = message_text.c_str();
  } catch (const std::bad_alloc&) {
    last_message = "out of memory";
  }
  return status;
}

kc_status status_of_exception() noexcept {
  try {
    throw;
  } catch (const InputError& error) {
    return record(KC_BAD_INPUT, error.what());
  } catch (const Interrupted& error) {
    return record(KC_INTERRUPTED, error.what());
  } catch (const std::bad_alloc&) {
    return record(KC_FAILED, "out of memory");
  } catch (const std::exception& error) {
    return record(KC_FAILED, error.what());
  } catch (...) {
    return record(KC_FAILED, "a callback threw an exception of an unknown type");
  }
}

}  // namespace kilochain::c

const char* kc_message() { return kilochain::c::last_message; }
const char* kc_version() { return kilochain::version(); }
