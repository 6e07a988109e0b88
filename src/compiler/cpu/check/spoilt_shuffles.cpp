#include "compiler/cpu/check/spoilt_shuffles.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

#include "compiler/ir/intrinsics.hpp"
#include "compiler/ir/memory_objects.hpp"
#include "compiler/ir/refusal.hpp"

namespace crosswarp::cpu {
namespace {

using ir::Intrinsic;
using llvm::Instruction;
using llvm::Value;

bool is_use(Instruction& instruction) {
  return ir::address_operand(instruction) || instruction.isTerminator() ||
         ir::intrinsic_called(instruction) == Intrinsic::send;
}

// Each value has a mark beside it: 0, or the site of the shuffle that spoilt it.
class Marks {
 public:
  explicit Marks(Reporter& reporter) : reporter_(reporter), builder_(reporter.builder) {}

  void add(Instruction& instruction) {
    builder_.SetInsertPoint(&instruction);
    if (auto* phi = llvm::dyn_cast<llvm::PHINode>(&instruction)) {
      marks_[phi] = builder_.CreatePHI(builder_.getInt32Ty(), phi->getNumIncomingValues());
      phis_.push_back(phi);
    } else if (is_use(instruction)) {
      report_use(instruction);
    } else {
      Value* mark = mark_for(instruction);
      marks_[&instruction] = mark;
    }
  }

  void complete_phis() {
    for (llvm::PHINode* phi : phis_) {
      for (const auto& [value, block] : llvm::zip(phi->incoming_values(), phi->blocks())) {
        llvm::cast<llvm::PHINode>(marks_[phi])->addIncoming(of(value), block);
      }
    }
  }

 private:
  Value* of(Value* value) { return marks_.lookup_or(value, builder_.getInt32(0)); }

  Value* either(Value* a, Value* b) {
    Value* none = builder_.getInt32(0);
    if (a == none || b == none) return a == none ? b : a;
    return builder_.CreateBinaryIntrinsic(llvm::Intrinsic::umax, a, b);
  }

  Value* of_operands(Instruction& instruction) {
    Value* mark = builder_.getInt32(0);
    for (Value* operand : instruction.operands()) mark = either(mark, of(operand));
    return mark;
  }

  Value* call(Intrinsic kind, llvm::ArrayRef<Value*> arguments) {
    return builder_.CreateCall(&ir::declare(*reporter_.thread.getParent(), kind), arguments);
  }

  Value* of_shuffle(Instruction& shuffle) {
    Value* source = shuffle.getOperand(1);
    Value* active = call(Intrinsic::ballot, {builder_.getInt32(1)});
    Value* is_active = builder_.CreateTrunc(
        builder_.CreateLShr(active, builder_.CreateAnd(source, 31)), builder_.getInt1Ty());
    Value* carried = of(shuffle.getOperand(0));
    if (!llvm::isa<llvm::Constant>(carried)) carried = call(Intrinsic::shuffle, {carried, source});
    Value* own = builder_.getInt32(reporter_.sites.size() + 1);
    reporter_.sites.push_back({.event = CheckEvent::shuffle, .location = ir::location_of(shuffle)});
    return either(builder_.CreateSelect(is_active, carried, own), of(source));
  }

  // `spoilt && false` is false, whatever the spoilt value. So is a product with a clean zero.
  Value* unless_decided(Instruction& operation, llvm::Constant* deciding) {
    Value* mark = builder_.getInt32(0);
    for (const unsigned side : {0U, 1U}) {
      Value* other = operation.getOperand(1 - side);
      Value* decides = builder_.CreateAnd(builder_.CreateICmpEQ(other, deciding),
                                          builder_.CreateIsNull(of(other)));
      mark = either(mark, builder_.CreateSelect(decides, builder_.getInt32(0),
                                                of(operation.getOperand(side))));
    }
    return mark;
  }

  Value* mark_for(Instruction& instruction) {
    const Intrinsic kind = ir::intrinsic_called(instruction);
    if (kind == Intrinsic::shuffle) return of_shuffle(instruction);
    if (ir::is_warp_operation(kind)) {
      const auto spread = kind == Intrinsic::ballot ? Intrinsic::reduce : kind;
      return call(spread, {builder_.getInt32(static_cast<unsigned>(ir::WarpOp::umax)),
                           of_operands(instruction)});
    }
    if (auto* select = llvm::dyn_cast<llvm::SelectInst>(&instruction)) {
      Value* chosen = builder_.CreateSelect(select->getCondition(), of(select->getTrueValue()),
                                            of(select->getFalseValue()));
      if (!select->getType()->isIntegerTy(1)) return either(chosen, of(select->getCondition()));
      Value* agree = builder_.CreateICmpEQ(select->getTrueValue(), select->getFalseValue());
      return either(chosen,
                    builder_.CreateSelect(agree, builder_.getInt32(0), of(select->getCondition())));
    }
    if (instruction.getOpcode() == Instruction::And ||
        instruction.getOpcode() == Instruction::Mul) {
      return unless_decided(instruction, llvm::Constant::getNullValue(instruction.getType()));
    }
    if (instruction.getOpcode() == Instruction::Or) {
      return unless_decided(instruction, llvm::Constant::getAllOnesValue(instruction.getType()));
    }
    return of_operands(instruction);
  }

  void report_use(Instruction& use) {
    // A private array may hold a value that is dropped later.
    const llvm::Use* address = ir::address_operand(use);
    if (address && llvm::isa_and_nonnull<llvm::AllocaInst>(ir::object_of(*address))) return;
    Value* mark = of_operands(use);
    reporter_.report({.event = CheckEvent::use, .location = ir::location_of(use)},
                     {builder_.getInt64(0), mark}, builder_.CreateIsNotNull(mark));
  }

  Reporter& reporter_;
  llvm::IRBuilder<>& builder_;
  llvm::DenseMap<Value*, Value*> marks_;
  llvm::SmallVector<llvm::PHINode*> phis_;
};

}  // namespace

void report_spoilt_shuffles(Reporter& reporter) {
  llvm::SetVector<Instruction*> affected;
  for (Instruction& instruction : llvm::instructions(reporter.thread)) {
    if (ir::intrinsic_called(instruction) == Intrinsic::shuffle) affected.insert(&instruction);
  }
  for (std::size_t next = 0; next < affected.size(); ++next) {
    if (is_use(*affected[next])) continue;
    for (llvm::User* user : affected[next]->users()) affected.insert(llvm::cast<Instruction>(user));
  }
  llvm::SmallVector<Instruction*> in_order;
  for (llvm::BasicBlock* block : llvm::ReversePostOrderTraversal(&reporter.thread)) {
    for (Instruction& instruction : *block) {
      if (affected.contains(&instruction)) in_order.push_back(&instruction);
    }
  }
  Marks marks(reporter);
  for (Instruction* instruction : in_order) marks.add(*instruction);
  marks.complete_phis();
}

}  // namespace crosswarp::cpu
