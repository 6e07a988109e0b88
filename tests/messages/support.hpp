#pragma once

#include <sstream>
#include <string>
#include <vector>

#include "support/arrays.hpp"
#include "support/kernels.hpp"

namespace crosswarp::test {

/// The kernel `parent` of a CUDA source.
inline Kernel cuda_parent(const std::string& source) {
  return compile(source, {.language = Language::cuda})["parent"];
}

inline std::string printed_by(const Kernel& kernel, std::initializer_list<Argument> arguments,
                              LaunchOptions options = {.groups = 1, .group_size = 1}) {
  std::string text;
  options.print = [&](std::string_view part) { text += part; };
  kernel(arguments, options);
  return text;
}

inline std::vector<std::string> lines_of(const std::string& text) {
  std::vector<std::string> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

}  // namespace crosswarp::test
