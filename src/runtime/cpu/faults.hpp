#pragma once

#include <mutex>

#include "core/cpu_abi.hpp"

namespace crosswarp::cpu {

struct Job;

/// The faults of one launch's threads.
class Faults {
 public:
  void add(const Fault& fault);

  /// Throws a KernelFault that describes the fault of the earliest group, if there was any.
  void throw_if_any(const Job& job) const;

 private:
  std::mutex mutex_;
  Fault first_{};
};

}  // namespace crosswarp::cpu
