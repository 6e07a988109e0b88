#include "runtime/device.hpp"

#include <cstdlib>

#include "runtime/arrays/device_memory.hpp"
#include "runtime/cpu/cpu_device.hpp"
#include "runtime/cuda/cuda_devices.hpp"
#include "runtime/fail.hpp"
#include "runtime/metal/metal_device.hpp"

namespace crosswarp {
namespace {

/// The best one first.
std::vector<const Device*> present_devices() {
  std::vector<const Device*> present = cuda::devices();
  if (const Device* gpu = apple::device()) present.push_back(gpu);
  present.push_back(&cpu::device());
  return present;
}

const Device& device_named(std::string_view name, std::string_view origin) {
  if (name == cpu::device().name()) return cpu::device();
  if (name == apple::device_name && apple::device()) return *apple::device();
  if (const Device* card = cuda::find_device(name)) return *card;
  std::vector<std::string_view> names;
  for (const Device* device : present_devices()) names.push_back(device->name());
  const std::string_view trouble = name.starts_with("cuda")     ? cuda::trouble()
                                   : name == apple::device_name ? apple::trouble()
                                                                : "";
  fail("there is no device '{}'{}; the devices present are: {}{}{}", name, origin,
       fmt::join(names, ", "), trouble.empty() ? "" : "\n  ", trouble);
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
  if (device.empty()) {
    cuda::wait_for_all();
    return apple::wait_if_used();
  }
  if (DeviceMemory* memory = find_device(device).memory()) memory->wait();
}

std::vector<DeviceInfo> devices() {
  std::vector<DeviceInfo> infos;
  for (const Device* device : present_devices()) infos.push_back(device->info());
  return infos;
}

}  // namespace crosswarp
