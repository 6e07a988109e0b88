// What `crosswarp info` says is slow. The widener leaves a note in the module wherever it falls
// back on a slow form, so the report cannot differ from the code.
#pragma once

#include <cstdint>
#include <vector>

#include "core/kernel_signature.hpp"
#include "crosswarp/slow_spots.hpp"

namespace llvm {
class Instruction;
class Loop;
class Module;
}  // namespace llvm

namespace crosswarp::cpu {

class ShapeAnalysis;

/// A load, store or unlocked update that moves each lane's element by itself.
void note_lane_by_lane(llvm::Instruction& access);

void note_locked_update(llvm::Instruction& atomic);

/// Leaves out a loop whose lanes are at fixed distances from its bound, as in a grid-stride loop:
/// they part only at its very end.
void note_divergent_loop(const llvm::Loop& loop, const ShapeAnalysis& analysis);

/// Removes the notes. Gives one spot for each line, kind and array.
std::vector<SlowSpot> take_slow_spots(llvm::Module& module, const Signature& signature);

}  // namespace crosswarp::cpu
