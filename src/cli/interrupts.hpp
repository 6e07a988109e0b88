#pragma once

#include <array>
#include <atomic>
#include <csignal>

namespace crosswarp::cli {

// Holds back Ctrl-C and its kin while temporary files exist, then lets them take effect.
class DeferredInterrupts {
 public:
  DeferredInterrupts() {
    for (std::size_t i = 0; i < signals.size(); ++i) {
      previous_[i] = std::signal(signals[i], [](int number) { received = number; });
      if (previous_[i] == SIG_IGN) std::signal(signals[i], SIG_IGN);  // As under nohup.
    }
  }
  DeferredInterrupts(const DeferredInterrupts&) = delete;
  DeferredInterrupts& operator=(const DeferredInterrupts&) = delete;
  ~DeferredInterrupts() {
    for (std::size_t i = 0; i < signals.size(); ++i) std::signal(signals[i], previous_[i]);
    if (const int number = received.exchange(0); number != 0) std::raise(number);
  }

  static bool is_pending() { return received != 0; }

 private:
  static constexpr std::array signals = {SIGINT, SIGTERM, SIGHUP};
  static inline std::atomic<int> received = 0;
  std::array<void (*)(int), signals.size()> previous_{};
};

}  // namespace crosswarp::cli
