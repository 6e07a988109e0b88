#include "compiler/cpu/prepare/interior.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include <optional>

#include "compiler/cpu/analysis/shape_analysis.hpp"
#include "compiler/cpu/prepare/markers.hpp"
#include "compiler/cpu/prepare/motion.hpp"
#include "compiler/cpu/prepare/yields.hpp"
#include "compiler/ir/intrinsics.hpp"
#include "compiler/ir/memory_objects.hpp"

namespace crosswarp::cpu {
namespace {

using llvm::BasicBlock;
using llvm::Instruction;
using llvm::Value;
using Assumptions = llvm::SmallMapVector<Value*, bool, 8>;

constexpr const char* marker_name = "cw.interior";
constexpr unsigned branch_gain = 2;
constexpr unsigned select_gain = 1;
constexpr unsigned clamped_load_gain = 1;
constexpr unsigned min_gain = 4;

struct Path {
  /// What an interior warp runs, in order. The last one is where both versions meet.
  llvm::SmallVector<Instruction*> instructions;
  Assumptions assumptions;
  /// Minimums and maximums that leave an index as it is, with that operand's number.
  llvm::SmallMapVector<Instruction*, unsigned, 8> clamps;
  unsigned gain = 0;
};

// The last of a run of `if`s often ends where other code does too. It gets an end of its own.
void separate_joins(llvm::Function& thread) {
  llvm::DominatorTree dominators(thread);
  llvm::LoopInfo loops(dominators);
  const llvm::PostDominatorTree post_dominators(thread);
  llvm::SmallVector<std::pair<BasicBlock*, BasicBlock*>> shared;
  for (BasicBlock& from : thread) {
    const auto* meeting = post_dominators.getNode(&from)->getIDom();
    BasicBlock* join = meeting ? meeting->getBlock() : nullptr;
    if (join && llvm::succ_size(&from) == 2 && llvm::pred_size(&from) > 1 &&
        loops.getLoopFor(&from) == loops.getLoopFor(join) && !loops.isLoopHeader(join)) {
      shared.emplace_back(&from, join);
    }
  }
  for (const auto& [from, join] : shared) {
    llvm::SmallVector<BasicBlock*> own(llvm::predecessors(join));
    llvm::erase_if(own, [&](BasicBlock* each) { return !dominators.dominates(from, each); });
    if (own.size() > 1 && own.size() < llvm::pred_size(join)) {
      llvm::SplitBlockPredecessors(join, own, ".own", &dominators, &loops, nullptr, true);
    }
  }
}

// As by a `continue`, which would make the whole loop a part of the edge version.
bool can_return_to(const BasicBlock& from, const BasicBlock& join) {
  llvm::SmallSetVector<const BasicBlock*, 16> reached(llvm::from_range, llvm::successors(&from));
  for (std::size_t next = 0; next < reached.size() && !reached.contains(&from); ++next) {
    if (reached[next] != &join) reached.insert_range(llvm::successors(reached[next]));
  }
  return reached.contains(&from);
}

class PathFinder {
 public:
  PathFinder(llvm::Function& thread, unsigned width)
      : shapes_(thread, width), dominators_(thread), post_dominators_(thread) {}

  std::vector<Path> find() {
    std::vector<Path> paths;
    llvm::DenseSet<const Instruction*> taken;
    for (const Region& region : shapes_.control().regions()) {
      for (Instruction& first : *region.block) {
        if (taken.contains(&first) || taken.contains(region.block->getTerminator())) continue;
        if (!llvm::isa<llvm::BranchInst>(first) && !is_likely_select(first) &&
            !clamped_operand(first))
          continue;
        Path path = path_from(first);
        if (path.gain < min_gain) continue;
        // With its end: a path that started there would move it into its own edge version.
        taken.insert_range(path.instructions);
        taken.insert_range(edge_branches(path));
        likely_.insert(path.assumptions.begin(), path.assumptions.end());
        paths.push_back(std::move(path));
      }
    }
    return paths;
  }

 private:
  static llvm::SmallVector<const Instruction*> edge_branches(const Path& path) {
    llvm::SmallSetVector<const BasicBlock*, 16> blocks;
    blocks.insert(path.instructions.front()->getParent());
    llvm::SmallVector<const Instruction*> branches;
    for (std::size_t next = 0; next < blocks.size(); ++next) {
      if (blocks[next] == path.instructions.back()->getParent()) continue;
      branches.push_back(blocks[next]->getTerminator());
      blocks.insert_range(llvm::successors(blocks[next]));
    }
    return branches;
  }

  bool is_likely_select(const Instruction& instruction) const {
    return llvm::isa<llvm::SelectInst, llvm::PHINode>(instruction) &&
           likely_.contains(instruction.getOperand(0));
  }

  std::optional<unsigned> clamped_operand(const Instruction& instruction) const {
    if (!llvm::isa<llvm::MinMaxIntrinsic>(instruction) || !is_index(instruction)) return {};
    const unsigned index = shapes_.shape(instruction.getOperand(0)).is_uniform() ? 1 : 0;
    const Shape shape = shapes_.likely_shape(instruction.getOperand(index));
    if (shape.is_varying() || shape.has_stride(0) || shape.is_constant() ||
        !shapes_.shape(instruction.getOperand(1 - index)).is_uniform()) {
      return {};
    }
    return index;
  }

  // Adds the comparisons that make `condition` so. They must be testable with scalars.
  bool assume(Value* condition, bool holds, Assumptions& assumptions) const {
    using namespace llvm::PatternMatch;
    Value* a = nullptr;
    Value* b = nullptr;
    if (holds ? match(condition, m_LogicalAnd(m_Value(a), m_Value(b)))
              : match(condition, m_LogicalOr(m_Value(a), m_Value(b)))) {
      return assume(a, holds, assumptions) && assume(b, holds, assumptions);
    }
    if (match(condition, m_Not(m_Value(a)))) return assume(a, !holds, assumptions);
    const auto* test = llvm::dyn_cast<llvm::ICmpInst>(condition);
    if (!test || shapes_.shape(test).is_constant()) return false;
    if (test->isEquality() && holds == (test->getPredicate() == llvm::CmpInst::ICMP_EQ)) {
      return false;
    }
    const Shape left = shapes_.likely_shape(test->getOperand(0));
    const Shape right = shapes_.likely_shape(test->getOperand(1));
    return !left.is_varying() && !right.is_varying() &&
           assumptions.try_emplace(condition, holds).first->second == holds;
  }

  static int loads_in(const BasicBlock& block) {
    return static_cast<int>(llvm::count_if(block, llvm::IsaPred<llvm::LoadInst>));
  }

  // The side that does something, or that reads more.
  static std::optional<bool> likely_outcome(const llvm::BranchInst& branch,
                                            const BasicBlock* join) {
    if (branch.getSuccessor(0) == join || branch.getSuccessor(1) == join) {
      return branch.getSuccessor(1) == join;
    }
    const int more = loads_in(*branch.getSuccessor(0)) - loads_in(*branch.getSuccessor(1));
    return more == 0 ? std::nullopt : std::optional(more > 0);
  }

  // Adds the likely way from `branch` to where its sides meet, and returns that place.
  BasicBlock* cross(llvm::BranchInst& first, Path& path, Inside& inside) const {
    const llvm::LoopInfo& loops = shapes_.control().loops();
    BasicBlock* from = first.getParent();
    const auto* meeting = post_dominators_.getNode(from)->getIDom();
    BasicBlock* join = meeting ? meeting->getBlock() : nullptr;
    if (!join || !dominators_.dominates(from, join) || can_return_to(*from, *join)) return nullptr;
    bool diverges = false;
    bool accesses = false;
    for (llvm::BranchInst* branch = &first;;) {
      BasicBlock* next = branch->getSuccessor(0);
      if (branch->isConditional()) {
        Value* condition = branch->getCondition();
        const std::optional<bool> outcome = likely_outcome(*branch, join);
        if (!outcome || !can_compute_first(condition, inside) ||
            !assume(condition, *outcome, path.assumptions)) {
          return nullptr;
        }
        diverges |= !shapes_.shape(condition).is_uniform();
        next = branch->getSuccessor(*outcome ? 0 : 1);
      }
      if (loops.isLoopHeader(next) || loops.getLoopFor(next) != loops.getLoopFor(from)) {
        return nullptr;
      }
      path.instructions.push_back(branch);
      if (next == join) break;
      branch = llvm::cast<llvm::BranchInst>(next->getTerminator());
      for (Instruction& instruction : llvm::make_range(next->begin(), branch->getIterator())) {
        if (is_stop(instruction)) return nullptr;
        accesses |= ir::address_operand(instruction) != nullptr;
        path.instructions.push_back(&instruction);
        inside.insert(&instruction);
      }
    }
    if (diverges && accesses) path.gain += branch_gain;
    // Assuming more than is needed would send more warps the slow way.
    return first.isUnconditional() || accesses ? join : nullptr;
  }

  Path path_from(Instruction& first) const {
    Path path;
    Path best;
    Inside inside;
    Inside clamped;
    std::size_t length = 0;
    for (Instruction* next = &first; !is_stop(*next) && !llvm::isa<llvm::ReturnInst>(next);) {
      if (auto* branch = llvm::dyn_cast<llvm::BranchInst>(next)) {
        BasicBlock* join = cross(*branch, path, inside);
        if (!join || (path.gain == 0 && branch == &first)) break;
        for (llvm::PHINode& phi : join->phis()) {
          path.instructions.push_back(&phi);
          inside.insert(&phi);
        }
        next = &*join->getFirstNonPHIIt();
      } else {
        Value* condition = is_likely_select(*next) ? next->getOperand(0) : nullptr;
        if (condition && can_compute_first(condition, inside) &&
            path.assumptions.try_emplace(condition, likely_.lookup(condition)).second) {
          path.gain += select_gain;
        }
        const std::optional<unsigned> index = clamped_operand(*next);
        inside.insert(next);
        if (index && can_compute_first(next, inside)) {
          path.clamps[next] = *index;
          clamped.insert(next);
        } else if (llvm::any_of(next->operands(),
                                [&](Value* in) { return clamped.contains(in); })) {
          if (llvm::isa<llvm::LoadInst>(next)) path.gain += clamped_load_gain;
          if (!next->mayReadOrWriteMemory()) clamped.insert(next);
        }
        path.instructions.push_back(next);
        next = next->getNextNode();
      }
      if (path.gain == best.gain) continue;
      best = {{next}, path.assumptions, path.clamps, path.gain};
      length = path.instructions.size();
    }
    best.instructions.insert(best.instructions.begin(), path.instructions.begin(),
                             path.instructions.begin() + static_cast<std::ptrdiff_t>(length));
    return best;
  }

  ShapeAnalysis shapes_;
  llvm::DominatorTree dominators_;
  llvm::PostDominatorTree post_dominators_;
  llvm::DenseMap<Value*, bool> likely_;  ///< What the paths so far have assumed.
};

class PathCopier {
 public:
  explicit PathCopier(const Path& path) : path_(path), builder_(path.instructions.front()) {
    inside_.insert_range(llvm::drop_end(path.instructions));
  }

  void copy() {
    Instruction& first = *path_.instructions.front();
    Instruction& end = *path_.instructions.back();
    BasicBlock* before = first.getParent();
    BasicBlock* edge = before->splitBasicBlock(&first, "edge");
    edge_end_ = end.getParent();
    BasicBlock* merge = edge_end_->splitBasicBlock(&end, "merge");
    interior_ = BasicBlock::Create(first.getContext(), "interior", first.getFunction(), merge);
    find_edge_blocks(edge);

    const auto conditions = create_conditions(*before->getTerminator());
    builder_.SetInsertPoint(before->getTerminator());
    branch_by_interior_test(builder_, conditions, interior_, edge);
    before->getTerminator()->eraseFromParent();
    builder_.SetInsertPoint(interior_);
    copy_instructions();
    builder_.CreateBr(merge);
    for (Instruction* instruction : path_.instructions) {
      if (inside_.contains(instruction)) merge_versions(*instruction);
    }
  }

 private:
  void find_edge_blocks(BasicBlock* edge) {
    edge_blocks_.insert(edge);
    for (std::size_t next = 0; next < edge_blocks_.size(); ++next) {
      if (edge_blocks_[next] != edge_end_) {
        edge_blocks_.insert_range(llvm::successors(edge_blocks_[next]));
      }
    }
  }

  bool is_used_after(const llvm::Use& use) const {
    return !edge_blocks_.contains(llvm::cast<Instruction>(use.getUser())->getParent());
  }

  // Indices that later code needs are computed first too, as a phi would hide what they are.
  llvm::SmallVector<Value*> create_conditions(Instruction& place) {
    for (Instruction* instruction : llvm::drop_end(path_.instructions)) {
      const auto is_later = [&](const llvm::Use& use) { return is_used_after(use); };
      if (instruction->getType()->isIntOrPtrTy() && llvm::any_of(instruction->uses(), is_later) &&
          can_compute_first(instruction, inside_)) {
        compute_before(instruction, place, inside_);
      }
    }
    llvm::SmallVector<Value*> conditions;
    for (const auto& [condition, holds] : path_.assumptions) {
      compute_before(condition, place, inside_);
      builder_.SetInsertPoint(&place);
      conditions.push_back(holds ? condition : builder_.CreateNot(condition));
      copies_[condition] = builder_.getInt1(holds);
    }
    for (const auto& [clamp, index] : path_.clamps) {
      Value* kept = copy_of(clamp->getOperand(index));
      Value* bound = clamp->getOperand(1 - index);
      compute_before(kept, place, inside_);
      compute_before(bound, place, inside_);
      builder_.SetInsertPoint(&place);
      const auto chooses = llvm::cast<llvm::MinMaxIntrinsic>(clamp)->getPredicate();
      conditions.push_back(
          builder_.CreateICmp(llvm::CmpInst::getNonStrictPredicate(chooses), kept, bound));
      copies_[clamp] = kept;
    }
    return conditions;
  }

  Value* copy_of(Value* value) const { return copies_.lookup_or(value, value); }

  void copy_instructions() {
    const BasicBlock* from = nullptr;
    for (Instruction* instruction : path_.instructions) {
      if (!inside_.contains(instruction) || copies_.contains(instruction)) continue;
      if (instruction->isTerminator()) {
        from = instruction->getParent();
      } else if (auto* phi = llvm::dyn_cast<llvm::PHINode>(instruction)) {
        Value* incoming = copy_of(phi->getIncomingValueForBlock(from));
        copies_[phi] = incoming;
      } else {
        Instruction* copy = instruction->clone();
        for (llvm::Use& operand : copy->operands()) operand.set(copy_of(operand));
        copy->insertInto(interior_, interior_->end());
        copies_[instruction] = copy;
      }
    }
  }

  void merge_versions(Instruction& original) {
    llvm::PHINode* merged = nullptr;
    for (llvm::Use& use : llvm::make_early_inc_range(original.uses())) {
      if (use.getUser() == merged || !is_used_after(use)) continue;
      if (!merged) {
        merged = llvm::PHINode::Create(original.getType(), 2, "",
                                       interior_->getSingleSuccessor()->begin());
        merged->addIncoming(copy_of(&original), interior_);
        merged->addIncoming(&original, edge_end_);
      }
      use.set(merged);
    }
  }

  const Path& path_;
  llvm::IRBuilder<> builder_;
  Inside inside_;
  BasicBlock* interior_ = nullptr;
  BasicBlock* edge_end_ = nullptr;
  llvm::SmallSetVector<BasicBlock*, 16> edge_blocks_;
  llvm::DenseMap<Value*, Value*> copies_;
};

}  // namespace

bool add_interior_paths(llvm::Function& thread, unsigned width) {
  const auto branches = [](const BasicBlock& block) { return llvm::succ_size(&block) > 1; };
  if (llvm::count_if(thread, branches) >= 2) {
    separate_joins(thread);
  } else if (llvm::none_of(llvm::instructions(thread), llvm::IsaPred<llvm::MinMaxIntrinsic>)) {
    return false;
  }
  const std::vector<Path> paths = PathFinder(thread, width).find();
  // Last first, so that the values which a path assumes of are still the ones that it uses.
  for (const Path& path : llvm::reverse(paths)) PathCopier(path).copy();
  return !paths.empty();
}

void branch_by_interior_test(llvm::IRBuilderBase& builder, llvm::ArrayRef<Value*> conditions,
                             BasicBlock* interior, BasicBlock* edge) {
  Value* test = call_marker(builder, marker_name,
                            llvm::FunctionType::get(builder.getInt1Ty(), true), conditions);
  builder.CreateCondBr(test, interior, edge,
                       llvm::MDBuilder(builder.getContext()).createBranchWeights(16, 1));
}

bool is_index(const Value& value) {
  constexpr std::size_t max_steps = 64;
  llvm::SmallSetVector<const Value*, 16> steps;
  steps.insert(&value);
  for (std::size_t next = 0; next < std::min(steps.size(), max_steps); ++next) {
    for (const llvm::User* user : steps[next]->users()) {
      if (llvm::isa<llvm::GetElementPtrInst>(user)) return true;
      if (llvm::isa<llvm::BinaryOperator, llvm::CastInst, llvm::MinMaxIntrinsic, llvm::SelectInst>(
              user) &&
          user->getType()->isIntegerTy()) {
        steps.insert(user);
      }
    }
  }
  return false;
}

bool is_interior_test(const Value& value) { return is_marker(value, marker_name); }

bool starts_edge_path(const BasicBlock& block) {
  const BasicBlock* from = block.getSinglePredecessor();
  const auto* branch = from ? llvm::dyn_cast<llvm::BranchInst>(from->getTerminator()) : nullptr;
  return branch && branch->isConditional() && is_interior_test(*branch->getCondition()) &&
         branch->getSuccessor(1) == &block;
}

}  // namespace crosswarp::cpu
