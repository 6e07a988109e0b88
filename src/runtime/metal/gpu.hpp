#pragma once

#include <mutex>
#include <string>
#include <vector>

#include "runtime/metal/shared_memory.hpp"

namespace crosswarp::apple {

/// The Mac's GPU, with what all its kernels share. It lives until the process ends.
struct Gpu {
  /// Needs an `AutoreleasePool`.
  explicit Gpu(Owned found)
      : device(std::move(found)),
        model(text_of(api().name(device.get()))),
        max_shared_bytes(api().max_shared_bytes(device.get())),
        queue(device.get()),
        memory(device.get(), queue) {
    if (const std::uint32_t counted = count_gpu_cores()) cores = counted;
  }

  const Owned device;
  const std::string model;
  const std::uint64_t max_shared_bytes;
  std::uint32_t cores = 8;  ///< An M1's, if the system does not say.
  Queue queue;
  SharedMemory memory;

  /// They are kept, as pipelines are specialised on their addresses.
  std::vector<std::shared_ptr<Buffer>> idle_outboxes;
  std::mutex outbox_mutex;
};

}  // namespace crosswarp::apple
