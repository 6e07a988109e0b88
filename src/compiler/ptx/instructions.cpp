#include "compiler/ptx/instructions.hpp"

#include <fmt/core.h>
#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/IR/PatternMatch.h>

#include "compiler/ir/intrinsics.hpp"
#include "compiler/ir/memory_objects.hpp"
#include "compiler/ir/refusal.hpp"
#include "core/limits.hpp"

namespace crosswarp::ptx {
namespace {

using llvm::Instruction;
using llvm::Value;
using Builder = llvm::IRBuilder<>;
using namespace llvm::PatternMatch;
namespace nv = llvm::Intrinsic;

// `cvt` saturates. It gives 0 for a NaN only if neither type has 64 bits.
Value* saturating_conversion(Builder& builder, Value* source, llvm::Type* type, bool is_signed) {
  const unsigned bits = type->getScalarSizeInBits();
  if (type->isVectorTy() || bits > 64 || (bits > 32 && bits < 64)) return nullptr;
  if (source->getType()->is16bitFPTy()) source = builder.CreateFPExt(source, builder.getFloatTy());
  const bool from_wide = source->getType()->isDoubleTy();
  constexpr std::array<nv::ID, 8> conversions = {
      nv::nvvm_f2ui_rz, nv::nvvm_f2i_rz, nv::nvvm_f2ull_rz, nv::nvvm_f2ll_rz,
      nv::nvvm_d2ui_rz, nv::nvvm_d2i_rz, nv::nvvm_d2ull_rz, nv::nvvm_d2ll_rz};
  Value* result =
      builder.CreateIntrinsic(conversions.at(from_wide * 4 + (bits == 64) * 2 + is_signed), source);
  if (from_wide || bits == 64) {
    result = builder.CreateSelect(builder.CreateFCmpORD(source, source), result,
                                  llvm::Constant::getNullValue(result->getType()));
  }
  if (bits >= 32) return result;
  const std::uint32_t highest = (1U << (bits - is_signed)) - 1;
  if (is_signed)
    result = builder.CreateBinaryIntrinsic(nv::smax, result, builder.getInt32(~highest));
  return builder.CreateTrunc(builder.CreateBinaryIntrinsic(is_signed ? nv::smin : nv::umin, result,
                                                           builder.getInt32(highest)),
                             type);
}

// Null unless the value is computed from the lane's number alone.
llvm::Constant* value_in_lane(Value* value, unsigned lane, unsigned depth = 0) {
  if (auto* constant = llvm::dyn_cast<llvm::Constant>(value)) return constant;
  if (match(value, m_Intrinsic<nv::nvvm_read_ptx_sreg_laneid>())) {
    return llvm::ConstantInt::get(value->getType(), lane);
  }
  auto* instruction = llvm::dyn_cast<Instruction>(value);
  if (!instruction || depth == 8 || llvm::isa<llvm::PHINode>(value)) return nullptr;
  llvm::SmallVector<llvm::Constant*, 3> operands;
  for (Value* operand : instruction->operands()) {
    operands.push_back(value_in_lane(operand, lane, depth + 1));
    if (!operands.back()) return nullptr;
  }
  return llvm::ConstantFoldInstOperands(instruction, operands, instruction->getDataLayout());
}

// The lane that `shfl` reads from, in segments of `width` lanes.
unsigned source_lane(nv::ID mode, unsigned lane, unsigned operand, unsigned width) {
  const unsigned first = lane & -width;
  if (mode == nv::nvvm_shfl_sync_idx_i32) return first | (operand & (width - 1));
  if (mode == nv::nvvm_shfl_sync_up_i32) return lane >= first + operand ? lane - operand : lane;
  const unsigned source = mode == nv::nvvm_shfl_sync_down_i32 ? lane + operand : lane ^ operand;
  return source < first + width ? source : lane;
}

Value* patterned_shuffle(Builder& builder, llvm::CallInst& shuffle) {
  std::array<unsigned, warp_size> sources{};
  for (unsigned lane = 0; lane < warp_size; ++lane) {
    const auto* source =
        llvm::dyn_cast_or_null<llvm::ConstantInt>(value_in_lane(shuffle.getArgOperand(2), lane));
    if (!source) return nullptr;
    sources[lane] = source->getZExtValue() % warp_size;
  }
  for (unsigned width = warp_size; width > 1; width /= 2) {
    for (const nv::ID mode : {nv::nvvm_shfl_sync_bfly_i32, nv::nvvm_shfl_sync_down_i32,
                              nv::nvvm_shfl_sync_up_i32, nv::nvvm_shfl_sync_idx_i32}) {
      const bool is_up = mode == nv::nvvm_shfl_sync_up_i32;
      const unsigned operand = is_up ? warp_size - 1 - sources.back() : sources.front();
      const auto agrees = [&](unsigned lane) {
        return source_lane(mode, lane, operand, width) == sources[lane];
      };
      if (!llvm::all_of(llvm::seq(warp_size), agrees)) continue;
      const unsigned bounds = (warp_size - width) << 8 | (is_up ? 0 : warp_size - 1);
      return builder.CreateIntrinsic(mode, {shuffle.getArgOperand(0), shuffle.getArgOperand(1),
                                            builder.getInt32(operand), builder.getInt32(bounds)});
    }
  }
  return nullptr;
}

// Indices wrap, so LLVM may not treat a[i + 1] as the element after a[i]. It differs only for an
// index near -2^31, which no array has; nor has group memory any from 2^31 up.
Value* split_constant_offset(Builder& builder, llvm::GetElementPtrInst& element) {
  constexpr std::int64_t max_offset = 1 << 20;
  Value* index = element.getNumIndices() == 1 ? element.getOperand(1) : nullptr;
  Value* base = nullptr;
  const llvm::APInt* offset = nullptr;
  const auto sum = m_Add(m_Value(base), m_APInt(offset));
  if (!index || element.getType()->isVectorTy() ||
      !(match(index, m_SExtLike(sum)) ||
        (ir::is_group_memory(element) && match(index, m_ZExt(sum)))) ||
      offset->getBitWidth() != 32 || offset->abs().ugt(max_offset)) {
    return nullptr;
  }
  llvm::Type* type = element.getSourceElementType();
  Value* start = builder.CreateGEP(type, element.getPointerOperand(),
                                   builder.CreateSExt(base, builder.getInt64Ty()));
  return builder.CreateGEP(type, start, builder.getInt64(offset->getSExtValue()));
}

// These are within 2 ulp, which code that may be reassociated allows, and have no slow path.
Value* approximation(Builder& builder, Instruction& instruction) {
  Value* a = nullptr;
  Value* b = nullptr;
  if (match(&instruction, m_FDiv(m_FPOne(), m_Sqrt(m_Value(a))))) {
    return builder.CreateIntrinsic(nv::nvvm_rsqrt_approx_f, a);
  }
  if (match(&instruction, m_FDiv(m_Value(a), m_Value(b))) && instruction.hasAllowReciprocal()) {
    return builder.CreateIntrinsic(nv::nvvm_div_full, {a, b});
  }
  return nullptr;
}

Value* selected_form(Instruction& instruction) {
  Builder builder(&instruction);
  if (auto* element = llvm::dyn_cast<llvm::GetElementPtrInst>(&instruction)) {
    return split_constant_offset(builder, *element);
  }
  if (instruction.getOpcode() == Instruction::FDiv && instruction.getType()->isFloatTy() &&
      instruction.hasAllowReassoc()) {
    return approximation(builder, instruction);
  }
  Value* value = nullptr;
  Value* count = nullptr;
  const auto wrapped_count = m_OneUse(m_And(m_Value(count), m_SpecificInt(31)));
  if (instruction.getType()->isIntegerTy(32)) {
    Value* zero = builder.getInt32(0);
    if (match(&instruction, m_Intrinsic<nv::cttz>(m_Value(value)))) {
      return builder.CreateBinaryIntrinsic(
          nv::ctlz, builder.CreateUnaryIntrinsic(nv::bitreverse, value), builder.getFalse());
    }
    if (match(&instruction, m_Shl(m_Value(value), wrapped_count))) {
      return builder.CreateIntrinsic(nv::fshl, value->getType(), {value, zero, count});
    }
    if (match(&instruction, m_LShr(m_Value(value), wrapped_count))) {
      return builder.CreateIntrinsic(nv::fshr, value->getType(), {zero, value, count});
    }
  }
  auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
  const nv::ID id = call ? call->getIntrinsicID() : nv::not_intrinsic;
  if (id == nv::nvvm_shfl_sync_idx_i32) return patterned_shuffle(builder, *call);
  if (id != nv::fptosi_sat && id != nv::fptoui_sat) return nullptr;
  return saturating_conversion(builder, call->getArgOperand(0), call->getType(),
                               id == nv::fptosi_sat);
}

}  // namespace

void refuse_library_calls(llvm::Function& kernel) {
  constexpr std::array library = {nv::sin,   nv::cos,  nv::tan,  nv::asin,  nv::acos, nv::atan,
                                  nv::atan2, nv::sinh, nv::cosh, nv::tanh,  nv::exp,  nv::exp2,
                                  nv::exp10, nv::log,  nv::log2, nv::log10, nv::pow,  nv::sincos};
  for (const Instruction& instruction : llvm::instructions(kernel)) {
    const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
    if (instruction.getOpcode() != Instruction::FRem &&
        !(call && llvm::is_contained(library, call->getIntrinsicID()))) {
      continue;
    }
    const std::string name =
        call ? nv::getBaseName(call->getIntrinsicID()).rsplit('.').second.str() : "fmod";
    ir::refuse(instruction, fmt::format("the compiler's built-in '{0}' is not supported on NVIDIA "
                                        "cards; call the language's own '{0}'",
                                        name));
  }
}

void select_instructions(llvm::Function& entry) {
  for (Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(entry))) {
    if (Value* selected = selected_form(instruction)) {
      instruction.replaceAllUsesWith(selected);
      instruction.eraseFromParent();
    }
  }
}

}  // namespace crosswarp::ptx
