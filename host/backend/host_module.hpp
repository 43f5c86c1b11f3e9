// Generated code, compiled for the CPU and loaded.
#pragma once

#include <memory>
#include <string>
#include <string_view>

namespace kilochain {

/// Generated code between the headers that make it the CPU's functions.
inline std::string simd_unit(const std::string& source) {
  return "#include \"kernels/real_simd.hpp\"\n#include \"kernels/density.hpp\"\n" + source +
         "#include \"kernels/module_simd.hpp\"\n";
}

class HostModule {
 public:
  /// Takes the code from `machine_code` if that suits the unit and this processor, and otherwise
  /// compiles it. The latest modules stay loaded, and threads that want the same one share it.
  explicit HostModule(const std::string& unit, std::string_view machine_code = {});

  template <class Function>
  Function* function(const char* name) const {
    return reinterpret_cast<Function*>(symbol(name));
  }

 private:
  void* symbol(const char* name) const;

  std::shared_ptr<void> library_;
};

}  // namespace kilochain
