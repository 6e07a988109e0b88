#include "compiler/ptx/memory.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

#include "compiler/ir/memory_objects.hpp"

namespace crosswarp::ptx {
namespace {

void make_plain(llvm::Instruction& atomic) {
  if (auto* update = llvm::dyn_cast<llvm::AtomicRMWInst>(&atomic)) {
    llvm::lowerAtomicRMWInst(update);
  } else if (auto* exchange = llvm::dyn_cast<llvm::AtomicCmpXchgInst>(&atomic)) {
    llvm::lowerAtomicCmpXchgInst(exchange);
  } else if (auto* load = llvm::dyn_cast<llvm::LoadInst>(&atomic)) {
    load->setAtomic(llvm::AtomicOrdering::NotAtomic);
  } else {
    llvm::cast<llvm::StoreInst>(atomic).setAtomic(llvm::AtomicOrdering::NotAtomic);
  }
}

}  // namespace

void mark_unchanging(llvm::LoadInst& load) {
  load.setMetadata(llvm::LLVMContext::MD_invariant_load, llvm::MDNode::get(load.getContext(), {}));
}

bool is_unchanging(const llvm::LoadInst& load) {
  return load.hasMetadata(llvm::LLVMContext::MD_invariant_load);
}

void mark_unchanging_loads(llvm::Function& kernel, const Signature& signature,
                           const Variant& variant) {
  // The launch compares only the arguments, but an address kept in memory may be an input's too.
  const bool inputs_are_constant =
      variant.constant_inputs &&
      llvm::none_of(llvm::instructions(kernel), [](llvm::Instruction& each) {
        const llvm::Use* address = ir::address_operand(each);
        return address && !llvm::isa<llvm::LoadInst>(each) && ir::is_from_device_memory(*address);
      });
  const auto never_changes = [&](const llvm::Value* object) {
    if (!object || ir::is_group_memory(*object)) return false;
    if (const auto* global = llvm::dyn_cast<llvm::GlobalVariable>(object)) {
      return global->isConstant();
    }
    const auto* argument = llvm::dyn_cast<llvm::Argument>(object);
    return argument && !signature.parameters[argument->getArgNo()].written &&
           (inputs_are_constant || argument->hasNoAliasAttr());
  };
  for (llvm::Instruction& instruction : llvm::instructions(kernel)) {
    auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction);
    if (load && load->isSimple() && never_changes(ir::object_of(load->getPointerOperand()))) {
      mark_unchanging(*load);
    }
  }
}

void scope_atomics(llvm::Function& entry) {
  const llvm::SyncScope::ID card = entry.getContext().getOrInsertSyncScopeID("device");
  const llvm::SyncScope::ID block = entry.getContext().getOrInsertSyncScopeID("block");
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(entry))) {
    if (!instruction.isAtomic()) continue;
    const llvm::Use* address = ir::address_operand(instruction);
    const llvm::Value* object = address ? ir::object_of(*address) : nullptr;
    if (llvm::isa_and_nonnull<llvm::AllocaInst>(object)) {
      make_plain(instruction);
      continue;
    }
    const auto scope = llvm::getAtomicSyncScopeID(&instruction);
    const bool within_block = (object && ir::is_group_memory(*object)) ||
                              scope == llvm::SyncScope::SingleThread || scope == block;
    llvm::setAtomicSyncScopeID(&instruction, within_block ? block : card);
    // There is an instruction for adding only.
    auto* update = llvm::dyn_cast<llvm::AtomicRMWInst>(&instruction);
    if (update && update->getOperation() == llvm::AtomicRMWInst::FSub) {
      update->setOperation(llvm::AtomicRMWInst::FAdd);
      update->setOperand(1, llvm::IRBuilder<>(update).CreateFNeg(update->getValOperand()));
    }
  }
}

}  // namespace crosswarp::ptx
