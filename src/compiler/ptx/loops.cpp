#include "compiler/ptx/loops.hpp"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include "compiler/ir/memory_objects.hpp"
#include "compiler/ptx/sources.hpp"

namespace crosswarp::ptx {
namespace {

constexpr std::uint64_t max_register_array_bytes = 512;
constexpr unsigned max_unrolled_trips = 128;

bool could_be_registers(const llvm::Value* object) {
  const auto* array = llvm::dyn_cast_or_null<llvm::AllocaInst>(object);
  return array && *array->getAllocationSize(array->getDataLayout()) <= max_register_array_bytes;
}

}  // namespace

llvm::Value* open_loop(llvm::IRBuilder<>& builder, llvm::Value* first, llvm::Value* end,
                       llvm::Value* step) {
  llvm::LLVMContext& context = builder.getContext();
  llvm::BasicBlock* before = builder.GetInsertBlock();
  llvm::BasicBlock* after = before->splitBasicBlock(builder.GetInsertPoint());
  auto* body = llvm::BasicBlock::Create(context, "", before->getParent(), after);
  before->getTerminator()->eraseFromParent();
  builder.SetInsertPoint(before);
  builder.CreateCondBr(builder.CreateICmpULT(first, end), body, after);

  builder.SetInsertPoint(body);
  llvm::PHINode* counter = builder.CreatePHI(first->getType(), 2);
  auto* next = llvm::cast<llvm::Instruction>(builder.CreateAdd(counter, step));
  counter->addIncoming(first, before);
  counter->addIncoming(next, body);
  llvm::MDNode* rolled =
      llvm::MDNode::get(context, llvm::MDString::get(context, "llvm.loop.unroll.disable"));
  builder.CreateCondBr(builder.CreateICmpULT(next, end), body, after)
      ->setMetadata(llvm::LLVMContext::MD_loop,
                    llvm::makePostTransformationMetadata(context, nullptr, {}, rolled));
  builder.SetInsertPoint(next);
  return counter;
}

void unroll_for_private_arrays(llvm::Function& entry) {
  llvm::DominatorTree dominators(entry);
  llvm::LoopInfo loops(dominators);
  llvm::AssumptionCache assumptions(entry);
  const llvm::TargetLibraryInfoImpl known_functions{llvm::Triple()};
  llvm::TargetLibraryInfo library(known_functions);
  llvm::ScalarEvolution evolution(entry, library, assumptions, dominators, loops);

  llvm::SmallSetVector<llvm::Loop*, 8> counting;
  for (llvm::Instruction& access : llvm::instructions(entry)) {
    llvm::Value* pointer = llvm::getLoadStorePointerOperand(&access);
    if (!pointer || !could_be_registers(ir::object_of(pointer))) continue;
    for (llvm::Instruction* source : sources_of(pointer)) {
      if (llvm::isa<llvm::PHINode>(source) && loops.isLoopHeader(source->getParent())) {
        counting.insert(loops.getLoopFor(source->getParent()));
      }
    }
  }
  for (llvm::Loop* loop : counting) {
    const unsigned trips = evolution.getSmallConstantMaxTripCount(loop);
    if (trips == 0 || trips > max_unrolled_trips ||
        llvm::hasUnrollTransformation(loop) != llvm::TM_Unspecified) {
      continue;
    }
    llvm::LLVMContext& context = entry.getContext();
    loop->setLoopID(llvm::makePostTransformationMetadata(
        context, loop->getLoopID(), {},
        llvm::MDNode::get(context, llvm::MDString::get(context, "llvm.loop.unroll.full"))));
  }
}

}  // namespace crosswarp::ptx
