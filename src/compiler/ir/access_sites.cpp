#include "compiler/ir/access_sites.hpp"

#include <llvm/Analysis/Utils/Local.h>
#include <llvm/IR/Module.h>

#include "compiler/ir/intrinsics.hpp"
#include "compiler/ir/memory_objects.hpp"
#include "compiler/ir/refusal.hpp"

namespace crosswarp::ir {
namespace {

llvm::AtomicOrdering ordering_of(const llvm::Instruction& access) {
  if (const auto* update = llvm::dyn_cast<llvm::AtomicRMWInst>(&access))
    return update->getOrdering();
  if (const auto* store = llvm::dyn_cast<llvm::StoreInst>(&access)) return store->getOrdering();
  const auto* exchange = llvm::dyn_cast<llvm::AtomicCmpXchgInst>(&access);
  return exchange ? exchange->getSuccessOrdering() : llvm::AtomicOrdering::NotAtomic;
}

// As a struct's bytes are, its padding among them.
bool is_only_copied(const llvm::Instruction& load) {
  return !load.isAtomic() && !load.isVolatile() && load.getType()->isIntegerTy() &&
         llvm::all_of(load.users(), llvm::IsaPred<llvm::StoreInst>);
}

}  // namespace

CheckSite site_of_array(llvm::Value* object) {
  if (!object) return {};
  if (const auto* parameter = llvm::dyn_cast<llvm::Argument>(object)) {
    return {.memory = CheckedMemory::parameter, .index = parameter->getArgNo()};
  }
  const ArrayFacts facts = facts_of_array(*object);
  CheckSite site{.memory = CheckedMemory::own,
                 .array = facts.name,
                 .array_bytes = facts.bytes,
                 .element_bytes = facts.element_bytes};
  if (is_group_memory(*object)) {
    auto* array = llvm::cast<llvm::GlobalVariable>(object);
    site.memory = CheckedMemory::group_array;
    site.index = std::distance(array->getParent()->global_begin(), array->getIterator());
  }
  return site;
}

CheckSite site_of_access(llvm::Instruction& access) {
  CheckSite site = site_of_array(object_of(*address_operand(access)));
  site.location = location_of(access);
  site.bytes = accessed_bytes(access);
  site.alignment = llvm::isa<llvm::LoadInst, llvm::StoreInst>(access)
                       ? llvm::getLoadStoreAlignment(&access).value()
                       : site.bytes;
  site.reads = llvm::isa<llvm::LoadInst>(access) ? !is_only_copied(access) : !access.use_empty();
  site.writes = !llvm::isa<llvm::LoadInst>(access);
  site.is_atomic = access.isAtomic();
  site.is_volatile = access.isVolatile();
  const auto* update = llvm::dyn_cast<llvm::AtomicRMWInst>(&access);
  site.compares = llvm::isa<llvm::AtomicCmpXchgInst>(access);
  site.combines = site.compares || (update && update->getOperation() != llvm::AtomicRMWInst::Xchg);
  site.releases = llvm::isReleaseOrStronger(ordering_of(access));
  return site;
}

llvm::Value* offset_in(llvm::IRBuilderBase& builder, llvm::Value* object, llvm::Value* pointer) {
  if (pointer == object) return builder.getInt64(0);
  if (auto* cast = llvm::dyn_cast<llvm::AddrSpaceCastOperator>(pointer)) {
    return offset_in(builder, object, cast->getPointerOperand());
  }
  if (auto* element = llvm::dyn_cast<llvm::GEPOperator>(pointer)) {
    llvm::Value* before = offset_in(builder, object, element->getPointerOperand());
    const llvm::DataLayout& layout = builder.GetInsertBlock()->getDataLayout();
    return builder.CreateAdd(before, llvm::emitGEPOffset(&builder, layout, element, true));
  }
  llvm::Value* start = builder.CreateAddrSpaceCast(object, pointer->getType());
  llvm::Value* address = builder.CreatePtrToInt(pointer, builder.getInt64Ty());
  return builder.CreateSub(address, builder.CreatePtrToInt(start, builder.getInt64Ty()));
}

bool is_surely_valid(const llvm::Value& object, const llvm::Value& offset, const CheckSite& site) {
  const auto* known = llvm::dyn_cast<llvm::ConstantInt>(&offset);
  const auto* argument = llvm::dyn_cast<llvm::Argument>(&object);
  const std::uint64_t bytes = argument ? argument->getDereferenceableBytes() : site.array_bytes;
  return known && bytes >= site.bytes && known->getZExtValue() <= bytes - site.bytes &&
         known->getZExtValue() % site.alignment == 0;
}

llvm::Value* is_within(llvm::IRBuilderBase& builder, llvm::Value* position, std::uint64_t bytes,
                       llvm::Value* total) {
  return builder.CreateICmpULT(
      position,
      builder.CreateBinaryIntrinsic(llvm::Intrinsic::usub_sat, total, builder.getInt64(bytes - 1)));
}

}  // namespace crosswarp::ir
