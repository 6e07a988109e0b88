#include "fuzz/harness.hpp"

#include <unistd.h>

#include <cstdio>
#include <fstream>
#include <sstream>

namespace crosswarp::fuzz {

platform::File temporary_file(std::string_view contents) {
  std::FILE* stream = std::tmpfile();
  require(stream != nullptr, "a temporary file can be made");
  platform::File file(dup(fileno(stream)));
  std::fclose(stream);
  require(file.write_all(contents) && lseek(file.descriptor(), 0, SEEK_SET) == 0,
          "a temporary file can be written");
  return file;
}

std::string contents_of(const std::string& path) {
  std::ostringstream contents;
  require(bool(contents << std::ifstream(path).rdbuf()), "a seed's file can be read");
  return contents.str();
}

}  // namespace crosswarp::fuzz
