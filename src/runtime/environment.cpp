#include "runtime/environment.hpp"

#include <charconv>
#include <cstdlib>
#include <cstring>

#include "runtime/fail.hpp"

namespace crosswarp {

std::optional<std::uint64_t> environment_number(const char* name, std::uint64_t min,
                                                std::uint64_t max) {
  const char* text = std::getenv(name);
  if (text == nullptr || *text == '\0') return std::nullopt;
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(text, text + std::strlen(text), number);
  if (error != std::errc() || *end != '\0' || number < min || number > max) {
    fail("{} must be a whole number from {} to {}, but is '{}'", name, min, max, text);
  }
  return number;
}

}  // namespace crosswarp
