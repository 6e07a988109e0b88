// The intrinsics of docs/kernel-ir.md.
#pragma once

#include <cstdint>

namespace llvm {
class CallInst;
class Function;
class Module;
class Value;
}  // namespace llvm

namespace crosswarp::ir {

enum class Intrinsic : std::uint8_t {
  none,
  global_id,
  local_id,
  local_index,
  lane,
  warp,
  group_id,
  group_count,
  group_size,
  launch_group_size,
  total_threads,
  send,
  check,  ///< Made by the CPU back end alone: tells the checker of an event.
  barrier,
  yield,  ///< Made by the CPU back end alone: lets the group's other warps run.
  warp_barrier,
  opaque_zero,  ///< See convergence.hpp. Only code generation may fold it.
  ballot,
  shuffle,
  reduce,
  scan,
  exclusive_scan,
};

enum class WarpOp : std::uint8_t { add, multiply, min, max, umin, umax, bit_and, bit_or, bit_xor };

inline constexpr unsigned device_space = 1;
inline constexpr unsigned group_space = 3;

inline bool is_position(Intrinsic kind) {
  return kind >= Intrinsic::global_id && kind <= Intrinsic::total_threads;
}
inline bool is_warp_operation(Intrinsic kind) { return kind >= Intrinsic::warp_barrier; }

/// The intrinsic that `value` is a call of, if any.
Intrinsic intrinsic_called(const llvm::Value& value);

/// Whether the call has its intrinsic's type, and a valid constant for an axis or operation.
bool is_well_formed(const llvm::CallInst& call);

unsigned axis_of(const llvm::CallInst& call);
WarpOp operation_of(const llvm::CallInst& call);

/// Declares an intrinsic; for `i32` if it has several types.
llvm::Function& declare(llvm::Module& module, Intrinsic kind);

/// Tells LLVM what the module's intrinsics may do, so that it moves only those that can move.
void annotate_intrinsics(llvm::Module& module);

}  // namespace crosswarp::ir
