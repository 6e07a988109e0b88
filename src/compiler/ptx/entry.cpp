#include "compiler/ptx/entry.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "compiler/ptx/accumulators.hpp"
#include "compiler/ptx/guards.hpp"
#include "compiler/ptx/loops.hpp"
#include "compiler/ptx/outbox.hpp"
#include "compiler/ptx/positions.hpp"
#include "core/limits.hpp"

namespace crosswarp::ptx {
namespace {

using llvm::Value;
using Builder = llvm::IRBuilder<>;

// The assembler fits the registers to this bound, so every group that the variant serves launches.
void bound_threads(llvm::Function& entry, const Signature& signature, const Variant& variant) {
  const auto [width, height, depth] = variant.group_size;
  std::uint32_t threads = width * height * depth;
  if (threads == 0 || signature.min_resident_groups != 0) {
    threads = signature.max_group_size == 0 ? max_group_size
                                            : std::min(signature.max_group_size, max_group_size);
  }
  entry.addFnAttr("nvvm.maxntid", std::to_string(threads));
  if (signature.min_resident_groups != 0) {
    entry.addFnAttr("nvvm.minctasm", std::to_string(signature.min_resident_groups));
  }
}

llvm::Function& declare_entry(llvm::Module& module, std::uint64_t parameter_bytes) {
  Builder types(module.getContext());
  if (llvm::GlobalValue* namesake = module.getNamedValue(entry_name)) namesake->setName("");
  auto* entry =
      llvm::Function::Create(llvm::FunctionType::get(types.getVoidTy(), types.getPtrTy(), false),
                             llvm::GlobalValue::ExternalLinkage, entry_name, module);
  entry->setCallingConv(llvm::CallingConv::PTX_Kernel);
  entry->setConvergent();
  entry->setDoesNotThrow();
  llvm::AttrBuilder block(module.getContext());
  block.addByValAttr(llvm::ArrayType::get(types.getInt8Ty(), parameter_bytes))
      .addAlignmentAttr(parameter_alignment);
  entry->addParamAttrs(0, block);
  return *entry;
}

// Points the reader at this block's own record, and returns its group's position.
Triple open_merged_launch(BlockReader& reader, const Image& image) {
  Builder& builder = reader.builder;
  const auto element = [&](Value* table, Value* index, std::uint64_t bytes) {
    return builder.CreateInBoundsGEP(llvm::ArrayType::get(builder.getInt8Ty(), bytes), table,
                                     builder.CreateZExt(index, builder.getInt64Ty()));
  };
  const BlockReader group{builder, element(reader.address(offsetof(MergedLaunch, groups)),
                                           block_position(builder)[0], sizeof(MergedGroup))};
  reader.block = element(reader.address(offsetof(MergedLaunch, records)),
                         group.word(offsetof(MergedGroup, record)), image.parameter_bytes);
  return read_triple(group, offsetof(MergedGroup, group));
}

// Code that C++ says is never reached ends the thread, as on the CPU.
void move_body(llvm::Function& kernel, Value* condition, llvm::Instruction& place) {
  llvm::Function& entry = *place.getFunction();
  llvm::Instruction* jump = llvm::SplitBlockAndInsertIfThen(condition, &place, false);
  llvm::BasicBlock* after = jump->getSuccessor(0);
  jump->setSuccessor(0, &kernel.getEntryBlock());
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(kernel))) {
    if (llvm::isa<llvm::AllocaInst>(instruction)) {
      instruction.moveBefore(entry.getEntryBlock().begin());
    } else if (llvm::isa<llvm::ReturnInst, llvm::UnreachableInst>(instruction)) {
      llvm::ReplaceInstWithInst(&instruction, llvm::BranchInst::Create(after));
    }
  }
  entry.splice(after->getIterator(), &kernel);
  kernel.eraseFromParent();
}

}  // namespace

llvm::Function& build_entry(llvm::Function& kernel, const LoweredKernel& lowered,
                            const Variant& variant, Image& image) {
  llvm::Module& module = *kernel.getParent();
  image.strides_over_groups = variant.private_accumulators && variant.native_grid &&
                              !variant.merged && can_have_tables(kernel, lowered.traits);
  image.shared_bytes = move_large_group_arrays(module);
  lay_out_parameters(kernel, lowered, variant, image);
  llvm::Function& entry =
      declare_entry(module, variant.merged ? sizeof(MergedLaunch) : image.parameter_bytes);
  bound_threads(entry, lowered.signature, variant);

  Builder builder(llvm::BasicBlock::Create(module.getContext(), "", &entry));
  llvm::Instruction* end = builder.CreateRetVoid();
  builder.SetInsertPoint(end);
  BlockReader reader{builder, entry.getArg(0)};
  const BlockShape block(builder, variant);
  Triple group = variant.merged ? open_merged_launch(reader, image) : block_position(builder);
  const bool grid_is_launch = variant.native_grid && !variant.merged && !image.strides_over_groups;
  const Triple groups =
      grid_is_launch ? grid_size(builder) : read_triple(reader, offsetof(Header, sizes.groups));
  if (!variant.native_grid && !variant.merged) {
    const Triple first = read_triple(reader, offsetof(Header, first_group));
    for (int axis = 0; axis < 3; ++axis) group[axis] = builder.CreateAdd(group[axis], first[axis]);
  }

  std::optional<PrivateTables> tables;
  if (image.strides_over_groups) {
    tables.emplace(kernel, lowered.traits, image, reader, block.threads());
    group[0] = open_loop(builder, group[0], groups[0], grid_size(builder)[0]);
  }
  bind_parameters(kernel, lowered.signature, image, reader);
  bind_guard_words(kernel, reader);
  send_to_outbox(kernel, reader);
  Value* exists = bind_positions(kernel, lowered.traits, variant, reader, block, group, groups);
  move_body(kernel, exists, *builder.GetInsertPoint());
  builder.SetInsertPoint(end);
  if (tables) tables->add_to_device_memory();
  return entry;
}

}  // namespace crosswarp::ptx
