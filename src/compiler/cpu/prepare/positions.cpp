#include "compiler/cpu/prepare/positions.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include "compiler/cpu/thread_function.hpp"
#include "compiler/ir/intrinsics.hpp"
#include "compiler/ir/refusal.hpp"
#include "core/limits.hpp"

namespace crosswarp::cpu {
namespace {

using ir::Intrinsic;
using llvm::Value;
using Axes = std::array<Value*, 3>;

llvm::Function& add_context(llvm::Function& kernel) {
  llvm::IRBuilder<> types(kernel.getContext());
  llvm::Type* word = types.getInt32Ty();
  llvm::Type* pointer = types.getPtrTy();
  llvm::SmallVector<llvm::Type*> parameters(kernel.getFunctionType()->params());
  parameters.append(
      {pointer, pointer, pointer, word, word, word, word, pointer, pointer, pointer, word});
  auto* thread =
      llvm::Function::Create(llvm::FunctionType::get(types.getVoidTy(), parameters, false),
                             llvm::GlobalValue::InternalLinkage, "thread", kernel.getParent());
  for (llvm::Argument& argument : kernel.args()) {
    const unsigned index = argument.getArgNo();
    thread->addParamAttrs(
        index, llvm::AttrBuilder(kernel.getContext(), kernel.getAttributes().getParamAttrs(index)));
    argument.replaceAllUsesWith(thread->getArg(index));
  }
  thread->splice(thread->end(), &kernel);
  thread->setSubprogram(kernel.getSubprogram());
  kernel.eraseFromParent();
  return *thread;
}

llvm::ConstantRange below(unsigned limit) { return {llvm::APInt(32, 0), llvm::APInt(32, limit)}; }

class Positions {
 public:
  Positions(llvm::IRBuilder<>& builder, llvm::Function& thread, const Variant& variant,
            unsigned width, LaneOrder order)
      : builder_(builder), variant_(variant), width_(width), order_(order) {
    const unsigned warps = max_warps(variant, width);
    llvm::Argument* warp = context(thread, Context::warp);
    warp->addAttr(llvm::Attribute::get(thread.getContext(), llvm::Attribute::Range, below(warps)));
    warp_ = warps == 1 ? builder.getInt32(0) : static_cast<Value*>(warp);
    lane_ = has_one_lane(variant, width) ? builder.getInt32(0) : read_lane(thread);
    index_ = at_lane(warp_);
    for (unsigned axis = 0; axis < 3; ++axis) read_axis(thread, axis);
    local_id_ = local_ids();
  }

  Value* value_of(const llvm::CallInst& call) {
    const unsigned axis = call.arg_empty() ? 0 : ir::axis_of(call);
    switch (ir::intrinsic_called(call)) {
      case Intrinsic::global_id:
        return builder_.CreateAdd(origin_[axis], local_id_[axis]);
      case Intrinsic::local_id:
        return local_id_[axis];
      case Intrinsic::local_index:
        return thread_at(builder_, index_, variant_, order_);
      case Intrinsic::lane:
        return lane_;
      case Intrinsic::warp:
        return warp_;
      case Intrinsic::group_id:
        return group_id_[axis];
      case Intrinsic::group_count:
        return group_count_[axis];
      case Intrinsic::group_size:
        return size_[axis];
      case Intrinsic::launch_group_size:
        return launch_size_[axis];
      case Intrinsic::total_threads:
        return total_[axis];
      default:
        ir::internal_error("not a position");
    }
  }

  Value* thread_exists() {
    if (variant_.layout != Layout::fixed) return builder_.CreateICmpULT(index_, product(size_));
    Value* exists = builder_.CreateICmpULT(index_, product(launch_size_));
    for (unsigned axis = 0; axis < 3; ++axis) {
      if (size_[axis] == launch_size_[axis]) continue;
      exists = builder_.CreateAnd(exists, builder_.CreateICmpULT(local_id_[axis], size_[axis]));
    }
    return exists;
  }

 private:
  Value* read_lane(llvm::Function& thread) {
    llvm::CallInst* lane = builder_.CreateCall(&ir::declare(*thread.getParent(), Intrinsic::lane));
    lane->addRangeRetAttr(below(width_));
    return lane;
  }

  Value* at_lane(Value* warp) {
    return builder_.CreateAdd(builder_.CreateMul(warp, builder_.getInt32(width_)), lane_);
  }

  Value* product(const Axes& axes) {
    return builder_.CreateMul(builder_.CreateMul(axes[0], axes[1]), axes[2]);
  }

  // Zero where it is known only at run time.
  unsigned known_size(unsigned axis) const {
    return variant_.layout == Layout::line && axis > 0 ? 1 : variant_.group_size[axis];
  }

  void read_axis(llvm::Function& thread, unsigned axis) {
    const auto read = [&](std::size_t offset) {
      return load_size(builder_, context(thread, Context::sizes), offset, axis);
    };
    const unsigned known = known_size(axis);
    group_id_[axis] = context(thread, Context::group_x, axis);
    group_count_[axis] = read(offsetof(Sizes, groups));
    total_[axis] = read(offsetof(Sizes, total_threads));
    launch_size_[axis] = known ? builder_.getInt32(known) : read(offsetof(Sizes, group_size));
    origin_[axis] = builder_.CreateMul(group_id_[axis], launch_size_[axis]);
    size_[axis] = launch_size_[axis];
    if (variant_.edge_groups && known != 1) {
      size_[axis] = builder_.CreateBinaryIntrinsic(llvm::Intrinsic::umin, launch_size_[axis],
                                                   builder_.CreateSub(total_[axis], origin_[axis]));
    }
  }

  Axes local_ids() {
    Value* zero = builder_.getInt32(0);
    if (known_size(1) == 1 && known_size(2) == 1) return {index_, zero, zero};
    const Axes& size = variant_.layout == Layout::fixed ? launch_size_ : size_;
    const unsigned inner = axes_in(order_)[0];
    Value* x = builder_.CreateURem(index_, size[inner]);
    Value* row = builder_.CreateUDiv(index_, size[inner]);
    if (known_size(inner) != 0 && known_size(inner) % width_ == 0) {
      Value* warps_in_row = builder_.getInt32(known_size(inner) / width_);
      x = at_lane(builder_.CreateURem(warp_, warps_in_row));
      row = builder_.CreateUDiv(warp_, warps_in_row);
    }
    if (order_ == LaneOrder::columns) return {row, x, zero};
    if (known_size(2) == 1) return {x, row, zero};
    return {x, builder_.CreateURem(row, size[1]), builder_.CreateUDiv(row, size[1])};
  }

  llvm::IRBuilder<>& builder_;
  const Variant& variant_;
  unsigned width_;
  LaneOrder order_;
  Value* lane_;
  Value* warp_;
  Value* index_;
  Axes local_id_{}, group_id_{}, group_count_{}, total_{}, launch_size_{}, size_{}, origin_{};
};

}  // namespace

llvm::Value* load_size(llvm::IRBuilderBase& builder, Value* sizes, std::size_t offset,
                       unsigned axis) {
  return load_invariant(builder, builder.getInt32Ty(), sizes,
                        offset + axis * sizeof(std::uint32_t));
}

Value* thread_at(llvm::IRBuilderBase& builder, Value* place, const Variant& variant,
                 LaneOrder order) {
  if (order == LaneOrder::rows) return place;
  Value* height = builder.getInt32(variant.group_size[1]);
  return builder.CreateAdd(
      builder.CreateMul(builder.CreateURem(place, height), builder.getInt32(variant.group_size[0])),
      builder.CreateUDiv(place, height));
}

bool has_one_lane(const Variant& variant, unsigned width) {
  return width == 1 || variant.group_size == std::array<std::uint32_t, 3>{1, 1, 1};
}

unsigned max_warps(const Variant& variant, unsigned width) {
  const auto& [x, y, z] = variant.group_size;
  return llvm::divideCeil(variant.layout == Layout::fixed ? x * y * z : max_group_size, width);
}

llvm::Function& bind_positions(llvm::Function& kernel, const Variant& variant, unsigned width,
                               LaneOrder order) {
  llvm::Function& thread = add_context(kernel);
  llvm::SmallVector<llvm::CallInst*> calls;
  for (llvm::Instruction& instruction : llvm::instructions(thread)) {
    if (ir::is_position(ir::intrinsic_called(instruction))) {
      calls.push_back(llvm::cast<llvm::CallInst>(&instruction));
    }
  }

  llvm::BasicBlock& entry = thread.getEntryBlock();
  llvm::BasicBlock* body = entry.splitBasicBlock(entry.getFirstNonPHIOrDbgOrAlloca(), "body");
  entry.getTerminator()->eraseFromParent();
  llvm::IRBuilder<> builder(&entry);
  Positions positions(builder, thread, variant, width, order);
  for (llvm::CallInst* call : calls) {
    call->replaceAllUsesWith(positions.value_of(*call));
    call->eraseFromParent();
  }
  auto* absent = llvm::BasicBlock::Create(thread.getContext(), "absent", &thread);
  builder.CreateCondBr(positions.thread_exists(), body, absent);
  llvm::IRBuilder<>(absent).CreateRetVoid();
  return thread;
}

}  // namespace crosswarp::cpu
