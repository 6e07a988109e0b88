#pragma once

#include "core/cpu_abi.hpp"

namespace crosswarp {
class Mailbox;
class WarpChecker;
}  // namespace crosswarp

namespace crosswarp::cpu {

struct Job;

/// Answers the calls that a job's code makes on one thread.
class HostCalls : public Host {
 public:
  explicit HostCalls(const Job& job)
      : Host{&send_message, &find_buffer, &on_tick, &on_check}, job_(job) {}
  ~HostCalls() {
    if (mailbox_ || checker_) hand_back();
  }
  HostCalls(const HostCalls&) = delete;
  HostCalls& operator=(const HostCalls&) = delete;

  /// Prepares the header for the job's code. Throws Error if a checked job can take no more
  /// threads.
  void serve(ScratchHeader& header);

 private:
  static std::int32_t send_message(Host* self, std::uint32_t site, const std::uint64_t* words);
  static Range find_buffer(Host* self, std::uint64_t address, std::uint32_t for_writing);
  static void on_tick(Host* self, std::uint32_t loop);
  static void on_check(Host* self, const CheckCall* call);

  void hand_back();

  const Job& job_;
  ScratchHeader* header_ = nullptr;
  Mailbox* mailbox_ = nullptr;
  WarpChecker* checker_ = nullptr;
};

}  // namespace crosswarp::cpu
