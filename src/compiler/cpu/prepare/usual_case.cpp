#include "compiler/cpu/prepare/usual_case.hpp"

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

struct Guesses {
  llvm::SmallVector<Instruction*> divisions;  ///< In the order of the code.
  llvm::SmallVector<UnitStride> strides;
  Instruction* first = nullptr;
};

bool likely_has_one_quotient(Instruction& each, const ShapeAnalysis& shapes) {
  return each.isIntDivRem() && each.getType()->getIntegerBitWidth() >= 32 &&
         shapes.shape(&each).is_varying() && !shapes.likely_shape(&each).is_varying() &&
         is_index(each);
}

Guesses guess(const ShapeAnalysis& shapes, bool of_divisions) {
  Guesses guesses;
  for (const Region& region : shapes.control().regions()) {
    for (Instruction& each : *region.block) {
      if (of_divisions && likely_has_one_quotient(each, shapes)) guesses.divisions.push_back(&each);
      if (!llvm::isa<llvm::LoadInst, llvm::StoreInst>(each)) continue;
      if (const auto stride = guess_unit_stride(each, shapes)) guesses.strides.push_back(*stride);
    }
  }
  for (const Region& region : shapes.control().regions()) {
    for (Instruction& each : *region.block) {
      if (!guesses.first &&
          (llvm::is_contained(guesses.divisions, &each) ||
           llvm::any_of(guesses.strides, [&](auto& stride) { return stride.product == &each; }))) {
        guesses.first = &each;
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
        if (is_within && dominators.dominates(start, block)) blocks.insert(block);
      }
      llvm::append_range(instructions, llvm::make_pointer_range(*blocks[next]));
    }
  }

  bool holds(const Value* value) const {
    const auto* instruction = llvm::dyn_cast<Instruction>(value);
    return instruction && blocks.contains(const_cast<BasicBlock*>(instruction->getParent()));
  }

  BasicBlock* before;
  Blocks blocks;
  llvm::SmallVector<Instruction*> instructions;
};

class Versioner {
 public:
  explicit Versioner(const Rest& rest) : rest_(rest), builder_(rest.before->getTerminator()) {}

  bool add_version(const Guesses& guesses) {
    for (const UnitStride& stride : guesses.strides) assume(stride);
    // What was looked at before the last stride was known may depend on it.
    usual_ = strides_;
    for (Instruction* division : guesses.divisions) assume_one_quotient(*division);
    if (conditions_.empty()) return false;
    copy_blocks();
    branch_by_interior_test(builder_, conditions_, copy_of(rest_.blocks.front()),
                            rest_.blocks.front());
    rest_.before->getTerminator()->eraseFromParent();
    join_versions();
    return true;
  }

 private:
  bool can_run_first(const Instruction& step) const {
    const auto* load = llvm::dyn_cast<llvm::LoadInst>(&step);
    if (!load || !load->isSimple() || load->getParent() != rest_.blocks.front())
      return can_move(step);
    return std::none_of(load->getParent()->begin(), load->getIterator(),
                        [](const Instruction& each) { return each.mayHaveSideEffects(); });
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
    if (!rest_.holds(&division)) return;
    Value* dividend = usual(division.getOperand(0));
    Value* divisor = usual(division.getOperand(1));
    if (!dividend || !divisor) return;
    llvm::Type* type = division.getType();
    Value* leader = call_marker(builder_, leader_prefix + llvm::Twine(type->getIntegerBitWidth()),
                                llvm::FunctionType::get(type, {type}, false), {dividend});
    Value* quotient = builder_.CreateUDiv(
        leader, builder_.CreateBinaryIntrinsic(llvm::Intrinsic::umax, divisor,
                                               llvm::ConstantInt::get(type, 1)));
    Value* remainder = builder_.CreateSub(dividend, builder_.CreateMul(quotient, divisor));
    conditions_.append({builder_.CreateIsNotNeg(builder_.CreateOr(leader, divisor)),
                        builder_.CreateIsNotNeg(dividend),
                        builder_.CreateICmpULT(remainder, divisor)});
    const bool is_quotient =
        division.getOpcode() == Instruction::UDiv || division.getOpcode() == Instruction::SDiv;
    usual_[&division] = is_quotient ? quotient : remainder;
    replaced_.push_back(&division);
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
      // A phi would hide that it is a loop's counter.
      if (each->getType()->isIntegerTy() && can_compute_first(each, inside, 3)) {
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
