#include "compiler/cpu/analysis/loop_facts.hpp"

#include <llvm/IR/PatternMatch.h>

#include "compiler/cpu/prepare/proven_loops.hpp"
#include "compiler/ir/refusal.hpp"

namespace crosswarp::cpu {
namespace {

using llvm::Value;

// As in `for (; bits != 0; bits &= bits - 1)`.
bool clears_a_bit_each_turn(const llvm::Loop& loop, const llvm::ICmpInst& test) {
  using namespace llvm::PatternMatch;
  Value* bits = nullptr;
  Value* next = test.getOperand(0);
  const auto cleared = m_c_And(m_Value(bits), m_Add(m_Deferred(bits), m_AllOnes()));
  if (!test.isEquality() || !match(test.getOperand(1), m_Zero()) || !match(next, cleared))
    return false;
  const auto* phi = llvm::dyn_cast<llvm::PHINode>(bits);
  const unsigned if_zero = test.getPredicate() == llvm::CmpInst::ICMP_EQ ? 0 : 1;
  return phi && phi->getParent() == loop.getHeader() &&
         phi->getIncomingValueForBlock(loop.getLoopLatch()) == next &&
         !loop.contains(loop.getLoopLatch()->getTerminator()->getSuccessor(if_zero));
}

}  // namespace

llvm::CmpInst::Predicate repeating_predicate(const llvm::Loop& loop, const llvm::ICmpInst& test) {
  const bool repeats_if_true =
      loop.getLoopLatch()->getTerminator()->getSuccessor(0) == loop.getHeader();
  return repeats_if_true ? test.getPredicate() : test.getInversePredicate();
}

bool is_short(const llvm::Loop& loop) {
  using namespace llvm::PatternMatch;
  if (is_proven_short(loop)) return true;
  const llvm::ICmpInst* test = loop.isInnermost() ? loop.getLatchCmpInst() : nullptr;
  if (test && clears_a_bit_each_turn(loop, *test)) return true;
  const llvm::PHINode* counter = test ? loop.getCanonicalInductionVariable() : nullptr;
  std::uint64_t bound = 0;
  if (!counter || !match(test->getOperand(1), m_ConstantInt(bound)) || bound > max_short_turns ||
      !match(test->getOperand(0),
             m_CombineOr(m_Specific(counter), m_Add(m_Specific(counter), m_One())))) {
    return false;
  }
  const auto repeats = repeating_predicate(loop, *test);
  return llvm::ICmpInst::isLT(repeats) || (repeats == llvm::CmpInst::ICMP_NE && bound > 0);
}

std::string location_of(const llvm::Loop& loop) {
  const llvm::Instruction* end = loop.getLoopLatch()->getTerminator();
  for (const llvm::BasicBlock* block : loop.blocks()) {
    for (const llvm::Instruction& each : *block) {
      const bool has_line = end->getDebugLoc() && end->getDebugLoc().getLine() != 0;
      if (!has_line) end = &each;
    }
  }
  return ir::location_of(*end);
}

}  // namespace crosswarp::cpu
