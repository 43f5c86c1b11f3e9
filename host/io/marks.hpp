// Finds the bytes that can end a cell, 64 at a time.
#pragma once

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace kilochain::io {

/// The places of a text's delimiters, quotes and line feeds, in order. With a space for the
/// delimiter, tabs count too, and most of those that follow another are left out.
class Marks {
 public:
  Marks(std::string_view text, char delimiter) : text_(text), delimiter_(delimiter) {}

  void seek(std::size_t offset) {
    base_ = offset;
    scan();
  }

  /// The text's size when there are no more.
  std::size_t next() {
    while (bits_ == 0) {
      if (base_ + width >= text_.size()) return text_.size();
      seek(base_ + width);
    }
    const auto bit = static_cast<std::size_t>(std::countr_zero(bits_));
    bits_ &= bits_ - 1;
    return base_ + bit;
  }

 private:
  static_assert(std::endian::native == std::endian::little);
  static constexpr std::size_t width = 64;
  using Bytes [[gnu::vector_size(16)]] = signed char;

  /// One bit for each lane of a comparison.
  static std::uint64_t bits_of(Bytes lanes) {
#ifdef __SSE2__
    return static_cast<std::uint64_t>(_mm_movemask_epi8(std::bit_cast<__m128i>(lanes)));
#else
    // The product gathers the lowest bit of eight bytes in its top byte.
    const auto halves = std::bit_cast<std::array<std::uint64_t, 2>>(lanes & 1);
    constexpr std::uint64_t gather = 0x0102040810204080;
    return (halves[0] * gather >> 56) | (halves[1] * gather >> 56 << 8);
#endif
  }

  void scan() {
    if (base_ + width <= text_.size()) return scan(text_.data() + base_);
    std::array<char, width> padded;
    padded.fill('x');
    if (base_ < text_.size()) text_.copy(padded.data(), width, base_);
    scan(padded.data());
  }

  void scan(const char* bytes) {
    std::uint64_t marks = 0;
    std::uint64_t gaps = 0;
#pragma GCC unroll 4
    for (std::size_t i = 0; i < width; i += sizeof(Bytes)) {
      Bytes part;
      std::memcpy(&part, bytes + i, sizeof part);
      marks |= bits_of((part == delimiter_) | (part == '\n') | (part == '"')) << i;
      if (delimiter_ == ' ') gaps |= bits_of((part == ' ') | (part == '\t')) << i;
    }
    bits_ = (marks | gaps) & ~(gaps & (gaps << 1));
  }

  std::string_view text_;
  signed char delimiter_;
  std::size_t base_ = 0;
  std::uint64_t bits_ = 0;
};

}  // namespace kilochain::io
