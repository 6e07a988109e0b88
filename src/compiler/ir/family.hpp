#pragma once

#include "compiler/ir/finish.hpp"
#include "compiler/ir/passes.hpp"
#include "compiler/ir/services/services.hpp"

namespace crosswarp::ir {

/// A kernel, the kernels that it can launch at any depth, and what they share. It names functions
/// and globals by symbol, as each kernel is finished in its own copy of the module.
struct Family {
  std::vector<Relative> kernels;  ///< The root is first.
  std::vector<std::string> entry_symbols;
  std::vector<Variable> variables;
  std::vector<std::string> variable_symbols;
  bool needs_residency = false;
};

/// Drops what the root cannot reach, and turns each kernel's address into its number.
Family gather_family(llvm::Module& module, Signature root, Surroundings surroundings);

/// Drops the other kernels' entries, and names this one's `cw.kernel`.
llvm::Function& keep_only(llvm::Module& module, const Family& family, std::size_t kernel,
                          Passes& passes);

}  // namespace crosswarp::ir
