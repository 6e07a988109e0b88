#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "runtime/cuda/driver.hpp"

namespace crosswarp::cuda {

/// What the driver says of a card without making a context on it.
struct CardFacts {
  int ordinal = 0;
  int handle = 0;
  std::string name;  ///< "cuda:0".
  std::string model;
  std::uint32_t architecture = 0;  ///< 10 × major + minor.
  std::uint32_t units = 0;
  std::uint32_t threads_per_unit = 0;
  std::uint32_t shared_bytes_per_unit = 0;
  std::uint32_t shared_bytes_per_group = 0;  ///< The most that a kernel can opt in to.
  std::uint32_t reserved_shared_bytes = 0;   ///< What the driver adds to each group's.
  std::uint64_t memory_bytes = 0;
  bool has_pools = false;
};

/// A card's primary context, which other libraries share, and our one stream in it. The stream is a
/// blocking one, so the driver orders it with the legacy default stream that most programs use.
class Card {
 public:
  /// Makes the context current while it lives, and then restores the thread's own. Each call of the
  /// driver about the card needs one. They nest.
  class Scope {
   public:
    explicit Scope(Card& card);
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope();

   private:
    bool pushed_ = false;
  };

  explicit Card(int ordinal);

  const CardFacts& facts() const { return facts_; }

  /// Needs a Scope.
  StreamHandle stream() const { return stream_; }

  /// Throws KernelFault for a fault, else Error. `action` completes "could not ...".
  void check(Result result, std::string_view action) const {
    if (result != success) [[unlikely]] {
      report(result, action);
    }
  }

  /// Remembers the kernel, so that a fault can name it.
  void note_launch(const std::string& kernel);

  /// Waits for the stream, calling `poll` now and then. A card that was never used is left alone.
  void wait(const std::function<void()>& poll = {});

  /// See `DeviceMemory`.
  void follow(std::optional<std::uintptr_t> other);
  void lead(std::uintptr_t other);

 private:
  void start();
  void order(StreamHandle first, StreamHandle second);
  [[noreturn]] void report(Result result, std::string_view action) const;

  CardFacts facts_;
  std::atomic<bool> is_started_ = false;
  Context context_ = nullptr;
  StreamHandle stream_ = nullptr;
  Event event_ = nullptr;

  mutable std::mutex mutex_;
  std::string last_kernel_;
  std::atomic<std::uint64_t> launches_ = 0;
  std::atomic<std::uint64_t> good_launches_ = 0;  // Those that are known to have ended well.
};

/// Runs `work` with the card's context current, for destructors: nothing is thrown. If it fails,
/// the card has faulted, which the next wait reports, or the process is ending or was forked.
template <class Work>
void clean_up(Card& card, const Work& work) noexcept {
  try {
    const Card::Scope scope(card);
    work();
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
  }
}

}  // namespace crosswarp::cuda
