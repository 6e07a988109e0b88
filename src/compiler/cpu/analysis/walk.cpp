#include "compiler/cpu/analysis/walk.hpp"

#include <llvm/IR/PatternMatch.h>

#include "compiler/cpu/prepare/addresses.hpp"
#include "compiler/cpu/prepare/far_indices.hpp"

namespace crosswarp::cpu {
namespace {

using llvm::Instruction;
using llvm::Value;

constexpr std::size_t max_chain = 6;

bool multiply(std::int64_t& step, const llvm::APInt& factor) {
  if (factor.isZero() || factor.abs().uge(max_displacement)) return false;
  step *= factor.getSExtValue();
  return std::abs(step) < max_displacement;
}

// The operand that moves. Null if `link` is no part of a walk.
Value* follow(Instruction& link, const llvm::Loop& loop, std::int64_t& step) {
  using namespace llvm::PatternMatch;
  const llvm::APInt* factor = nullptr;
  if (llvm::isa<llvm::SExtInst, llvm::ZExtInst, llvm::TruncInst>(link) || is_far_test(link)) {
    return link.getOperand(0);
  }
  if (match(&link, m_Mul(m_Value(), m_APInt(factor)))) {
    return multiply(step, *factor) ? link.getOperand(0) : nullptr;
  }
  if (link.getOpcode() != Instruction::Add) return nullptr;
  const unsigned moving = loop.isLoopInvariant(link.getOperand(0)) ? 1 : 0;
  return loop.isLoopInvariant(link.getOperand(1 - moving)) ? link.getOperand(moving) : nullptr;
}

}  // namespace

std::optional<Walk> walk_of(Value* value, const llvm::Loop& loop) {
  using namespace llvm::PatternMatch;
  Walk walk{.step = 1};
  while (value && !loop.isLoopInvariant(value) && walk.chain.size() <= max_chain) {
    walk.counter = llvm::dyn_cast<llvm::PHINode>(value);
    if (walk.counter) {
      const llvm::APInt* increment = nullptr;
      const bool counts = walk.counter->getParent() == loop.getHeader() &&
                          match(walk.counter->getIncomingValueForBlock(loop.getLoopLatch()),
                                m_Add(m_Specific(value), m_APInt(increment))) &&
                          multiply(walk.step, *increment);
      return counts ? std::optional(walk) : std::nullopt;
    }
    walk.chain.insert(walk.chain.begin(), llvm::cast<Instruction>(value));
    value = follow(*walk.chain.front(), loop, walk.step);
  }
  return {};
}

}  // namespace crosswarp::cpu
