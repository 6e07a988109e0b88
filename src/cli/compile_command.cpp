#include "cli/commands.hpp"
#include "cli/errors.hpp"
#include "cli/numbers.hpp"
#include "cli/output.hpp"
#include "cli/source.hpp"

namespace crosswarp::cli {
namespace {

std::vector<Size3> group_sizes(const CompileCommandOptions& options) {
  std::vector<Size3> sizes;
  sizes.reserve(options.group_sizes.size());
  for (const std::string& text : options.group_sizes)
    sizes.push_back(parse_size("--group-size", text));
  return sizes;
}

std::string bundle_of(const CompileCommandOptions& options) {
  BundleOptions bundle{.group_sizes = group_sizes(options)};
  if (!options.targets.empty()) bundle.targets = options.targets;
  const Module module = load_source(options.source);
  bundle.kernels = chosen_kernels(module, options.source);
  try {
    return module.bundle(bundle);
  } catch (const CompileError& error) {
    if (bundle.kernels.size() == 1) throw;
    throw CompileError(fmt::format(
        "{}\n  hint: to leave a kernel out, name the others with --kernel", trimmed(error.what())));
  }
}

std::string listing_target(const CompileCommandOptions& options) {
  if (options.targets.size() > 1 || options.group_sizes.size() > 1) {
    refuse("--emit {} takes one --target and one --group-size; only a bundle holds several",
           options.emit);
  }
  const std::string target = options.targets.empty() ? "cpu" : options.targets.front();
  if (options.emit == "ptx" && target == "cpu")
    refuse("--emit ptx needs a target such as --target sm_90");
  return target;
}

std::string listing_of(const CompileCommandOptions& options) {
  const std::string target = listing_target(options);
  const CodeFormat format = options.emit == "llvm" ? CodeFormat::llvm : CodeFormat::assembly;
  const char* comment = format == CodeFormat::llvm ? ";" : target == "cpu" ? "#" : "//";
  std::optional<Size3> group_size;
  for (const Size3& size : group_sizes(options)) group_size = size;

  const Module module = load_source(options.source);
  const std::vector<std::string> names = chosen_kernels(module, options.source);
  std::string code;
  for (const std::string& name : names) {
    if (names.size() > 1) code += fmt::format("{} kernel {}\n", comment, name);
    code += module[name].code(format, group_size, target);
  }
  return code;
}

}  // namespace

void compile_command(const CompileCommandOptions& options) {
  const std::string& emit = options.emit;
  if (emit != "bundle" && emit != "ptx" && emit != "llvm" && emit != "asm")
    refuse("--emit {}: expected bundle, ptx, llvm or asm", emit);
  if (emit == "bundle" && !options.output) refuse("a bundle needs a file: give -o OUT");
  const Destination destination = checked_destination(options.output.value_or("-"), options.source);
  const std::string bytes = emit == "bundle" ? bundle_of(options) : listing_of(options);
  write_outputs({{destination, {bytes}}});
}

}  // namespace crosswarp::cli
