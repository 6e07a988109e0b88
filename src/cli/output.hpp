// Writing to standard output and to files. A failed write throws Error.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace crosswarp::cli {

// Call first. By default, a closed pipe or a file size limit kills the process.
void report_write_failures_as_errors();

// Gives false if the reader has closed the pipe, which is no failure: `head` does it.
bool try_print(std::string_view text);
inline void print(std::string_view text) { try_print(text); }

// A place to write: a file, a pipe or device, or "-" for standard output.
class Destination {
 public:
  // Refuses a place that cannot be written, so that this is known before any work is done.
  explicit Destination(std::string name);

  const std::string& name() const { return name_; }
  bool is_standard_output() const { return name_ == "-" || name_ == "/dev/stdout"; }

  // The regular file to replace, with links followed. Empty for any other kind of place.
  const std::filesystem::path& file() const { return file_; }

 private:
  std::string name_;
  std::filesystem::path file_;
};

struct Output {
  Destination destination;
  std::vector<std::string_view> pieces;
};

// No file is replaced until all have been written in full.
void write_outputs(const std::vector<Output>& outputs);

}  // namespace crosswarp::cli
