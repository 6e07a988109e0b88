#include "compiler/cpu/check/instrument.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/KnownBits.h>

#include "compiler/cpu/check/extents.hpp"
#include "compiler/cpu/check/safe_reads.hpp"
#include "compiler/cpu/check/skipped_barriers.hpp"
#include "compiler/cpu/check/spoilt_shuffles.hpp"
#include "compiler/cpu/thread_function.hpp"
#include "compiler/ir/access_sites.hpp"
#include "compiler/ir/intrinsics.hpp"
#include "compiler/ir/memory_objects.hpp"

namespace crosswarp::cpu {
namespace {

using llvm::Instruction;
using llvm::Value;

bool is_within_group(const Instruction& fence) {
  const auto name = fence.getContext().getSyncScopeName(*llvm::getAtomicSyncScopeID(&fence));
  return name == "block" || name == "workgroup" || name == "singlethread";
}

// A test that only accesses in range pass, made on an index of 32 bits; or null if the pointer has
// more than that one. Widening each lane's index would take longer than the access does.
Value* is_small_index(llvm::IRBuilderBase& builder, Value* pointer, std::uint64_t bytes,
                      Value* total) {
  constexpr std::int64_t max_part = 1 << 24;
  constexpr std::uint64_t max_index = 1 << 30;
  llvm::SmallMapVector<Value*, llvm::APInt, 4> terms;
  llvm::APInt constant(64, 0);
  for (llvm::GEPOperator* element = nullptr;
       (element = llvm::dyn_cast<llvm::GEPOperator>(pointer = pointer->stripPointerCasts()));
       pointer = element->getPointerOperand()) {
    if (!element->collectOffset(builder.GetInsertBlock()->getDataLayout(), 64, terms, constant))
      return nullptr;
  }
  if (terms.size() != 1 || pointer != ir::object_of(pointer)) return nullptr;
  Value* index = terms.front().first;
  if (llvm::isa<llvm::SExtInst, llvm::ZExtInst>(index))
    index = llvm::cast<Instruction>(index)->getOperand(0);
  const std::int64_t size = terms.front().second.getSExtValue();
  const std::int64_t added = constant.getSExtValue();
  if (!index->getType()->isIntegerTy(32) || size <= 0 || size > max_part || added < -max_part ||
      added > max_part) {
    return nullptr;
  }
  const std::int64_t back = added < 0 ? (size - 1 - added) / size : 0;
  Value* room = builder.CreateBinaryIntrinsic(llvm::Intrinsic::usub_sat,
                                              builder.CreateAdd(total, builder.getInt64(size)),
                                              builder.getInt64(added + back * size + bytes));
  Value* count = builder.CreateBinaryIntrinsic(llvm::Intrinsic::umin,
                                               builder.CreateUDiv(room, builder.getInt64(size)),
                                               builder.getInt64(max_index));
  return builder.CreateICmpULT(builder.CreateSub(index, builder.getInt32(back)),
                               builder.CreateTrunc(count, builder.getInt32Ty()));
}

class Instrumenter {
 public:
  Instrumenter(Reporter& reporter, const LoweredKernel& kernel, const Variant& variant)
      : reporter_(reporter),
        builder_(reporter.builder),
        kernel_(kernel),
        variant_(variant),
        safe_reads_(reporter.thread) {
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

    CheckSite site = ir::site_of_access(access);
    site.may_be_own = !object && has_loose_own_;
    const bool is_update = object && safe_reads_.updates.contains(&access);
    site.combines |= is_update && site.writes;
    has_unknown_ |= !object;

    // Made in a loop, the origin would not be uniform after it.
    move_to_start();
    Value* origin =
        object && site.memory != CheckedMemory::own ? reporter_.word(object) : builder_.getInt64(0);
    builder_.SetInsertPoint(&access);
    Value* offset = object ? ir::offset_in(builder_, object, pointer) : pointer;
    llvm::SmallVector<Value*, 3> values{origin, offset};
    Value* condition = nullptr;
    if (object && (cannot_race(site) || (is_update && !site.writes))) {
      if (ir::is_surely_valid(*object, *offset, site)) return;
      condition = is_stray(site, pointer, offset);
    } else if (safe_reads_.between_barriers.contains(&access)) {
      builder_.SetInsertPoint(access.getNextNode());
      condition = builder_.CreateOr(looks_unwritten(access), is_stray(site, pointer, offset));
      filled_.insert(object);
    } else if (llvm::isa<llvm::StoreInst>(access)) {
      values.push_back(access.getOperand(0));
    }
    reporter_.report(std::move(site), values, condition);
  }

  void report_start() {
    llvm::Function& thread = reporter_.thread;
    move_to_start();
    Value* is_first = builder_.CreateIsNull(context(thread, Context::warp));
    const auto group = [&](unsigned axis) {
      return reporter_.word(context(thread, Context::group_x, axis));
    };
    reporter_.report({.event = CheckEvent::start},
                     {builder_.getInt64(0),
                      builder_.CreateOr(builder_.CreateShl(group(1), 32), group(0)), group(2)},
                     is_first);
    const auto announce = [&](Value& array) {
      CheckSite site = ir::site_of_array(&array);
      site.event = CheckEvent::group_array;
      site.writes = filled_.contains(&array);
      if (site.writes || has_unknown_) reporter_.report(std::move(site), {&array}, is_first);
    };
    for (llvm::GlobalVariable* array : ir::arrays_in(*thread.getParent(), ir::group_space))
      announce(*array);
    for (llvm::Argument& parameter : llvm::drop_end(thread.args(), context_size)) {
      if (ir::is_group_memory(parameter)) announce(parameter);
    }
  }

 private:
  void move_to_start() {
    llvm::BasicBlock& entry = reporter_.thread.getEntryBlock();
    builder_.SetInsertPoint(&entry, entry.getFirstNonPHIOrDbgOrAlloca());
  }

  bool cannot_race(const CheckSite& site) const {
    if (site.memory != CheckedMemory::parameter) return site.memory == CheckedMemory::own;
    const Parameter& parameter = kernel_.signature.parameters[site.index];
    if (parameter.kind == ParameterKind::group_memory) return false;
    if (!parameter.written) return variant_.constant_inputs;
    return variant_.private_accumulators &&
           llvm::any_of(kernel_.traits.accumulators,
                        [&](const Accumulator& each) { return each.parameter == site.index; });
  }

  Value* is_stray(const CheckSite& site, Value* pointer, Value* offset) {
    Value* position = offset;
    Value* total = builder_.getInt64(site.array_bytes);
    if (site.memory == CheckedMemory::parameter) {
      const Extent extent =
          load_extent(*reporter_.thread.getArg(site.index), variant_.reversed_views);
      if (variant_.reversed_views) position = builder_.CreateAdd(offset, extent.before);
      total = extent.total;
    }
    const llvm::KnownBits known =
        llvm::computeKnownBits(position, reporter_.thread.getDataLayout());
    Value* is_outside = builder_.getFalse();
    if (site.array_bytes < site.bytes || known.getMaxValue().ugt(site.array_bytes - site.bytes)) {
      Value* is_inside =
          position == offset ? is_small_index(builder_, pointer, site.bytes, total) : nullptr;
      if (!is_inside) is_inside = ir::is_within(builder_, position, site.bytes, total);
      is_outside = builder_.CreateNot(is_inside);
    }
    if (known.countMinTrailingZeros() >= llvm::Log2_32(site.alignment)) return is_outside;
    Value* low_bits = builder_.CreateAnd(builder_.CreateTrunc(position, builder_.getInt32Ty()),
                                         site.alignment - 1);
    return builder_.CreateOr(builder_.CreateIsNotNull(low_bits), is_outside);
  }

  Value* looks_unwritten(Instruction& load) {
    const unsigned bits = ir::accessed_bytes(load) * 8;
    llvm::Type* type = builder_.getIntNTy(load.getDataLayout().getTypeSizeInBits(load.getType()));
    return builder_.CreateICmpEQ(
        builder_.CreateBitOrPointerCast(&load, type),
        builder_.getInt(llvm::APInt::getSplat(bits, llvm::APInt(8, unwritten_byte))
                            .trunc(type->getIntegerBitWidth())));
  }

  Reporter& reporter_;
  llvm::IRBuilder<>& builder_;
  const LoweredKernel& kernel_;
  const Variant& variant_;
  const SafeReads safe_reads_;
  llvm::DenseSet<const Value*> filled_;
  bool has_loose_own_ = false;
  bool has_unknown_ = false;
};

}  // namespace

std::vector<CheckSite> instrument(llvm::Function& thread, const LoweredKernel& kernel,
                                  const Variant& variant) {
  const auto original = llvm::to_vector(llvm::make_pointer_range(llvm::instructions(thread)));
  Reporter reporter(thread);
  Instrumenter instrumenter(reporter, kernel, variant);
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
      if (kernel.sites[site].kind == MessageKind::launch)
        reporter.report({.event = CheckEvent::launch});
    }
  }
  instrumenter.report_start();
  return std::move(reporter.sites);
}

}  // namespace crosswarp::cpu
