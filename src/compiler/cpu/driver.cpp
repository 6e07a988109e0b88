#include "compiler/cpu/driver.hpp"

#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "compiler/cpu/hoist.hpp"
#include "compiler/cpu/prepare/positions.hpp"
#include "compiler/cpu/thread_function.hpp"
#include "compiler/cpu/widen/turns.hpp"
#include "compiler/ir/refusal.hpp"

namespace crosswarp::cpu {
namespace {

using llvm::Value;
using Axes = std::array<Value*, 3>;

// Offsets into the worker's scratch memory. A slot is a warp that is under way.
struct ScratchLayout {
  std::uint64_t states = llvm::alignTo(sizeof(ScratchHeader), scratch_alignment);
  std::uint64_t frames;
  std::uint64_t group_memory;
  std::uint64_t private_memory;
  std::uint64_t end;

  explicit ScratchLayout(const DriverPlan& plan) {
    const std::uint64_t slots = plan.machine.start_state || plan.machine.runs_all_warps
                                    ? plan.batch_groups * max_warps(plan.variant, plan.width)
                                    : 1;
    frames = states + llvm::alignTo(slots * sizeof(std::uint32_t), scratch_alignment);
    group_memory = frames + slots * plan.machine.frame_bytes;
    private_memory = group_memory + plan.batch_groups * plan.group_bytes;
    end = private_memory + slots * plan.private_bytes;
  }
};

class DriverBuilder {
 public:
  DriverBuilder(const DriverPlan& plan, llvm::Function& entry)
      : plan_(plan),
        layout_(plan),
        entry_(entry),
        builder_(llvm::BasicBlock::Create(entry.getContext(), "entry", &entry)),
        sizes_(entry.getArg(0)),
        scratch_(entry.getArg(2)) {}

  llvm::CallInst* build() {
    for (llvm::AllocaInst*& axis : group_) axis = builder_.CreateAlloca(builder_.getInt32Ty());
    wanted_ = builder_.CreateAlloca(builder_.getInt32Ty());
    waiting_ = builder_.CreateAlloca(builder_.getInt32Ty());
    load_parameters();
    warps_ = count_warps();
    start_at(entry_.getArg(3));

    Value* count = entry_.getArg(4);
    if (plan_.machine.start_state == 0) {
      Value* zero = builder_.getInt64(0);
      for_each_warp(count, [&](Value*, Value* warp) { run_warp(zero, warp, zero, number(0)); });
    } else {
      Value* batch = builder_.getInt64(plan_.batch_groups);
      repeat(count, plan_.batch_groups, [&](Value* done) {
        run_batch(plan_.batch_groups == 1
                      ? batch
                      : builder_.CreateBinaryIntrinsic(llvm::Intrinsic::umin, batch,
                                                       builder_.CreateSub(count, done)));
      });
    }
    if (plan_.streams) builder_.CreateFence(llvm::AtomicOrdering::SequentiallyConsistent);
    builder_.CreateRetVoid();
    return call_;
  }

 private:
  Value* number(std::uint32_t value) { return builder_.getInt32(value); }
  Value* read(llvm::AllocaInst* variable) {
    return builder_.CreateLoad(builder_.getInt32Ty(), variable);
  }
  Value* group_count(unsigned axis) {
    return load_size(builder_, sizes_, offsetof(Sizes, groups), axis);
  }
  llvm::BasicBlock* new_block(const char* name) {
    return llvm::BasicBlock::Create(entry_.getContext(), name, &entry_);
  }

  Value* scratch_at(std::uint64_t start, Value* index, std::uint64_t bytes_each) {
    return builder_.CreatePtrAdd(builder_.CreatePtrAdd(scratch_, builder_.getInt64(start)),
                                 builder_.CreateMul(index, builder_.getInt64(bytes_each)));
  }

  void load_parameters() {
    const llvm::Function& warp = *plan_.machine.warp;
    for (unsigned index = 0; index + context_size < warp.arg_size(); ++index) {
      Value* slot = builder_.CreatePtrAdd(
          entry_.getArg(1), builder_.getInt64(index * sizeof(Buffer) + offsetof(Buffer, data)));
      parameters_.push_back(builder_.CreateLoad(warp.getArg(index)->getType(), slot));
    }
  }

  Value* count_warps() {
    if (plan_.machine.runs_all_warps) return builder_.getInt64(1);
    if (plan_.variant.layout == Layout::fixed) {
      return builder_.getInt64(max_warps(plan_.variant, plan_.width));
    }
    Value* threads = number(1);
    for (unsigned axis = 0; axis < 3; ++axis) {
      threads = builder_.CreateMul(load_size(builder_, sizes_, offsetof(Sizes, group_size), axis),
                                   threads);
    }
    Value* warps = builder_.CreateUDiv(builder_.CreateAdd(threads, number(plan_.width - 1)),
                                       number(plan_.width));
    return builder_.CreateZExt(warps, builder_.getInt64Ty());
  }

  void start_at(Value* index) {
    for (const unsigned axis : axes_in(plan_.order)) {
      Value* count = builder_.CreateZExt(group_count(axis), builder_.getInt64Ty());
      Value* id = axis == 2 ? index : builder_.CreateURem(index, count);
      builder_.CreateStore(builder_.CreateTrunc(id, builder_.getInt32Ty()), group_[axis]);
      index = builder_.CreateUDiv(index, count);
    }
  }

  void advance_group() {
    llvm::BasicBlock* done = new_block("next_group");
    for (const unsigned axis : axes_in(plan_.order)) {
      Value* next = builder_.CreateAdd(read(group_[axis]), number(1));
      builder_.CreateStore(next, group_[axis]);
      if (axis == 2) break;
      llvm::BasicBlock* carry = new_block("carry");
      builder_.CreateCondBr(builder_.CreateICmpEQ(next, group_count(axis)), carry, done);
      builder_.SetInsertPoint(carry);
      builder_.CreateStore(number(0), group_[axis]);
    }
    builder_.CreateBr(done);
    builder_.SetInsertPoint(done);
  }

  // Runs `body` for 0, step, ... below `count`, which is not zero.
  void repeat(Value* count, unsigned step, llvm::function_ref<void(Value*)> body) {
    llvm::BasicBlock* before = builder_.GetInsertBlock();
    llvm::BasicBlock* loop = new_block("repeat");
    builder_.CreateBr(loop);
    builder_.SetInsertPoint(loop);
    llvm::PHINode* index = builder_.CreatePHI(builder_.getInt64Ty(), 2);
    body(index);
    Value* next = builder_.CreateAdd(index, builder_.getInt64(step));
    index->addIncoming(builder_.getInt64(0), before);
    index->addIncoming(next, builder_.GetInsertBlock());
    llvm::BasicBlock* after = new_block("repeated");
    builder_.CreateCondBr(count == builder_.getInt64(step) ? builder_.getFalse()
                                                           : builder_.CreateICmpULT(next, count),
                          loop, after);
    builder_.SetInsertPoint(after);
  }

  void for_each_warp(Value* groups, llvm::function_ref<void(Value*, Value*)> body) {
    repeat(groups, 1, [&](Value* group) {
      repeat(warps_, 1, [&](Value* warp) { body(group, warp); });
      if (plan_.machine.start_state == 0 && !plan_.machine.runs_all_warps) {
        mark_loop_over_warps(*builder_.GetInsertBlock()->getSinglePredecessor()->getTerminator());
      }
      advance_group();
    });
  }

  Value* run_warp(Value* group, Value* warp, Value* slot, Value* state) {
    llvm::SmallVector<Value*> arguments = parameters_;
    arguments.append({sizes_, entry_.getArg(1), scratch_, read(group_[0]), read(group_[1]),
                      read(group_[2]), builder_.CreateTrunc(warp, builder_.getInt32Ty()),
                      scratch_at(layout_.group_memory, group, plan_.group_bytes),
                      scratch_at(layout_.private_memory, slot, plan_.private_bytes),
                      scratch_at(layout_.frames, slot, plan_.machine.frame_bytes), state});
    return call_ = builder_.CreateCall(plan_.machine.warp, arguments);
  }

  Value* state_of(Value* slot) { return scratch_at(layout_.states, slot, sizeof(std::uint32_t)); }

  void run_batch(Value* groups) {
    repeat(builder_.CreateMul(groups, warps_), 1, [&](Value* slot) {
      builder_.CreateStore(number(plan_.machine.start_state), state_of(slot));
    });
    const Axes first{read(group_[0]), read(group_[1]), read(group_[2])};
    builder_.CreateStore(number(at_yield), wanted_);
    llvm::BasicBlock* round = new_block("round");
    builder_.CreateBr(round);
    builder_.SetInsertPoint(round);
    for (unsigned axis = 0; axis < 3; ++axis) builder_.CreateStore(first[axis], group_[axis]);
    builder_.CreateStore(number(0), waiting_);
    for_each_warp(groups, [&](Value* group, Value* warp) { take_turn(group, warp); });

    Value* has_yielded = builder_.CreateIsNotNull(builder_.CreateAnd(read(waiting_), at_yield));
    builder_.CreateStore(builder_.CreateSelect(has_yielded, number(at_yield), number(at_barrier)),
                         wanted_);
    llvm::BasicBlock* done = new_block("batch_done");
    builder_.CreateCondBr(builder_.CreateIsNull(read(waiting_)), done, round);
    builder_.SetInsertPoint(done);
  }

  void take_turn(Value* group, Value* warp) {
    Value* slot = builder_.CreateAdd(builder_.CreateMul(group, warps_), warp);
    Value* state = builder_.CreateLoad(builder_.getInt32Ty(), state_of(slot));
    llvm::BasicBlock* before = builder_.GetInsertBlock();
    llvm::BasicBlock* turn = new_block("turn");
    llvm::BasicBlock* done = new_block("turn_done");
    builder_.CreateCondBr(builder_.CreateIsNotNull(builder_.CreateAnd(state, read(wanted_))), turn,
                          done);
    builder_.SetInsertPoint(turn);
    Value* next = run_warp(group, warp, slot, state);
    builder_.CreateStore(next, state_of(slot));
    builder_.CreateBr(done);
    builder_.SetInsertPoint(done);
    llvm::PHINode* now = builder_.CreatePHI(builder_.getInt32Ty(), 2);
    now->addIncoming(state, before);
    now->addIncoming(next, turn);
    builder_.CreateStore(builder_.CreateOr(read(waiting_), now), waiting_);
  }

  const DriverPlan& plan_;
  ScratchLayout layout_;
  llvm::Function& entry_;
  llvm::IRBuilder<> builder_;
  Value* sizes_;
  Value* scratch_;
  Value* warps_ = nullptr;
  llvm::SmallVector<Value*> parameters_;
  std::array<llvm::AllocaInst*, 3> group_{};
  llvm::AllocaInst* wanted_ = nullptr;   ///< The kind of stop that this round resumes.
  llvm::AllocaInst* waiting_ = nullptr;  ///< All the states so far this round, or-ed together.
  llvm::CallInst* call_ = nullptr;
};

}  // namespace

Driver build_driver(const DriverPlan& plan) {
  llvm::Function& warp = *plan.machine.warp;
  llvm::IRBuilder<> types(warp.getContext());
  llvm::Type* pointer = types.getPtrTy();
  llvm::Type* count = types.getInt64Ty();
  auto* entry = llvm::Function::Create(
      llvm::FunctionType::get(types.getVoidTy(), {pointer, pointer, pointer, count, count}, false),
      llvm::GlobalValue::ExternalLinkage, entry_name, warp.getParent());
  llvm::InlineFunctionInfo info;
  if (!llvm::InlineFunction(*DriverBuilder(plan, *entry).build(), info, false, nullptr, false)
           .isSuccess()) {
    ir::internal_error("the warp's code could not be inlined");
  }
  warp.eraseFromParent();
  keep_turns_in_a_register(*entry, entry->getArg(2));
  return {.entry = entry, .scratch_bytes = ScratchLayout(plan).end};
}

}  // namespace crosswarp::cpu
