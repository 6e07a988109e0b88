#include "cli/commands.hpp"
#include "cli/errors.hpp"
#include "cli/output.hpp"
#include "cli/source.hpp"
#include "crosswarp/translate.hpp"

namespace crosswarp::cli {

void translate_command(const TranslateCommandOptions& options) {
  const SourceOptions& source = options.source;
  if (options.to != "metal") refuse("--to {}: expected metal", options.to);
  if (source.file.ends_with(".metal"))
    refuse("'{}' is Metal already; give a .cu file", source.file);
  const CompileOptions compiling = checked_options(source);
  const Destination destination = checked_destination(options.output.value_or("-"), source);
  const std::string text = translate_file(source.file, {.kernels = source.kernels,
                                                        .defines = compiling.defines,
                                                        .include_dirs = compiling.include_dirs,
                                                        .narrow_double = options.narrow_double});
  write_outputs({{destination, {text}}});
}

}  // namespace crosswarp::cli
