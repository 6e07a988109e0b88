#pragma once

namespace llvm {
class Function;
class Value;
}  // namespace llvm

namespace crosswarp::cpu {

// Kernels find their coordinates with `i / n` and `i % n`, or multiply them by an array's strides.
// All that follows then varies from lane to lane, although a warp usually has one quotient, and the
// last stride is usually one. This gives the rest of the kernel, or of a loop's turn, a second
// version for that case, which runs once for each quotient where that pays. It needs and leaves
// what `add_interior_paths` does.
bool add_usual_case(llvm::Function& thread, unsigned width);

/// A call that gives its operand as one lane has it, in each segment of that operand's shape.
bool is_leader(const llvm::Value& value);

}  // namespace crosswarp::cpu
