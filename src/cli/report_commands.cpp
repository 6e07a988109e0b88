// The subcommands that describe something: info, devices and cache.
#include <algorithm>
#include <nlohmann/json.hpp>

#include "cli/commands.hpp"
#include "cli/errors.hpp"
#include "cli/numbers.hpp"
#include "cli/output.hpp"
#include "cli/source.hpp"
#include "crosswarp/cache.hpp"
#include "crosswarp/device.hpp"
#include "crosswarp/slow_spots.hpp"

namespace crosswarp::cli {
namespace {

using Json = nlohmann::ordered_json;

void print_json(const Json& json) {
  print(json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n");
}

std::string bytes_text(std::uint64_t bytes) {
  if (bytes < 1024) return counted(bytes, "byte");
  auto amount = static_cast<double>(bytes) / 1024;
  std::string_view prefixes = "KMGT";
  while (amount > 999 && prefixes.size() > 1) {
    amount /= 1024;
    prefixes.remove_prefix(1);
  }
  return fmt::format("{:.3g} {}iB", amount, prefixes.front());
}

std::string_view kind_name(ParameterKind kind) {
  if (kind == ParameterKind::array) return "array";
  return kind == ParameterKind::value ? "value" : "group_memory";
}

Json to_json(const std::vector<Parameter>& parameters) {
  Json list = Json::array();
  for (const Parameter& parameter : parameters) {
    list.push_back({{"name", parameter.name},
                    {"type", parameter.type},
                    {"kind", kind_name(parameter.kind)},
                    {"dtype", parameter.dtype ? Json(name_of(*parameter.dtype)) : Json()},
                    {"components", parameter.components},
                    {"element_bytes", parameter.element_bytes},
                    {"written", parameter.written}});
  }
  return list;
}

Json to_json(const KernelInfo& info) {
  return {{"name", info.name},
          {"language", info.language == Language::cuda ? "cuda" : "metal"},
          {"parameters", to_json(info.parameters)},
          {"variables", to_json(info.variables)},
          {"max_group_size", info.max_group_size},
          {"best_group_size", info.best_group_size},
          {"shared_bytes", info.shared_bytes},
          {"private_bytes", info.private_bytes},
          {"registers", info.registers},
          {"occupancy",
           {{"groups_per_unit", info.occupancy.groups_per_unit},
            {"resident_groups", info.occupancy.resident_groups},
            {"fraction", info.occupancy.fraction}}}};
}

std::string to_text(std::string_view title, const std::vector<Parameter>& parameters) {
  std::size_t width = 0;
  for (const Parameter& parameter : parameters) width = std::max(width, parameter.name.size());
  std::string text = fmt::format("  {}:{}\n", title, parameters.empty() ? " none" : "");
  for (const Parameter& parameter : parameters) {
    text += fmt::format("    {:{}}  {}{}\n", parameter.name, width, parameter.type,
                        parameter.written ? " (written)" : "");
  }
  return text;
}

std::string to_text(const KernelInfo& info) {
  std::string text =
      fmt::format("kernel {}\n{}", info.name, to_text("parameters", info.parameters));
  if (!info.variables.empty()) text += to_text("variables", info.variables);
  text += fmt::format(
      "  group size: at most {}, best {}\n  group memory: {}\n  private memory: {} "
      "for each thread\n",
      info.max_group_size, info.best_group_size, bytes_text(info.shared_bytes),
      bytes_text(info.private_bytes));
  if (info.registers != 0) text += fmt::format("  registers: {} for each thread\n", info.registers);
  const Occupancy& occupancy = info.occupancy;
  return text + fmt::format(
                    "  occupancy at the best size: {:.0f}%, {} at once ({} in each compute unit)\n",
                    100 * occupancy.fraction, counted(occupancy.resident_groups, "group"),
                    occupancy.groups_per_unit);
}

struct KernelReport {
  KernelInfo info;
  Size3 group_size;
  std::optional<std::vector<SlowSpot>> slow_spots{};
  std::string why_unknown{};  ///< If there is no list of slow spots.
};

// A bundle's kernel is still described where the compiler is not installed.
KernelReport report_on(const Kernel& kernel, const std::string& device,
                       std::optional<Size3> group_size) {
  KernelReport report{kernel.info(device), group_size.value_or(kernel.info("cpu").best_group_size)};
  try {
    report.slow_spots = slow_spots(kernel, report.group_size);
  } catch (const CompileError& error) {
    const std::string_view message = error.what();
    report.why_unknown = message.substr(0, message.find('\n'));
  }
  return report;
}

Json to_json(const KernelReport& report) {
  Json json = to_json(report.info);
  Json& list = json["slow_spots"] = report.slow_spots ? Json::array() : Json();
  if (!report.slow_spots) return json;
  for (const SlowSpot& spot : *report.slow_spots) {
    list.push_back({{"kind", spot.kind},
                    {"location", spot.location},
                    {"array", spot.array.empty() ? Json() : Json(spot.array)},
                    {"message", spot.message},
                    {"hint", spot.hint}});
  }
  return json;
}

std::string to_text(const KernelReport& report) {
  std::string text = to_text(report.info);
  if (!report.slow_spots)
    return fmt::format("{}  slow on the CPU: unknown: {}\n", text, report.why_unknown);
  const Size3 size = report.group_size;
  text += fmt::format("  slow on the CPU, in groups of {},{},{}:{}\n", size.x, size.y, size.z,
                      report.slow_spots->empty() ? " nothing" : "");
  for (const SlowSpot& spot : *report.slow_spots) {
    std::string kind = spot.kind;
    std::ranges::replace(kind, '_', ' ');
    text += fmt::format("    {}: {}: {}\n      hint: {}\n", spot.location, kind, spot.message,
                        spot.hint);
  }
  return text;
}

Json to_json(const DeviceInfo& device) {
  return {{"name", device.name},
          {"model", device.model},
          {"compute_units", device.compute_units},
          {"warp_size", device.warp_size},
          {"max_group_size", device.max_group_size},
          {"max_threads_per_axis", device.max_threads_per_axis},
          {"max_shared_bytes", device.max_shared_bytes},
          {"max_private_bytes", device.max_private_bytes},
          {"memory_bytes", device.memory_bytes}};
}

std::string to_text(const DeviceInfo& device) {
  return fmt::format(
      "{}: {}\n  compute units: {}\n  memory: {}\n  warp size: {}\n  group size: at most {}\n"
      "  threads on an axis: at most {}\n  group memory: at most {}\n"
      "  private memory: at most {} for each thread\n",
      device.name, device.model, device.compute_units, bytes_text(device.memory_bytes),
      device.warp_size, device.max_group_size, device.max_threads_per_axis,
      bytes_text(device.max_shared_bytes), bytes_text(device.max_private_bytes));
}

template <class Item>
void print_all(const std::vector<Item>& items, bool as_json) {
  Json list = Json::array();
  std::string text;
  for (const Item& item : items) {
    list.push_back(to_json(item));
    text += (text.empty() ? "" : "\n") + to_text(item);
  }
  as_json ? print_json(list) : print(text);
}

}  // namespace

void info_command(const InfoOptions& options) {
  std::optional<Size3> group_size;
  if (options.group_size) group_size = parse_size("--group-size", *options.group_size);
  const Module module = load_source(options.source);
  const std::string device = chosen_device(options.device);
  std::vector<KernelReport> kernels;
  std::string failures;
  // One kernel that cannot be compiled does not hide the others.
  for (const std::string& name : chosen_kernels(module, options.source)) {
    try {
      kernels.push_back(report_on(module[name], device, group_size));
    } catch (const CompileError& error) {
      failures += fmt::format("{}{}", failures.empty() ? "" : "\n", error.what());
    }
  }
  print_all(kernels, options.json);
  if (!failures.empty()) throw CompileError(failures);
}

void devices_command(bool json) { print_all(devices(), json); }

void cache_info_command() {
  const CacheInfo cache = cache_info();
  print(fmt::format("folder: {}\nentries: {}\nsize: {}\nlimit: {}\n", cache.directory.string(),
                    cache.entries, bytes_text(cache.bytes), bytes_text(cache.max_bytes)));
}

void cache_clear_command() {
  const CacheInfo before = cache_info();
  clear_cache();
  print(fmt::format("cleared {} from {}\n", bytes_text(before.bytes), before.directory.string()));
}

}  // namespace crosswarp::cli
