#include "compiler/cpu/widen/conditions.hpp"

#include <llvm/IR/Module.h>
#include <llvm/IR/PatternMatch.h>

#include "compiler/cpu/thread_function.hpp"
#include "compiler/cpu/widen/mask_tests.hpp"

namespace crosswarp::cpu {
namespace {

using llvm::Instruction;
using llvm::Value;

bool rises_without_wrapping(const Lanes& lanes, Value* index, std::int64_t stride, bool is_signed) {
  const Shape shape = lanes.shape(index);
  const std::int64_t span = stride * lanes.width;
  const unsigned bits = index->getType()->getIntegerBitWidth();
  if (shape.leaders() != 1 || !shape.has_stride(stride) || span > std::int64_t{1} << (bits - 1))
    return false;
  if (shape.alignment >= llvm::Log2_64(span) && (shape.offsets[0] & (span - 1)) < stride)
    return true;
  const llvm::ConstantRange range = lanes.ranges.of(index);
  return !range.isSizeLargerThan(std::uint64_t{1} << (bits - 1)) &&
         !(is_signed ? range.isSignWrappedSet() : range.isWrappedSet());
}

// `i < n` for an i that rises from lane to lane holds in the first few lanes.
Value* bits_of_bound_test(Lanes& lanes, const llvm::ICmpInst& test) {
  Value* index = test.getOperand(0);
  Value* bound = test.getOperand(1);
  llvm::CmpInst::Predicate predicate = test.getPredicate();
  if (lanes.shape(index).is_uniform()) {
    std::swap(index, bound);
    predicate = test.getSwappedPredicate();
  }
  const std::int64_t stride = lanes.shape(index).from_leader(1);
  if (!index->getType()->isIntegerTy() || index->getType()->getIntegerBitWidth() > 32 ||
      !lanes.shape(bound).is_uniform() || stride <= 0 || !llvm::isPowerOf2_64(stride) ||
      !rises_without_wrapping(lanes, index, stride, test.isSigned())) {
    return nullptr;
  }
  llvm::IRBuilder<>& builder = lanes.builder;
  const auto extend = [&](Value* value) {
    return builder.CreateIntCast(lanes.scalar(value), builder.getInt64Ty(), test.isSigned());
  };
  Value* room = builder.CreateSub(extend(bound), extend(index));
  const auto lanes_below = [&](Value* distance) {
    if (stride == 1) return first_lanes(builder, distance);
    return first_lanes(builder,
                       builder.CreateAShr(builder.CreateAdd(distance, builder.getInt64(stride - 1)),
                                          llvm::Log2_64(stride)));
  };
  Value* less = lanes_below(room);
  Value* at_most = lanes_below(builder.CreateAdd(room, builder.getInt64(1)));
  const auto inverse = [&](Value* bits) { return builder.CreateXor(bits, lanes.full_mask()); };
  if (llvm::ICmpInst::isLT(predicate)) return less;
  if (llvm::ICmpInst::isLE(predicate)) return at_most;
  if (llvm::ICmpInst::isGE(predicate)) return inverse(less);
  if (llvm::ICmpInst::isGT(predicate)) return inverse(at_most);
  Value* equal = builder.CreateXor(less, at_most);
  return predicate == llvm::CmpInst::ICMP_EQ ? equal : inverse(equal);
}

// The lanes in which `index & bits` is zero, for consecutive indices and uniform bits.
Value* lanes_without(Lanes& lanes, Value* index, Value* bits) {
  llvm::IRBuilder<>& builder = lanes.builder;
  std::array<std::uint32_t, warp_size> masks{};
  for (unsigned low = 0; low < lanes.width; ++low) {
    for (unsigned lane = 0; lane < lanes.width; ++lane)
      masks[low] |= (lane & low) == 0 ? 1U << lane : 0;
  }
  llvm::Constant* contents = llvm::ConstantDataArray::get(builder.getContext(), masks);
  auto* table = builder.GetInsertBlock()->getModule()->getOrInsertGlobal("cw.lanes_without",
                                                                         contents->getType());
  table->setInitializer(contents);
  table->setConstant(true);
  table->setLinkage(llvm::GlobalValue::PrivateLinkage);
  Value* low = builder.CreateAnd(builder.CreateFreeze(bits), lanes.width - 1);
  Value* mask = load_invariant(builder, builder.getInt32Ty(),
                               builder.CreateGEP(builder.getInt32Ty(), table, low), 0);
  return builder.CreateSelect(builder.CreateIsNull(builder.CreateAnd(lanes.scalar(index), bits)),
                              mask, builder.getInt32(0));
}

// `(i & u) == 0`, and `(i ^ u) > i`, by which reductions and sorting networks choose their threads.
Value* bits_of_bit_test(Lanes& lanes, llvm::ICmpInst& test) {
  using namespace llvm::PatternMatch;
  llvm::IRBuilder<>& builder = lanes.builder;
  llvm::CmpPredicate predicate;
  Value* index = nullptr;
  Value* bits = nullptr;
  const bool is_flipped =
      match(&test, m_c_ICmp(predicate, m_Value(index), m_c_Xor(m_Deferred(index), m_Value(bits))));
  if (!is_flipped &&
      !match(&test, m_ICmp(predicate, m_And(m_Value(index), m_Value(bits)), m_Zero())))
    return nullptr;
  if (!is_flipped && lanes.shape(index).is_uniform()) std::swap(index, bits);
  if (!index->getType()->isIntegerTy(32) || !lanes.shape(index).counts_from_multiple() ||
      !lanes.shape(bits).is_uniform()) {
    return nullptr;
  }
  Value* mask = nullptr;
  if (is_flipped &&
      (predicate == llvm::CmpInst::ICMP_ULT || predicate == llvm::CmpInst::ICMP_UGE)) {
    // Only the highest flipped bit decides.
    Value* zeros = builder.CreateBinaryIntrinsic(
        llvm::Intrinsic::ctlz, builder.CreateOr(lanes.scalar(bits), 1), builder.getFalse());
    mask = builder.CreateSelect(
        builder.CreateIsNull(lanes.scalar(bits)), builder.getInt32(0),
        lanes_without(lanes, index, builder.CreateLShr(builder.getInt32(1U << 31), zeros)));
  } else if (!is_flipped && test.isEquality()) {
    mask = lanes_without(lanes, index, lanes.scalar(bits));
  }
  const bool is_inverse =
      predicate == llvm::CmpInst::ICMP_UGE || predicate == llvm::CmpInst::ICMP_NE;
  return mask && is_inverse ? builder.CreateXor(mask, lanes.full_mask()) : mask;
}

}  // namespace

// Logic stays on masks once one of its operands is there.
Value* bits_of(Lanes& lanes, Instruction& condition) {
  if (auto* test = llvm::dyn_cast<llvm::ICmpInst>(&condition)) {
    Value* bits = bits_of_bound_test(lanes, *test);
    return bits ? bits : bits_of_bit_test(lanes, *test);
  }
  if (!condition.isBitwiseLogicOp() && !llvm::isa<llvm::SelectInst, llvm::FreezeInst>(condition)) {
    return nullptr;
  }
  if (llvm::none_of(condition.operands(), [&](Value* operand) {
        return !llvm::isa<llvm::Constant>(operand) && lanes.has_cheap_bits(operand);
      })) {
    return nullptr;
  }
  Values bits;
  for (Value* operand : condition.operands()) bits.push_back(lanes.bits(operand));
  llvm::IRBuilder<>& builder = lanes.builder;
  if (bits.size() == 1) return bits[0];
  if (bits.size() == 2) return builder.CreateNAryOp(condition.getOpcode(), bits);
  return builder.CreateOr(builder.CreateAnd(bits[0], bits[1]),
                          builder.CreateAnd(builder.CreateNot(bits[0]), bits[2]));
}

}  // namespace crosswarp::cpu
