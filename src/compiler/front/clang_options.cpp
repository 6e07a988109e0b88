#include "compiler/front/clang_options.hpp"

#include <fmt/core.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Regex.h>

#include "compiler/front/limits.hpp"
#include "compiler/ir/refusal.hpp"
#include "crosswarp/error.hpp"

namespace crosswarp::front {

std::vector<std::string> clang_arguments(const Source& source, const Dialect& dialect,
                                         bool has_precompiled_header) {
  const CompileOptions& options = source.options;
  // clang-format off
  std::vector<std::string> arguments = {
      // The language.
      "-triple=unknown-unknown-unknown", "-std=c++23", "-fdeclspec", "-fno-char8_t",
      "-fno-rtti", "-fno-builtin", "-fno-threadsafe-statics", "-fpch-instantiate-templates",
      "-disable-pragma-debug-crash",
      // What C++ leaves undefined, and kernels rely on.
      "-fwrapv", "-fwrapv-pointer", "-relaxed-aliasing", "-fno-finite-loops", "-fno-strict-return",
      "-fno-strict-float-cast-overflow", "-no-enable-noundef-analysis",
      // Code that is ready for optimising, with lines.
      "-O1", "-disable-llvm-passes", "-disable-lifetime-markers", 
      "-debug-info-kind=line-tables-only", "-fdebug-compilation-dir=/",
      // Not the errors that the languages' older C++ lets through.
      "-Wno-c++11-narrowing", "-Wno-static-float-init", "-Wno-register",
      "-Wno-invalid-constexpr", "-Wno-enum-enum-conversion", "-Wno-reserved-user-defined-literal",
      "-Wno-missing-template-arg-list-after-template-kw",
      fmt::format("-ftemplate-depth={}", max_template_depth),
      fmt::format("-fconstexpr-depth={}", max_constexpr_depth),
      fmt::format("-fconstexpr-steps={}", max_constexpr_steps), "-fbracket-depth",
      std::to_string(max_bracket_depth),
      "-nostdsysteminc", "-nobuiltininc"};
  // clang-format on
  if (options.strict) {
    arguments.insert(arguments.end(), {"-Wpre-c++20-compat", "-Wpre-c++23-compat",
                                       "-Wc++11-narrowing", "-Wno-error=c++11-narrowing"});
  } else {
    arguments.emplace_back("-w");
  }
  arguments.insert(arguments.end(), dialect.arguments.begin(), dialect.arguments.end());
  // Our headers come before the user's.
  for (const char* folder : dialect.include_folders) {
    arguments.push_back(fmt::format("-I{}{}", ir::library_root, folder));
  }
  for (const auto& directory : options.include_dirs) arguments.push_back("-I" + directory.string());
  arguments.push_back(fmt::format("-I{}", ir::library_root));
  if (!source.directory.empty()) arguments.push_back("-iquote" + source.directory);
  if (has_precompiled_header) arguments.emplace_back("-undef");

  // Even fast code keeps infinities and NaNs: kernels that start a maximum at -INFINITY work in
  // that mode on Apple's GPUs, and would be undefined to LLVM.
  if (options.math_mode == MathMode::safe) {
    arguments.insert(arguments.end(), {"-ffp-contract=on", "-D__CW_FAST_MATH__=0"});
  } else {
    arguments.insert(arguments.end(),
                     {"-ffp-contract=fast-honor-pragmas", "-mreassociate", "-freciprocal-math",
                      "-fno-signed-zeros", "-D__CW_FAST_MATH__=1"});
  }
  if (options.math_mode == MathMode::fast) arguments.emplace_back("-fapprox-func");
  return arguments;
}

std::string macro_definitions(const Source& source) {
  std::string text = "#line 1 \"<defines>\"\n";
  // Not an argument to Clang: the relaxed mode shares the fast mode's precompiled header.
  if (source.options.math_mode == MathMode::fast) text.insert(0, "#define __FAST_MATH__ 1\n");
  if (source.options.strict) text.insert(0, "#undef __CROSSWARP__\n");
  for (const auto& [name, value] : source.options.defines) {
    if (!llvm::Regex(R"(^[A-Za-z_][A-Za-z0-9_]*(\([A-Za-z0-9_,. ]*\))?$)").match(name)) {
      throw CompileError(fmt::format("{}: error: '{}' cannot be defined: it is not an identifier",
                                     source.name, name));
    }
    if (value.find_first_of("\r\n") != std::string::npos ||
        llvm::StringRef(value).rtrim().ends_with("\\")) {
      throw CompileError(fmt::format("{}: error: the value of the define '{}' must be one line",
                                     source.name, name));
    }
    text += fmt::format("#define {} {}\n", name, value);
  }
  return text;
}

}  // namespace crosswarp::front
