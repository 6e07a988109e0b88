#include "runtime/metal/shared_memory.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "runtime/arithmetic.hpp"
#include "runtime/arrays/strided.hpp"
#include "runtime/fail.hpp"

namespace crosswarp::apple {
namespace {

constexpr std::size_t max_spare_buffers = 256;
constexpr std::uint64_t spare_share = 8;

/// A buffer cannot be bound at its end, where an empty array or a pointer past one may be.
constexpr std::size_t padding = 16;

Array host_view(const Array& array) {
  return Array::view(array.data(), array.shape(), array.dtype(), {.strides = array.strides()});
}

}  // namespace

std::size_t page_bytes() {
  static const auto bytes = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  return bytes;
}

Buffer::Buffer(Owned made, std::size_t length)
    : object(std::move(made)),
      data(static_cast<std::byte*>(api().contents(object.get()))),
      bytes(length),
      gpu_address(api().gpu_address(object.get())) {}

void Buffer::note_use(Queue::Ticket ticket) {
  for (Queue::Ticket seen = last_use; seen < ticket;) last_use.compare_exchange_weak(seen, ticket);
}

SharedMemory::SharedMemory(Id device, Queue& queue)
    : device_(device),
      queue_(queue),
      total_bytes_(api().working_set_bytes(device)),
      max_buffer_bytes_(api().max_buffer_bytes(device)) {}

std::unique_ptr<Buffer> SharedMemory::reuse(std::size_t bytes, bool may_be_busy) {
  const std::lock_guard lock(mutex_);
  const auto found = std::ranges::find_if(spare_, [&](const std::unique_ptr<Buffer>& buffer) {
    return buffer->bytes >= bytes && buffer->bytes - bytes <= bytes / 4 &&
           (may_be_busy || queue_.is_done(buffer->last_use));
  });
  if (found == spare_.end()) return nullptr;
  std::unique_ptr<Buffer> buffer = std::move(*found);
  spare_.erase(found);
  spare_bytes_ -= buffer->bytes;
  return buffer;
}

std::unique_ptr<Buffer> SharedMemory::make(std::size_t bytes) {
  Owned made(api().new_buffer(device_, bytes, shared_storage));
  if (!made) {
    queue_.finish(queue_.last_ticket());
    {
      const std::lock_guard lock(mutex_);
      spare_.clear();
      spare_bytes_ = 0;
    }
    made = Owned(api().new_buffer(device_, bytes, shared_storage));
  }
  if (!made) fail<Error>("out of memory: {} bytes could not be allocated on metal", bytes);
  return std::make_unique<Buffer>(std::move(made), bytes);
}

void SharedMemory::recycle(std::unique_ptr<Buffer> buffer) {
  if (is_forked()) return;
  const std::lock_guard lock(mutex_);
  arrays_.erase(buffer->data);
  const std::uint64_t max_bytes = total_bytes_ / spare_share;
  if (buffer->bytes > max_bytes) return;
  while (spare_.size() == max_spare_buffers || spare_bytes_ + buffer->bytes > max_bytes) {
    spare_bytes_ -= spare_.front()->bytes;
    spare_.erase(spare_.begin());
  }
  spare_bytes_ += buffer->bytes;
  spare_.push_back(std::move(buffer));
}

std::shared_ptr<Buffer> SharedMemory::take(std::size_t bytes, bool may_be_busy) {
  const AutoreleasePool pool;
  const std::size_t padded = round_up(bytes + padding, 256);
  if (padded > max_buffer_bytes_) {
    fail<Error>(
        "out of memory: {} bytes could not be allocated on metal, where a buffer has at "
        "most {}",
        bytes, max_buffer_bytes_);
  }
  std::unique_ptr<Buffer> buffer = reuse(padded, false);
  if (!buffer && may_be_busy) buffer = reuse(padded, true);
  if (!buffer) buffer = make(padded);
  return {buffer.release(), [this](Buffer* ended) { recycle(std::unique_ptr<Buffer>(ended)); }};
}

std::shared_ptr<Buffer> SharedMemory::borrow(std::span<const std::byte> memory) const {
  const std::size_t lead = reinterpret_cast<std::uintptr_t>(memory.data()) % page_bytes();
  const std::size_t bytes = round_up(lead + memory.size(), page_bytes());
  if (bytes > max_buffer_bytes_) return nullptr;
  Owned made(api().new_buffer_over(device_, memory.data() - lead, bytes, shared_storage, nullptr));
  return made ? std::make_shared<Buffer>(std::move(made), bytes) : nullptr;
}

std::shared_ptr<void> SharedMemory::allocate(std::size_t bytes) {
  const std::shared_ptr<Buffer> buffer = take(bytes, /*may_be_busy=*/true);
  const std::lock_guard lock(mutex_);
  arrays_[buffer->data] = buffer;
  return {buffer, buffer->data};
}

std::shared_ptr<Buffer> SharedMemory::find(const void* address) {
  const auto* place = static_cast<const std::byte*>(address);
  std::shared_ptr<Buffer> buffer;  // Its end takes the lock.
  {
    const std::lock_guard lock(mutex_);
    const auto after = arrays_.upper_bound(place);
    if (after != arrays_.begin()) buffer = std::prev(after)->second.lock();
  }
  return buffer && std::less()(place, buffer->data + buffer->bytes) ? buffer : nullptr;
}

void SharedMemory::check_view(const Array& array) {
  if (array.size() == 0) return;
  const Extent extent = extent_of(array);
  if (const std::shared_ptr<Buffer> buffer = find(array.data())) {
    const auto offset =
        static_cast<std::uint64_t>(static_cast<std::byte*>(array.data()) - buffer->data);
    if (extent.before <= offset && extent.after <= buffer->bytes - offset) return;
  }
  fail("the {} bytes of a view at address {} are not all in the memory of metal",
       extent.before + extent.after, array.data());
}

void SharedMemory::wait_for(const void* address) {
  if (is_forked()) fail("metal cannot be used: {}", fork_advice);
  if (const std::shared_ptr<Buffer> buffer = find(address)) queue_.wait(buffer->last_use);
}

void SharedMemory::upload(const void* from, void* to, std::size_t bytes) {
  wait_for(to);
  std::memcpy(to, from, bytes);
}

void SharedMemory::download(const void* from, void* to, std::size_t bytes) {
  wait_for(from);
  std::memcpy(to, from, bytes);
}

void SharedMemory::copy(const Array& from, const Array& to) {
  wait_for(from.data());
  wait_for(to.data());
  copy_host_elements(host_view(from), host_view(to));
}

void SharedMemory::fill(const Array& to, std::uint64_t bits) {
  wait_for(to.data());
  auto* data = static_cast<std::byte*>(to.data());
  const std::size_t bytes = to.nbytes();
  if (bits == 0) return static_cast<void>(std::memset(data, 0, bytes));
  std::memcpy(data, &bits, size_of(to.dtype()));
  for (std::size_t done = size_of(to.dtype()); done < bytes; done *= 2) {
    std::memcpy(data + done, data, std::min(done, bytes - done));
  }
}

}  // namespace crosswarp::apple
