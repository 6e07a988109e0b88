#include "compiler/cpu/widen/widen.hpp"

#include "compiler/cpu/analysis/loop_facts.hpp"
#include "compiler/cpu/prepare/interior.hpp"
#include "compiler/cpu/prepare/positions.hpp"
#include "compiler/cpu/slow_spots.hpp"
#include "compiler/cpu/widen/arithmetic.hpp"
#include "compiler/cpu/widen/atomics.hpp"
#include "compiler/cpu/widen/host_calls.hpp"
#include "compiler/cpu/widen/interior_test.hpp"
#include "compiler/cpu/widen/long_strides.hpp"
#include "compiler/cpu/widen/memory.hpp"
#include "compiler/cpu/widen/turns.hpp"
#include "compiler/cpu/widen/versions.hpp"
#include "compiler/cpu/widen/warp_operations.hpp"
#include "compiler/ir/memory_objects.hpp"

namespace crosswarp::cpu {
namespace {

using llvm::Value;

// What edges leave for a region to find. These variables become registers afterwards.
struct Inbox {
  llvm::AllocaInst* reached = nullptr;
  llvm::AllocaInst* mask = nullptr;
  llvm::SmallVector<llvm::SmallVector<llvm::AllocaInst*, 1>> phis;
  bool has_edge = false;  ///< Whether an edge has been written since it was emptied.
};

class Widener {
 public:
  Widener(llvm::Function& thread, llvm::Function& warp, unsigned width, const VectorUnit& unit,
          const Variant& variant, LaneOrder order)
      : analysis_(thread, width == 1 ? warp_size : width),
        ranges_(thread, analysis_),
        groups_(thread, analysis_, ranges_),
        versions_(analysis_),
        lanes_(analysis_, ranges_, unit, warp),
        guards_(lanes_, groups_, thread, variant, width),
        builder_(lanes_.builder) {
    lanes_.order = order;
    lanes_.may_be_full = !has_one_lane(variant, width);
    for (llvm::Argument& argument : thread.args()) {
      lanes_.define(&argument, {.leaders = {warp.getArg(argument.getArgNo())}});
    }
    for (const Region& region : analysis_.control().regions()) make_inbox(region);
  }

  Widened run() {
    emit_region(analysis_.control().root(),
                lanes_.may_be_full ? lanes_.full_mask() : builder_.getInt32(1));
    builder_.CreateRetVoid();
    return {builder_.GetInsertBlock()->getParent(), guards_.take_sites(),
            std::move(loop_locations_)};
  }

 private:
  bool is_kept_as_bits(const llvm::PHINode& phi) const {
    return phi.getType()->isIntegerTy(1) && lanes_.shape(&phi).is_varying();
  }

  void make_inbox(const Region& region) {
    Inbox& inbox = inboxes_[&region];
    inbox.reached = lanes_.new_variable(builder_.getInt1Ty());
    inbox.mask = lanes_.new_variable(builder_.getInt32Ty());
    for (const llvm::PHINode& phi : region.block->phis()) {
      const Shape shape = lanes_.shape(&phi);
      llvm::Type* type = phi.getType();
      if (shape.is_varying()) type = lanes_.vector_type(type);
      if (is_kept_as_bits(phi)) type = builder_.getInt32Ty();
      auto& variables = inbox.phis.emplace_back(shape.is_varying() ? 1 : shape.leaders());
      for (llvm::AllocaInst*& variable : variables) variable = lanes_.new_variable(type);
    }
  }

  Value* read(llvm::AllocaInst* variable) {
    return builder_.CreateLoad(variable->getAllocatedType(), variable);
  }

  // Writing `undef` ends the old values' lives, which would otherwise go round enclosing loops.
  void empty_inbox(const Region& region) {
    Inbox& inbox = inboxes_[&region];
    inbox.has_edge = false;
    builder_.CreateStore(builder_.getFalse(), inbox.reached);
    builder_.CreateStore(builder_.getInt32(0), inbox.mask);
    for (const auto& variables : inbox.phis) {
      for (llvm::AllocaInst* variable : variables) {
        builder_.CreateStore(llvm::UndefValue::get(variable->getAllocatedType()), variable);
      }
    }
  }

  llvm::BranchInst& emit_if(Value* condition, llvm::function_ref<void()> body,
                            llvm::function_ref<void()> otherwise = nullptr) {
    llvm::BasicBlock* taken = lanes_.new_block("then");
    llvm::BasicBlock* other = otherwise ? lanes_.new_block("else") : nullptr;
    llvm::BasicBlock* merge = lanes_.new_block("merge");
    llvm::BranchInst& branch = *builder_.CreateCondBr(condition, taken, other ? other : merge);
    for (const auto& [block, emit] : {std::pair(taken, body), std::pair(other, otherwise)}) {
      if (!block) continue;
      builder_.SetInsertPoint(block);
      emit();
      builder_.CreateBr(merge);
    }
    builder_.SetInsertPoint(merge);
    return branch;
  }

  void emit_children(llvm::ArrayRef<Region*> children, Value* parent_mask) {
    for (const Region* child : children) {
      const Inbox& inbox = inboxes_[child];
      if (child->arrival == Arrival::all) {
        emit_region(*child, parent_mask);
      } else if (child->arrival == Arrival::all_or_none) {
        emit_if(read(inbox.reached), [&] { emit_taken(*child, parent_mask); });
      } else {
        emit_divergent(*child, read(inbox.mask));
      }
    }
  }

  // Two `if`s in a row would keep what the second needs alive through the first.
  void emit_arms_and_children(const Region& region, llvm::BranchInst& branch, Value* mask) {
    auto rest = region.children;
    const auto is_arm = [&](const Region* child) {
      return child->arrival == Arrival::all_or_none &&
             child->block->getSinglePredecessor() == region.block;
    };
    if (llvm::count_if(rest, is_arm) == 2) {
      const auto arm = [&](unsigned side) {
        return
            [&, side] { emit_taken(analysis_.control().region(branch.getSuccessor(side)), mask); };
      };
      emit_if(lanes_.scalar(branch.getCondition()), arm(0), arm(1))
          .copyMetadata(branch, llvm::LLVMContext::MD_prof);
      llvm::erase_if(rest, is_arm);
    }
    emit_children(rest, mask);
  }

  void emit_taken(const Region& region, Value* mask) {
    if (!starts_edge_path(*region.block)) return emit_region(region, mask);
    knowing_partial([&] { emit_region(region, mask); });
  }

  void emit_divergent(const Region& region, Value* mask) {
    const auto masked = [&] {
      emit_if(builder_.CreateIsNotNull(mask), [&] { emit_region(region, mask); });
    };
    if (!lanes_.may_be_full || !versions_.splits_region(region)) {
      masked();
      return;
    }
    lanes_.choose(
        builder_.CreateICmpEQ(mask, lanes_.full_mask()),
        [&] {
          emit_region(region, lanes_.full_mask());
          return Values{};
        },
        [&] {
          knowing_partial(masked);
          return Values{};
        });
  }

  void knowing_partial(llvm::function_ref<void()> emit) {
    const bool before = std::exchange(lanes_.may_be_full, false);
    emit();
    lanes_.may_be_full = before;
  }

  void emit_region(const Region& region, Value* mask) {
    if (!region.loop) {
      emit_body(region, mask);
      return;
    }
    for (const Region* child : region.after_loop) empty_inbox(*child);
    const Inbox& inbox = inboxes_[&region];
    if (region.is_divergent_loop) {
      builder_.CreateStore(mask, inbox.mask);
      note_divergent_loop(*region.loop, analysis_);
      emit_divergent_loop(region);
    } else {
      emit_loop(region, builder_.getTrue(), mask, [&] { return read(inbox.reached); });
    }
    emit_children(region.after_loop, mask);
  }

  void emit_divergent_loop(const Region& region) {
    llvm::AllocaInst* mask = inboxes_[&region].mask;
    const auto has_lanes = [&] { return builder_.CreateIsNotNull(read(mask)); };
    if (!lanes_.may_be_full || !versions_.splits_loop(region)) {
      emit_loop(region, builder_.getTrue(), nullptr, has_lanes);
      return;
    }
    const auto is_full = [&] { return builder_.CreateICmpEQ(read(mask), lanes_.full_mask()); };
    full_loops_.insert(region.loop);
    emit_loop(region, is_full(), lanes_.full_mask(), is_full);
    full_loops_.erase(region.loop);
    knowing_partial([&] { emit_loop(region, has_lanes(), nullptr, has_lanes); });
  }

  // With no `mask`, each iteration has the lanes that the last one sent back to the header.
  void emit_loop(const Region& region, Value* enters, Value* mask,
                 llvm::function_ref<Value*()> repeats) {
    const Inbox& inbox = inboxes_[&region];
    llvm::BasicBlock* header = lanes_.new_block("loop");
    llvm::BasicBlock* after = lanes_.new_block("after_loop");
    builder_.CreateCondBr(enters, header, after);
    builder_.SetInsertPoint(header);
    if (!is_short(*region.loop)) {
      count_turn(lanes_, *region.block->getParent(), loop_locations_.size());
      loop_locations_.push_back(location_of(*region.loop));
    }
    emit_body(region, mask ? mask : read(inbox.mask));
    llvm::BranchInst* latch = builder_.CreateCondBr(repeats(), header, after);
    if (takes_long_strides(*region.loop, analysis_)) mark_long_stride(*latch);
    builder_.SetInsertPoint(after);
  }

  void emit_body(const Region& region, Value* mask) {
    lanes_.mask = mask;
    read_phis(region);
    if (region.loop) empty_inbox(region);
    llvm::Instruction& end = *region.block->getTerminator();
    for (llvm::Instruction& instruction :
         llvm::make_range(region.block->getFirstNonPHIIt(), end.getIterator())) {
      emit_instruction(instruction);
    }
    for (const Region* child : region.children) empty_inbox(*child);
    if (auto* branch = llvm::dyn_cast<llvm::BranchInst>(&end)) {
      emit_branch(*branch);
      emit_arms_and_children(region, *branch, mask);
    }
  }

  void read_phis(const Region& region) {
    for (const auto& [phi, variables] : llvm::zip(region.block->phis(), inboxes_[&region].phis)) {
      Wide wide;
      if (is_kept_as_bits(phi)) {
        wide.bits = read(variables.front());
      } else if (lanes_.shape(&phi).is_varying()) {
        wide.vector = read(variables.front());
      } else {
        for (llvm::AllocaInst* variable : variables) wide.leaders.push_back(read(variable));
      }
      lanes_.define(&phi, wide);
    }
  }

  void emit_instruction(llvm::Instruction& instruction) {
    if (llvm::isa<llvm::LoadInst, llvm::StoreInst>(instruction)) {
      const AccessGroup& group = groups_.group_of(instruction);
      if (group.place() == &instruction) widen_accesses(lanes_, guards_, group);
    } else if (ir::address_operand(instruction)) {
      widen_atomic(lanes_, guards_, instruction);
    } else if (ir::is_prefetch(instruction)) {
      widen_prefetch(lanes_, instruction);
    } else if (is_interior_test(instruction)) {
      lanes_.define(
          &instruction,
          {.leaders = {widen_interior_test(lanes_, llvm::cast<llvm::CallInst>(instruction))}});
    } else if (llvm::isa<llvm::FenceInst>(instruction)) {
      insert_copy(builder_, instruction, {});
    } else if (ir::intrinsic_called(instruction) == ir::Intrinsic::check) {
      widen_check(lanes_, llvm::cast<llvm::CallInst>(instruction));
    } else if (ir::intrinsic_called(instruction) == ir::Intrinsic::send) {
      widen_send(lanes_, llvm::cast<llvm::CallInst>(instruction));
    } else if (ir::intrinsic_called(instruction) != ir::Intrinsic::none) {
      widen_intrinsic(lanes_, llvm::cast<llvm::CallInst>(instruction));
    } else {
      widen_arithmetic(lanes_, instruction);
    }
  }

  void emit_branch(llvm::BranchInst& branch) {
    Value* mask = lanes_.mask;
    if (branch.isUnconditional() || branch.getSuccessor(0) == branch.getSuccessor(1)) {
      emit_edge(branch, 0, builder_.getTrue(), mask);
    } else if (lanes_.shape(branch.getCondition()).is_uniform()) {
      Value* condition = lanes_.scalar(branch.getCondition());
      Value* none = builder_.getInt32(0);
      emit_edge(branch, 0, condition, builder_.CreateSelect(condition, mask, none));
      emit_edge(branch, 1, builder_.CreateNot(condition),
                builder_.CreateSelect(condition, none, mask));
    } else {
      Value* taken = builder_.CreateAnd(lanes_.bits(branch.getCondition()), mask);
      Value* rest = builder_.CreateXor(taken, mask);
      emit_edge(branch, 0, builder_.CreateIsNotNull(taken), taken);
      emit_edge(branch, 1, builder_.CreateIsNotNull(rest), rest);
    }
  }

  void emit_edge(llvm::BranchInst& branch, unsigned successor, Value* is_taken, Value* mask) {
    llvm::BasicBlock* from = branch.getParent();
    const Region& target = analysis_.control().region(branch.getSuccessor(successor));
    Inbox& inbox = inboxes_[&target];
    builder_.CreateStore(builder_.CreateOr(read(inbox.reached), is_taken), inbox.reached);
    builder_.CreateStore(builder_.CreateOr(read(inbox.mask), mask), inbox.mask);

    // Lanes already there keep their values. At any other join the last edge to run is the one
    // that was taken, so it can write without asking.
    const llvm::Loop* loop = analysis_.control().loops().getLoopFor(from);
    while (full_loops_.contains(loop) && !loop->contains(target.block))
      loop = loop->getParentLoop();
    const bool leaves_loop = loop && !loop->contains(target.block);
    const bool blends = target.is_divergent_join && (inbox.has_edge || leaves_loop);
    inbox.has_edge = true;
    const auto write = [&] { write_phis(target, from, blends ? mask : lanes_.full_mask()); };
    if (blends && leaves_loop && !inbox.phis.empty()) {
      emit_if(is_taken, write);
    } else {
      write();
    }
  }

  void write_phis(const Region& target, llvm::BasicBlock* from, Value* mask) {
    for (const auto& [phi, variables] : llvm::zip(target.block->phis(), inboxes_[&target].phis)) {
      Value* incoming = phi.getIncomingValueForBlock(from);
      if (llvm::isa<llvm::UndefValue>(incoming) && target.is_divergent_join) continue;
      const Shape shape = lanes_.shape(&phi);
      llvm::AllocaInst* first = variables.front();
      if (is_kept_as_bits(phi)) {
        Value* kept = builder_.CreateAnd(read(first), builder_.CreateXor(mask, lanes_.full_mask()));
        builder_.CreateStore(
            builder_.CreateOr(kept, builder_.CreateAnd(lanes_.bits(incoming), mask)), first);
      } else if (shape.is_varying()) {
        builder_.CreateStore(lanes_.blend(mask, lanes_.vector(incoming), read(first)), first);
      } else {
        for (const auto& [index, variable] : llvm::enumerate(variables)) {
          builder_.CreateStore(lanes_.scalar(incoming, index * shape.segment), variable);
        }
      }
    }
  }

  ShapeAnalysis analysis_;
  Ranges ranges_;
  AccessGroups groups_;
  Versions versions_;
  Lanes lanes_;
  Guards guards_;
  llvm::IRBuilder<>& builder_;
  llvm::DenseMap<const Region*, Inbox> inboxes_;
  /// Those whose unmasked version is being written. No lane has left one in an earlier turn.
  llvm::SmallPtrSet<const llvm::Loop*, 4> full_loops_;
  std::vector<std::string> loop_locations_;
};

}  // namespace

Widened widen(llvm::Function& thread, unsigned width, const VectorUnit& unit,
              const Variant& variant, LaneOrder order) {
  llvm::Function& warp = *llvm::Function::Create(thread.getFunctionType(), thread.getLinkage(),
                                                 "warp", thread.getParent());
  warp.setAttributes(thread.getAttributes());
  Widened widened = Widener(thread, warp, width, unit, variant, order).run();
  thread.eraseFromParent();
  return widened;
}

}  // namespace crosswarp::cpu
