#include "compiler/cpu/prepare/usual_case.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "compiler/cpu/analysis/guesses.hpp"
#include "compiler/cpu/prepare/interior.hpp"
#include "compiler/cpu/prepare/markers.hpp"
#include "compiler/cpu/prepare/motion.hpp"
#include "compiler/cpu/prepare/rest.hpp"
#include "compiler/cpu/prepare/yields.hpp"
#include "compiler/ir/convergence.hpp"
#include "compiler/ir/intrinsics.hpp"

namespace crosswarp::cpu {
namespace {

using llvm::BasicBlock;
using llvm::Instruction;
using llvm::Value;

constexpr llvm::StringLiteral leader_prefix = "cw.leader.";
constexpr std::size_t max_copied = 1500;  // Instructions.
constexpr unsigned max_depth = 16;
constexpr unsigned shortest_run = 7;  // Lanes, below which gathers do better.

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
  return rest.has_loop && rest.exits.size() == 1 && rest.exits.front()->phis().empty() &&
         llvm::none_of(rest.instructions, ir::needs_lanes_in_step) && !rest.leaves_value();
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
    rest_.join(copies_);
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

  const Rest& rest_;
  llvm::IRBuilder<> builder_;
  llvm::DenseMap<Value*, Value*> strides_;
  llvm::DenseMap<Value*, Value*> usual_;
  llvm::SmallVector<Instruction*> replaced_;
  llvm::SmallVector<Value*> conditions_;
  Value* is_in_run_ = nullptr;
  llvm::ValueToValueMapTy copies_;
};

}  // namespace

bool add_usual_case(llvm::Function& thread, unsigned width) {
  if (!may_have_guesses(thread)) return false;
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
