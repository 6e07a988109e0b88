#pragma once

namespace llvm {
class Function;
class Instruction;
class Loop;
}  // namespace llvm

namespace crosswarp::cpu {

struct Variant;

// In scalar code a guard costs as much as its access. This gives each loop that walks through
// buffers a second version, for when one test before it proves that it is short and that the walks
// stay in range. Needs one lane, split addresses and simplified loops in LCSSA form, and leaves
// that form to be restored. Returns whether it found any.
bool add_proven_loops(llvm::Function& thread, const Variant& variant);

bool is_proven_within(const llvm::Instruction& access);
bool is_proven_short(const llvm::Loop& loop);

}  // namespace crosswarp::cpu
