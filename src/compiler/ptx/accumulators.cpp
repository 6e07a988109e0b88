#include "compiler/ptx/accumulators.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "compiler/ir/intrinsics.hpp"
#include "compiler/ir/memory_objects.hpp"
#include "compiler/ptx/cooperation.hpp"
#include "compiler/ptx/loops.hpp"
#include "compiler/ptx/sources.hpp"
#include "compiler/ptx/warp_operations.hpp"
#include "core/limits.hpp"

namespace crosswarp::ptx {
namespace {

using ir::Intrinsic;
using llvm::AtomicRMWInst;
using llvm::Instruction;
using llvm::Value;
using Builder = llvm::IRBuilder<>;

Value* call(Builder& builder, Intrinsic kind, llvm::ArrayRef<Value*> arguments = {}) {
  return builder.CreateCall(&ir::declare(*builder.GetInsertBlock()->getModule(), kind), arguments);
}

Value* any_lane(Builder& builder, Value* condition) {
  return builder.CreateIsNotNull(
      call(builder, Intrinsic::ballot, builder.CreateZExt(condition, builder.getInt32Ty())));
}

Value* add(Builder& builder, Value* a, Value* b) {
  return a->getType()->isIntegerTy() ? builder.CreateAdd(a, b) : builder.CreateFAdd(a, b);
}

bool is_blind_add(const Instruction* access) {
  const auto* update = llvm::dyn_cast<AtomicRMWInst>(access);
  return update && update->use_empty() && update->getType()->getScalarSizeInBits() >= 32 &&
         llvm::is_contained(
             {AtomicRMWInst::Add, AtomicRMWInst::Sub, AtomicRMWInst::FAdd, AtomicRMWInst::FSub},
             update->getOperation());
}

bool is_threads_own(const Instruction* source) {
  const Intrinsic kind = ir::intrinsic_called(*source);
  return kind >= Intrinsic::global_id && kind <= Intrinsic::lane;
}

// An index that is read from memory or divided repeats, and so does one that all threads share. The
// assembler combines that last kind by itself for integers.
bool repeats_within_warps(AtomicRMWInst& update) {
  const auto sources = sources_of(update.getPointerOperand());
  const auto loses_the_thread = [](Instruction* source) {
    if (auto* load = llvm::dyn_cast<llvm::LoadInst>(source)) {
      return !llvm::isa<llvm::Argument>(load->getPointerOperand()->stripInBoundsConstantOffsets());
    }
    return llvm::is_contained({Instruction::UDiv, Instruction::SDiv, Instruction::LShr,
                               Instruction::AShr, Instruction::FMul},
                              source->getOpcode());
  };
  return llvm::any_of(sources, loses_the_thread) ||
         (update.isFloatingPointOperation() && llvm::none_of(sources, is_threads_own));
}

// Lanes with one address form a list, and sum it by jumping twice as far along it each time.
void combine_within_warp(AtomicRMWInst& update) {
  Builder builder(&update);
  llvm::Type* word = builder.getInt32Ty();
  Value* members = call(builder, Intrinsic::ballot, builder.getInt32(1));
  const auto from_lane = [&](Value* value, Value* lane) {
    return read_lane(builder, members, value, lane);
  };
  llvm::BasicBlock* test = update.getParent();
  Value* lane = call(builder, Intrinsic::lane);
  Value* address = builder.CreatePtrToInt(update.getPointerOperand(), builder.getInt64Ty());
  Value* key = builder.CreateTrunc(address, word);
  Value* repeats =
      any_lane(builder, builder.CreateICmpEQ(from_lane(key, builder.CreateXor(lane, 1)), key));
  Instruction* search = llvm::SplitBlockAndInsertIfThen(repeats, &update, false);
  llvm::BasicBlock* start = search->getParent();
  llvm::BasicBlock* round = start->splitBasicBlock(search);

  builder.SetInsertPoint(start->getTerminator());
  Value* peers =
      builder.CreateIntrinsic(llvm::Intrinsic::nvvm_match_any_sync_i64, {members, address});
  const auto first_of = [&](Value* lanes) {
    return builder.CreateBinaryIntrinsic(llvm::Intrinsic::cttz, lanes, builder.getFalse());
  };
  Value* leads = builder.CreateICmpEQ(first_of(peers), lane);
  Value* neighbour =
      first_of(builder.CreateAnd(peers, builder.CreateShl(builder.getInt32(~1U), lane)));

  builder.SetInsertPoint(search);
  llvm::PHINode* sum = builder.CreatePHI(update.getType(), 2);
  llvm::PHINode* next = builder.CreatePHI(word, 2);
  Value* end = builder.getInt32(warp_size);
  Value* has_next = builder.CreateICmpNE(next, end);
  Value* wider_sum = builder.CreateSelect(has_next, add(builder, sum, from_lane(sum, next)), sum);
  Value* further = builder.CreateSelect(has_next, from_lane(next, next), end);
  builder.CreateCondBr(any_lane(builder, builder.CreateICmpNE(further, end)), round,
                       update.getParent());
  search->eraseFromParent();
  sum->addIncoming(update.getValOperand(), start);
  sum->addIncoming(wider_sum, round);
  next->addIncoming(neighbour, start);
  next->addIncoming(further, round);

  builder.SetInsertPoint(&update);
  const auto either = [&](Value* plain, Value* combined) {
    llvm::PHINode* phi = builder.CreatePHI(plain->getType(), 2);
    phi->addIncoming(plain, test);
    phi->addIncoming(combined, round);
    return phi;
  };
  update.setOperand(1, either(update.getValOperand(), wider_sum));
  Value* adds = either(builder.getTrue(), leads);
  update.moveBefore(llvm::SplitBlockAndInsertIfThen(adds, &update, false)->getIterator());
}

}  // namespace

void combine_adds_within_warps(llvm::Function& kernel) {
  const auto cooperates = [](const Instruction& each) {
    return is_barrier(each) || is_warp_operation(each) || may_take_a_lock(each);
  };
  if (llvm::any_of(llvm::instructions(kernel), cooperates)) return;
  for (llvm::Argument& buffer : kernel.args()) {
    const ir::ObjectUses uses = ir::uses_of(buffer);
    if (uses.escapes || ir::is_group_memory(buffer) || !llvm::all_of(uses.accesses, is_blind_add)) {
      continue;
    }
    for (Instruction* access : uses.accesses) {
      auto& update = *llvm::cast<AtomicRMWInst>(access);
      if (repeats_within_warps(update)) combine_within_warp(update);
    }
  }
}

bool can_have_tables(llvm::Function& kernel, const KernelTraits& traits) {
  const auto is_plain_sum = [](const Accumulator& each) {
    return each.operation == Accumulation::add && each.dtype != Dtype::float64;
  };
  if (!llvm::all_of(traits.accumulators, is_plain_sum)) return false;
  // A thread goes on to its next group at once, while others may be using this one's memory.
  return !traits.accumulators.empty() && traits.shared_bytes == 0 &&
         llvm::none_of(kernel.args(), ir::is_group_memory) &&
         llvm::none_of(llvm::instructions(kernel), is_barrier);
}

PrivateTables::PrivateTables(llvm::Function& kernel, const KernelTraits& traits, const Image& image,
                             const BlockReader& reader, Value* threads)
    : builder_(reader.builder), threads_(threads) {
  for (const Accumulator& accumulator : traits.accumulators) {
    const std::uint32_t slot = image.slots[accumulator.parameter].offset;
    llvm::Type* type = accumulator.dtype == Dtype::float32  ? builder_.getFloatTy()
                       : accumulator.dtype == Dtype::uint32 ? builder_.getInt32Ty()
                                                            : builder_.getInt64Ty();
    const Copy copy{
        .original = reader.address(slot + offsetof(Table, address)),
        .table = builder_.CreatePtrAdd(dynamic_shared_memory(*kernel.getParent()),
                                       reader.word(slot + offsetof(Table, shared_offset))),
        .bytes = builder_.CreateAnd(reader.word(slot + offsetof(Table, bytes)),
                                    -(type->getScalarSizeInBits() / 8)),
        .empty = type->isFloatTy() ? llvm::ConstantFP::getNegativeZero(type)
                                   : llvm::Constant::getNullValue(type)};
    copies_.push_back(copy);
    for (Instruction* access : ir::uses_of(*kernel.getArg(accumulator.parameter)).accesses) {
      if (auto* update = llvm::dyn_cast<AtomicRMWInst>(access)) redirect(*update, copy);
    }
  }
  for_each_element([&](const Copy& copy, Value* offset) {
    builder_.CreateStore(copy.empty, builder_.CreatePtrAdd(copy.table, offset));
  });
  wait_for_block();
}

void PrivateTables::add_to_device_memory() {
  wait_for_block();
  for_each_element([&](const Copy& copy, Value* offset) {
    llvm::Type* type = copy.empty->getType();
    llvm::Type* bits = builder_.getIntNTy(type->getScalarSizeInBits());
    Value* sum = builder_.CreateLoad(type, builder_.CreatePtrAdd(copy.table, offset));
    Value* is_used = builder_.CreateICmpNE(builder_.CreateBitCast(sum, bits),
                                           builder_.CreateBitCast(copy.empty, bits));
    builder_.SetInsertPoint(
        llvm::SplitBlockAndInsertIfThen(is_used, builder_.GetInsertPoint(), false));
    builder_.CreateAtomicRMW(type->isFloatTy() ? AtomicRMWInst::FAdd : AtomicRMWInst::Add,
                             builder_.CreatePtrAdd(copy.original, offset), sum, {},
                             llvm::AtomicOrdering::Monotonic);
  });
}

// An add beyond the array goes where it would have gone, not into another table.
void PrivateTables::redirect(AtomicRMWInst& add, const Copy& copy) {
  Builder builder(&add);
  llvm::Type* wide = builder.getInt64Ty();
  Value* offset = builder.CreateSub(builder.CreatePtrToInt(add.getPointerOperand(), wide),
                                    builder.CreatePtrToInt(copy.original, wide));
  Instruction* within = nullptr;
  Instruction* beyond = nullptr;
  llvm::SplitBlockAndInsertIfThenElse(
      builder.CreateICmpULT(offset, builder.CreateZExt(copy.bytes, wide)), &add, &within, &beyond);
  add.moveBefore(beyond->getIterator());
  builder.SetInsertPoint(within);
  builder.CreateAtomicRMW(add.getOperation(), builder.CreatePtrAdd(copy.table, offset),
                          add.getValOperand(), add.getAlign(), llvm::AtomicOrdering::Monotonic);
}

void PrivateTables::for_each_element(llvm::function_ref<void(const Copy&, Value*)> visit) {
  Instruction* after = &*builder_.GetInsertPoint();
  for (const Copy& copy : copies_) {
    Value* bytes = builder_.getInt32(copy.empty->getType()->getScalarSizeInBits() / 8);
    Value* first = builder_.CreateMul(call(builder_, Intrinsic::local_index), bytes);
    visit(copy, open_loop(builder_, first, copy.bytes, builder_.CreateMul(threads_, bytes)));
    builder_.SetInsertPoint(after);
  }
}

void PrivateTables::wait_for_block() { call(builder_, Intrinsic::barrier); }

}  // namespace crosswarp::ptx
