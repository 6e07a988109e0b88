#include <fmt/ranges.h>

#include <CLI/CLI.hpp>

#include "cli/commands.hpp"
#include "cli/errors.hpp"
#include "cli/output.hpp"
#include "crosswarp/crosswarp.hpp"

namespace crosswarp::cli {
namespace {

constexpr const char* overview_footer = R"(Example:
  crosswarp run inverse_sqrt.metal scale=1,10,100 n=3 --total-threads 3 --print scale

'crosswarp SUBCOMMAND --help' lists a subcommand's options.
Exit status: 0 on success, 1 for a compile error, a kernel fault or a failed write,
2 for a wrong call.)";

constexpr const char* run_footer =
    R"(Each VALUE takes the type of its parameter ('crosswarp info FILE' lists them):
  3  -0.5  true   a number
  1,10,100        a list
  FILE.npy        a NumPy array
  zeros:N         N elements, all 0
  iota:N          N elements that count 0, 1, 2, ...
  random:N        N elements: floats in [0, 1), or integers in [0, N)
  null            a null pointer
A NAME may also be a __device__ or __constant__ variable.

Example:
  crosswarp run scale.metal x=random:1000 y=zeros:1000 a=2.5 --total-threads 1000 --save y=y.npy)";

constexpr const char* image_footer =
    R"(The expression, or block of statements, is Metal. It gives a float, a float3 or a float4, from:
  pixel, at(dx, dy)             float4 RGBA, from 0 to 1
  x, y, width, height, radius   ints

Example:
  crosswarp image in.png out.jpg --expr '(at(-1, 0) + pixel + at(1, 0)) / 3' --radius 1)";

constexpr const char* size_form = "X[,Y[,Z]]";

// An option that may be repeated, with one value each time, so that NAME=VALUE can follow it.
CLI::Option* add_repeated(CLI::App& app, const std::string& name, std::vector<std::string>& values,
                          const std::string& form, const std::string& help) {
  return app.add_option(name, values, help)->type_name(form)->allow_extra_args(false);
}

CLI::Option* add_optional(CLI::App& app, const std::string& name, std::optional<std::string>& value,
                          const std::string& form, const std::string& help) {
  return app
      .add_option_function<std::string>(
          name, [&value](const std::string& text) { value = text; }, help)
      ->type_name(form);
}

void add_source(CLI::App& app, SourceOptions& source, const std::string& kernel_help) {
  app.add_option("FILE", source.file, "A .metal or .cu file, or a bundle")
      ->required()
      ->type_name("");
  add_repeated(app, "--kernel", source.kernels, "NAME", kernel_help);
  const std::string group = "Compiling";
  add_repeated(app, "-D,--define", source.defines, "NAME[=TEXT]", "Define a macro")->group(group);
  add_repeated(app, "-I,--include-dir", source.include_dirs, "DIR", "Search DIR for included files")
      ->group(group);
  add_repeated(app, "--constant", source.constants, "NAME=NUMBER",
               "Set a function constant, by name or index")
      ->group(group);
  add_optional(app, "--language", source.language, "LANGUAGE",
               "metal or cuda (default: by the file's name)")
      ->group(group);
  app.add_option("--math-mode", source.math_mode, "safe (default), relaxed or fast")
      ->type_name("MODE")
      ->group(group);
  app.add_flag("--strict", source.strict, "Refuse Metal code that would fail on a Mac")
      ->group(group);
}

void add_device(CLI::App& app, std::string& device) {
  app.add_option("--device", device, "Default: CROSSWARP_DEVICE, else the best one present")
      ->type_name("DEVICE");
}

void add_run(CLI::App& app, RunOptions& options) {
  CLI::App& run = *app.add_subcommand("run", "Run a kernel")->footer(run_footer);
  add_source(run, options.source,
             "Which kernel, if the file has several; 'name<float, 4>' for a template");
  run.add_option("NAME=VALUE", options.values, "A value for each parameter")->type_name("");
  add_optional(run, "--total-threads", options.total_threads, size_form,
               "Run this many threads; for CUDA, whole blocks that cover them");
  add_optional(run, "--groups", options.groups, size_form,
               "Or run this many whole groups (blocks)");
  add_optional(run, "--group-size", options.group_size, size_form,
               "Threads in a group (default: chosen for the kernel)");
  run.add_option("--shared-bytes", options.shared_bytes,
                 "Size of extern __shared__, or of each threadgroup parameter")
      ->type_name("BYTES");
  add_repeated(run, "--print", options.prints, "NAME",
               "Print a parameter or variable after the run")
      ->delimiter(',');
  add_repeated(run, "--save", options.saves, "NAME=FILE.npy", "Save one after the run");
  add_device(run, options.device);
  run.add_flag("--time", options.time, "Print the kernel's time, without compiling");
  run.add_flag("--check", options.check, "Look for races, stray accesses and the like");
  run.add_flag("--json", options.json, "Print the checker's findings as JSON");
  add_repeated(run, "--suppress", options.suppress, "FILE:LINE", "Drop the findings at this line");
  run.add_flag("--no-guards", options.no_guards, "Do not keep accesses within their arrays");
  run.add_option("--time-limit", options.time_limit, "Stop the kernel after this long")
      ->type_name("SECONDS");
  run.callback([&options] { run_command(options); });
}

void add_info(CLI::App& app, InfoOptions& options) {
  CLI::App& info =
      *app.add_subcommand("info", "List a file's kernels: parameters, limits and slow lines")
           ->footer("");
  add_source(info, options.source, "Only this kernel; may be repeated");
  add_device(info, options.device);
  add_optional(info, "--group-size", options.group_size, size_form,
               "For the slow lines (default: the best size)");
  info.add_flag("--json", options.json, "Print JSON");
  info.callback([&options] { info_command(options); });
}

void add_compile(CLI::App& app, CompileCommandOptions& options) {
  CLI::App& compile =
      *app.add_subcommand("compile",
                          "Write a bundle that runs without the compiler, or code to read")
           ->footer("");
  add_source(compile, options.source, "Only this kernel; may be repeated");
  add_repeated(compile, "--target", options.targets, "TARGET",
               "cpu (default: this machine's processor), sm_90, ...; may be repeated")
      ->delimiter(',');
  compile.add_option("--emit", options.emit, "bundle (default), ptx, llvm or asm")
      ->type_name("FORMAT");
  add_repeated(compile, "--group-size", options.group_sizes, size_form,
               "A group size to make fast code for; may be repeated");
  add_optional(compile, "-o,--output", options.output, "OUT",
               "Needed for a bundle; else the default is standard output");
  compile.callback([&options] { compile_command(options); });
}

void add_translate(CLI::App& app, TranslateCommandOptions& options) {
  CLI::App& translate = *app.add_subcommand("translate", "Write CUDA kernels as Metal")->footer("");
  SourceOptions& source = options.source;
  translate.add_option("FILE", source.file, "A .cu file")->required()->type_name("");
  translate.add_option("--to", options.to, "metal (default)")->type_name("LANGUAGE");
  add_repeated(translate, "--kernel", source.kernels, "NAME",
               "Only this kernel, or 'name<float, 4>'; may be repeated");
  add_repeated(translate, "-D,--define", source.defines, "NAME[=TEXT]", "Define a macro");
  add_repeated(translate, "-I,--include-dir", source.include_dirs, "DIR",
               "Search DIR for included files");
  translate.add_flag("--narrow-double", options.narrow_double, "Make each double a float");
  add_optional(translate, "-o,--output", options.output, "OUT", "Default: standard output");
  translate.callback([&options] { translate_command(options); });
}

void add_image(CLI::App& app, ImageOptions& options) {
  CLI::App& image = *app.add_subcommand("image", "Run an expression on each pixel of an image")
                         ->footer(image_footer);
  image.add_option("IN", options.input, "A PNG, JPEG, TIFF or WebP file")
      ->required()
      ->type_name("");
  image.add_option("OUT", options.output, "Its extension gives the format; it may be IN")
      ->required()
      ->type_name("");
  image.add_option("NAME=NUMBER", options.numbers, "Floats that the expression may name")
      ->type_name("");
  add_optional(image, "--expr", options.expression, "EXPRESSION", "What each pixel becomes");
  add_optional(image, "--expr-file", options.expression_file, "FILE", "Or read it from a file");
  add_optional(image, "--radius", options.radius, "N",
               "The farthest that at() reaches (default 0)");
  image.add_option("--edge", options.edge, "clamp (default), zero or mirror")->type_name("RULE");
  image.add_option("--channels", options.channels, "auto (default), grey, grey-alpha, rgb or rgba")
      ->type_name("CHANNELS");
  add_optional(image, "--quality", options.quality, "N",
               "1 to 100, for JPEG and WebP (default 85)");
  add_optional(image, "--compression", options.compression, "N",
               "0 to 9, for PNG and TIFF (default 6)");
  add_optional(image, "--page", options.page, "N", "Which page or frame to read, from 0");
  add_optional(image, "--max-pixels", options.max_pixels, "N",
               "Refuse a larger file (default 2e9)");
  add_device(image, options.device);
  image.add_flag("-q,--quiet", options.quiet, "Show no progress bar");
  image.callback([&options] { image_command(options); });
}

void add_devices(CLI::App& app, bool& json) {
  CLI::App& devices =
      *app.add_subcommand("devices", "List the devices and their limits")->footer("");
  devices.add_flag("--json", json, "Print JSON");
  devices.callback([&json] { devices_command(json); });
}

void add_cache(CLI::App& app) {
  CLI::App& cache =
      *app.add_subcommand("cache", "Show or clear the cache of compiled kernels")->footer("");
  cache.add_subcommand("info", "Show its folder and size");
  cache.add_subcommand("clear", "Delete its entries");
  cache.callback([&cache] {
    if (cache.got_subcommand("info")) return cache_info_command();
    if (cache.got_subcommand("clear")) return cache_clear_command();
    refuse("expected 'cache info' or 'cache clear'");
  });
}

void check_subcommand(const CLI::App& app, std::string_view word) {
  if (word.starts_with('-')) return;
  std::vector<std::string> names;
  for (const CLI::App* subcommand : app.get_subcommands({})) {
    if (subcommand->get_name() == word) return;
    names.push_back(subcommand->get_name());
  }
  refuse("'{}' is not a subcommand; expected one of {}", word, fmt::join(names, ", "));
}

}  // namespace

void dispatch(int argc, const char* const* argv) {
  CLI::App app("Runs Metal and CUDA kernels.", "crosswarp");
  app.set_version_flag("--version", fmt::format("crosswarp {}", version()), "Print the version");
  app.footer(overview_footer)->require_subcommand(0, 1);
  app.get_formatter()->column_width(36);
  RunOptions run;
  InfoOptions info;
  CompileCommandOptions compile;
  TranslateCommandOptions translate;
  ImageOptions image;
  bool devices_json = false;
  add_run(app, run);
  add_info(app, info);
  add_compile(app, compile);
  add_translate(app, translate);
  add_image(app, image);
  add_devices(app, devices_json);
  add_cache(app);

  if (argc > 1) check_subcommand(app, argv[1]);
  try {
    app.parse(argc, argv);
  } catch (const CLI::CallForVersion& request) {
    return print(fmt::format("{}\n", request.what()));
  } catch (const CLI::CallForHelp&) {
    return print(app.help());
  } catch (const CLI::ParseError& error) {
    const auto chosen = app.get_subcommands();
    refuse("{}\n  hint: 'crosswarp {}--help' lists the options", error.what(),
           chosen.empty() ? "" : chosen.front()->get_name() + " ");
  }
  if (app.get_subcommands().empty()) refuse("expected a subcommand\n\n{}", app.help());
}

}  // namespace crosswarp::cli
