// libFuzzer's side of the harnesses: fuzzer FOLDER [libFuzzer's options]. The folder keeps the
// inputs, and its name is that of the harness.
#include <fmt/core.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "fuzz/harness.hpp"

namespace {

crosswarp::fuzz::Harness chosen;

}  // namespace

extern "C" int LLVMFuzzerInitialize(int* argc, char*** argv) {
  const std::filesystem::path folder = *argc > 1 ? (*argv)[1] : "";
  std::string names;
  for (const crosswarp::fuzz::Harness& harness : crosswarp::fuzz::harnesses()) {
    names += fmt::format(" {}", harness.name);
    if (folder.filename() != harness.name) continue;
    chosen = harness;
    std::filesystem::create_directories(folder);
    int count = 0;
    for (const std::string& seed : harness.seeds()) {
      std::ofstream(folder / fmt::format("seed-{}", count++)) << seed;
    }
    return 0;
  }
  fmt::print(stderr, "usage: fuzzer FOLDER [OPTION...], where the folder's name is one of:{}\n",
             names);
  std::exit(2);
}

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  chosen.accepts({data, size});
  return 0;
}
