#include "compiler/ptx/positions.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "compiler/ir/intrinsics.hpp"
#include "compiler/ir/memory_objects.hpp"
#include "core/ptx_launch.hpp"

namespace crosswarp::ptx {
namespace {

using ir::Intrinsic;
using llvm::Value;
using Builder = llvm::IRBuilder<>;
using Registers = std::array<llvm::Intrinsic::ID, 3>;
namespace nv = llvm::Intrinsic;

constexpr Registers thread_registers = {nv::nvvm_read_ptx_sreg_tid_x, nv::nvvm_read_ptx_sreg_tid_y,
                                        nv::nvvm_read_ptx_sreg_tid_z};
constexpr Registers size_registers = {nv::nvvm_read_ptx_sreg_ntid_x, nv::nvvm_read_ptx_sreg_ntid_y,
                                      nv::nvvm_read_ptx_sreg_ntid_z};

Triple read_registers(Builder& builder, const Registers& registers) {
  Triple values{};
  for (int axis = 0; axis < 3; ++axis) values[axis] = builder.CreateIntrinsic(registers[axis], {});
  return values;
}

Value* volume(Builder& builder, const Triple& size) {
  return builder.CreateNUWMul(builder.CreateNUWMul(size[0], size[1]), size[2]);
}

bool is_one(const Value* value) {
  const auto* constant = llvm::dyn_cast<llvm::ConstantInt>(value);
  return constant && constant->isOne();
}

// The position of the thread with this number, in a group whose size is `size` or less.
Triple unravel(Builder& builder, Value* index, const Triple& size) {
  Triple position{builder.getInt32(0), builder.getInt32(0), builder.getInt32(0)};
  int last = 2;
  while (last > 0 && is_one(size[last])) --last;
  for (int axis = 0; axis < last; ++axis) {
    position[axis] = builder.CreateURem(index, size[axis]);
    index = builder.CreateUDiv(index, size[axis]);
  }
  position[last] = index;
  return position;
}

// Dividing is slow, and only an edge group needs it.
Triple unravel_at_edges(Builder& builder, Value* index, const Triple& size,
                        const BlockShape& block) {
  llvm::BasicBlock* before = builder.GetInsertBlock();
  llvm::Instruction* next = &*builder.GetInsertPoint();
  Value* is_edge = builder.CreateICmpNE(volume(builder, size), block.threads());
  llvm::Instruction* edge = llvm::SplitBlockAndInsertIfThen(is_edge, next, false);
  builder.SetInsertPoint(edge);
  Triple position = unravel(builder, index, size);
  builder.SetInsertPoint(next);
  for (int axis = 0; axis < 3; ++axis) {
    llvm::PHINode* either = builder.CreatePHI(builder.getInt32Ty(), 2);
    either->addIncoming(block.thread()[axis], before);
    either->addIncoming(position[axis], edge->getParent());
    position[axis] = either;
  }
  return position;
}

// Replaces each position for which `value_of` has a value.
template <class ValueOf>
void replace_positions(llvm::Function& function, ValueOf value_of) {
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
    const Intrinsic kind = ir::intrinsic_called(instruction);
    if (!ir::is_position(kind)) continue;
    auto& call = llvm::cast<llvm::CallInst>(instruction);
    if (Value* value = value_of(kind, call.arg_empty() ? 0 : ir::axis_of(call))) {
      call.replaceAllUsesWith(value);
      call.eraseFromParent();
    }
  }
}

}  // namespace

BlockShape::BlockShape(Builder& builder, const Variant& variant)
    : thread_(read_registers(builder, thread_registers)),
      size_(read_registers(builder, size_registers)) {
  const Dimensions known = block_of(variant, variant.group_size);
  for (int axis = 0; axis < 3; ++axis) {
    if (known[axis] == 0) continue;
    size_[axis] = builder.getInt32(known[axis]);
    llvm::cast<llvm::CallInst>(thread_[axis])
        ->addRangeRetAttr({llvm::APInt(32, 0), llvm::APInt(32, known[axis])});
    if (known[axis] == 1) thread_[axis] = builder.getInt32(0);
  }
  threads_ = volume(builder, size_);
}

Value* BlockShape::index(Builder& builder) const {
  Value* row = builder.CreateNUWAdd(builder.CreateNUWMul(thread_[2], size_[1]), thread_[1]);
  return builder.CreateNUWAdd(builder.CreateNUWMul(row, size_[0]), thread_[0]);
}

Value* BlockShape::lanes(Builder& builder) const {
  Value* all = builder.getInt32(~0U);
  const auto* known = llvm::dyn_cast<llvm::ConstantInt>(threads_);
  if (known && known->getZExtValue() % warp_size == 0) return all;
  Value* from_here = builder.CreateSub(threads_, builder.CreateAnd(index(builder), -warp_size));
  Value* full = builder.getInt32(warp_size);
  return builder.CreateLShr(
      all, builder.CreateSub(full, builder.CreateBinaryIntrinsic(nv::umin, from_here, full)));
}

Triple block_position(Builder& builder) {
  return read_registers(builder, {nv::nvvm_read_ptx_sreg_ctaid_x, nv::nvvm_read_ptx_sreg_ctaid_y,
                                  nv::nvvm_read_ptx_sreg_ctaid_z});
}

Triple grid_size(Builder& builder) {
  return read_registers(builder, {nv::nvvm_read_ptx_sreg_nctaid_x, nv::nvvm_read_ptx_sreg_nctaid_y,
                                  nv::nvvm_read_ptx_sreg_nctaid_z});
}

Triple read_triple(const BlockReader& reader, std::uint64_t offset) {
  return {reader.word(offset), reader.word(offset + 4), reader.word(offset + 8)};
}

Value* bind_positions(llvm::Function& kernel, const KernelTraits& traits, const Variant& variant,
                      const BlockReader& reader, const BlockShape& block, const Triple& group,
                      const Triple& groups) {
  Builder& builder = reader.builder;
  const Triple total = read_triple(reader, offsetof(Header, sizes.total_threads));
  Triple whole = variant.native_blocks ? block.size()
                                       : read_triple(reader, offsetof(Header, sizes.group_size));
  Triple origin{};
  Triple size{};
  for (int axis = 0; axis < 3; ++axis) {
    if (variant.group_size[0] != 0) whole[axis] = builder.getInt32(variant.group_size[axis]);
    origin[axis] = builder.CreateNUWMul(group[axis], whole[axis]);
    size[axis] = variant.whole_groups || is_one(whole[axis])
                     ? whole[axis]
                     : builder.CreateBinaryIntrinsic(nv::umin, whole[axis],
                                                     builder.CreateSub(total[axis], origin[axis]));
  }

  // An edge group's threads fill its warps by its own size, if the kernel can tell.
  const bool is_row = is_one(whole[1]) && is_one(whole[2]);
  const bool can_tell = traits.sees_warps || traits.shared_bytes > 0 ||
                        llvm::any_of(kernel.args(), ir::is_group_memory);
  Value* index = builder.CreateCall(&ir::declare(*kernel.getParent(), Intrinsic::local_index));
  Triple local = block.thread();
  Value* exists = builder.getTrue();
  if (!variant.native_blocks || (!variant.whole_groups && !is_row && can_tell)) {
    local = variant.native_blocks ? unravel_at_edges(builder, index, size, block)
                                  : unravel(builder, index, size);
    if (!variant.whole_groups) exists = builder.CreateICmpULT(index, volume(builder, size));
  } else if (!variant.whole_groups) {
    for (int axis = 0; axis < 3; ++axis) {
      exists = builder.CreateAnd(builder.CreateICmpULT(local[axis], size[axis]), exists);
    }
  }

  replace_positions(kernel, [&](Intrinsic kind, unsigned axis) -> Value* {
    switch (kind) {
      case Intrinsic::global_id:
        return builder.CreateAdd(origin[axis], local[axis]);
      case Intrinsic::local_id:
        return local[axis];
      case Intrinsic::warp:
        return builder.CreateLShr(index, llvm::Log2_32(warp_size));
      case Intrinsic::group_id:
        return group[axis];
      case Intrinsic::group_count:
        return groups[axis];
      case Intrinsic::group_size:
        return size[axis];
      case Intrinsic::launch_group_size:
        return whole[axis];
      case Intrinsic::total_threads:
        return total[axis];
      default:
        return nullptr;
    }
  });
  return exists;
}

void bind_remaining_positions(llvm::Function& entry, const Variant& variant) {
  Builder builder(&*entry.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  Value* index = BlockShape(builder, variant).index(builder);
  Value* lane = builder.CreateIntrinsic(nv::nvvm_read_ptx_sreg_laneid, {});
  replace_positions(
      entry, [&](Intrinsic kind, unsigned) { return kind == Intrinsic::lane ? lane : index; });
}

}  // namespace crosswarp::ptx
