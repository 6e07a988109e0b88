#include "compiler/ir/simplify.hpp"

#include <llvm/Analysis/CFG.h>
#include <llvm/IR/Function.h>

#include "compiler/ir/stray_accesses.hpp"
#include "compiler/ir/unroll.hpp"

namespace crosswarp::ir {

bool has_loops(const llvm::Function& function) {
  llvm::SmallVector<std::pair<const llvm::BasicBlock*, const llvm::BasicBlock*>> back_edges;
  llvm::FindFunctionBackedges(function, back_edges);
  return !back_edges.empty();
}

void forbid_speculative_reads(llvm::Function& function, bool forbids) {
  function.removeFnAttr(llvm::Attribute::SanitizeThread);
  if (forbids) function.addFnAttr(llvm::Attribute::SanitizeThread);
}

void tidy(llvm::Function& function, Passes& passes) {
  const auto promote = [&] {
    keep_stray_accesses(function);
    passes.run(function, "sroa<modify-cfg>,early-cse,simplifycfg");
  };
  promote();
  while (has_loops(function)) {
    passes.run(function, "loop(loop-rotate)");
    if (!unroll_small_loops(function)) break;
    passes.run(function, "instsimplify,simplifycfg");
    promote();
  }
}

void simplify(llvm::Function& function, Passes& passes) {
  passes.run(function, "instcombine<no-verify-fixpoint>,simplifycfg,early-cse<memssa>");
  if (has_loops(function)) {
    // To keep a variable in a register through a loop, every thread would read it beforehand.
    const bool may_read = !function.hasFnAttribute(llvm::Attribute::SanitizeThread);
    passes.run(function, may_read ? "loop-mssa(licm<allowspeculation>)" : "loop-mssa(hoist)");
  }
  keep_stray_accesses(function);
  passes.run(function, "sroa<modify-cfg>,instcombine<no-verify-fixpoint>,adce,simplifycfg");
}

}  // namespace crosswarp::ir
