#pragma once

namespace llvm {
class Function;
}

namespace crosswarp::ptx {

/// Throws a CompileError for what only a C library could compute, since a card has none.
void refuse_library_calls(llvm::Function& kernel);

/// Uses the instructions that do several of the IR's steps at once: conversions that saturate,
/// shifts that wrap, shuffles that find their own lane, estimates, and addresses with a constant
/// offset. It comes after optimising, which would undo some of them.
void select_instructions(llvm::Function& entry);

}  // namespace crosswarp::ptx
