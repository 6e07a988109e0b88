#pragma once

#include "core/lowered_kernel.hpp"

namespace llvm {
class Module;
}

namespace crosswarp::ir {

/// The function that a front end hands over, with one pointer for each parameter of the signature.
inline constexpr const char* kernel_function_name = "cw.kernel";

/// Turns a front end's unoptimised module into kernel IR: one function with defined arithmetic,
/// simplified and analysed. Throws CompileError for what no back end can run, such as recursion.
LoweredKernel finish_kernel(llvm::Module& module, Signature signature);

}  // namespace crosswarp::ir
