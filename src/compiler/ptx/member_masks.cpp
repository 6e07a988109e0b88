#include "compiler/ptx/member_masks.hpp"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/Transforms/Utils/Local.h>

#include "compiler/ptx/cooperation.hpp"
#include "compiler/ptx/divergence.hpp"
#include "compiler/ptx/positions.hpp"

namespace crosswarp::ptx {
namespace {

using llvm::BasicBlock;
using llvm::Instruction;
using llvm::Value;
using Builder = llvm::IRBuilder<>;

// Lanes on their way along an edge.
struct Travellers {
  llvm::Use* edge;
  unsigned barriers_before;

  BasicBlock* target() const { return llvm::cast<BasicBlock>(edge->get()); }
};
using Traffic = llvm::SmallVector<Travellers>;

// Visits the regions in the order in which a warp in lockstep would run them. A set of lanes is a
// constant or a value of the entry block, or else a variable.
class MemberFinder {
 public:
  MemberFinder(llvm::Function& entry, const Region& root) : entry_(entry) {
    find_needs(root);
    llvm::df_iterator_default_set<BasicBlock*> seen;
    for (BasicBlock& block : entry) {
      const bool waits = llvm::any_of(block, is_barrier);
      has_barriers_ |= waits;
      if (!waits && llvm::none_of(block, is_warp_operation)) continue;
      cooperating_.insert_range(llvm::inverse_depth_first_ext(&block, seen));
    }
  }

  std::vector<WarpCall> calls;

  Traffic visit(const Region& region, Value* entering) {
    BasicBlock& block = *region.block;
    const unsigned barriers_before = barriers_;
    const bool loses_lanes = region.is_divergent_loop && needed_inside_.contains(&region);
    Value* lanes = entering;
    if (loses_lanes) {
      Builder builder(region.loop->getLoopPreheader()->getTerminator());
      lanes = variable();
      builder.CreateStore(read(builder, entering), lanes);
    }
    for (Instruction& instruction : block) {
      barriers_ += is_barrier(instruction);
      if (!is_warp_operation(instruction)) continue;
      Builder builder(&instruction);
      calls.push_back({llvm::cast<llvm::CallInst>(&instruction), read(builder, lanes)});
    }

    Traffic traffic;
    if (!has_barriers_ || cooperating_.contains(&block)) add_edges(*block.getTerminator(), traffic);
    visit_in_turn(region.children, lanes, vote_on_branch(region, lanes), traffic);
    if (!region.loop) return traffic;
    if (loses_lanes) meet_before(block, lanes, lanes, traffic);
    arrive(block, traffic);
    if (barriers_ != barriers_before) ++barriers_;
    visit_in_turn(region.after_loop, entering, LaneSets(), traffic);
    return traffic;
  }

 private:
  using LaneSets = llvm::SmallDenseMap<const Region*, Value*, 2>;

  bool find_needs(const Region& region) {
    bool needed = llvm::any_of(*region.block, is_warp_operation);
    for (const Region* child : region.children) needed |= find_needs(*child);
    if (needed) needed_inside_.insert(&region);
    for (const Region* child : region.after_loop) needed |= find_needs(*child);
    if (needed && region.arrival == Arrival::some) needs_vote_.insert(&region);
    return needed;
  }

  void visit_in_turn(llvm::ArrayRef<Region*> regions, Value* lanes, const LaneSets& known,
                     Traffic& traffic) {
    for (const Region* region : regions) {
      Value* own = known.lookup_or(region, lanes);
      if (own == lanes && needs_vote_.contains(region)) {
        own = variable();
        meet_before(*region->block, lanes, own, traffic);
      }
      arrive(*region->block, traffic);
      traffic.append(visit(*region, own));
    }
  }

  // One vote serves the blocks that only this branch leads to.
  LaneSets vote_on_branch(const Region& region, Value* lanes) {
    LaneSets sets;
    auto* branch = llvm::dyn_cast<llvm::BranchInst>(region.block->getTerminator());
    Value* taken = nullptr;
    for (const Region* child : region.children) {
      if (!needs_vote_.contains(child) || child->block->getSinglePredecessor() != region.block) {
        continue;
      }
      Builder builder(branch);
      Value* all = read(builder, lanes);
      if (!taken) taken = vote(builder, all, branch->getCondition());
      sets[child] = variable();
      builder.CreateStore(
          child->block == branch->getSuccessor(0) ? taken : builder.CreateXor(all, taken),
          sets[child]);
    }
    return sets;
  }

  // Sends all of `lanes` through a vote on who is bound for `target`, and then on their ways.
  // Those that have nothing left to do but end must not wait there for lanes that may be at a
  // barrier, which waits for them. They go straight on: a vote counts an ended lane as against.
  void meet_before(BasicBlock& target, Value* lanes, Value* result, Traffic& traffic) {
    llvm::LLVMContext& context = entry_.getContext();
    Builder builder(BasicBlock::Create(context, "meeting", &entry_, &target));
    llvm::PHINode* way = builder.CreatePHI(builder.getInt32Ty(), traffic.size());
    llvm::SmallSetVector<BasicBlock*, 4> targets;
    targets.insert(&target);
    llvm::erase_if(traffic, [&](const Travellers& each) {
      BasicBlock* next = each.target();
      if (each.barriers_before != barriers_ && !cooperating_.contains(next)) return false;
      while (auto* phi = llvm::dyn_cast<llvm::PHINode>(&next->front())) llvm::DemotePHIToStack(phi);
      targets.insert(next);
      auto* detour = BasicBlock::Create(context, "", &entry_, way->getParent());
      Builder(detour).CreateBr(way->getParent());
      way->addIncoming(builder.getInt32(llvm::find(targets, next) - targets.begin()), detour);
      each.edge->set(detour);
      return true;
    });
    builder.CreateStore(vote(builder, read(builder, lanes), builder.CreateIsNull(way)), result);
    llvm::SwitchInst* onward = builder.CreateSwitch(way, targets.back());
    for (unsigned number = 0; number + 1 < targets.size(); ++number) {
      onward->addCase(builder.getInt32(number), targets[number]);
    }
    add_edges(*onward, traffic);
  }

  void add_edges(Instruction& jump, Traffic& traffic) const {
    for (llvm::Use& operand : jump.operands()) {
      if (llvm::isa<BasicBlock>(operand)) traffic.push_back({&operand, barriers_});
    }
  }

  static void arrive(const BasicBlock& block, Traffic& traffic) {
    llvm::erase_if(traffic, [&](const Travellers& each) { return each.target() == &block; });
  }

  Value* variable() {
    Builder builder(&entry_.getEntryBlock().front());
    return builder.CreateAlloca(builder.getInt32Ty());
  }

  static Value* read(Builder& builder, Value* lanes) {
    return llvm::isa<llvm::AllocaInst>(lanes) ? builder.CreateLoad(builder.getInt32Ty(), lanes)
                                              : lanes;
  }

  static Value* vote(Builder& builder, Value* lanes, Value* condition) {
    return builder.CreateIntrinsic(llvm::Intrinsic::nvvm_vote_ballot_sync, {lanes, condition});
  }

  llvm::Function& entry_;
  llvm::DenseSet<const Region*> needed_inside_;
  llvm::DenseSet<const Region*> needs_vote_;
  llvm::DenseSet<BasicBlock*> cooperating_;  ///< Blocks that lead to a barrier or warp operation.
  bool has_barriers_ = false;
  unsigned barriers_ = 0;
};

// A detour may seem to lead round a value's definition.
void keep_bypassed_values_in_memory(llvm::Function& entry) {
  const llvm::DominatorTree dominators(entry);
  const auto is_bypassed = [&](const Instruction* value) {
    return llvm::any_of(value->uses(),
                        [&](const llvm::Use& use) { return !dominators.dominates(value, use); });
  };
  for (Instruction* value :
       llvm::filter_to_vector(llvm::make_pointer_range(llvm::instructions(entry)), is_bypassed)) {
    llvm::DemoteRegToStack(*value);
  }
}

void collect_barriers(const Region& region, std::vector<llvm::CallInst*>& barriers) {
  if (region.arrival == Arrival::some) return;
  for (const Region* child : region.after_loop) collect_barriers(*child, barriers);
  if (region.is_divergent_loop) return;
  for (const Region* child : region.children) collect_barriers(*child, barriers);
  for (Instruction& instruction : *region.block) {
    if (is_barrier(instruction)) barriers.push_back(llvm::cast<llvm::CallInst>(&instruction));
  }
}

}  // namespace

std::vector<WarpCall> find_members(llvm::Function& entry, const Variant& variant) {
  if (llvm::none_of(llvm::instructions(entry), is_warp_operation)) return {};
  const Divergence divergence(entry, variant, Scope::warp);
  Builder builder(&*entry.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  MemberFinder finder(entry, divergence.root());
  finder.visit(divergence.root(), BlockShape(builder, variant).lanes(builder));
  keep_bypassed_values_in_memory(entry);
  return std::move(finder.calls);
}

std::vector<llvm::CallInst*> find_aligned_barriers(llvm::Function& entry, const Variant& variant) {
  std::vector<llvm::CallInst*> barriers;
  if (llvm::any_of(llvm::instructions(entry), is_barrier)) {
    collect_barriers(Divergence(entry, variant, Scope::block).root(), barriers);
  }
  return barriers;
}

}  // namespace crosswarp::ptx
