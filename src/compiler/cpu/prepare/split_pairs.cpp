#include "compiler/cpu/prepare/split_pairs.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

namespace crosswarp::cpu {
namespace {

using llvm::Instruction;
using llvm::Value;

class Splitter {
 public:
  Value* field_of(Value* pair, unsigned index) {
    if (auto* constant = llvm::dyn_cast<llvm::Constant>(pair)) {
      return constant->getAggregateElement(index);
    }
    if (Value* known = fields_.lookup({pair, index})) return known;
    Value* field = make_field(*llvm::cast<Instruction>(pair), index);
    fields_[{pair, index}] = field;
    return field;
  }

  void erase_carriers() {
    const auto is_carrier = [&](llvm::User* user) {
      return carriers_.contains(llvm::cast<Instruction>(user));
    };
    for (Instruction* each : carriers_) {
      if (!llvm::all_of(each->users(), is_carrier)) return;
    }
    for (Instruction* each : carriers_) each->dropAllReferences();
    for (Instruction* each : carriers_) each->eraseFromParent();
  }

 private:
  Value* make_field(Instruction& pair, unsigned index) {
    llvm::IRBuilder<> builder(&pair);
    if (!llvm::isa<llvm::PHINode, llvm::SelectInst, llvm::FreezeInst>(pair)) {
      builder.SetInsertPoint(pair.getParent(), std::next(pair.getIterator()));
      return builder.CreateExtractValue(&pair, index);
    }
    carriers_.insert(&pair);
    if (auto* select = llvm::dyn_cast<llvm::SelectInst>(&pair)) {
      Value* if_true = field_of(select->getTrueValue(), index);
      Value* if_false = field_of(select->getFalseValue(), index);
      return builder.CreateSelect(select->getCondition(), if_true, if_false);
    }
    auto* phi = llvm::dyn_cast<llvm::PHINode>(&pair);
    if (!phi) return builder.CreateFreeze(field_of(pair.getOperand(0), index));
    llvm::PHINode* field = builder.CreatePHI(
        llvm::ExtractValueInst::getIndexedType(pair.getType(), index), phi->getNumIncomingValues());
    fields_[{phi, index}] = field;  // A loop leads back here.
    for (const auto& [value, block] : llvm::zip(phi->incoming_values(), phi->blocks())) {
      field->addIncoming(field_of(value, index), block);
    }
    return field;
  }

  llvm::DenseMap<std::pair<Value*, unsigned>, Value*> fields_;
  llvm::SetVector<Instruction*> carriers_;
};

}  // namespace

void split_pairs(llvm::Function& thread) {
  llvm::SmallVector<llvm::ExtractValueInst*> fields;
  for (Instruction& instruction : llvm::instructions(thread)) {
    auto* field = llvm::dyn_cast<llvm::ExtractValueInst>(&instruction);
    if (field && field->getNumIndices() == 1 && !field->getType()->isAggregateType()) {
      fields.push_back(field);
    }
  }
  Splitter splitter;
  for (llvm::ExtractValueInst* field : fields) {
    field->replaceAllUsesWith(
        splitter.field_of(field->getAggregateOperand(), field->getIndices()[0]));
    field->eraseFromParent();
  }
  splitter.erase_carriers();
}

}  // namespace crosswarp::cpu
