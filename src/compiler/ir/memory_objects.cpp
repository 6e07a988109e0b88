#include "compiler/ir/memory_objects.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>

#include "compiler/ir/intrinsics.hpp"

namespace crosswarp::ir {
namespace {

// Whether the number is computed from a pointer, or from what the kernel kept in its own memory.
bool holds_own_address(const llvm::Value* number) {
  llvm::SmallSetVector<const llvm::Value*, 8> parts;
  parts.insert(number);
  for (std::size_t next = 0; next < parts.size(); ++next) {
    const auto* part = llvm::dyn_cast<llvm::Operator>(parts[next]);
    if (!part || !part->getType()->isIntegerTy(64)) continue;
    if (llvm::isa<llvm::PtrToIntOperator>(part)) return true;
    if (const auto* load = llvm::dyn_cast<llvm::LoadInst>(part)) {
      const llvm::Value* object = llvm::getUnderlyingObject(load->getPointerOperand(), 0);
      if (!llvm::isa<llvm::Argument>(object) || is_group_memory(*object)) return true;
    } else {
      parts.insert(part->op_begin(), part->op_end());
    }
  }
  return false;
}

}  // namespace

llvm::Use* address_operand(llvm::Instruction& instruction) {
  if (llvm::isa<llvm::StoreInst>(instruction)) return &instruction.getOperandUse(1);
  if (llvm::isa<llvm::LoadInst, llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst>(instruction)) {
    return &instruction.getOperandUse(0);
  }
  return nullptr;
}

llvm::Type* accessed_type(const llvm::Instruction& access) {
  if (llvm::isa<llvm::LoadInst, llvm::StoreInst>(access)) return llvm::getLoadStoreType(&access);
  return access.getOperand(1)->getType();
}

std::uint32_t accessed_bytes(const llvm::Instruction& access) {
  return access.getDataLayout().getTypeStoreSize(accessed_type(access));
}

llvm::Value* object_of(llvm::Value* pointer) {
  llvm::SmallVector<const llvm::Value*, 2> objects;
  llvm::getUnderlyingObjects(pointer, objects, nullptr, 0);
  llvm::erase_if(objects, llvm::IsaPred<llvm::UndefValue>);
  if (objects.size() != 1 ||
      !llvm::isa<llvm::Argument, llvm::GlobalVariable, llvm::AllocaInst>(objects.front())) {
    return nullptr;
  }
  return const_cast<llvm::Value*>(objects.front());
}

bool is_from_device_memory(const llvm::Value* pointer) {
  llvm::SmallSetVector<const llvm::Value*, 4> pointers;
  pointers.insert(pointer);
  for (std::size_t next = 0; next < pointers.size(); ++next) {
    llvm::SmallVector<const llvm::Value*, 2> sources;
    llvm::getUnderlyingObjects(pointers[next], sources, nullptr, 0);
    for (const llvm::Value* source : sources) {
      if (const auto* load = llvm::dyn_cast<llvm::LoadInst>(source)) {
        pointers.insert(load->getPointerOperand());
      } else if (const auto* cast = llvm::dyn_cast<llvm::IntToPtrInst>(source)) {
        if (!holds_own_address(cast->getOperand(0))) return true;
      } else if (next > 0 && llvm::isa<llvm::Argument>(source) && !is_group_memory(*source)) {
        return true;
      }
    }
  }
  return false;
}

ObjectUses uses_of(llvm::Value& object) {
  ObjectUses uses;
  llvm::SetVector<llvm::Value*> pointers;
  pointers.insert(&object);
  for (std::size_t next = 0; next < pointers.size(); ++next) {
    for (llvm::Use& use : pointers[next]->uses()) {
      llvm::User* user = use.getUser();
      auto* instruction = llvm::dyn_cast<llvm::Instruction>(user);
      if (instruction && address_operand(*instruction) == &use) {
        uses.accesses.push_back(instruction);
      } else if (llvm::isa<llvm::GEPOperator, llvm::AddrSpaceCastOperator, llvm::PHINode,
                           llvm::SelectInst, llvm::FreezeInst>(user)) {
        pointers.insert(user);
      } else if (!llvm::isa<llvm::ICmpInst, llvm::LifetimeIntrinsic>(user) && !is_prefetch(*user)) {
        uses.escapes = true;
      }
    }
  }
  return uses;
}

bool is_prefetch(const llvm::Value& value) {
  const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&value);
  return call && call->getIntrinsicID() == llvm::Intrinsic::prefetch;
}

bool is_group_memory(const llvm::Value& object) {
  return object.getType()->getPointerAddressSpace() == group_space;
}

ArrayFacts facts_of_array(const llvm::Value& array) {
  const auto* local = llvm::dyn_cast<llvm::AllocaInst>(&array);
  const auto* global = llvm::dyn_cast<llvm::GlobalVariable>(&array);
  const llvm::DataLayout& layout = local ? local->getDataLayout() : global->getDataLayout();
  llvm::Type* type = local ? local->getAllocatedType() : global->getValueType();
  const std::uint64_t bytes = layout.getTypeAllocSize(type);
  while (type->isArrayTy()) type = type->getArrayElementType();

  // LLVM adds to a name after a dot. Clang names a local array's constant __const.function.array.
  llvm::StringRef symbol = array.getName();
  if (symbol.consume_front("__const.")) symbol = symbol.split('.').second;
  std::string name = llvm::demangle(symbol.split('.').first);
  name.erase(0, name.rfind(':') + 1);
  return {name, bytes, std::max<std::uint32_t>(layout.getTypeAllocSize(type), 1)};
}

llvm::SmallVector<llvm::GlobalVariable*> arrays_in(llvm::Module& module, unsigned space) {
  llvm::SmallVector<llvm::GlobalVariable*> arrays;
  for (llvm::GlobalVariable& global : module.globals()) {
    global.removeDeadConstantUsers();
    if (global.getAddressSpace() == space && !global.use_empty()) arrays.push_back(&global);
  }
  return arrays;
}

}  // namespace crosswarp::ir
