#include "compiler/cpu/analysis/shape_analysis.hpp"

#include <llvm/IR/Constants.h>
#include <llvm/IR/IntrinsicInst.h>

#include <optional>

#include "compiler/cpu/analysis/shape_rules.hpp"

namespace crosswarp::cpu {
namespace {

using llvm::Instruction;

// Of values that lanes choose between, one that all lanes share is the rare edge case.
Shape usual_choice(llvm::ArrayRef<Shape> choices) {
  const auto* stepping =
      llvm::find_if(choices, [](const Shape& each) { return !each.is_uniform(); });
  Shape shape = stepping == choices.end() ? choices.front() : *stepping;
  shape.alignment = 0;
  return shape;
}

}  // namespace

ShapeAnalysis::ShapeAnalysis(llvm::Function& thread, unsigned width)
    : width_(width), control_(thread) {
  const auto is_divergent = [&](const llvm::BasicBlock& block) {
    return !shape(llvm::cast<llvm::BranchInst>(block.getTerminator())->getCondition()).is_uniform();
  };
  update_shapes();
  do {
    control_.trace_divergence(is_divergent);
  } while (update_shapes());

  for (const Region& region : control_.regions()) {
    for (const Instruction& instruction : *region.block) {
      if (instruction.getType()->isVoidTy() || !shape(&instruction).is_varying()) continue;
      const Shape likely = fit_to_type(guess(instruction), instruction.getType());
      if (!likely.is_varying()) guesses_[&instruction] = likely;
    }
  }
}

Shape ShapeAnalysis::shape(const llvm::Value* value) const {
  if (llvm::isa<Instruction>(value)) return shapes_.at(value);
  const auto* number = llvm::dyn_cast<llvm::ConstantInt>(value);
  if (number && number->getBitWidth() <= 64) return Shape::constant(width_, number->getSExtValue());
  return Shape::uniform(width_);
}

Shape ShapeAnalysis::likely_shape(const llvm::Value* value) const {
  const auto guessed = guesses_.find(value);
  return guessed == guesses_.end() ? shape(value) : guessed->second;
}

// Starts from the best case, and ends because a phi's shape can only get worse.
bool ShapeAnalysis::update_shapes() {
  const auto shape_of = [&](const llvm::Value* value) { return shape(value); };
  bool changed = false;
  for (const Region& region : control_.regions()) {
    for (const Instruction& instruction : *region.block) {
      if (instruction.getType()->isVoidTy()) continue;
      const auto* phi = llvm::dyn_cast<llvm::PHINode>(&instruction);
      const Shape next = phi ? phi_shape(*phi) : infer_shape(instruction, shape_of, width_);
      Shape& current = shapes_[&instruction];
      changed |= current != next;
      current = next;
    }
  }
  return changed;
}

Shape ShapeAnalysis::phi_shape(const llvm::PHINode& phi) const {
  std::optional<Shape> merged;
  if (shapes_.contains(&phi)) merged = shape(&phi);
  const Region& region = control_.region(phi.getParent());
  if (region.is_divergent_join) return Shape::varying(width_);
  for (const llvm::Value* incoming : phi.incoming_values()) {
    if (llvm::isa<llvm::UndefValue>(incoming)) continue;
    if (llvm::isa<Instruction>(incoming) && !shapes_.contains(incoming)) continue;
    merged = merged ? meet(*merged, shape(incoming), phi.getType()) : shape(incoming);
  }
  return merged.value_or(Shape::uniform(width_));
}

Shape ShapeAnalysis::guess(const Instruction& instruction) const {
  const auto likely = [&](const llvm::Value* value) { return likely_shape(value); };
  const auto operand = [&](unsigned index) { return likely(instruction.getOperand(index)); };
  if (const auto* phi = llvm::dyn_cast<llvm::PHINode>(&instruction)) {
    if (const llvm::Loop* loop = control_.region(phi->getParent()).loop) {
      return usual_choice({likely(phi->getIncomingValueForBlock(loop->getLoopPreheader()))});
    }
    return usual_choice(llvm::to_vector<2>(llvm::map_range(phi->incoming_values(), likely)));
  }
  if (llvm::isa<llvm::MinMaxIntrinsic>(instruction)) return usual_choice({operand(0), operand(1)});
  if (const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
      call && (call->getIntrinsicID() == llvm::Intrinsic::abs ||
               call->getIntrinsicID() == llvm::Intrinsic::usub_sat)) {
    return usual_choice({operand(0)});
  }
  switch (instruction.getOpcode()) {
    case Instruction::Select:
      if (operand(0).is_varying() && operand(1).is_uniform() && operand(2).is_uniform()) break;
      return usual_choice({operand(1), operand(2)});
    case Instruction::ZExt:
    case Instruction::SExt:
      if (instruction.getOperand(0)->getType()->isIntegerTy(1)) break;
      return usual_choice({operand(0)});
    case Instruction::URem:
    case Instruction::SRem:
    case Instruction::UDiv:
    case Instruction::SDiv: {
      const Shape divisor = operand(1);
      const bool is_short = divisor.is_constant() && divisor.offsets[0] < 2 * width_;
      if (!divisor.is_uniform() || is_short || operand(0).is_varying()) break;
      const bool is_remainder = instruction.getOpcode() == Instruction::URem ||
                                instruction.getOpcode() == Instruction::SRem;
      if (is_remainder) return usual_choice({operand(0)});
      return Shape{.width = width_, .segment = operand(0).segment};
    }
    default:
      break;
  }
  return infer_shape(instruction, likely, width_);
}

}  // namespace crosswarp::cpu
