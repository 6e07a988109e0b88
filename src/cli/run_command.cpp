#include <fmt/ranges.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <list>
#include <map>

#include "cli/commands.hpp"
#include "cli/conversion.hpp"
#include "cli/errors.hpp"
#include "cli/numbers.hpp"
#include "cli/output.hpp"
#include "cli/source.hpp"
#include "cli/value.hpp"

namespace crosswarp::cli {
namespace {

constexpr std::size_t max_kernels_listed = 12;
constexpr std::int64_t numbers_printed_at_once = 1 << 14;

using Values = std::map<std::string, Value>;

struct Save {
  std::string parameter;
  Destination destination;
};

LaunchOptions launch_options(const RunOptions& options) {
  const char* check = std::getenv("CROSSWARP_CHECK");
  if (options.check) refuse("--check: this version has no checker");
  if (check != nullptr && std::string_view(check) == "1")
    refuse("CROSSWARP_CHECK=1: this version has no checker");
  if (options.total_threads.has_value() == options.groups.has_value()) {
    refuse("give either --total-threads (a count of threads) or --groups (a count of groups){}",
           options.groups ? ", not both" : "");
  }
  LaunchOptions launch{.device = chosen_device(options.device)};
  if (options.total_threads)
    launch.total_threads = parse_size("--total-threads", *options.total_threads);
  if (options.groups) launch.groups = parse_size("--groups", *options.groups);
  if (options.group_size) launch.group_size = parse_size("--group-size", *options.group_size);
  launch.shared_bytes =
      in_context("--shared-bytes", [&] { return parse_count(options.shared_bytes); });
  return launch;
}

std::vector<Save> checked_saves(const RunOptions& options) {
  std::vector<Save> saves;
  for (const std::string& text : options.saves) {
    const auto [name, file] = split_assignment(text, "--save NAME=FILE.npy");
    Destination destination = checked_destination(file, options.source);
    for (const Save& earlier : saves) {
      if (!destination.file().empty() && earlier.destination.file() == destination.file()) {
        refuse("--save names '{}' twice; each array needs its own file", destination.name());
      }
    }
    if (destination.is_standard_output() && (options.time || !options.prints.empty())) {
      refuse("--save {} cannot share standard output with --print or --time", text);
    }
    saves.push_back({name, std::move(destination)});
  }
  return saves;
}

Kernel only_kernel(const SourceOptions& source) {
  const Module module = load_source(source);
  std::vector<std::string> names = chosen_kernels(module, source);
  const std::size_t count = names.size();
  if (count == 1) return module[names.front()];
  if (count > max_kernels_listed) {
    names.resize(max_kernels_listed);
    names.emplace_back("...");
  }
  refuse("'{}' has {} kernels; choose one with --kernel: {}", source.file, count,
         fmt::join(names, ", "));
}

std::string declaration(const Parameter& parameter) {
  return fmt::format("{} {}", parameter.type, parameter.name);
}

const Parameter& parameter_named(const KernelInfo& info, const std::string& name) {
  const auto found = std::ranges::find(info.parameters, name, &Parameter::name);
  if (found != info.parameters.end()) return *found;
  std::string listing;
  for (const Parameter& parameter : info.parameters) listing += "\n  " + declaration(parameter);
  refuse("kernel '{}' has no parameter '{}'; it takes{}", info.name, name,
         listing.empty() ? " none" : ":" + listing);
}

void check_readable(const KernelInfo& info, const std::string& name) {
  if (parameter_named(info, name).kind != ParameterKind::group_memory) return;
  refuse("'{}' is group memory, which is gone when its group ends; it cannot be printed or saved",
         name);
}

// The text of each parameter's value. Every name is checked before any file is read.
std::map<std::string, std::string> value_texts(const KernelInfo& info,
                                               const std::vector<std::string>& assignments) {
  std::map<std::string, std::string> texts;
  for (const std::string& assignment : assignments) {
    auto [name, text] = split_assignment(assignment, "NAME=VALUE (quote a value that has spaces)");
    if (!texts.emplace(parameter_named(info, name).name, std::move(text)).second)
      refuse("'{}' is given twice", name);
  }
  std::string missing;
  for (const Parameter& parameter : info.parameters) {
    if (parameter.kind != ParameterKind::group_memory && !texts.contains(parameter.name))
      missing += "\n  " + declaration(parameter);
  }
  if (!missing.empty()) refuse("kernel '{}' needs a NAME=VALUE for:{}", info.name, missing);
  return texts;
}

// Reads the values, and gives the launch's arguments.
std::vector<Argument> bind_values(const KernelInfo& info,
                                  const std::vector<std::string>& assignments, Values& values) {
  constexpr std::size_t max_text_shown = 200;
  std::vector<Argument> arguments;
  for (const auto& entry : value_texts(info, assignments)) {
    const Parameter& parameter = parameter_named(info, entry.first);
    const std::string& text = entry.second;
    const std::string context = fmt::format(
        "{}={} ({})", parameter.name, text.size() > max_text_shown ? "..." : text, parameter.type);
    arguments.push_back(
        named(parameter.name, in_context(context, [&]() -> Argument {
                if (parameter.kind == ParameterKind::group_memory) return parse_count(text);
                return values.try_emplace(parameter.name, parameter, text).first->second.memory();
              })));
  }
  return arguments;
}

template <class Body>
double milliseconds_of(Body body) {
  const auto start = std::chrono::steady_clock::now();
  body();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start)
      .count();
}

// Runs the kernel and undoes what it wrote, so that the next launch finds its code ready.
void warm_up(const std::function<void()>& launch, Values& values) {
  std::vector<std::pair<Array, Array>> saved;
  for (auto& entry : values)
    saved.emplace_back(entry.second.memory(), entry.second.memory().copy());
  launch();
  for (const auto& [memory, copy] : saved) {
    std::copy_n(static_cast<const char*>(copy.data()), copy.nbytes(),
                static_cast<char*>(memory.data()));
  }
}

void save_values(const std::vector<Save>& saves, const Values& values) {
  std::list<std::pair<std::string, Array>> contents;
  std::vector<Output> outputs;
  for (const Save& save : saves) {
    const NpyArray array = values.at(save.parameter).to_npy();
    const auto& [preamble, data] = contents.emplace_back(npy_preamble(array), array.components);
    outputs.push_back(
        {save.destination, {preamble, {static_cast<const char*>(data.data()), data.nbytes()}}});
  }
  write_outputs(outputs);
}

void print_value(const std::string& name, const Array& numbers) {
  print(name + " =");
  for (std::int64_t first = 0; first < numbers.size(); first += numbers_printed_at_once) {
    const std::int64_t count = std::min(numbers_printed_at_once, numbers.size() - first);
    if (!try_print((first == 0 ? " " : ", ") + list_text(slice(numbers, first, count)))) return;
  }
  print(numbers.size() == 0 ? " []\n" : "\n");
}

}  // namespace

void run_command(const RunOptions& options) {
  const LaunchOptions sizes = launch_options(options);
  const std::vector<Save> saves = checked_saves(options);
  const Kernel kernel = only_kernel(options.source);
  const KernelInfo info = kernel.info(sizes.device);
  for (const std::string& name : options.prints) check_readable(info, name);
  for (const Save& save : saves) check_readable(info, save.parameter);

  Values values;
  const std::vector<Argument> arguments = bind_values(info, options.values, values);
  const auto launch = [&] { kernel(arguments, sizes); };
  if (options.time) warm_up(launch, values);
  const double milliseconds = milliseconds_of(launch);

  save_values(saves, values);
  for (const std::string& name : options.prints) print_value(name, values.at(name).numbers());
  if (options.time) print(fmt::format("time: {:.3f} ms\n", milliseconds));
}

}  // namespace crosswarp::cli
