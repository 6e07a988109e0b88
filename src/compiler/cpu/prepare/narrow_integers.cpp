#include "compiler/cpu/prepare/narrow_integers.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "compiler/cpu/analysis/ranges.hpp"

namespace crosswarp::cpu {
namespace {

using llvm::Instruction;
using llvm::Value;

constexpr unsigned short_bits = 16;
constexpr unsigned max_depth = 128;

bool is_short(const Value* value) { return value->getType()->getIntegerBitWidth() <= short_bits; }

// Finds the low 16 bits of values.
class Narrower {
 public:
  Narrower(llvm::Function& thread, unsigned width)
      : ranges_(Ranges::of_one_thread(thread, width)) {}

  bool can_narrow(const Value* value, unsigned depth = max_depth) {
    if (llvm::isa<llvm::ConstantInt>(value)) return true;
    const auto* instruction = llvm::dyn_cast<Instruction>(value);
    if (!instruction || depth == 0) return false;
    if (llvm::isa<llvm::ZExtInst, llvm::SExtInst>(value))
      return is_short(instruction->getOperand(0));
    if (const auto known = possible_.find(value); known != possible_.end()) return known->second;
    const bool is_possible = keeps_its_meaning(*instruction) &&
                             can_narrow(instruction->getOperand(0), depth - 1) &&
                             can_narrow(instruction->getOperand(1), depth - 1);
    return possible_[value] = is_possible;
  }

  Value* narrowed(Value* value) {
    llvm::Type* type = llvm::Type::getIntNTy(value->getContext(), short_bits);
    if (const auto* number = llvm::dyn_cast<llvm::ConstantInt>(value)) {
      return llvm::ConstantInt::get(type, number->getValue().trunc(short_bits));
    }
    if (Value* made = narrowed_.lookup(value)) return made;
    auto& instruction = *llvm::cast<Instruction>(value);
    llvm::IRBuilder<> builder(&instruction);
    Value* result = nullptr;
    if (llvm::isa<llvm::CastInst>(value)) {
      result =
          builder.CreateIntCast(instruction.getOperand(0), type, llvm::isa<llvm::SExtInst>(value));
    } else {
      Value* a = narrowed(instruction.getOperand(0));
      Value* b = narrowed(instruction.getOperand(1));
      const auto* choice = llvm::dyn_cast<llvm::MinMaxIntrinsic>(value);
      result = choice ? builder.CreateBinaryIntrinsic(choice->getIntrinsicID(), a, b)
                      : builder.CreateNAryOp(instruction.getOpcode(), {a, b});
    }
    return narrowed_[value] = result;
  }

 private:
  bool operands_fit(const Instruction& instruction, bool is_signed) const {
    return llvm::all_of(llvm::seq(2), [&](int index) {
      const llvm::ConstantRange range = ranges_.of(instruction.getOperand(index));
      return (is_signed ? range.getMinSignedBits() : range.getActiveBits()) <= short_bits;
    });
  }

  bool keeps_its_meaning(const Instruction& instruction) const {
    if (const auto* choice = llvm::dyn_cast<llvm::MinMaxIntrinsic>(&instruction)) {
      return operands_fit(instruction, choice->isSigned());
    }
    if (!instruction.isBinaryOp()) return false;
    if (!instruction.isShift() && !instruction.isIntDivRem()) return true;
    const auto* right = llvm::dyn_cast<llvm::ConstantInt>(instruction.getOperand(1));
    if (!right || !right->getValue().isStrictlyPositive()) return false;
    if (instruction.isShift() && right->getValue().uge(short_bits)) return false;
    const unsigned opcode = instruction.getOpcode();
    return opcode == Instruction::Shl ||
           operands_fit(instruction, opcode == Instruction::AShr || opcode == Instruction::SDiv ||
                                         opcode == Instruction::SRem);
  }

  Ranges ranges_;
  llvm::DenseMap<const Value*, bool> possible_;
  llvm::DenseMap<const Value*, Value*> narrowed_;
};

}  // namespace

void drop_needless_signs(llvm::Function& thread, unsigned width) {
  llvm::SmallVector<Instruction*> divisions;
  for (Instruction& each : llvm::instructions(thread)) {
    if (each.getType()->isIntegerTy() &&
        (each.getOpcode() == Instruction::SDiv || each.getOpcode() == Instruction::SRem)) {
      divisions.push_back(&each);
    }
  }
  if (divisions.empty()) return;
  const Ranges ranges = Ranges::of_one_thread(thread, width);
  llvm::erase_if(divisions, [&](const Instruction* division) {
    return !ranges.of(division->getOperand(0)).isAllNonNegative() ||
           !ranges.of(division->getOperand(1)).isAllNonNegative();
  });
  for (Instruction* division : divisions) {
    division->replaceAllUsesWith(llvm::IRBuilder<>(division).CreateBinOp(
        division->getOpcode() == Instruction::SDiv ? Instruction::UDiv : Instruction::URem,
        division->getOperand(0), division->getOperand(1)));
    division->eraseFromParent();
  }
}

void narrow_integers(llvm::Function& thread, unsigned width) {
  llvm::SmallVector<Instruction*> ends;
  for (Instruction& end : llvm::instructions(thread)) {
    if (llvm::isa<llvm::TruncInst>(end) && is_short(&end) && !is_short(end.getOperand(0))) {
      ends.push_back(&end);
    }
  }
  if (ends.empty()) return;
  Narrower narrower(thread, width);
  for (Instruction* end : ends) {
    if (!narrower.can_narrow(end->getOperand(0))) continue;
    Value* narrow = narrower.narrowed(end->getOperand(0));
    end->replaceAllUsesWith(llvm::IRBuilder<>(end).CreateTrunc(narrow, end->getType()));
  }
}

}  // namespace crosswarp::cpu
