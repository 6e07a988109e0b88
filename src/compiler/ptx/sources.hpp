#pragma once

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Instructions.h>

namespace crosswarp::ptx {

/// The instructions that `value` is computed from, itself too. The search ends at loads.
inline llvm::SetVector<llvm::Instruction*> sources_of(llvm::Value* value) {
  llvm::SetVector<llvm::Instruction*> sources;
  const auto add = [&](llvm::Value* each) {
    if (auto* instruction = llvm::dyn_cast<llvm::Instruction>(each)) sources.insert(instruction);
  };
  add(value);
  for (std::size_t next = 0; next < sources.size(); ++next) {
    if (!llvm::isa<llvm::LoadInst>(sources[next])) llvm::for_each(sources[next]->operands(), add);
  }
  return sources;
}

}  // namespace crosswarp::ptx
