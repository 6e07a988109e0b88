#include "cli/source.hpp"

#include <cstdlib>
#include <filesystem>

#include "cli/errors.hpp"
#include "cli/numbers.hpp"
#include "crosswarp/device.hpp"

namespace crosswarp::cli {
namespace {

namespace fs = std::filesystem;

MathMode math_mode_named(std::string_view name) {
  if (name == "safe") return MathMode::safe;
  if (name == "relaxed") return MathMode::relaxed;
  if (name == "fast") return MathMode::fast;
  refuse("--math-mode {}: expected safe, relaxed or fast", name);
}

std::optional<Language> language_named(const std::optional<std::string>& name) {
  if (!name) return std::nullopt;
  if (name == "metal") return Language::metal;
  if (name == "cuda") return Language::cuda;
  refuse("--language {}: expected metal or cuda", *name);
}

CompileOptions compile_options(const SourceOptions& source) {
  CompileOptions options{.language = language_named(source.language),
                         .math_mode = math_mode_named(source.math_mode),
                         .strict = source.strict};
  for (const std::string& define : source.defines) {
    auto [name, text] = split_assignment(
        define.find('=') == std::string::npos ? define + "=1" : define, "-D NAME[=TEXT]");
    options.defines[name] = std::move(text);
  }
  for (const std::string& directory : source.include_dirs) {
    std::error_code ignored;
    if (!fs::is_directory(directory, ignored)) refuse("-I {}: there is no such folder", directory);
    options.include_dirs.emplace_back(directory);
  }
  for (const std::string& constant : source.constants) {
    const auto assignment = split_assignment(constant, "--constant NAME=NUMBER");
    const Scalar value =
        in_context("--constant " + constant, [&] { return parse_number(assignment.second); });
    if (!options.constants.emplace(assignment.first, value).second)
      refuse("--constant {} is given twice", assignment.first);
  }
  return options;
}

}  // namespace

CompileOptions checked_options(const SourceOptions& options) {
  const fs::path file = options.file;
  std::error_code error;
  const fs::file_status status = fs::status(file, error);
  if (fs::is_directory(status)) error = std::make_error_code(std::errc::is_a_directory);
  if (error) refuse("cannot read '{}': {}", options.file, error.message());
  return compile_options(options);
}

Module load_source(const SourceOptions& options) {
  return load(options.file, checked_options(options));
}

std::vector<std::string> chosen_kernels(const Module& module, const SourceOptions& options) {
  if (!options.kernels.empty()) return options.kernels;
  if (module.kernel_names().empty()) {
    refuse(
        "'{}' has no kernel\n  hint: name a template with its arguments, as in --kernel "
        "'scale<float>'",
        options.file);
  }
  return module.kernel_names();
}

std::string chosen_device(const std::string& named) {
  if (!named.empty()) return named;
  const char* from_environment = std::getenv("CROSSWARP_DEVICE");
  if (from_environment != nullptr && *from_environment != '\0') return {};
  return devices().front().name;
}

Destination checked_destination(const std::string& name, const SourceOptions& options) {
  Destination destination(name);
  std::error_code ignored;
  if (fs::equivalent(destination.file(), options.file, ignored)) {
    refuse("'{}' is the source file; name another file to write", name);
  }
  return destination;
}

std::pair<std::string, std::string> split_assignment(std::string_view text, std::string_view form) {
  const std::size_t equals = text.find('=');
  const std::string_view name = trimmed(text.substr(0, equals));
  if (equals == std::string_view::npos || name.empty())
    refuse("expected {}, but got '{}'", form, text);
  return {std::string(name), std::string(text.substr(equals + 1))};
}

}  // namespace crosswarp::cli
