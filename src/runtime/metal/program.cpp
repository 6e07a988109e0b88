#include "runtime/metal/program.hpp"

#include <algorithm>
#include <numeric>

#include "runtime/cache/disk_cache.hpp"
#include "runtime/compiler_library.hpp"
#include "runtime/fail.hpp"
#include "runtime/launch/match_arguments.hpp"
#include "runtime/platform/processor.hpp"

namespace crosswarp::apple {
namespace {

Program compile_program(const LoweredKernel& kernel, const Origin& origin) {
  const platform::DefaultFloatMode float_mode;
  const Compiler& loaded = compiler("a kernel is prepared for metal from its source");
  origin.check_unchanged();
  if (language_of(kernel.signature) == Language::metal) {
    Source source = origin.source;
    source.options.strict = false;
    return loaded.apple_program(source, kernel.signature.name);
  }
  Translation translation =
      loaded.translate(origin.source, {.kernels = {kernel.signature.name}, .for_device = true});
  const Source translated{
      .text = std::move(translation.text),
      .name = origin.source.name,
      .directory = "",
      .options = {.language = Language::metal, .math_mode = origin.source.options.math_mode},
      .headers = Headers()};
  Program program = loaded.apple_program(translated, translation.functions.front());
  program.variables = std::move(translation.variables);
  return program;
}

}  // namespace

Program program_for(const LoweredKernel& kernel, const Origin& origin) {
  if (origin.source.allows_double) {
    fail("Apple's GPUs have no float64; convert the arrays to float32, or name the device 'cpu'");
  }
  const std::string& name = kernel.signature.name;
  Program program = through_disk_cache<Program>(
      key_of("apple", origin.source, origin.dependencies, name),
      [&] { return compile_program(kernel, origin); },
      [](const Program& stored) { return are_unchanged(stored.dependencies); });
  if (program.functions.size() > Outbox::max_members) {
    fail<CompileError>("{}: error: kernel '{}' can launch {} kernels, but the limit on metal is {}",
                       kernel.signature.location, name, program.functions.size(),
                       Outbox::max_members);
  }
  program.kernel.signature.name = name;
  return program;
}

std::vector<std::uint32_t> match_parameters(const Program& program, const Signature& kernel) {
  const std::span<const Parameter> callers = kernel.callers_parameters();
  std::vector<std::uint32_t> matches(callers.size());
  std::iota(matches.begin(), matches.end(), 0);
  for (const std::string& name : program.variables) {
    const auto found = std::ranges::find(kernel.variables, name,
                                         [](const Variable& each) { return each.parameter.name; });
    if (found != kernel.variables.end() && found->parameter.dtype == Dtype::float64) {
      fail<CompileError>(
          "{}: error: kernel '{}' uses the variable '{}', but Metal has no double; use float, or "
          "run this kernel on another device",
          kernel.location, kernel.name, name);
    }
    matches.push_back(found == kernel.variables.end()
                          ? no_parameter
                          : callers.size() + (found - kernel.variables.begin()));
  }
  const auto is_buffer = [&](std::uint32_t match) {
    return match == no_parameter || kernel.parameters[match].kind != ParameterKind::group_memory;
  };
  const std::span<const Parameter> own = program.kernel.signature.callers_parameters();
  if (language_of(kernel) == Language::cuda) {
    // Dynamic shared memory is the caller's last parameter, and the translation's.
    const auto shared = std::ranges::find_if_not(matches, is_buffer);
    if (shared != matches.end()) std::rotate(shared, shared + 1, matches.end());
    // Only one of the two may have found that the kernel never uses its dynamic shared memory.
    if (!own.empty() && own.back().kind == ParameterKind::group_memory) {
      if (std::ranges::all_of(matches, is_buffer)) matches.push_back(no_parameter);
    } else {
      std::erase_if(matches, std::not_fn(is_buffer));
    }
    if (matches.size() == own.size()) return matches;
    fail<CompileError>("{}: internal error: the translation of '{}' has {} parameters, not {}",
                       kernel.location, kernel.name, own.size(), matches.size());
  }
  const auto is_alike = [](const Parameter& a, const Parameter& b) {
    return a.kind == b.kind && a.element_bytes == b.element_bytes && a.dtype == b.dtype;
  };
  if (std::ranges::equal(own, callers, is_alike)) return matches;
  fail<CompileError>(
      "{}: error: kernel '{}' has other parameters without __CROSSWARP__, which Apple's compiler "
      "does not define; give it the same ones",
      kernel.location, kernel.name);
}

}  // namespace crosswarp::apple
