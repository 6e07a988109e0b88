#include "compiler/ptx/warp_operations.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "compiler/ir/intrinsics.hpp"
#include "compiler/ir/warp_arithmetic.hpp"
#include "compiler/ptx/member_masks.hpp"
#include "core/limits.hpp"

namespace crosswarp::ptx {
namespace {

using ir::Intrinsic;
using llvm::Value;
namespace nv = llvm::Intrinsic;

constexpr std::array<nv::ID, 9> reduction_instructions = {
    nv::nvvm_redux_sync_add, nv::not_intrinsic,        nv::nvvm_redux_sync_min,
    nv::nvvm_redux_sync_max, nv::nvvm_redux_sync_umin, nv::nvvm_redux_sync_umax,
    nv::nvvm_redux_sync_and, nv::nvvm_redux_sync_or,   nv::nvvm_redux_sync_xor};

class Lowering {
 public:
  Lowering(const WarpCall& warp_call, const Variant& variant)
      : call_(*warp_call.call),
        members_(warp_call.members),
        builder_(&call_),
        lane_(builder_.CreateCall(&ir::declare(*call_.getModule(), Intrinsic::lane))),
        has_reductions_(variant.architecture >= 80) {}

  Value* lowered() {
    switch (ir::intrinsic_called(call_)) {
      case Intrinsic::warp_barrier:
        return builder_.CreateIntrinsic(nv::nvvm_bar_warp_sync, members_);
      case Intrinsic::ballot:
        return ballot(call_.getArgOperand(0));
      case Intrinsic::shuffle:
        return shuffle(call_.getArgOperand(0), builder_.CreateAnd(call_.getArgOperand(1), 31));
      case Intrinsic::reduce:
        return reduce(call_.getArgOperand(1));
      default:
        return by_fullness([&](bool is_full) { return scan(call_.getArgOperand(1), is_full); });
    }
  }

 private:
  Value* number(std::uint32_t value) { return builder_.getInt32(value); }

  Value* combine(Value* a, Value* b) {
    return ir::combine(builder_, ir::operation_of(call_), a, b);
  }

  Value* from_lane(Value* value, Value* source) {
    return read_lane(builder_, members_, value, source);
  }

  // -1 if there is none.
  Value* last_of(Value* lanes) {
    return builder_.CreateSub(number(warp_size - 1),
                              builder_.CreateBinaryIntrinsic(nv::ctlz, lanes, builder_.getFalse()));
  }

  Value* ballot(Value* vote) {
    if (const auto* known = llvm::dyn_cast<llvm::ConstantInt>(vote)) {
      return known->isZero() ? vote : members_;
    }
    return builder_.CreateIntrinsic(nv::nvvm_vote_ballot_sync,
                                    {members_, builder_.CreateIsNotNull(vote)});
  }

  // An inactive lane gives zero, so that a sum by shuffles is right in a partial warp too.
  Value* shuffle(Value* value, Value* source) {
    value = from_lane(value, source);
    if (is_known_full()) return value;
    Value* is_member =
        builder_.CreateTrunc(builder_.CreateLShr(members_, source), builder_.getInt1Ty());
    return builder_.CreateSelect(is_member, value, number(0));
  }

  Value* reduce(Value* value) {
    const nv::ID instruction = reduction_instructions.at(std::size_t(ir::operation_of(call_)));
    if (has_reductions_ && value->getType()->isIntegerTy(32) && instruction != nv::not_intrinsic) {
      return builder_.CreateIntrinsic(instruction, {value, members_});
    }
    return by_fullness([&](bool is_full) { return butterfly(value, is_full); });
  }

  // After each round, a lane holds the result for the members whose numbers equal its own modulo
  // `distance`. So any member of the opposite class can stand in for a missing partner, and floats
  // are summed in the same order as on the CPU.
  Value* butterfly(Value* value, bool is_full) {
    std::uint32_t one_class = 1;
    for (unsigned distance = warp_size / 2; distance > 0; distance /= 2) {
      Value* partner = builder_.CreateXor(lane_, distance);
      if (is_full) {
        value = combine(value, from_lane(value, partner));
        continue;
      }
      Value* opposite = builder_.CreateAnd(
          members_,
          builder_.CreateShl(number(one_class), builder_.CreateAnd(partner, 2 * distance - 1)));
      value = builder_.CreateSelect(builder_.CreateIsNull(opposite), value,
                                    combine(value, from_lane(value, last_of(opposite))));
      one_class |= one_class << distance;
    }
    return value;
  }

  // Each round adds the result of a member twice as far back.
  Value* scan(Value* value, bool is_full) {
    Value* earlier = builder_.CreateNot(builder_.CreateShl(number(~0U), lane_));
    Value* before = is_full ? builder_.CreateSub(lane_, number(1))
                            : last_of(builder_.CreateAnd(members_, earlier));
    const auto from_before = [&](Value* each) {
      Value* source = builder_.CreateSelect(builder_.CreateIsNeg(before), lane_, before);
      return from_lane(each, is_full ? source : before);
    };
    const auto if_first = [&](Value* first, Value* other) {
      return builder_.CreateSelect(builder_.CreateIsNeg(before), first, other);
    };
    if (ir::intrinsic_called(call_) == Intrinsic::exclusive_scan) {
      value = if_first(ir::identity(ir::operation_of(call_), value->getType()), from_before(value));
    }
    for (unsigned distance = 1; distance < warp_size; distance *= 2) {
      value = if_first(value, combine(from_before(value), value));
      if (distance == warp_size / 2) break;
      before = is_full ? builder_.CreateSub(lane_, number(2 * distance))
                       : if_first(before, from_before(before));
    }
    return value;
  }

  bool is_known_full() const {
    const auto* known = llvm::dyn_cast<llvm::ConstantInt>(members_);
    return known && known->isMinusOne();
  }

  // Warps are mostly full even where that is not certain.
  Value* by_fullness(llvm::function_ref<Value*(bool is_full)> make) {
    if (is_known_full()) return make(true);
    std::array<llvm::Instruction*, 2> ends{};
    llvm::SplitBlockAndInsertIfThenElse(builder_.CreateICmpEQ(members_, number(~0U)), &call_,
                                        &ends[1], ends.data());
    builder_.SetInsertPoint(&call_);
    llvm::PHINode* result = builder_.CreatePHI(call_.getType(), 2);
    for (const bool is_full : {false, true}) {
      if (is_full) members_ = number(~0U);
      builder_.SetInsertPoint(ends[is_full]);
      result->addIncoming(make(is_full), builder_.GetInsertBlock());
    }
    return result;
  }

  llvm::CallInst& call_;
  Value* members_;
  llvm::IRBuilder<> builder_;
  Value* lane_;
  bool has_reductions_;
};

void replace(llvm::Instruction& call, Value* value) {
  call.replaceAllUsesWith(value);
  call.eraseFromParent();
}

}  // namespace

Value* read_lane(llvm::IRBuilder<>& builder, Value* members, Value* value, Value* lane) {
  const auto move = [&](Value* word) {
    return builder.CreateIntrinsic(nv::nvvm_shfl_sync_idx_i32,
                                   {members, word, lane, builder.getInt32(warp_size - 1)});
  };
  llvm::Type* type = value->getType();
  llvm::Type* word = builder.getInt32Ty();
  if (type->getScalarSizeInBits() == 32) {
    return builder.CreateBitCast(move(builder.CreateBitCast(value, word)), type);
  }
  Value* words = builder.CreateBitCast(value, llvm::FixedVectorType::get(word, 2));
  for (std::uint64_t part = 0; part < 2; ++part) {
    words =
        builder.CreateInsertElement(words, move(builder.CreateExtractElement(words, part)), part);
  }
  return builder.CreateBitCast(words, type);
}

void lower_cooperation(llvm::Function& entry, const Variant& variant) {
  const std::vector<llvm::CallInst*> aligned = find_aligned_barriers(entry, variant);
  for (const WarpCall& each : find_members(entry, variant)) {
    replace(*each.call, Lowering(each, variant).lowered());
  }
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(entry))) {
    llvm::IRBuilder<> builder(&instruction);
    const Intrinsic kind = ir::intrinsic_called(instruction);
    if (kind == Intrinsic::opaque_zero) {
      replace(instruction, builder.getInt32(0));
    } else if (kind == Intrinsic::barrier) {
      replace(instruction, builder.CreateIntrinsic(llvm::is_contained(aligned, &instruction)
                                                       ? nv::nvvm_barrier_cta_sync_aligned_all
                                                       : nv::nvvm_barrier_cta_sync_all,
                                                   builder.getInt32(0)));
    }
  }
}

}  // namespace crosswarp::ptx
