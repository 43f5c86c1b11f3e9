// Values as bytes, in this machine's byte order.
#pragma once

#include <concepts>
#include <cstdint>
#include <cstring>
#include <optional>
#include <ranges>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>

/// Lets a struct be archived. Use it in the struct's namespace, or in kilochain::checkpoint, and
/// name every member: if one is added, this no longer compiles.
#define KILOCHAIN_FIELDS(Type, ...)                        \
  template <class Archive, class Self>                     \
    requires std::same_as<std::remove_const_t<Self>, Type> \
  void archive_fields(Archive& archive, Self& self) {      \
    auto& [__VA_ARGS__] = self;                            \
    archive(__VA_ARGS__);                                  \
  }

namespace kilochain::checkpoint {

template <class T>
concept Plain = std::is_trivially_copyable_v<T>;
template <class T>
concept Optional = std::same_as<T, std::optional<typename T::value_type>>;

class Encoder {
 public:
  void operator()(const auto&... values) { (put(values), ...); }

  std::string bytes;

 private:
  void put_bytes(const void* data, std::size_t size) {
    bytes.append(static_cast<const char*>(data), size);
  }

  template <class T>
  void put(const T& value) {
    if constexpr (Plain<T>) {
      put_bytes(&value, sizeof value);
    } else if constexpr (Optional<T>) {
      put(value.has_value());
      if (value) put(*value);
    } else if constexpr (std::ranges::contiguous_range<T>) {
      put(std::uint64_t{value.size()});
      if constexpr (Plain<typename T::value_type>) {
        put_bytes(value.data(), value.size() * sizeof(value[0]));
      } else {
        for (const auto& item : value) put(item);
      }
    } else {
      archive_fields(*this, value);
    }
  }
};

class Decoder {
 public:
  explicit Decoder(std::string_view bytes) : rest_(bytes) {}

  /// Throws std::runtime_error if the bytes run out.
  void operator()(auto&... values) { (get(values), ...); }

 private:
  void require(std::size_t size) const {
    if (size > rest_.size()) throw std::runtime_error("a checkpoint's record is cut short");
  }

  void get_bytes(void* data, std::size_t size) {
    require(size);
    rest_.remove_prefix(rest_.copy(static_cast<char*>(data), size));
  }

  template <class T>
  T read() {
    T value{};
    get(value);
    return value;
  }

  template <class T>
  void get(T& value) {
    if constexpr (Plain<T>) {
      get_bytes(&value, sizeof value);
    } else if constexpr (Optional<T>) {
      value = read<bool>() ? T(read<typename T::value_type>()) : std::nullopt;
    } else if constexpr (std::ranges::contiguous_range<T>) {
      const auto size = read<std::uint64_t>();
      require(size);
      if constexpr (requires { value.resize(size); }) value.resize(size);
      if constexpr (Plain<typename T::value_type>) {
        get_bytes(value.data(), value.size() * sizeof(value[0]));
      } else {
        for (auto& item : value) get(item);
      }
    } else {
      archive_fields(*this, value);
    }
  }

  std::string_view rest_;
};

/// Each value is trivially copyable, a string, a vector, an array, an optional or a struct with
/// KILOCHAIN_FIELDS. None may hold a pointer.
std::string encode(const auto&... values) {
  Encoder encoder;
  encoder(values...);
  return std::move(encoder.bytes);
}

/// It may be asked for the first few values alone.
void decode(std::string_view bytes, auto&... values) { Decoder{bytes}(values...); }

}  // namespace kilochain::checkpoint
