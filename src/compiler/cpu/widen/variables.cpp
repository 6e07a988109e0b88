#include "compiler/cpu/widen/variables.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/ValueHandle.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>
#include <llvm/Transforms/Utils/SSAUpdater.h>

namespace crosswarp::cpu {
namespace {

struct Variable {
  /// The last value that each block stores. It may be a load that is replaced later.
  llvm::SmallMapVector<llvm::BasicBlock*, llvm::WeakTrackingVH, 4> stored;
  llvm::SmallVector<llvm::LoadInst*, 4> loads_from_before;
};

}  // namespace

void promote_variables(llvm::Function& warp) {
  llvm::MapVector<llvm::Value*, Variable> variables;
  for (llvm::Instruction& each : warp.getEntryBlock()) {
    auto* memory = llvm::dyn_cast<llvm::AllocaInst>(&each);
    if (memory && llvm::isAllocaPromotable(memory)) variables[memory];
  }
  for (llvm::Instruction& access : llvm::make_early_inc_range(llvm::instructions(warp))) {
    auto* found = variables.find(llvm::getLoadStorePointerOperand(&access));
    if (found == variables.end()) continue;
    Variable& variable = found->second;
    if (llvm::isa<llvm::StoreInst>(access)) {
      variable.stored[access.getParent()] = access.getOperand(0);
    } else if (variable.stored.contains(access.getParent())) {
      access.replaceAllUsesWith(variable.stored[access.getParent()]);
    } else {
      variable.loads_from_before.push_back(llvm::cast<llvm::LoadInst>(&access));
      continue;
    }
    access.eraseFromParent();
  }
  for (auto& [memory, variable] : variables) {
    llvm::SSAUpdater updater;
    updater.Initialize(llvm::cast<llvm::AllocaInst>(memory)->getAllocatedType(), "");
    for (const auto& [block, value] : variable.stored) updater.AddAvailableValue(block, value);
    // The updater may answer with one of these loads, so all are asked for before any is replaced.
    llvm::SmallVector<llvm::WeakTrackingVH> values;
    for (llvm::LoadInst* load : variable.loads_from_before) {
      values.push_back(updater.GetValueInMiddleOfBlock(load->getParent()));
    }
    for (const auto& [load, value] : llvm::zip(variable.loads_from_before, values)) {
      load->replaceAllUsesWith(value);
      load->eraseFromParent();
    }
    llvm::cast<llvm::AllocaInst>(memory)->eraseFromParent();
  }
}

}  // namespace crosswarp::cpu
