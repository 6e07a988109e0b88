#include "runtime/device.hpp"

#include <array>
#include <cstdlib>

#include "runtime/arrays/device_memory.hpp"
#include "runtime/cpu/cpu_device.hpp"
#include "runtime/fail.hpp"

namespace crosswarp {
namespace {

/// The best one first.
std::array<const Device*, 1> present_devices() { return {&cpu::device()}; }

const Device& device_named(std::string_view name, std::string_view origin) {
  for (const Device* device : present_devices()) {
    if (device->name() == name) return *device;
  }
  std::vector<std::string_view> names;
  for (const Device* device : present_devices()) names.push_back(device->name());
  fail("there is no device '{}'{}; the devices present are: {}", name, origin,
       fmt::join(names, ", "));
}

const Device& find_default_device() {
  const char* chosen = std::getenv("CROSSWARP_DEVICE");
  return chosen && *chosen ? device_named(chosen, " (from CROSSWARP_DEVICE)") : cpu::device();
}

}  // namespace

const Device& find_device(std::string_view name) {
  if (!name.empty()) return device_named(name, "");
  static const Device& default_device = find_default_device();
  return default_device;
}

void synchronize(std::string_view device) {
  if (DeviceMemory* memory = find_device(device).memory()) memory->wait();
}

std::vector<DeviceInfo> devices() {
  std::vector<DeviceInfo> infos;
  for (const Device* device : present_devices()) infos.push_back(device->info());
  return infos;
}

}  // namespace crosswarp
