#include "compiler/ir/inner_axis.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

#include <cmath>

#include "compiler/ir/intrinsics.hpp"
#include "compiler/ir/memory_objects.hpp"

namespace crosswarp::ir {
namespace {

using llvm::Instruction;

constexpr double near_bytes = 32;
constexpr double assumed_turns = 8;

// Roughly how far each value is from that of the next thread along an axis. It may be infinite.
class Distances {
 public:
  explicit Distances(unsigned axis) : axis_(axis) {}

  double of(const llvm::Value* value) const { return distances_.lookup(value); }
  void add(Instruction& instruction) {
    const double distance = compute(instruction);
    distances_[&instruction] = distance;
  }

 private:
  double scaled(const llvm::Value* value, double factor) const {
    return of(value) == 0 ? 0 : of(value) * std::abs(factor);
  }

  double compute(Instruction& step) const {
    using namespace llvm::PatternMatch;
    const Intrinsic kind = intrinsic_called(step);
    if (kind == Intrinsic::global_id || kind == Intrinsic::local_id) {
      return axis_of(llvm::cast<llvm::CallInst>(step)) == axis_ ? 1 : 0;
    }
    double most = 0;
    llvm::SmallMapVector<llvm::Value*, llvm::APInt, 4> indices;
    llvm::APInt constant(64, 0);
    if (auto* element = llvm::dyn_cast<llvm::GetElementPtrInst>(&step);
        element && element->collectOffset(step.getDataLayout(), 64, indices, constant)) {
      for (const auto& [index, bytes] : indices) most += scaled(index, bytes.signedRoundToDouble());
      return most + of(element->getPointerOperand());
    }
    const llvm::APInt* factor = nullptr;
    if (match(&step, m_Mul(m_Value(), m_APInt(factor))))
      return scaled(step.getOperand(0), factor->signedRoundToDouble());
    if (match(&step, m_Shl(m_Value(), m_APInt(factor))))
      return scaled(step.getOperand(0), std::exp2(factor->roundToDouble()));
    for (const llvm::Value* operand : step.operands()) most = std::max(most, of(operand));
    const bool keeps_distance =
        llvm::isa<llvm::BinaryOperator, llvm::CastInst, llvm::CmpInst, llvm::PHINode,
                  llvm::SelectInst, llvm::MinMaxIntrinsic, llvm::FreezeInst>(step) &&
        step.getOpcode() != Instruction::Mul;
    return keeps_distance || most == 0 ? most : INFINITY;
  }

  unsigned axis_;
  llvm::DenseMap<const llvm::Value*, double> distances_;
};

double count_scattered(llvm::Function& kernel, const llvm::LoopInfo& loops, unsigned axis) {
  Distances distances(axis);
  double count = 0;
  for (llvm::BasicBlock* block : llvm::ReversePostOrderTraversal(&kernel)) {
    for (Instruction& each : *block) {
      distances.add(each);
      const llvm::Use* address = address_operand(each);
      if (address && distances.of(*address) > near_bytes)
        count += std::pow(assumed_turns, loops.getLoopDepth(block));
    }
  }
  return count;
}

// Warps may wait for each other, and what they print comes in their order.
bool shows_order(const Instruction& each) {
  return each.isAtomic() || each.isVolatile() || intrinsic_called(each) == Intrinsic::send;
}

bool reads_y(const Instruction& each) {
  const Intrinsic kind = intrinsic_called(each);
  return (kind == Intrinsic::global_id || kind == Intrinsic::local_id) &&
         axis_of(llvm::cast<llvm::CallInst>(each)) == 1;
}

}  // namespace

bool has_neighbours_along_y(llvm::Function& kernel) {
  if (llvm::none_of(llvm::instructions(kernel), reads_y) ||
      llvm::any_of(llvm::instructions(kernel), shows_order)) {
    return false;
  }
  const llvm::LoopInfo loops{llvm::DominatorTree(kernel)};
  return count_scattered(kernel, loops, 0) > 2 * count_scattered(kernel, loops, 1);
}

}  // namespace crosswarp::ir
