#include "runtime/metal/metal_device.hpp"

#include <optional>

#include "core/limits.hpp"
#include "runtime/environment.hpp"
#include "runtime/fail.hpp"
#include "runtime/metal/gpu_executable.hpp"
#include "runtime/platform/made_once.hpp"

namespace crosswarp::apple {
namespace {

class MetalDevice final : public Device {
 public:
  explicit MetalDevice(Owned device) : gpu_(std::move(device)) {}

  std::string_view name() const override { return device_name; }

  DeviceInfo info() const override {
    return {.name = std::string(device_name),
            .model = gpu_.model,
            .compute_units = gpu_.cores,
            .warp_size = warp_size,
            .max_group_size = max_group_size,
            .max_threads_per_axis = max_threads_per_axis,
            .max_shared_bytes = gpu_.max_shared_bytes,
            .max_private_bytes = max_private_bytes,
            .memory_bytes = gpu_.memory.total_bytes()};
  }

  DeviceMemory* memory() const override { return &gpu_.memory; }
  std::size_t widest_atomic() const override { return 4; }

  std::unique_ptr<Executable> prepare(const LoweredKernel& kernel, const ReadyFamily&,
                                      const Origin& origin) const override {
    return make_executable(gpu_, kernel, origin);
  }

 private:
  mutable Gpu gpu_;
};

struct Census {
  Census() {
    const bool is_hidden = environment_number("CROSSWARP_METAL", 0, 1) == 0U;
    trouble = is_hidden ? "CROSSWARP_METAL is 0" : start_metal();
    if (!trouble.empty()) return;
    try {
      find_gpu();
    } catch (const Error& error) {
      trouble = error.what();
    }
  }

  /// MTLCreateSystemDefaultDevice finds nothing unless the program links Core Graphics.
  void find_gpu() {
    const AutoreleasePool pool;
    if (!api().is_at_least(api().process_info(api().find_class("NSProcessInfo")), {14, 0, 0})) {
      fail("metal needs macOS 14 or later, for version 3.1 of the language");
    }
    const Owned all(api().copy_all_devices());
    trouble = "Metal finds no GPU\n  hint: a sandbox or a virtual machine may hide it";
    for (UInteger index = 0; all && index < api().count(all.get()); ++index) {
      Id found = api().object_at(all.get(), index);
      if (api().supports_family(found, family_apple_7)) {
        device.emplace(Owned::retaining(found));
        return trouble.clear();
      }
      trouble = fmt::format("{} is not supported: metal needs the GPU of an M1 or later",
                            text_of(api().name(found)));
    }
  }

  std::string trouble;
  std::optional<MetalDevice> device;
};

constinit platform::MadeOnce<Census> census;

}  // namespace

const Device* device() {
  return !is_forked() && census.get().device ? &*census.get().device : nullptr;
}

std::string_view trouble() {
  return is_forked() ? fork_advice : std::string_view(census.get().trouble);
}

void wait_if_used() {
  if (census.is_made() && device()) device()->memory()->wait();
}

}  // namespace crosswarp::apple
