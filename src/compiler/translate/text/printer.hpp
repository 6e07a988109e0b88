#pragma once

#include <string>
#include <vector>

#include "compiler/translate/text/macros.hpp"

namespace crosswarp::translation {

struct Printed {
  std::string heading;  ///< The comments at the top of the main file.
  std::string text;
  std::string
      numbered;  ///< The same text, with `#line` directives for the lines that it came from.
};

/// Writes the entries with the comments and spaces that stood before their words, and with the
/// macros that they use. An entry may come more than once.
Printed print(const Words& words, const std::vector<Item>& items, std::vector<Entry> entries);

}  // namespace crosswarp::translation
