#include "compiler/ir/traits.hpp"

#include <fmt/core.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include "compiler/ir/inner_axis.hpp"
#include "compiler/ir/intrinsics.hpp"
#include "compiler/ir/memory_objects.hpp"
#include "compiler/ir/refusal.hpp"
#include "compiler/ir/simplify.hpp"
#include "core/limits.hpp"

namespace crosswarp::ir {
namespace {

std::optional<Accumulation> accumulation_of(llvm::AtomicRMWInst::BinOp operation) {
  using enum llvm::AtomicRMWInst::BinOp;
  if (llvm::is_contained({Add, Sub, FAdd, FSub}, operation)) return Accumulation::add;
  if (llvm::is_contained({Min, UMin, FMin}, operation)) return Accumulation::min;
  if (llvm::is_contained({Max, UMax, FMax}, operation)) return Accumulation::max;
  return {};
}

std::optional<Dtype> accumulated_dtype(const llvm::AtomicRMWInst& atomic) {
  const llvm::Type* type = atomic.getType();
  const bool is_signed = atomic.getOperation() == llvm::AtomicRMWInst::Min ||
                         atomic.getOperation() == llvm::AtomicRMWInst::Max;
  if (type->isFloatTy()) return Dtype::float32;
  if (type->isDoubleTy()) return Dtype::float64;
  if (type->isIntegerTy(32)) return is_signed ? Dtype::int32 : Dtype::uint32;
  if (type->isIntegerTy(64)) return is_signed ? Dtype::int64 : Dtype::uint64;
  return {};
}

std::optional<Accumulator> as_accumulator(llvm::Instruction& access, const llvm::Argument& buffer) {
  const auto* atomic = llvm::dyn_cast<llvm::AtomicRMWInst>(&access);
  if (!atomic || !atomic->use_empty() || object_of(*address_operand(access)) != &buffer) return {};
  const std::optional<Dtype> dtype = accumulated_dtype(*atomic);
  const std::optional<Accumulation> operation = accumulation_of(atomic->getOperation());
  if (!dtype || !operation) return {};
  return Accumulator{buffer.getArgNo(), *dtype, *operation};
}

std::optional<Accumulator> as_accumulator(const ObjectUses& uses, const llvm::Argument& buffer) {
  if (uses.escapes || uses.accesses.empty() || is_group_memory(buffer)) return {};
  const std::optional<Accumulator> first = as_accumulator(*uses.accesses.front(), buffer);
  const bool all_alike = llvm::all_of(uses.accesses, [&](llvm::Instruction* access) {
    return as_accumulator(*access, buffer) == first;
  });
  return all_alike ? first : std::nullopt;
}

// Such an address may be that of any argument.
bool writes_through_stored_address(llvm::Instruction& instruction) {
  const llvm::Use* address = address_operand(instruction);
  return address && !llvm::isa<llvm::LoadInst>(instruction) && is_from_device_memory(*address);
}

void analyse_parameters(llvm::Function& kernel, std::vector<Parameter>& parameters,
                        KernelTraits& traits) {
  const bool writes_anywhere =
      llvm::any_of(llvm::instructions(kernel), writes_through_stored_address);
  const auto writes = [](llvm::Instruction* access) { return !llvm::isa<llvm::LoadInst>(access); };
  for (llvm::Argument& argument : kernel.args()) {
    ObjectUses uses = uses_of(argument);
    uses.escapes |= writes_anywhere;
    Parameter& parameter = parameters.at(argument.getArgNo());
    // Where the code cannot tell, the front end's reading of `const` stands.
    parameter.written = llvm::any_of(uses.accesses, writes) || (uses.escapes && parameter.written);
    if (const auto accumulator = as_accumulator(uses, argument)) {
      traits.accumulators.push_back(*accumulator);
    }
    if (is_group_memory(argument) && !argument.use_empty()) traits.sees_groups = true;
  }
}

void note_intrinsic(Intrinsic kind, KernelTraits& traits) {
  if (kind == Intrinsic::none || kind == Intrinsic::opaque_zero || kind == Intrinsic::global_id ||
      kind == Intrinsic::total_threads || kind == Intrinsic::send) {
    return;
  }
  traits.sees_groups = true;
  traits.sees_warps |= is_warp_operation(kind) || kind == Intrinsic::local_index ||
                       kind == Intrinsic::lane || kind == Intrinsic::warp;
}

void add_private_array(llvm::AllocaInst& array, KernelTraits& traits) {
  const auto size = array.getAllocationSize(array.getDataLayout());
  // An alloca has no line of its own.
  const llvm::Instruction& use = array.use_empty() ? array : *array.user_back();
  if (!size) refuse(use, "an array's size must be a constant");
  traits.private_bytes = llvm::SaturatingAdd<std::uint64_t>(traits.private_bytes, *size);
  if (traits.private_bytes > max_private_bytes) {
    refuse(use, fmt::format("local arrays need {} bytes for each thread, but the limit is {}; pass "
                            "a device buffer instead",
                            traits.private_bytes, max_private_bytes));
  }
}

void add_group_arrays(llvm::Function& kernel, KernelTraits& traits) {
  for (const llvm::GlobalVariable* array : arrays_in(*kernel.getParent(), group_space)) {
    traits.sees_groups = true;
    traits.shared_bytes = llvm::SaturatingAdd<std::uint64_t>(
        traits.shared_bytes, kernel.getDataLayout().getTypeAllocSize(array->getValueType()));
  }
  if (traits.shared_bytes > max_shared_bytes) {
    refuse(kernel, fmt::format("the kernel declares {} bytes of group memory, but the limit is {}; "
                               "use smaller tiles",
                               traits.shared_bytes, max_shared_bytes));
  }
}

}  // namespace

KernelTraits analyse_kernel(llvm::Function& kernel, std::vector<Parameter>& parameters) {
  KernelTraits traits;
  traits.has_loops = has_loops(kernel);
  traits.instructions = kernel.getInstructionCount();
  analyse_parameters(kernel, parameters, traits);
  add_group_arrays(kernel, traits);
  for (llvm::Instruction& instruction : llvm::instructions(kernel)) {
    note_intrinsic(intrinsic_called(instruction), traits);
    if (auto* array = llvm::dyn_cast<llvm::AllocaInst>(&instruction)) {
      add_private_array(*array, traits);
    }
  }
  traits.prefers_columns = !traits.sees_warps && has_neighbours_along_y(kernel);
  return traits;
}

}  // namespace crosswarp::ir
