#pragma once

#include <mutex>

#include "runtime/arrays/device_memory.hpp"
#include "runtime/cuda/card.hpp"

namespace crosswarp::cuda {

/// Memory comes from a stream-ordered pool of the driver's, so allocating and freeing never wait.
class CardMemory final : public DeviceMemory {
 public:
  /// Every allocation is aligned to this.
  static constexpr std::size_t alignment = 256;

  explicit CardMemory(Card& card) : card_(card) {}

  Card& card() const { return card_; }

  std::shared_ptr<void> allocate(std::size_t bytes) override;
  void check_view(const Array& array) override;
  void upload(const void* from, void* to, std::size_t bytes) override;
  void download(const void* from, void* to, std::size_t bytes) override;
  void copy(const Array& from, const Array& to) override;
  void fill(const Array& to, std::uint64_t bits) override;
  void wait() override { card_.wait(); }
  Stream stream() override;
  void follow(std::optional<Stream> other) override { card_.follow(other); }
  void lead(Stream other) override { card_.lead(other); }

 private:
  Pool pool();
  bool owns(Address address) const;

  Card& card_;
  std::once_flag pool_once_;
  Pool pool_ = nullptr;  // None where the driver offers no pools, as on some virtual cards.

  // Small uploads go through pinned memory, so that they need not be waited for.
  std::mutex ring_mutex_;
  void* ring_ = nullptr;
  std::size_t ring_used_ = 0;
};

}  // namespace crosswarp::cuda
