#include "compiler/cpu/prepare/usual_case.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/SSAUpdater.h>

#include "compiler/cpu/analysis/unit_strides.hpp"
#include "compiler/cpu/prepare/interior.hpp"
#include "compiler/cpu/prepare/markers.hpp"
#include "compiler/cpu/prepare/motion.hpp"
#include "compiler/cpu/prepare/yields.hpp"
#include "compiler/ir/convergence.hpp"
#include "compiler/ir/intrinsics.hpp"
#include "compiler/ir/memory_objects.hpp"

namespace crosswarp::cpu {
namespace {

using llvm::BasicBlock;
using llvm::Instruction;
using llvm::Value;
using Blocks = llvm::SmallSetVector<BasicBlock*, 16>;

constexpr llvm::StringLiteral leader_prefix = "cw.leader.";
constexpr std::size_t max_copied = 1500;  // Instructions.
constexpr unsigned max_depth = 16;
constexpr unsigned shortest_run = 7;  // Lanes, below which gathers do better.

struct Guesses {
  llvm::SmallVector<Instruction*> divisions;  ///< In the order of the code.
  llvm::SmallVector<UnitStride> strides;
  Instruction* first = nullptr;
  bool has_gathers = false;  ///< In a loop, even if all these guesses are right.
};

bool likely_has_one_quotient(Instruction& each, const ShapeAnalysis& shapes) {
  return each.isIntDivRem() && each.getType()->getIntegerBitWidth() >= 32 &&
         shapes.shape(&each).is_varying() && !shapes.likely_shape(&each).is_varying() &&
         is_index(each);
}

bool likely_scatters(const Value* pointer, const ShapeAnalysis& shapes) {
  const auto* element = llvm::dyn_cast<llvm::GetElementPtrInst>(pointer->stripPointerCasts());
  if (!element) return shapes.shape(pointer).is_varying();
  return likely_scatters(element->getPointerOperand(), shapes) ||
         llvm::any_of(element->indices(),
                      [&](const Value* index) { return shapes.likely_shape(index).is_varying(); });
}

// What only a loop uses has sunk past the test that it has any turns. Its results are merged with
// those of no turns afterwards, and that should be in each version too.
Instruction& start_for(Instruction& first, const ControlTree& control) {
  BasicBlock* block = first.getParent();
  const BasicBlock* next = block->getSingleSuccessor();
  BasicBlock* before = block->getSinglePredecessor();
  const bool has_sunk = next && control.region(next).loop && before &&
                        control.region(block).arrival == Arrival::all_or_none &&
                        control.loops().getLoopFor(before) == control.loops().getLoopFor(block);
  return has_sunk && first.isIntDivRem() ? *before->getTerminator() : first;
}

Guesses guess(const ShapeAnalysis& shapes, bool of_divisions) {
  Guesses guesses;
  for (const Region& region : shapes.control().regions()) {
    for (Instruction& each : *region.block) {
      if (of_divisions && likely_has_one_quotient(each, shapes)) guesses.divisions.push_back(&each);
      if (!llvm::isa<llvm::LoadInst, llvm::StoreInst>(each)) continue;
      if (const auto stride = guess_unit_stride(each, shapes)) {
        guesses.strides.push_back(*stride);
      } else if (shapes.control().loops().getLoopFor(region.block)) {
        guesses.has_gathers |= likely_scatters(*ir::address_operand(each), shapes);
      }
    }
  }
  for (const Region& region : shapes.control().regions()) {
    for (Instruction& each : *region.block) {
      if (!guesses.first &&
          (llvm::is_contained(guesses.divisions, &each) ||
           llvm::any_of(guesses.strides, [&](auto& stride) { return stride.product == &each; }))) {
        guesses.first = &start_for(each, shapes.control());
      }
    }
  }
  return guesses;
}

Instruction* return_of(llvm::Function& thread) {
  for (BasicBlock& block : thread) {
    if (llvm::isa<llvm::ReturnInst>(block.getTerminator())) return block.getTerminator();
  }
  return nullptr;
}

// The code from an instruction to the end of what it dominates, or of its loop's turn.
class Rest {
 public:
  explicit Rest(Instruction& first) {
    llvm::DominatorTree dominators(*first.getFunction());
    llvm::LoopInfo loops(dominators);
    before = first.getParent();
    BasicBlock* start = llvm::SplitBlock(before, &first, &dominators, &loops);
    const llvm::Loop* loop = loops.getLoopFor(start);
    Instruction* last =
        loop ? loop->getLoopLatch()->getTerminator() : return_of(*first.getFunction());
    if (loop && last->getPrevNode() && is_stop(*last->getPrevNode())) last = last->getPrevNode();
    BasicBlock* end =
        last ? llvm::SplitBlock(last->getParent(), last, &dominators, &loops) : nullptr;
    blocks.insert(start);
    for (std::size_t next = 0; next < blocks.size(); ++next) {
      for (BasicBlock* block : llvm::successors(blocks[next])) {
        const bool is_within = block != end && (!loop || loop->contains(block));
        (is_within && dominators.dominates(start, block) ? blocks : exits).insert(block);
      }
      has_loop |= loops.isLoopHeader(blocks[next]);
      llvm::append_range(instructions, llvm::make_pointer_range(*blocks[next]));
    }
  }

  bool holds(const Value* value) const {
    const auto* instruction = llvm::dyn_cast<Instruction>(value);
    return instruction && blocks.contains(const_cast<BasicBlock*>(instruction->getParent()));
  }

  BasicBlock* before;
  bool has_loop = false;
  Blocks blocks;
  Blocks exits;
  llvm::SmallVector<Instruction*> instructions;
};

// It is computed before the versions part, as a phi would hide what it is.
bool is_counter(const Instruction& value, const Inside& inside) {
  return value.getType()->isIntegerTy() && can_compute_first(&value, inside, 3);
}

bool is_remainder(const Instruction& division) {
  return division.getOpcode() == Instruction::URem || division.getOpcode() == Instruction::SRem;
}

bool derives_from(const Value& value, llvm::ArrayRef<Instruction*> sources, unsigned depth = 4) {
  const auto* step = llvm::dyn_cast<Instruction>(&value);
  return step && (llvm::is_contained(sources, step) ||
                  (depth > 0 && llvm::any_of(step->operands(), [&](const Value* operand) {
                     return derives_from(*operand, sources, depth - 1);
                   })));
}

// Where rows are short, most warps have two or three quotients. Code with a loop then gains by
// running once for each, if its lanes do not work together and it leaves no value.
bool pays_by_runs(const Rest& rest) {
  const Inside inside(llvm::from_range, rest.instructions);
  const auto leaves_value = [&](const Instruction* each) {
    return llvm::any_of(each->users(), [&](const Value* user) { return !rest.holds(user); }) &&
           !is_counter(*each, inside);
  };
  return rest.has_loop && rest.exits.size() == 1 && rest.exits.front()->phis().empty() &&
         llvm::none_of(rest.instructions, ir::needs_lanes_in_step) &&
         llvm::none_of(rest.instructions, leaves_value);
}

class Versioner {
 public:
  explicit Versioner(const Rest& rest) : rest_(rest), builder_(rest.before->getTerminator()) {}

  void add_version(const Guesses& guesses) {
    for (const UnitStride& stride : guesses.strides) assume(stride);
    // What was looked at before the last stride was known may depend on it.
    usual_ = strides_;
    const auto divisions = llvm::to_vector(llvm::make_filter_range(
        guesses.divisions, [&](Instruction* each) { return rest_.holds(each); }));
    const bool goes_by_runs = !guesses.has_gathers && pays_by_runs(rest_) && start_runs(divisions);
    if (!goes_by_runs) {
      for (Instruction* division : divisions) assume_one_quotient(*division);
    }
    if (conditions_.empty()) return;
    copy_blocks();
    BasicBlock* start = copy_of(rest_.blocks.front());
    if (goes_by_runs) start = repeat_for_each_run(*start);
    builder_.SetInsertPoint(rest_.before->getTerminator());
    branch_by_interior_test(builder_, conditions_, start, rest_.blocks.front());
    rest_.before->getTerminator()->eraseFromParent();
    join_versions();
  }

 private:
  bool can_run_first(const Instruction& step) const {
    const BasicBlock* first = rest_.blocks.front();
    const bool runs_anyway =
        (llvm::isa<llvm::LoadInst>(step) || step.isIntDivRem()) && step.getParent() == first &&
        std::none_of(first->begin(), std::next(step.getIterator()),
                     [](const Instruction& each) { return each.mayHaveSideEffects(); });
    return runs_anyway || can_move(step);
  }

  /// The value in the usual case, computed before the versions part. Null if it cannot be.
  Value* usual(Value* value, unsigned depth = max_depth) {
    if (const auto known = usual_.find(value); known != usual_.end()) return known->second;
    auto* step = llvm::dyn_cast<Instruction>(value);
    Value* result = rest_.holds(value) ? nullptr : value;
    if (step && depth > 0 && can_run_first(*step)) {
      const auto operands = llvm::map_to_vector(
          step->operands(), [&](Value* each) { return usual(each, depth - 1); });
      if (!llvm::is_contained(operands, nullptr) &&
          (!result || !llvm::equal(operands, step->operands()))) {
        Instruction* copy = builder_.Insert(step->clone());
        for (const auto& [index, operand] : llvm::enumerate(operands))
          copy->setOperand(index, operand);
        copy->dropPoisonGeneratingAnnotations();
        copy->setDebugLoc(step->getDebugLoc());
        result = copy;
      }
    }
    return usual_[value] = result;
  }

  void assume(const UnitStride& guess) {
    if (strides_.contains(guess.stride) || !rest_.holds(guess.product)) return;
    Value* stride = usual(guess.stride);
    if (!stride) return;
    Value* likely = strides_[guess.stride] =
        llvm::ConstantInt::get(stride->getType(), guess.likely);
    conditions_.push_back(builder_.CreateICmpEQ(stride, likely));
  }

  // Where nothing is negative, signed and unsigned division agree.
  void assume_one_quotient(Instruction& division) {
    Value* dividend = usual(division.getOperand(0));
    Value* divisor = usual(division.getOperand(1));
    if (!dividend || !divisor) return;
    llvm::Type* type = division.getType();
    Value* leader = call_marker(builder_, leader_prefix + llvm::Twine(type->getIntegerBitWidth()),
                                llvm::FunctionType::get(type, {type}, false), {dividend});
    conditions_.append({builder_.CreateIsNotNeg(builder_.CreateOr(leader, divisor)),
                        builder_.CreateIsNotNeg(dividend),
                        share_quotient(division, dividend, divisor, leader)});
  }

  /// Returns whether a lane has the same quotient as `leader`.
  Value* share_quotient(Instruction& division, Value* dividend, Value* divisor, Value* leader) {
    Value* one = llvm::ConstantInt::get(division.getType(), 1);
    Value* quotient = builder_.CreateUDiv(
        leader, builder_.CreateBinaryIntrinsic(llvm::Intrinsic::umax, divisor, one));
    Value* remainder = builder_.CreateSub(dividend, builder_.CreateMul(quotient, divisor));
    usual_[&division] = is_remainder(division) ? remainder : quotient;
    replaced_.push_back(&division);
    return builder_.CreateICmpULT(remainder, divisor);
  }

  // The conditions make sure that the first lane is in its own run, so that each turn ends some.
  bool start_runs(llvm::ArrayRef<Instruction*> divisions) {
    llvm::SmallMapVector<Instruction*, Value*, 8> divisors;
    for (Instruction* division : divisions) {
      auto* dividend = llvm::dyn_cast<Instruction>(division->getOperand(0));
      const bool follows = divisors.contains(dividend);
      if (!division->getType()->isIntegerTy(32) || !dividend ||
          (follows && !is_remainder(*dividend)) ||
          (!follows && rest_.holds(dividend) && derives_from(*dividend, divisions))) {
        continue;
      }
      Value* divisor = usual(division->getOperand(1));
      if (!divisor || (!follows && !usual(dividend))) continue;
      if (!follows) conditions_.push_back(builder_.CreateIsNotNeg(usual(dividend)));
      conditions_.push_back(builder_.CreateICmpSGE(divisor, builder_.getInt32(shortest_run)));
      divisors[division] = divisor;
    }
    if (divisors.empty()) return false;
    llvm::Module& module = *rest_.before->getModule();
    builder_.SetInsertPoint(
        BasicBlock::Create(module.getContext(), "run", rest_.before->getParent()));
    Value* first = builder_.CreateBinaryIntrinsic(
        llvm::Intrinsic::cttz,
        builder_.CreateCall(&ir::declare(module, ir::Intrinsic::ballot), {builder_.getInt32(1)}),
        builder_.getFalse());
    is_in_run_ = builder_.getTrue();
    for (const auto& [division, divisor] : divisors) {
      Value* dividend = usual(division->getOperand(0));
      Value* leader =
          builder_.CreateCall(&ir::declare(module, ir::Intrinsic::shuffle), {dividend, first});
      is_in_run_ =
          builder_.CreateAnd(share_quotient(*division, dividend, divisor, leader), is_in_run_);
    }
    return true;
  }

  BasicBlock* repeat_for_each_run(BasicBlock& start) {
    BasicBlock* run = builder_.GetInsertBlock();
    BasicBlock* done = BasicBlock::Create(run->getContext(), "run_done", run->getParent());
    builder_.CreateCondBr(is_in_run_, &start, done);
    builder_.SetInsertPoint(done);
    builder_.CreateCondBr(is_in_run_, rest_.exits.front(), run);
    for (BasicBlock* block : rest_.blocks)
      copy_of(block)->getTerminator()->replaceSuccessorWith(rest_.exits.front(), done);
    return run;
  }

  BasicBlock* copy_of(BasicBlock* block) { return llvm::cast<BasicBlock>(copies_[block]); }

  void copy_blocks() {
    llvm::SmallVector<BasicBlock*> blocks;
    for (BasicBlock* block : rest_.blocks) {
      copies_[block] =
          blocks.emplace_back(llvm::CloneBasicBlock(block, copies_, ".usual", block->getParent()));
    }
    for (Instruction* each : rest_.instructions) {
      if (strides_.contains(each)) replaced_.push_back(each);
      for (Value* operand : each->operands()) {
        if (llvm::isa<Instruction>(operand) && !rest_.holds(operand))
          copies_[operand] = usual(operand);
      }
    }
    for (Instruction* each : replaced_) copies_[each] = usual_[each];
    llvm::remapInstructionsInBlocks(blocks, copies_);
  }

  void join_versions() {
    for (BasicBlock* block : rest_.blocks) {
      for (BasicBlock* next : llvm::successors(block)) {
        if (rest_.blocks.contains(next)) continue;
        for (llvm::PHINode& phi : next->phis()) {
          phi.addIncoming(phi.getIncomingValueForBlock(block), copy_of(block));
        }
      }
    }
    Inside inside(llvm::from_range, rest_.instructions);
    for (Instruction* each : rest_.instructions) {
      llvm::SmallVector<llvm::Use*> later;
      for (llvm::Use& use : each->uses()) {
        const auto* phi = llvm::dyn_cast<llvm::PHINode>(use.getUser());
        if (!rest_.holds(phi ? phi->getIncomingBlock(use)->getTerminator() : use.getUser()))
          later.push_back(&use);
      }
      if (later.empty() || !inside.contains(each)) continue;
      if (is_counter(*each, inside)) {
        compute_before(each, *rest_.before->getTerminator(), inside);
        continue;
      }
      llvm::SSAUpdater updater;
      updater.Initialize(each->getType(), each->getName());
      updater.AddAvailableValue(each->getParent(), each);
      updater.AddAvailableValue(copy_of(each->getParent()), copies_[each]);
      for (llvm::Use* use : later) updater.RewriteUse(*use);
    }
  }

  const Rest& rest_;
  llvm::IRBuilder<> builder_;
  llvm::DenseMap<Value*, Value*> strides_;
  llvm::DenseMap<Value*, Value*> usual_;
  llvm::SmallVector<Instruction*> replaced_;
  llvm::SmallVector<Value*> conditions_;
  Value* is_in_run_ = nullptr;
  llvm::ValueToValueMapTy copies_;
};

bool may_have_guesses(Instruction& each) {
  return each.isIntDivRem() ||
         (each.getOpcode() == Instruction::Mul && !llvm::isa<llvm::Constant>(each.getOperand(1)));
}

}  // namespace

bool add_usual_case(llvm::Function& thread, unsigned width) {
  if (llvm::none_of(llvm::instructions(thread), may_have_guesses)) return false;
  Guesses guesses;
  Guesses strides;
  {
    const ShapeAnalysis shapes(thread, width);
    guesses = guess(shapes, true);
    strides = guess(shapes, false);
  }
  // Warps that took different versions could no longer go from barrier to barrier in one loop.
  for (const Guesses* each : {&guesses, &strides}) {
    if (!each->first) break;
    const Rest rest(*each->first);
    if (rest.instructions.size() <= max_copied &&
        (each->divisions.empty() ||
         llvm::none_of(llvm::make_pointee_range(rest.instructions), is_stop))) {
      Versioner(rest).add_version(*each);
      return true;
    }
  }
  return guesses.first != nullptr;
}

bool is_leader(const Value& value) { return is_marker(value, leader_prefix); }

}  // namespace crosswarp::cpu
