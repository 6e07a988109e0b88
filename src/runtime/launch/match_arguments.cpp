#include "runtime/launch/match_arguments.hpp"

#include <algorithm>

#include "runtime/fail.hpp"

namespace crosswarp {
namespace {

bool is_optional(const Parameter& parameter) {
  return parameter.kind == ParameterKind::group_memory;
}

/// CUDA's dynamic shared memory is no parameter in the source.
std::span<const Parameter> parameters_by_position(const Signature& signature) {
  const std::span<const Parameter> parameters = signature.callers_parameters();
  const bool is_hidden = language_of(signature) == Language::cuda && !parameters.empty() &&
                         is_optional(parameters.back());
  return parameters.first(parameters.size() - is_hidden);
}

std::string describe_parameters(const Signature& signature) {
  std::vector<std::string> parts;
  for (const Parameter& parameter : parameters_by_position(signature)) {
    parts.push_back(fmt::format("{} {}", parameter.type, parameter.name));
  }
  return fmt::format("({})", fmt::join(parts, ", "));
}

[[noreturn]] void refuse_count(const Signature& signature, std::size_t count,
                               std::string_view detail) {
  const std::span<const Parameter> parameters = parameters_by_position(signature);
  const std::size_t most = parameters.size();
  const std::size_t fewest = most - std::ranges::count_if(parameters, is_optional);
  fail("kernel '{}' takes {}{} argument{} {}, but got {}{}", signature.name,
       fewest == most ? "" : fmt::format("{} to ", fewest), most, most == 1 ? "" : "s",
       describe_parameters(signature), count, detail);
}

std::string_view hint_for_unknown(std::string_view name) {
  if (name == "shared_memory" || name == "shared_mem") {
    return "\n  hint: give the size of dynamic group memory as shared_bytes";
  }
  if (name != "grid" && name != "threadgroup" && name != "block" && name != "blocks") return "";
  return "\n  hint: give the launch's sizes as total_threads or groups, and group_size";
}

void match_names(const Signature& signature, std::span<const Argument> arguments,
                 std::span<const Argument*> matched) {
  const std::span<const Parameter> parameters = signature.callers_parameters();
  for (const Argument& argument : arguments) {
    if (argument.name.empty()) {
      fail("kernel '{}': an argument given by position follows the named argument '{}'",
           signature.name, arguments.front().name);
    }
    const auto found = std::ranges::find(parameters, argument.name, &Parameter::name);
    if (found == parameters.end()) {
      fail("kernel '{}' has no parameter '{}'; it takes {}{}", signature.name, argument.name,
           describe_parameters(signature), hint_for_unknown(argument.name));
    }
    const Argument*& slot = matched[found - parameters.begin()];
    if (slot) fail("kernel '{}': parameter '{}' was given twice", signature.name, argument.name);
    slot = &argument;
  }
}

}  // namespace

void match_arguments(const Signature& signature, std::span<const Argument> arguments,
                     std::span<const Argument*> matched) {
  const std::span<const Parameter> parameters = parameters_by_position(signature);
  std::size_t positional = 0;
  while (positional < arguments.size() && arguments[positional].name.empty()) ++positional;
  match_names(signature, arguments.subspan(positional), matched);

  auto spare = static_cast<std::ptrdiff_t>(positional);
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    if (!matched[i] && !is_optional(parameters[i])) --spare;
  }
  std::size_t next = 0;
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    const Parameter& parameter = parameters[i];
    if (is_optional(parameter) && (matched[i] || spare-- <= 0)) continue;
    if (next < positional) {
      if (matched[i]) {
        fail("kernel '{}': parameter '{}' was given twice, by position and by name", signature.name,
             parameter.name);
      }
      matched[i] = &arguments[next++];
    } else if (!matched[i]) {
      refuse_count(signature, arguments.size(), fmt::format(": '{}' is missing", parameter.name));
    }
  }
  if (next < positional) refuse_count(signature, arguments.size(), "");
}

}  // namespace crosswarp
