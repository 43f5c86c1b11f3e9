// A library that is loaded only when it is needed, so that the program starts fast and without it.
#pragma once

#include <dlfcn.h>
#include <fmt/core.h>

#include <stdexcept>

namespace kilochain {

/// Stays loaded until the process ends.
class SharedLibrary {
 public:
  /// Throws std::runtime_error, which names the Debian `package` to install.
  SharedLibrary(const char* name, const char* package) : handle_(dlopen(name, RTLD_LAZY)) {
    if (handle_ == nullptr) {
      throw std::runtime_error(fmt::format("{}; install {}", dlerror(), package));
    }
  }

  template <class Function>
  Function* find(const char* name) const {
    void* address = dlsym(handle_, name);
    if (address == nullptr) throw std::runtime_error(dlerror());
    return reinterpret_cast<Function*>(address);
  }

 private:
  void* handle_;
};

}  // namespace kilochain
