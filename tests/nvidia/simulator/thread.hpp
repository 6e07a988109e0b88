#pragma once

#include <bit>

#include "nvidia/simulator/memory.hpp"

namespace crosswarp::simulator {

struct Thread {
  Bits* registers = nullptr;
  const Instruction* next = nullptr;
  std::uint32_t index = 0;

  Bits member_mask() const { return registers[next->in.back()] & low_bits(32); }
};

/// Runs until `next` involves other threads or ends this one, which gives true, or until the thread
/// has made this many accesses that others could see.
bool advance(Thread& thread, const Program& program, Memory& memory, unsigned accesses);

/// Does the warp instruction at which the `members` of these 32 threads wait.
void run_together(std::span<Thread> warp, std::uint32_t members);

template <class Visit>
void for_each_lane(std::uint32_t lanes, Visit visit) {
  for (; lanes != 0; lanes &= lanes - 1) visit(static_cast<unsigned>(std::countr_zero(lanes)));
}

}  // namespace crosswarp::simulator
