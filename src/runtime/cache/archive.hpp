// Turns values into bytes and back, in this machine's byte order. Different values of one type
// always give different bytes, so the bytes also serve to make keys.
#pragma once

#include <cstring>
#include <filesystem>
#include <optional>
#include <ranges>
#include <string>
#include <string_view>
#include <variant>

#include "runtime/cache/digest.hpp"
#include "runtime/cache/fields.hpp"

namespace crosswarp {

template <class T>
concept PlainValue =
    std::is_arithmetic_v<T> || std::is_enum_v<T> || std::same_as<T, std::complex<double>>;

class ArchiveWriter {
 public:
  template <class T>
  void add(const T& value) {
    if constexpr (PlainValue<T>) {
      bytes_.append(reinterpret_cast<const char*>(&value), sizeof value);
    } else if constexpr (std::same_as<T, std::filesystem::path>) {
      add(value.native());
    } else if constexpr (std::convertible_to<T, std::string_view>) {
      add(std::string_view(value).size());
      bytes_.append(value);
    } else if constexpr (std::same_as<T, Scalar>) {
      add(value.value());
    } else if constexpr (requires { value.index(); }) {
      add(value.index());
      std::visit([this](const auto& held) { this->add(held); }, value);
    } else if constexpr (requires { value.has_value(); }) {
      add(value.has_value());
      if (value) add(*value);
    } else if constexpr (requires { std::tuple_size<T>::value; }) {
      std::apply([this](const auto&... parts) { (this->add(parts), ...); }, value);
    } else if constexpr (std::ranges::sized_range<T>) {
      add(std::ranges::size(value));
      for (const auto& element : value) add(element);
    } else {
      add(fields_of(value));
    }
  }

  const std::string& bytes() const { return bytes_; }

 private:
  std::string bytes_;
};

class ArchiveReader {
 public:
  /// None unless the bytes are exactly one T.
  template <class T>
  static std::optional<T> read(std::string_view bytes) {
    ArchiveReader reader(bytes);
    T value{};
    if (!reader.take(value) || !reader.rest_.empty()) return std::nullopt;
    return value;
  }

 private:
  explicit ArchiveReader(std::string_view bytes) : rest_(bytes) {}

  bool take_bytes(void* to, std::size_t count) {
    if (count > rest_.size()) return false;
    std::memcpy(to, rest_.data(), count);
    rest_.remove_prefix(count);
    return true;
  }

  template <class T>
  bool take(T& value) {
    if constexpr (std::same_as<T, bool>) {
      unsigned char byte = 0;
      if (!take(byte)) return false;
      value = byte == 1;
      return byte <= 1;
    } else if constexpr (PlainValue<T>) {
      return take_bytes(&value, sizeof value);
    } else if constexpr (requires { value.has_value(); }) {
      bool present = false;
      return take(present) && (!present || take(value.emplace()));
    } else if constexpr (requires { std::tuple_size<T>::value; }) {
      return std::apply([this](auto&... parts) { return (this->take(parts) && ...); }, value);
    } else if constexpr (std::ranges::sized_range<T>) {
      std::size_t count = 0;
      if (!take(count) || count > rest_.size()) return false;
      return take_elements(value, count);
    } else {
      auto fields = fields_of(value);
      return take(fields);
    }
  }

  bool take_elements(std::string& text, std::size_t count) {
    text.resize(count);
    return take_bytes(text.data(), count);
  }

  // One at a time, so that a wrong count costs no memory.
  template <class List>
  bool take_elements(List& list, std::size_t count) {
    if (++depth_ > max_depth) return false;
    for (list.clear(); list.size() < count;) {
      if (!take(list.emplace_back())) return false;
    }
    --depth_;
    return true;
  }

  static constexpr int max_depth = 32;  // A kernel holds kernels, so its type sets no limit.

  std::string_view rest_;
  int depth_ = 0;
};

template <class... Parts>
std::string archive(const Parts&... parts) {
  ArchiveWriter writer;
  (writer.add(parts), ...);
  return writer.bytes();
}

template <class... Parts>
Digest key_of(const Parts&... parts) {
  return digest_of(archive(parts...));
}

}  // namespace crosswarp
