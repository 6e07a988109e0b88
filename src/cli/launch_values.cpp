#include "cli/launch_values.hpp"

#include <algorithm>

#include "cli/errors.hpp"
#include "cli/numbers.hpp"
#include "cli/source.hpp"

namespace crosswarp::cli {
namespace {

using Texts = std::map<std::string, std::string>;

std::string declaration(const Parameter& parameter) {
  return fmt::format("\n  {} {}", parameter.type, parameter.name);
}

const Parameter* find_named(const std::vector<Parameter>& parameters, const std::string& name) {
  const auto found = std::ranges::find(parameters, name, &Parameter::name);
  return found == parameters.end() ? nullptr : &*found;
}

// A parameter hides a variable, as it does in the source.
const Parameter& parameter_named(const KernelInfo& info, const std::string& name) {
  if (const Parameter* parameter = find_named(info.parameters, name)) return *parameter;
  if (const Parameter* variable = find_named(info.variables, name)) return *variable;
  std::string listing = info.parameters.empty() ? " none" : ":";
  for (const Parameter& parameter : info.parameters) listing += declaration(parameter);
  if (!info.variables.empty()) listing += "\nand it uses the variables:";
  for (const Parameter& variable : info.variables) listing += declaration(variable);
  refuse("kernel '{}' has no parameter '{}'; it takes{}", info.name, name, listing);
}

bool is_null(std::string_view text) { return trimmed(text) == "null"; }

Texts value_texts(const KernelInfo& info, const std::vector<std::string>& assignments) {
  Texts texts;
  for (const std::string& assignment : assignments) {
    auto [name, text] = split_assignment(assignment, "NAME=VALUE (quote a value that has spaces)");
    if (!texts.emplace(parameter_named(info, name).name, std::move(text)).second)
      refuse("'{}' is given twice", name);
  }
  return texts;
}

void check_complete(const KernelInfo& info, const Texts& texts) {
  std::string missing;
  for (const Parameter& parameter : info.parameters) {
    if (parameter.kind != ParameterKind::group_memory && !texts.contains(parameter.name))
      missing += declaration(parameter);
  }
  if (!missing.empty()) refuse("kernel '{}' needs a NAME=VALUE for:{}", info.name, missing);
}

void check_readable(const KernelInfo& info, const Texts& texts, const std::string& name) {
  if (parameter_named(info, name).kind == ParameterKind::group_memory) {
    refuse("'{}' is group memory, which is gone when its group ends; it cannot be printed or saved",
           name);
  }
  if (texts.contains(name) && is_null(texts.at(name)))
    refuse("'{}' is null, so it cannot be printed or saved", name);
}

void read_value(const KernelInfo& info, const Parameter& parameter, const std::string& text,
                LaunchValues& values) {
  const std::string& name = parameter.name;
  if (!find_named(info.parameters, name)) {
    values.by_name.at(name).assign(Value(parameter, text, info.language));
  } else if (parameter.kind == ParameterKind::group_memory) {
    values.arguments.push_back(named(name, parse_count(text)));
  } else if (is_null(text)) {
    if (parameter.kind != ParameterKind::array) refuse("only a pointer can be null");
    values.arguments.push_back(named(name, nullptr));
  } else {
    Value& value = values.by_name.try_emplace(name, parameter, text, info.language).first->second;
    values.arguments.push_back(named(name, value.memory()));
  }
}

}  // namespace

LaunchValues read_values(const Module& module, const KernelInfo& info,
                         const std::vector<std::string>& assignments,
                         const std::vector<std::string>& wanted) {
  constexpr std::size_t max_text_shown = 200;
  const Texts texts = value_texts(info, assignments);
  for (const std::string& name : wanted) check_readable(info, texts, name);
  check_complete(info, texts);

  LaunchValues values;
  for (const Parameter& variable : info.variables) {
    if (find_named(info.parameters, variable.name)) continue;
    values.by_name.emplace(variable.name,
                           Value::of_variable(variable, module.variable(variable.name)));
  }
  for (const auto& entry : texts) {
    const Parameter& parameter = parameter_named(info, entry.first);
    const std::string& text = entry.second;
    in_context(fmt::format("{}={} ({})", parameter.name,
                           text.size() > max_text_shown ? "..." : text, parameter.type),
               [&] { read_value(info, parameter, text, values); });
  }
  return values;
}

}  // namespace crosswarp::cli
