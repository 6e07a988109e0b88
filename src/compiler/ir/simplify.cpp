#include "compiler/ir/simplify.hpp"

#include <llvm/Analysis/CFG.h>
#include <llvm/IR/Function.h>

#include "compiler/ir/unroll.hpp"

namespace crosswarp::ir {

bool has_loops(const llvm::Function& function) {
  llvm::SmallVector<std::pair<const llvm::BasicBlock*, const llvm::BasicBlock*>> back_edges;
  llvm::FindFunctionBackedges(function, back_edges);
  return !back_edges.empty();
}

void tidy(llvm::Function& function, Passes& passes) {
  constexpr const char* promote = "sroa<modify-cfg>,early-cse,simplifycfg";
  passes.run(function, promote);
  while (has_loops(function)) {
    passes.run(function, "loop(loop-rotate)");
    if (!unroll_small_loops(function)) break;
    passes.run(function, "instsimplify,simplifycfg");
    passes.run(function, promote);
  }
}

void simplify(llvm::Function& function, Passes& passes) {
  passes.run(function, "instcombine<no-verify-fixpoint>,simplifycfg,early-cse<memssa>");
  if (has_loops(function)) passes.run(function, "loop-mssa(licm<allowspeculation>)");
  passes.run(function, "sroa<modify-cfg>,instcombine<no-verify-fixpoint>,adce,simplifycfg");
}

}  // namespace crosswarp::ir
