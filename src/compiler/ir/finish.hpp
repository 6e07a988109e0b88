#pragma once

#include <vector>

#include "core/lowered_kernel.hpp"

namespace llvm {
class Function;
class GlobalVariable;
class Module;
}  // namespace llvm

namespace crosswarp::ir {

/// The function that a front end hands over, with one pointer for each parameter of the signature.
inline constexpr const char* kernel_function_name = "cw.kernel";

/// A kernel whose address the code takes, to launch it or to ask about it.
struct Launchable {
  llvm::Function* source = nullptr;  ///< The function whose address stands for the kernel.
  llvm::Function* entry = nullptr;   ///< Made as `cw.kernel` is, or that function itself.
  Signature signature;
};

struct ModuleVariable {
  llvm::GlobalVariable* global = nullptr;
  Variable variable;  ///< `finish_kernel` fills in `initial_bytes`.
};

/// What else the module holds that the host must know of.
struct Surroundings {
  std::vector<Launchable> kernels{};
  std::vector<ModuleVariable> variables{};
};

/// Turns a front end's unoptimised module into kernel IR: one function with defined arithmetic,
/// simplified and analysed. Throws CompileError for what no back end can run, such as recursion.
/// `signature` lists the source's own parameters. Dynamic group memory and variables are added.
LoweredKernel finish_kernel(llvm::Module& module, Signature signature,
                            Surroundings surroundings = {});

/// A variable's initial value, without its trailing zeros. Throws CompileError if it holds an
/// address.
std::string initial_bytes_of(const llvm::GlobalVariable& global, const std::string& location);

}  // namespace crosswarp::ir
