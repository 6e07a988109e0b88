#pragma once

#include "nvidia/simulator/program.hpp"

namespace crosswarp::simulator {

/// All that one block can address.
class Memory {
 public:
  Memory(const Program& program, const Launch& launch, std::uint32_t threads);

  /// Fills shared memory with rubbish, for the next block.
  void reset();

  /// The bytes that a thread's load, store or atomic touches. Throws if it may not.
  std::byte* locate(const Instruction& access, Bits address, std::uint32_t thread);

 private:
  Allocation variable_at(Space space, Bits address, std::uint32_t thread);

  const Program& program_;
  const Launch& launch_;
  std::vector<std::byte> shared_;
  std::vector<std::byte> local_;
  std::array<Allocation, 4> recent_{};
};

}  // namespace crosswarp::simulator
