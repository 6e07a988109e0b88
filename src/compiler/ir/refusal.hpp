#pragma once

#include <string>

namespace llvm {
class Function;
class Instruction;
}  // namespace llvm

namespace crosswarp::ir {

/// The front ends' embedded headers have paths that start so. Messages skip over them.
inline constexpr const char* library_root = "/crosswarp/";

/// Records the "file:line:column" that messages use for code with no line of its own.
void set_kernel_location(llvm::Function& kernel, const std::string& location);

/// The user's "file:line:column" that `where` came from.
std::string location_of(const llvm::Instruction& where);

/// Throws a CompileError there.
[[noreturn]] void refuse(const llvm::Instruction& where, const std::string& message);

/// Throws a CompileError at the kernel's declaration.
[[noreturn]] void refuse(const llvm::Function& kernel, const std::string& message);

/// Throws a CompileError for a fault that is ours, not the user's.
[[noreturn]] void internal_error(const std::string& what);

/// Reports malformed IR as an internal error of `step`. With CROSSWARP_DUMP_IR set, prints the
/// code.
void step_done(const llvm::Function& function, const char* step);

}  // namespace crosswarp::ir
