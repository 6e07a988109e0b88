#include <fmt/ranges.h>

#include <algorithm>
#include <chrono>
#include <cstdio>

#include <list>

#include "cli/commands.hpp"
#include "cli/conversion.hpp"
#include "cli/errors.hpp"
#include "cli/interrupts.hpp"
#include "cli/launch_values.hpp"
#include "cli/numbers.hpp"
#include "cli/output.hpp"
#include "cli/source.hpp"
#include "crosswarp/check.hpp"
#include "runtime/launch/supervisor.hpp"

namespace crosswarp::cli {
namespace {

constexpr std::size_t max_kernels_listed = 12;
constexpr std::int64_t numbers_printed_at_once = 1 << 14;

struct Save {
  std::string parameter;
  Destination destination;
};

LaunchOptions launch_options(const RunOptions& options) {
  if (options.total_threads.has_value() == options.groups.has_value()) {
    refuse("give either --total-threads (a count of threads) or --groups (a count of groups){}",
           options.groups ? ", not both" : "");
  }
  LaunchOptions launch{.device = chosen_device(options.device),
                       .guards = !options.no_guards,
                       .time_limit = options.time_limit,
                       .suppress = options.suppress};
  if (options.check || options.json) launch.check = true;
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
    if (destination.is_standard_output() &&
        (options.time || options.json || !options.prints.empty())) {
      refuse("--save {} cannot share standard output with --print, --time or --json", text);
    }
    saves.push_back({name, std::move(destination)});
  }
  return saves;
}

Kernel only_kernel(const Module& module, const SourceOptions& source) {
  std::vector<std::string> names = chosen_kernels(module, source);
  const std::size_t count = names.size();
  if (count == 1) return module[names.front()];
  if (!source.kernels.empty())
    refuse("--kernel is given {} times, but a run has one kernel", count);
  if (count > max_kernels_listed) {
    names.resize(max_kernels_listed);
    names.emplace_back("...");
  }
  refuse("'{}' has {} kernels; choose one with --kernel: {}", source.file, count,
         fmt::join(names, ", "));
}

template <class Body>
double milliseconds_of(Body body) {
  const auto start = std::chrono::steady_clock::now();
  body();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start)
      .count();
}

// Ctrl-C still ends the command, but first says where the kernel was.
void launch_interruptibly(const Kernel& kernel, const LaunchValues& values, LaunchOptions options) {
  const DeferredInterrupts interrupts;
  options.poll = [] {
    if (DeferredInterrupts::is_pending()) throw Error("interrupted");
  };
  try {
    kernel(values.arguments, options);
  } catch (const Error&) {
    const std::string place = take_interrupted_place();
    if (DeferredInterrupts::is_pending() && !place.empty())
      std::fprintf(stderr, "%s\n", place.c_str());
    throw;
  }
}

void launch_for_json(const Kernel& kernel, const LaunchValues& values, LaunchOptions options) {
  std::vector<Finding> warnings;
  options.warn = [&](const Finding& warning) { warnings.push_back(warning); };
  try {
    launch_interruptibly(kernel, values, options);
  } catch (const CheckFault& fault) {
    print(to_json(fault.findings()) + "\n");
    throw;
  }
  print(to_json(warnings) + "\n");
}

// Runs the kernel unheard, and undoes what it wrote, so that the next launch finds its code ready.
void warm_up(const Kernel& kernel, LaunchValues& values, LaunchOptions options) {
  std::vector<std::pair<Array, Array>> saved;
  saved.reserve(values.by_name.size());
  for (auto& entry : values.by_name)
    saved.emplace_back(entry.second.memory(), entry.second.memory().copy());
  options.print = [](std::string_view) {};
  options.warn = [](const Finding&) {};
  launch_interruptibly(kernel, values, options);
  for (const auto& [memory, copy] : saved) {
    std::copy_n(static_cast<const char*>(copy.data()), copy.nbytes(),
                static_cast<char*>(memory.data()));
  }
}

// A kernel's lines must not end up inside JSON, or an array that is saved to standard output.
void print_for_kernel(std::string_view text, const std::vector<Save>& saves, bool has_json) {
  const auto is_in_the_way = [](const Save& save) { return save.destination.is_standard_output(); };
  if (!has_json && std::ranges::none_of(saves, is_in_the_way)) return print(text);
  std::fwrite(text.data(), 1, text.size(), stderr);
}

void save_values(const std::vector<Save>& saves, const LaunchValues& values) {
  std::list<std::pair<std::string, Array>> contents;
  std::vector<Output> outputs;
  for (const Save& save : saves) {
    const NpyArray array = values.by_name.at(save.parameter).to_npy();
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
  LaunchOptions launch = launch_options(options);
  const std::vector<Save> saves = checked_saves(options);
  const Module module = load_source(options.source);
  const Kernel kernel = only_kernel(module, options.source);
  std::vector<std::string> wanted = options.prints;
  for (const Save& save : saves) wanted.push_back(save.parameter);
  LaunchValues values = read_values(module, kernel.info(launch.device), options.values, wanted);

  launch.print = [&](std::string_view text) { print_for_kernel(text, saves, options.json); };
  if (options.time) warm_up(kernel, values, launch);
  const double milliseconds = milliseconds_of(
      [&] { (options.json ? launch_for_json : launch_interruptibly)(kernel, values, launch); });

  save_values(saves, values);
  for (const std::string& name : options.prints)
    print_value(name, values.by_name.at(name).numbers());
  if (options.time) print(fmt::format("time: {:.3f} ms\n", milliseconds));
}

}  // namespace crosswarp::cli
