#include "cli/commands.hpp"
#include "cli/errors.hpp"
#include "cli/numbers.hpp"
#include "cli/output.hpp"
#include "cli/source.hpp"

namespace crosswarp::cli {
namespace {

CodeFormat format_named(std::string_view name) {
  if (name == "llvm") return CodeFormat::llvm;
  if (name == "asm") return CodeFormat::assembly;
  if (name == "bundle" || name == "ptx") {
    refuse("this version cannot emit {}; give --emit llvm or --emit asm",
           name == "ptx" ? "PTX" : "a bundle");
  }
  refuse("--emit {}: expected llvm or asm", name);
}

}  // namespace

void compile_command(const CompileCommandOptions& options) {
  if (options.target != "cpu")
    refuse("--target {}: this version compiles only for cpu", options.target);
  const CodeFormat format = format_named(options.emit);
  std::optional<Size3> group_size;
  if (options.group_size) group_size = parse_size("--group-size", *options.group_size);
  const Destination destination = checked_destination(options.output, options.source);

  const Module module = load_source(options.source);
  const std::vector<std::string> names = chosen_kernels(module, options.source);
  std::string code;
  for (const std::string& name : names) {
    if (names.size() > 1)
      code += fmt::format("{} kernel {}\n", format == CodeFormat::llvm ? ";" : "#", name);
    code += module[name].code(format, group_size);
  }
  write_outputs({{destination, {code}}});
}

}  // namespace crosswarp::cli
