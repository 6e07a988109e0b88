// Metal's position attributes, such as [[thread_position_in_grid]].
#pragma once

#include <llvm/ADT/StringRef.h>

namespace llvm {
class IRBuilderBase;
class Value;
}  // namespace llvm

namespace crosswarp::metal {

bool is_position(llvm::StringRef attribute);

/// 3 for a position with axes, else 1.
unsigned axes_of_position(llvm::StringRef attribute);

/// The position's `i32` value on one axis, from the kernel IR's intrinsics.
llvm::Value* emit_position(llvm::IRBuilderBase& builder, llvm::StringRef attribute, unsigned axis);

}  // namespace crosswarp::metal
