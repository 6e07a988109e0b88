// A harness gives any bytes to one of our parsers. The parser may refuse them with an Error. All
// else is a fault: another exception, a crash, or a result that fails the harness's checks.
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "crosswarp/error.hpp"
#include "runtime/platform/file.hpp"

namespace crosswarp::fuzz {

using Inputs = std::vector<std::string>;

struct Harness {
  const char* name;
  Inputs (*seeds)();  ///< Sound inputs, to be mutated.
  void (*parse)(std::string_view input);

  bool accepts(std::string_view input) const {
    try {
      parse(input);
      return true;
    } catch (const Error& error) {
      if (*error.what() == '\0') throw std::logic_error("an error has no message");
      return false;
    }
  }
};

extern const Harness npy_harness, value_harness, bundle_harness, cache_entry_harness,
    format_harness, expression_harness, jpeg_harness;

inline std::vector<Harness> harnesses() {
  return {npy_harness,    value_harness,      bundle_harness, cache_entry_harness,
          format_harness, expression_harness, jpeg_harness};
}

inline void require(bool holds, const char* what) {
  if (!holds) throw std::logic_error(std::string("it should hold that ") + what);
}

/// For a step that must take what an earlier one has accepted.
template <class Step>
auto without_refusal(const Step& step) {
  try {
    return step();
  } catch (const Error& error) {
    throw std::logic_error(std::string("our own output was refused: ") + error.what());
  }
}

/// Takes the input's first byte, to choose among `count` things.
inline std::size_t take_choice(std::string_view& input, std::size_t count) {
  if (input.empty()) return 0;
  const auto choice = static_cast<unsigned char>(input.front());
  input.remove_prefix(1);
  return choice % count;
}

platform::File temporary_file(std::string_view contents);
std::string contents_of(const std::string& path);

}  // namespace crosswarp::fuzz
