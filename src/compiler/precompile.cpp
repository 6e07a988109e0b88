// A step of the build: writes the precompiled standard headers into the folder that it is given.

#include <cstdio>
#include <filesystem>
#include <fstream>

#include "compiler/cuda/front_end.hpp"
#include "compiler/front/clang_run.hpp"
#include "compiler/metal/front_end.hpp"

int main(int count, char** arguments) try {
  using namespace crosswarp;
  if (count != 2) throw std::invalid_argument("usage: crosswarp_precompile FOLDER");
  for (const MathMode mode : {MathMode::safe, MathMode::fast}) {
    const auto write = [&](const char* dialect, const std::string& contents) {
      std::ofstream file;
      file.exceptions(std::ios::failbit | std::ios::badbit);
      file.open(std::filesystem::path(arguments[1]) / front::precompiled_header_name(dialect, mode),
                std::ios::binary);
      file << contents;
      file.close();
    };
    write("metal", metal::precompile_standard_headers(mode));
    write("cuda", cuda::precompile_standard_headers(mode));
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
