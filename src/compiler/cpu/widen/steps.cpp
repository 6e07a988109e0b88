#include "compiler/cpu/widen/steps.hpp"

#include <llvm/IR/PatternMatch.h>

#include "compiler/cpu/prepare/far_indices.hpp"

namespace crosswarp::cpu {
namespace {

using llvm::Instruction;
using llvm::Value;

constexpr unsigned max_depth = 16;

class Steps {
 public:
  Steps(Lanes& lanes, const llvm::Loop* loop, const Value* counter)
      : lanes_(lanes), builder_(lanes.builder), loop_(loop), counter_(counter) {}

  Value* of(Value* value, unsigned depth = max_depth) {
    auto* instruction = llvm::dyn_cast<Instruction>(value);
    if (!instruction || (loop_ && !loop_->contains(instruction))) {
      return builder_.getInt64(value == counter_ ? 1 : 0);
    }
    if (depth == 0) return nullptr;
    if (const auto known = steps_.find(value); known != steps_.end()) return known->second;
    Value* step = compute(*instruction, depth - 1);
    return steps_[value] = step;
  }

 private:
  Value* uniform(Value* value) {
    if (!lanes_.shape(value).is_uniform()) return nullptr;
    return builder_.CreateSExtOrTrunc(lanes_.scalar(value), builder_.getInt64Ty());
  }

  Value* of_phi(llvm::PHINode& phi, unsigned depth) {
    using namespace llvm::PatternMatch;
    const llvm::Loop* own = lanes_.analysis.control().region(phi.getParent()).loop;
    if (!own) return nullptr;
    if (own != loop_) return of(phi.getIncomingValueForBlock(own->getLoopPreheader()), depth);
    Value* step = nullptr;
    const bool counts = match(phi.getIncomingValueForBlock(own->getLoopLatch()),
                              m_c_Add(m_Specific(&phi), m_Value(step)));
    return counts && own->isLoopInvariant(step) ? uniform(step) : nullptr;
  }

  Value* compute(Instruction& instruction, unsigned depth) {
    if (auto* phi = llvm::dyn_cast<llvm::PHINode>(&instruction)) return of_phi(*phi, depth);
    if (instruction.isCast() || is_far_test(instruction))
      return of(instruction.getOperand(0), depth);
    Values steps;
    for (Value* operand : instruction.operands()) steps.push_back(of(operand, depth));
    if (llvm::is_contained(steps, nullptr)) return nullptr;
    if (llvm::all_of(steps, is_zero)) return builder_.getInt64(0);
    const unsigned opcode = instruction.getOpcode();
    if (opcode == Instruction::Add || opcode == Instruction::Sub) {
      return builder_.CreateNAryOp(opcode, steps);
    }
    if (opcode != Instruction::Mul && opcode != Instruction::Shl) return nullptr;
    const unsigned moving = opcode == Instruction::Mul && is_zero(steps[0]) ? 1 : 0;
    Value* factor = uniform(instruction.getOperand(1 - moving));
    if (!factor || !is_zero(steps[1 - moving])) return nullptr;
    return builder_.CreateNAryOp(opcode, {steps[moving], factor});
  }

  Lanes& lanes_;
  llvm::IRBuilder<>& builder_;
  const llvm::Loop* loop_;
  const Value* counter_;
  llvm::DenseMap<Value*, Value*> steps_;
};

}  // namespace

bool is_zero(const Value* step) {
  const auto* number = llvm::dyn_cast_or_null<llvm::ConstantInt>(step);
  return number && number->isZero();
}

Value* step_in_loop(Lanes& lanes, Value* value, const llvm::Loop& loop) {
  return Steps(lanes, &loop, nullptr).of(value);
}

Value* step_with(Lanes& lanes, Value* value, const llvm::Argument& counter) {
  return Steps(lanes, nullptr, &counter).of(value);
}

}  // namespace crosswarp::cpu
