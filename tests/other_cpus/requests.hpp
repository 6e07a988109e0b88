// What both ends of a request to another process's compiler need.
#pragma once

#include <fstream>
#include <iterator>
#include <string>

#include "core/compiler_interface.hpp"
#include "runtime/bundle/source_records.hpp"
#include "runtime/cache/archive.hpp"

namespace crosswarp::test {

inline std::string read_all(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

inline void write_all(const std::string& path, const std::string& bytes) {
  std::ofstream(path, std::ios::binary) << bytes;
}

}  // namespace crosswarp::test
