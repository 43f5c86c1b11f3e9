// The headers that generated code includes, kept inside the library: kernels/ and xsimd.
#pragma once

#include <span>
#include <string_view>

namespace kilochain {

struct EmbeddedFile {
  const char* path;
  const char* text;
};

std::span<const EmbeddedFile> embedded_headers();

/// A hash of all of them.
std::string_view embedded_headers_digest();

}  // namespace kilochain
