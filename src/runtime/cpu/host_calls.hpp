#pragma once

#include "core/cpu_abi.hpp"

namespace crosswarp {
class Mailbox;
}

namespace crosswarp::cpu {

struct Job;

/// Answers the calls that a job's code makes on one thread.
class HostCalls : public Host {
 public:
  explicit HostCalls(const Job& job) : Host{&send_message, &find_buffer}, job_(job) {}
  ~HostCalls() {
    if (mailbox_) return_mailbox();
  }
  HostCalls(const HostCalls&) = delete;
  HostCalls& operator=(const HostCalls&) = delete;

 private:
  static std::int32_t send_message(Host* self, std::uint32_t site, const std::uint64_t* words);
  static Range find_buffer(Host* self, std::uint64_t address, std::uint32_t for_writing);
  void return_mailbox();

  const Job& job_;
  Mailbox* mailbox_ = nullptr;
};

}  // namespace crosswarp::cpu
