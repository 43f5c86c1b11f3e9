#include "host/backend/nvrtc.hpp"

#include <cuda.h>
#include <dlfcn.h>
#include <fmt/format.h>
#include <nvrtc.h>

#include <array>
#include <memory>
#include <stdexcept>
#include <vector>

#include "host/backend/cache.hpp"
#include "host/backend/embedded.hpp"

namespace kilochain {
namespace {

std::string library_name() { return fmt::format("libnvrtc.so.{}", CUDA_VERSION / 1000); }

/// From the loader's path, the toolkit that this was built with, or the toolkit's usual place.
void* library() {
  static void* const handle = [] {
    void* found = nullptr;
    for (const char* folder : {"", KILOCHAIN_CUDA_LIBRARIES "/", "/usr/local/cuda/lib64/"}) {
      if (found == nullptr) found = dlopen((folder + library_name()).c_str(), RTLD_NOW);
    }
    return found;
  }();
  return handle;
}

template <class Function>
Function* find(const char* name) {
  if (library() == nullptr) throw std::runtime_error(why_no_nvrtc());
  void* address = dlsym(library(), name);
  if (address == nullptr)
    throw std::runtime_error(fmt::format("{} lacks {}", library_name(), name));
  return reinterpret_cast<Function*>(address);
}

#define KILOCHAIN_NVRTC(name) find<decltype(name)>(#name)

void check(nvrtcResult result, const std::string& log = "") {
  if (result == NVRTC_SUCCESS) return;
  throw std::runtime_error(fmt::format("NVRTC failed to compile the model: {}\n{:.4000}",
                                       KILOCHAIN_NVRTC(nvrtcGetErrorString)(result), log));
}

std::vector<std::string> options_for(int architecture) {
  return {fmt::format("--gpu-architecture=sm_{}", architecture),
          "--std=c++17",
          "--device-as-default-execution-space",
          "--ftz=true",
          "--prec-div=false",
          "--ptxas-options=--verbose",
          "--diag-suppress=177"};
}

}  // namespace

std::string why_no_nvrtc() {
  if (library() != nullptr) return "";
  return fmt::format(
      "{} was not found; install the CUDA Toolkit, or add its libraries to LD_LIBRARY_PATH",
      library_name());
}

Cubin compile_cubin(const std::string& source, int architecture) {
  std::vector<const char*> names;
  std::vector<const char*> texts;
  for (const EmbeddedFile& header : embedded_headers()) {
    if (!std::string_view(header.path).starts_with("kernels/")) continue;
    names.push_back(header.path);
    texts.push_back(header.text);
  }
  nvrtcProgram program = nullptr;
  check(KILOCHAIN_NVRTC(nvrtcCreateProgram)(&program, grid_unit(source).c_str(), "model.cu",
                                            static_cast<int>(names.size()), texts.data(),
                                            names.data()));
  const std::unique_ptr<nvrtcProgram, decltype(&nvrtcDestroyProgram)> owner(
      &program, KILOCHAIN_NVRTC(nvrtcDestroyProgram));

  const std::vector<std::string> options = options_for(architecture);
  std::vector<const char*> words;
  words.reserve(options.size());
  for (const std::string& option : options) words.push_back(option.c_str());
  const nvrtcResult result =
      KILOCHAIN_NVRTC(nvrtcCompileProgram)(program, static_cast<int>(words.size()), words.data());

  Cubin cubin;
  std::size_t size = 0;
  check(KILOCHAIN_NVRTC(nvrtcGetProgramLogSize)(program, &size));
  cubin.log.resize(size);
  check(KILOCHAIN_NVRTC(nvrtcGetProgramLog)(program, cubin.log.data()));
  check(result, cubin.log);
  check(KILOCHAIN_NVRTC(nvrtcGetCUBINSize)(program, &size));
  cubin.bytes.resize(size);
  check(KILOCHAIN_NVRTC(nvrtcGetCUBIN)(program, cubin.bytes.data()));
  return cubin;
}

std::string cached_cubin(const std::string& source, int architecture) {
  int major = 0;
  int minor = 0;
  check(KILOCHAIN_NVRTC(nvrtcVersion)(&major, &minor));
  std::vector<std::string> ingredients = options_for(architecture);
  ingredients.insert(ingredients.end(), {grid_unit(source), std::string(embedded_headers_digest()),
                                         fmt::format("nvrtc {}.{}", major, minor)});
  return cached(ingredients, [&] { return compile_cubin(source, architecture).bytes; });
}

}  // namespace kilochain
