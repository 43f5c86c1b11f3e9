// Compiles generated code with the system's C++ compiler, and loads it.
#pragma once

#include <memory>
#include <string>

namespace kilochain {

class HostModule {
 public:
  /// `unit` may include the embedded headers. The compiler is $KILOCHAIN_CXX, or else the first of
  /// g++, c++ and clang++ on the path; it targets $KILOCHAIN_MARCH, or else this processor.
  explicit HostModule(const std::string& unit);

  template <class Function>
  Function* function(const char* name) const {
    return reinterpret_cast<Function*>(symbol(name));
  }

 private:
  void* symbol(const char* name) const;

  std::shared_ptr<void> library_;
};

}  // namespace kilochain
