// The subcommands. Each takes its options as they were typed, and throws on failure.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace crosswarp::cli {

struct SourceOptions {
  std::string file;
  std::vector<std::string> kernels;
  std::optional<std::string> language;
  std::vector<std::string> defines;
  std::vector<std::string> include_dirs;
  std::vector<std::string> constants;
  std::string math_mode = "safe";
  bool strict = false;
};

struct RunOptions {
  SourceOptions source;
  std::optional<std::string> total_threads;
  std::optional<std::string> groups;
  std::optional<std::string> group_size;
  std::string shared_bytes = "0";
  std::vector<std::string> values;
  std::vector<std::string> prints;
  std::vector<std::string> saves;
  std::string device;
  bool check = false;
  bool no_guards = false;
  double time_limit = 0;
  std::vector<std::string> suppress;
  bool json = false;
  bool time = false;
};

struct InfoOptions {
  SourceOptions source;
  std::string device;
  std::optional<std::string> group_size;
  bool json = false;
};

struct CompileCommandOptions {
  SourceOptions source;
  std::vector<std::string> targets;
  std::string emit = "bundle";
  std::vector<std::string> group_sizes;
  std::optional<std::string> output;
};

struct TranslateCommandOptions {
  SourceOptions source;
  std::string to = "metal";
  bool narrow_double = false;
  std::optional<std::string> output;
};

struct ImageOptions {
  std::string input;
  std::string output;
  std::optional<std::string> expression;
  std::optional<std::string> expression_file;
  std::vector<std::string> numbers;
  std::optional<std::string> radius;
  std::string edge = "clamp";
  std::string channels = "auto";
  std::optional<std::string> quality;
  std::optional<std::string> compression;
  std::optional<std::string> page;
  std::optional<std::string> max_pixels;
  std::string device;
  bool quiet = false;
};

void run_command(const RunOptions& options);
void compile_command(const CompileCommandOptions& options);
void translate_command(const TranslateCommandOptions& options);
void image_command(const ImageOptions& given);
void info_command(const InfoOptions& options);
void devices_command(bool json);
void cache_info_command();
void cache_clear_command();

// Parses the command line and runs what it names.
void dispatch(int argc, const char* const* argv);

}  // namespace crosswarp::cli
