// Compiles generated code for a GPU. NVRTC is loaded on first use, and needs no driver.
#pragma once

#include <string>

namespace kilochain {

/// Generated code between the headers that make it the GPU's kernels.
inline std::string grid_unit(const std::string& source) {
  return "#include \"kernels/density.hpp\"\n" + source + "#include \"kernels/module_grid.hpp\"\n";
}

struct Cubin {
  std::string bytes;
  std::string log;  ///< with each kernel's registers and spills
};

/// `architecture` is a compute capability, such as 90.
Cubin compile_cubin(const std::string& source, int architecture);

/// The same bytes, through the cache.
std::string cached_cubin(const std::string& source, int architecture);

/// Why NVRTC cannot be used, or "" if it can.
std::string why_no_nvrtc();

}  // namespace kilochain
