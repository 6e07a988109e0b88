// A step of the build: writes the precompiled standard headers into the folder that it is given.

#include <cstdio>
#include <filesystem>
#include <fstream>

#include "compiler/metal/clang_run.hpp"
#include "compiler/metal/front_end.hpp"

int main(int count, char** arguments) try {
  using crosswarp::MathMode;
  if (count != 2) throw std::invalid_argument("usage: crosswarp_precompile FOLDER");
  for (const MathMode mode : {MathMode::safe, MathMode::fast}) {
    const std::string contents = crosswarp::metal::precompile_standard_headers(mode);
    std::ofstream file;
    file.exceptions(std::ios::failbit | std::ios::badbit);
    file.open(std::filesystem::path(arguments[1]) / crosswarp::metal::precompiled_header_name(mode),
              std::ios::binary);
    file << contents;
    file.close();
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
