#include "compiler/ptx/divergence.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/Support/KnownBits.h>

#include "compiler/ir/intrinsics.hpp"
#include "compiler/ptx/memory.hpp"
#include "core/ptx_launch.hpp"

namespace crosswarp::ptx {
namespace {

using ir::Intrinsic;
using llvm::Instruction;

constexpr unsigned lane_bits = 5;

}  // namespace

Divergence::Divergence(llvm::Function& entry, const Variant& variant, Scope scope)
    : tree_(entry), block_(block_of(variant, variant.group_size)), scope_(scope) {
  for (bool changed = true; changed;) {
    changed = false;
    tree_.trace_divergence([&](const llvm::BasicBlock& block) {
      return spread_of(block.getTerminator()) != Spread::none;
    });
    for (const Region& region : tree_.regions()) {
      for (const Instruction& instruction : *region.block) {
        const Spread spread = derive(instruction);
        if (spread <= spread_of(&instruction)) continue;
        spreads_[&instruction] = spread;
        changed = true;
      }
    }
  }
}

Divergence::Spread Divergence::derive(const Instruction& instruction) const {
  if (const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction)) return derive_call(*call);
  if (const auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction)) {
    // Threads need not read at the same moment.
    if (!is_unchanging(*load)) return Spread::any;
  } else if (instruction.isAtomic() || llvm::isa<llvm::AllocaInst>(instruction)) {
    return Spread::any;
  }
  Spread widest = Spread::none;
  for (const llvm::Value* operand : instruction.operands()) {
    widest = std::max(widest, spread_of(operand));
  }
  if (llvm::isa<llvm::PHINode>(instruction)) {
    return tree_.region(instruction.getParent()).is_divergent_join ? Spread::any : widest;
  }
  return widest == Spread::low_bits ? derive_from_low_bits(instruction) : widest;
}

Divergence::Spread Divergence::derive_call(const llvm::CallInst& call) const {
  const auto within_warp = [&](Spread spread) {
    return scope_ == Scope::warp ? spread : Spread::any;
  };
  switch (ir::intrinsic_called(call)) {
    case Intrinsic::opaque_zero:
      return Spread::none;
    case Intrinsic::local_index:
    case Intrinsic::lane:
      return within_warp(Spread::low_bits);
    case Intrinsic::ballot:
    case Intrinsic::reduce:
      return within_warp(Spread::none);
    case Intrinsic::shuffle:
      return spread_of(call.getArgOperand(1)) == Spread::none ? within_warp(Spread::none)
                                                              : Spread::any;
    default:
      break;
  }
  switch (call.getIntrinsicID()) {
    case llvm::Intrinsic::nvvm_read_ptx_sreg_tid_x:
      return within_warp(of_thread_register(0));
    case llvm::Intrinsic::nvvm_read_ptx_sreg_tid_y:
      return within_warp(of_thread_register(1));
    case llvm::Intrinsic::nvvm_read_ptx_sreg_tid_z:
      return within_warp(of_thread_register(2));
    default:
      break;
  }
  const auto is_shared = [&](const llvm::Value* each) { return spread_of(each) == Spread::none; };
  return llvm::isa<llvm::IntrinsicInst>(call) && call.doesNotAccessMemory() &&
                 llvm::all_of(call.args(), is_shared)
             ? Spread::none
             : Spread::any;
}

Divergence::Spread Divergence::of_thread_register(int axis) const {
  const auto fills_warps = [](std::uint32_t count) { return count != 0 && count % warp_size == 0; };
  const auto [width, height, depth] = block_;
  if (axis == 0) return fills_warps(width) || height * depth == 1 ? Spread::low_bits : Spread::any;
  return fills_warps(axis == 1 ? width : width * height) ? Spread::none : Spread::any;
}

// `thread / 32` and `thread < 64` are the same for a whole warp.
Divergence::Spread Divergence::derive_from_low_bits(const Instruction& instruction) const {
  if (llvm::isa<llvm::ZExtInst, llvm::SExtInst, llvm::TruncInst, llvm::FreezeInst>(instruction)) {
    const bool keeps_bits = instruction.getType()->getScalarSizeInBits() > lane_bits;
    return keeps_bits ? Spread::low_bits : Spread::any;
  }
  if (!llvm::isa<llvm::BinaryOperator, llvm::ICmpInst>(instruction)) return Spread::any;
  const bool is_swapped = spread_of(instruction.getOperand(0)) == Spread::none;
  const llvm::Value* shared = instruction.getOperand(is_swapped ? 0 : 1);
  if (spread_of(shared) != Spread::none) return Spread::any;
  const llvm::KnownBits bits = llvm::computeKnownBits(shared, instruction.getDataLayout());
  const bool is_multiple = bits.countMinTrailingZeros() >= lane_bits;
  const auto none_if = [](bool condition) { return condition ? Spread::none : Spread::any; };

  if (const auto* compare = llvm::dyn_cast<llvm::ICmpInst>(&instruction)) {
    const auto order = is_swapped ? compare->getSwappedPredicate() : compare->getPredicate();
    if (compare->isEquality()) return Spread::any;
    return none_if(llvm::ICmpInst::isLT(order) || llvm::ICmpInst::isGE(order)
                       ? is_multiple
                       : bits.countMinTrailingOnes() >= lane_bits);
  }
  switch (instruction.getOpcode()) {
    case Instruction::Add:
      return is_multiple ? Spread::low_bits : Spread::any;
    case Instruction::Or:
    case Instruction::Xor:
      return Spread::low_bits;
    case Instruction::And:
      return is_multiple ? Spread::none : Spread::low_bits;
    case Instruction::LShr:
    case Instruction::AShr:
      return none_if(!is_swapped && bits.getMinValue().uge(lane_bits));
    case Instruction::UDiv:
      return none_if(!is_swapped && is_multiple);
    default:
      return Spread::any;
  }
}

}  // namespace crosswarp::ptx
