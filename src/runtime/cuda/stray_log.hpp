#pragma once

#include <memory>
#include <vector>

#include "runtime/cuda/card_memory.hpp"
#include "runtime/cuda/function.hpp"
#include "runtime/launch/launch.hpp"

namespace crosswarp::cuda {

/// The card's memory in which the guards of a launch and its descendants count what they stop.
class StrayLog {
 public:
  /// `buffers` are the root's, on the card. Needs a `Card::Scope`, as do the other members.
  StrayLog(CardMemory& memory, const Signature& root, std::span<const Binding> buffers);

  /// For a launch of a guarded variant, before it is queued.
  ptx::GuardWords words_for(const Function& function);

  /// Once the launches have ended. Throws as the checker does, with `other_fault` at the end.
  void report(const Safety& safety, const std::string& other_fault = "") const;

 private:
  struct Table {
    const Function* function;
    std::shared_ptr<void> strays;
  };

  CardMemory& memory_;
  std::shared_ptr<void> buffers_;
  ptx::GuardWords words_{};
  std::vector<Table> tables_;
};

}  // namespace crosswarp::cuda
