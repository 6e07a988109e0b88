#pragma once

#include <map>
#include <mutex>
#include <span>
#include <vector>

#include "runtime/arrays/device_memory.hpp"
#include "runtime/metal/queue.hpp"

namespace crosswarp::apple {

/// Memory that the host and the GPU both reach, each by its own address.
struct Buffer {
  Buffer(Owned made, std::size_t length);

  /// Before the host touches it, the work with this ticket must have finished.
  void note_use(Queue::Ticket ticket);

  const Owned object;
  std::byte* const data;
  const std::size_t bytes;
  const std::uint64_t gpu_address;
  std::atomic<Queue::Ticket> last_use = 0;
};

/// An array on the GPU is in a shared buffer, at the host's address. The host copies and fills, and
/// waits only for the launches that use those buffers.
class SharedMemory final : public DeviceMemory {
 public:
  SharedMemory(Id device, Queue& queue);

  std::uint64_t total_bytes() const { return total_bytes_; }

  /// A buffer that no launch is using, with room past the `bytes` asked for. Throws Error.
  std::shared_ptr<Buffer> take(std::size_t bytes) { return take(bytes, /*may_be_busy=*/false); }

  /// The host's own pages around that memory, without a copy. Null if Metal refuses them.
  std::shared_ptr<Buffer> borrow(std::span<const std::byte> memory) const;

  /// The buffer from `allocate` that holds an address, or null.
  std::shared_ptr<Buffer> find(const void* address);

  std::shared_ptr<void> allocate(std::size_t bytes) override;
  void check_view(const Array& array) override;
  void upload(const void* from, void* to, std::size_t bytes) override;
  void download(const void* from, void* to, std::size_t bytes) override;
  void copy(const Array& from, const Array& to) override;
  void fill(const Array& to, std::uint64_t bits) override;
  void wait() override { queue_.wait(queue_.last_ticket()); }

  // Other libraries reach these arrays from the host, which has no streams.
  Stream stream() override { return 0; }
  void follow(std::optional<Stream>) override {}
  void lead(Stream) override { wait(); }

 private:
  std::shared_ptr<Buffer> take(std::size_t bytes, bool may_be_busy);
  std::unique_ptr<Buffer> reuse(std::size_t bytes, bool may_be_busy);
  std::unique_ptr<Buffer> make(std::size_t bytes);
  void recycle(std::unique_ptr<Buffer> buffer);
  void wait_for(const void* address);

  Id const device_;
  Queue& queue_;
  const std::uint64_t total_bytes_;
  const std::uint64_t max_buffer_bytes_;

  std::mutex mutex_;
  std::map<const std::byte*, std::weak_ptr<Buffer>> arrays_;
  std::vector<std::unique_ptr<Buffer>> spare_;  // Oldest first. A new buffer's pages fault in.
  std::uint64_t spare_bytes_ = 0;
};

std::size_t page_bytes();

}  // namespace crosswarp::apple
