#include "compiler/cpu/analysis/ranges.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

#include "compiler/cpu/analysis/loop_facts.hpp"
#include "compiler/cpu/prepare/far_indices.hpp"
#include "compiler/ir/intrinsics.hpp"

namespace crosswarp::cpu {
namespace {

using llvm::ConstantRange;
using llvm::Instruction;

ConstantRange anything(const llvm::Value& integer) {
  return ConstantRange::getFull(integer.getType()->getIntegerBitWidth());
}

ConstantRange between(const llvm::APInt& least, const llvm::APInt& greatest) {
  return ConstantRange::getNonEmpty(least, greatest + 1);
}

}  // namespace

Ranges Ranges::of_one_thread(llvm::Function& thread, unsigned width) {
  return {thread, width, llvm::LoopInfo(llvm::DominatorTree(thread)), nullptr};
}

Ranges::Ranges(llvm::Function& thread, unsigned width, const llvm::LoopInfo& loops,
               const ShapeAnalysis* shapes)
    : width_(width), shapes_(shapes) {
  for (const llvm::BasicBlock* block : llvm::ReversePostOrderTraversal(&thread)) {
    for (const Instruction& instruction : *block) {
      if (!instruction.getType()->isIntegerTy()) continue;
      const auto* phi = llvm::dyn_cast<llvm::PHINode>(&instruction);
      const ConstantRange range = phi ? of_phi(*phi, loops) : compute(instruction);
      if (!range.isFullSet() && !range.isEmptySet()) ranges_.try_emplace(&instruction, range);
    }
  }
}

ConstantRange Ranges::of(const llvm::Value* integer) const {
  if (const auto* number = llvm::dyn_cast<llvm::ConstantInt>(integer)) return number->getValue();
  if (const auto* argument = llvm::dyn_cast<llvm::Argument>(integer)) {
    return argument->getRange().value_or(anything(*integer));
  }
  const auto known = ranges_.find(integer);
  return known == ranges_.end() ? anything(*integer) : known->second;
}

bool Ranges::is_near(const Instruction& far_test) const {
  const llvm::APInt& limit = llvm::cast<llvm::ConstantInt>(far_test.getOperand(2))->getValue();
  return between(-limit, limit - 1).contains(of(far_test.getOperand(1)));
}

ConstantRange Ranges::compute(const Instruction& instruction) const {
  const unsigned bits = instruction.getType()->getIntegerBitWidth();
  const auto operand = [&](unsigned index) { return of(instruction.getOperand(index)); };
  if (ir::intrinsic_called(instruction) == ir::Intrinsic::lane) {
    return {llvm::APInt(bits, 0), llvm::APInt(bits, width_)};
  }
  if (is_far_test(instruction) && is_near(instruction)) return operand(0);
  if (const auto* choice = llvm::dyn_cast<llvm::MinMaxIntrinsic>(&instruction)) {
    return ConstantRange::intrinsic(choice->getIntrinsicID(), {operand(0), operand(1)});
  }
  if (llvm::isa<llvm::SelectInst>(instruction)) return operand(1).unionWith(operand(2));
  if (llvm::isa<llvm::FreezeInst>(instruction)) return operand(0);
  if (llvm::isa<llvm::ZExtInst, llvm::SExtInst, llvm::TruncInst>(instruction)) {
    return operand(0).castOp(llvm::cast<llvm::CastInst>(instruction).getOpcode(), bits);
  }
  const auto* binary = llvm::dyn_cast<llvm::BinaryOperator>(&instruction);
  // An inactive lane may divide by zero, or shift too far, and get anything.
  if (!binary || (binary->isIntDivRem() && !llvm::isa<llvm::ConstantInt>(binary->getOperand(1))) ||
      (binary->isShift() && operand(1).getUnsignedMax().uge(bits))) {
    return anything(instruction);
  }
  return operand(0).binaryOp(binary->getOpcode(), operand(1));
}

ConstantRange Ranges::of_phi(const llvm::PHINode& phi, const llvm::LoopInfo& loops) const {
  const llvm::BasicBlock* block = phi.getParent();
  if (shapes_ && shapes_->control().region(block).is_divergent_join) return anything(phi);
  if (loops.isLoopHeader(block)) return of_counter(phi, *loops.getLoopFor(block));
  ConstantRange range = anything(phi).inverse();
  for (const llvm::Value* incoming : phi.incoming_values()) range = range.unionWith(of(incoming));
  return range;
}

// Guesses a range, and keeps it if one more turn cannot leave it.
ConstantRange Ranges::of_counter(const llvm::PHINode& phi, const llvm::Loop& loop) const {
  using namespace llvm::PatternMatch;
  if (!loop.getLoopPreheader() || !loop.getLoopLatch()) return anything(phi);
  const ConstantRange start = of(phi.getIncomingValueForBlock(loop.getLoopPreheader()));
  llvm::Value* next = phi.getIncomingValueForBlock(loop.getLoopLatch());
  llvm::Value* step = nullptr;
  if (match(next, m_LShr(m_Specific(&phi), m_ConstantInt()))) {
    return between(llvm::APInt::getZero(start.getBitWidth()), start.getUnsignedMax());
  }
  const llvm::ICmpInst* test = loop.getLatchCmpInst();
  const bool adds = match(next, m_Add(m_Specific(&phi), m_Value(step)));
  if (!adds && !match(next, m_Shl(m_Specific(&phi), m_One()))) return anything(phi);
  if (!test || (shapes_ && !shapes_->shape(test).is_uniform())) return anything(phi);
  const bool tests_next = test->getOperand(0) == next;
  if (!tests_next && test->getOperand(0) != &phi) return anything(phi);

  const auto repeats = repeating_predicate(loop, *test);
  const ConstantRange bound = of(test->getOperand(1));
  const ConstantRange allowed = ConstantRange::makeAllowedICmpRegion(repeats, bound);
  const auto stepped = [&](const ConstantRange& range) {
    return range.add(adds ? of(step) : range);
  };
  const auto after_a_turn = [&](const ConstantRange& range) {
    return tests_next ? stepped(range).intersectWith(allowed)
                      : stepped(range.intersectWith(allowed));
  };
  if (!loop.isLoopExiting(loop.getLoopLatch())) return anything(phi);
  const ConstantRange reach = start.unionWith(bound, ConstantRange::Signed);
  const ConstantRange guess = start.unionWith(after_a_turn(reach), ConstantRange::Signed);
  return guess.contains(after_a_turn(guess)) ? guess : anything(phi);
}

}  // namespace crosswarp::cpu
