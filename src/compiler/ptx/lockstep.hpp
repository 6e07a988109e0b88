#pragma once

#include <cstdint>

namespace llvm {
class Function;
}

namespace crosswarp::ptx {

/// The memory through which lanes expect to see each other's accesses in the order of the source.
/// The second also covers atomic loads and stores.
enum class Lockstep : std::uint8_t { volatile_memory, group_memory_too };

/// Adds a warp barrier wherever one lane's access could otherwise overtake another's, since a
/// card's lanes do not run in step. With `group_memory_too`, it also holds a write back until the
/// whole group has read what it overwrites, where a barrier can safely do so.
/// Needs simplified loops.
void keep_lanes_in_step(llvm::Function& kernel, Lockstep lockstep);

}  // namespace crosswarp::ptx
