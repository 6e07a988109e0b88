#include "compiler/cpu/check/instrument.hpp"

#include <llvm/Analysis/Utils/Local.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include "compiler/cpu/check/skipped_barriers.hpp"
#include "compiler/cpu/check/spoilt_shuffles.hpp"
#include "compiler/cpu/thread_function.hpp"
#include "compiler/ir/intrinsics.hpp"
#include "compiler/ir/memory_objects.hpp"
#include "compiler/ir/refusal.hpp"

namespace crosswarp::cpu {
namespace {

using llvm::Instruction;
using llvm::Value;

llvm::AtomicOrdering ordering_of(const Instruction& access) {
  if (const auto* update = llvm::dyn_cast<llvm::AtomicRMWInst>(&access))
    return update->getOrdering();
  if (const auto* store = llvm::dyn_cast<llvm::StoreInst>(&access)) return store->getOrdering();
  const auto* exchange = llvm::dyn_cast<llvm::AtomicCmpXchgInst>(&access);
  return exchange ? exchange->getSuccessOrdering() : llvm::AtomicOrdering::NotAtomic;
}

bool is_within_group(const Instruction& fence) {
  const auto name = fence.getContext().getSyncScopeName(*llvm::getAtomicSyncScopeID(&fence));
  return name == "block" || name == "workgroup" || name == "singlethread";
}

class Instrumenter {
 public:
  explicit Instrumenter(Reporter& reporter)
      : reporter_(reporter),
        builder_(reporter.builder),
        group_arrays_(ir::arrays_in(*reporter.thread.getParent(), ir::group_space)) {
    const auto escapes = [](Value& object) { return ir::uses_of(object).escapes; };
    const auto is_merged = [](Value& object) {
      return llvm::any_of(ir::uses_of(object).accesses, [](Instruction* access) {
        return !ir::object_of(*ir::address_operand(*access));
      });
    };
    for (Instruction& each : reporter.thread.getEntryBlock()) {
      has_loose_own_ |= llvm::isa<llvm::AllocaInst>(each) && (escapes(each) || is_merged(each));
    }
    for (llvm::GlobalVariable& each : reporter.thread.getParent()->globals()) {
      has_loose_own_ |= !ir::is_group_memory(each) && (escapes(each) || is_merged(each));
    }
  }

  void report_access(Instruction& access) {
    Value* pointer = *ir::address_operand(access);
    Value* object = ir::object_of(pointer);
    const auto* argument = llvm::dyn_cast_or_null<llvm::Argument>(object);
    if (argument && argument->getArgNo() + context_size >= reporter_.thread.arg_size()) return;

    const bool is_store = llvm::isa<llvm::StoreInst>(access);
    CheckSite site = describe(object);
    site.location = ir::location_of(access);
    site.bytes = ir::accessed_bytes(access);
    site.alignment = is_store || llvm::isa<llvm::LoadInst>(access)
                         ? llvm::getLoadStoreAlignment(&access).value()
                         : site.bytes;
    site.reads = llvm::isa<llvm::LoadInst>(access) || !access.use_empty();
    site.writes = !llvm::isa<llvm::LoadInst>(access);
    site.is_atomic = access.isAtomic();
    site.is_volatile = access.isVolatile();
    const auto* update = llvm::dyn_cast<llvm::AtomicRMWInst>(&access);
    site.compares = llvm::isa<llvm::AtomicCmpXchgInst>(access);
    site.combines =
        site.compares || (update && update->getOperation() != llvm::AtomicRMWInst::Xchg);
    site.releases = llvm::isReleaseOrStronger(ordering_of(access));
    has_unknown_ |= !object;

    // Made in a loop, the origin would not be uniform after it.
    llvm::BasicBlock& entry = reporter_.thread.getEntryBlock();
    builder_.SetInsertPoint(&entry, entry.getFirstNonPHIOrDbgOrAlloca());
    Value* origin =
        object && site.memory != CheckedMemory::own ? reporter_.word(object) : builder_.getInt64(0);
    builder_.SetInsertPoint(&access);
    llvm::SmallVector<Value*, 3> values{origin, object ? offset_in(object, pointer) : pointer};
    if (is_store && site.memory != CheckedMemory::own) values.push_back(access.getOperand(0));
    reporter_.report(std::move(site), values);
  }

  void report_start() {
    llvm::BasicBlock& entry = reporter_.thread.getEntryBlock();
    builder_.SetInsertPoint(&entry, entry.getFirstNonPHIOrDbgOrAlloca());
    const auto group = [&](unsigned axis) {
      return reporter_.word(context(reporter_.thread, Context::group_x, axis));
    };
    reporter_.report({.event = CheckEvent::start},
                     {builder_.getInt64(0),
                      builder_.CreateOr(builder_.CreateShl(group(1), 32), group(0)), group(2)});
    if (!has_unknown_) return;
    const auto announce = [&](Value& array) {
      CheckSite site = describe(&array);
      site.event = CheckEvent::group_array;
      reporter_.report(std::move(site), {&array});
    };
    for (llvm::GlobalVariable* array : group_arrays_) announce(*array);
    for (llvm::Argument& parameter : llvm::drop_end(reporter_.thread.args(), context_size)) {
      if (ir::is_group_memory(parameter)) announce(parameter);
    }
  }

 private:
  CheckSite describe(const Value* object) const {
    if (!object) return {.may_be_own = has_loose_own_};
    if (const auto* parameter = llvm::dyn_cast<llvm::Argument>(object)) {
      return {.memory = CheckedMemory::parameter, .index = parameter->getArgNo()};
    }
    const ir::ArrayFacts facts = ir::facts_of_array(*object);
    const auto* in_group = llvm::find(group_arrays_, object);
    return {
        .memory = in_group == group_arrays_.end() ? CheckedMemory::own : CheckedMemory::group_array,
        .index = static_cast<std::uint32_t>(in_group - group_arrays_.begin()),
        .array = facts.name,
        .array_bytes = facts.bytes,
        .element_bytes = facts.element_bytes};
  }

  // Taking a private array's address would cost it its layout, so plain indices are added up.
  Value* offset_in(Value* object, Value* pointer) {
    if (pointer == object) return builder_.getInt64(0);
    if (auto* cast = llvm::dyn_cast<llvm::AddrSpaceCastOperator>(pointer)) {
      return offset_in(object, cast->getPointerOperand());
    }
    if (auto* element = llvm::dyn_cast<llvm::GEPOperator>(pointer)) {
      Value* before = offset_in(object, element->getPointerOperand());
      return builder_.CreateAdd(
          before, llvm::emitGEPOffset(&builder_, reporter_.thread.getDataLayout(), element, true));
    }
    Value* address = reporter_.word(pointer);
    return builder_.CreateSub(address, reporter_.word(object));
  }

  Reporter& reporter_;
  llvm::IRBuilder<>& builder_;
  llvm::SmallVector<llvm::GlobalVariable*> group_arrays_;
  bool has_loose_own_ = false;
  bool has_unknown_ = false;
};

}  // namespace

std::vector<CheckSite> instrument(llvm::Function& thread,
                                  const std::vector<MessageSite>& messages) {
  const auto original = llvm::to_vector(llvm::make_pointer_range(llvm::instructions(thread)));
  Reporter reporter(thread);
  Instrumenter instrumenter(reporter);
  report_barriers(reporter);
  report_spoilt_shuffles(reporter);
  for (Instruction* instruction : original) {
    const ir::Intrinsic kind = ir::intrinsic_called(*instruction);
    reporter.builder.SetInsertPoint(instruction);
    if (ir::address_operand(*instruction)) {
      instrumenter.report_access(*instruction);
    } else if (kind == ir::Intrinsic::warp_barrier) {
      reporter.report({.event = CheckEvent::warp_barrier});
    } else if (llvm::isa<llvm::FenceInst>(instruction)) {
      reporter.report({.event = CheckEvent::fence, .within_group = is_within_group(*instruction)});
    } else if (kind == ir::Intrinsic::send) {
      const auto site = llvm::cast<llvm::ConstantInt>(instruction->getOperand(0))->getZExtValue();
      if (messages[site].kind == MessageKind::launch)
        reporter.report({.event = CheckEvent::launch});
    }
  }
  instrumenter.report_start();
  return std::move(reporter.sites);
}

}  // namespace crosswarp::cpu
