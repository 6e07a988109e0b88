#include "compiler/cpu/idle_warps.hpp"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "compiler/cpu/widen/turns.hpp"

namespace crosswarp::cpu {
namespace {

using llvm::BasicBlock;
using llvm::CmpInst;
using llvm::Value;

constexpr unsigned least_warps = 4;
constexpr std::size_t max_branches = 4;
constexpr unsigned max_blocks = 12;
constexpr unsigned max_depth = 4;

/// From one warp to the next, as a signed number.
enum class Trend : std::uint8_t { unknown, constant, rises, falls };

struct Turn {
  llvm::BranchInst* branch;
  unsigned side;
};
using Path = llvm::SmallVector<Turn, max_branches>;

bool does_nothing(const BasicBlock& block) {
  return llvm::none_of(block, [](const llvm::Instruction& each) {
    return each.mayHaveSideEffects() && !counts_turns(each);
  });
}

// The branches on each way from `block` to `last` that changes nothing.
void find_idle_paths(BasicBlock* block, const BasicBlock* last, Path path,
                     llvm::SmallVectorImpl<Path>& found, unsigned length = 0) {
  auto* branch = llvm::dyn_cast<llvm::BranchInst>(block->getTerminator());
  if (!branch || length > max_blocks || !does_nothing(*block)) return;
  if (block == last) {
    if (!path.empty()) found.push_back(path);
  } else if (branch->isUnconditional() || counts_turns(*branch)) {
    find_idle_paths(branch->getSuccessor(0), last, path, found, length + 1);
  } else if (path.size() < max_branches) {
    path.push_back({branch, 0});
    find_idle_paths(branch->getSuccessor(0), last, path, found, length + 1);
    path.back().side = 1;
    find_idle_paths(branch->getSuccessor(1), last, path, found, length + 1);
  }
}

class IdleTest {
 public:
  IdleTest(llvm::ScalarEvolution& evolution, const llvm::Loop& loop, unsigned warps,
           llvm::Instruction* place)
      : evolution_(evolution), loop_(loop), warps_(warps), builder_(place) {}

  /// What implies that this warp and all later ones take the path. Null if nothing does.
  Value* of(const Path& path) {
    Value* all = builder_.getTrue();
    for (const auto& [branch, side] : path) {
      Value* stays = from_now_on(branch->getCondition(), side == 0, max_depth);
      if (!stays) return nullptr;
      all = builder_.CreateAnd(stays, all);
    }
    return all;
  }

 private:
  Trend trend_of(const llvm::SCEV* value) {
    if (evolution_.isLoopInvariant(value, &loop_)) return Trend::constant;
    if (llvm::isa<llvm::SCEVSMinExpr>(value)) {
      const bool falls = llvm::all_of(value->operands(), [&](const llvm::SCEV* operand) {
        const Trend trend = trend_of(operand);
        return trend == Trend::falls || trend == Trend::constant;
      });
      return falls ? Trend::falls : Trend::unknown;
    }
    const auto* series = llvm::dyn_cast<llvm::SCEVAddRecExpr>(value);
    if (!series || series->getLoop() != &loop_) return Trend::unknown;
    const auto* step = llvm::dyn_cast<llvm::SCEVConstant>(series->getStepRecurrence(evolution_));
    if (!step || step->getAPInt().getBitWidth() < 32) return Trend::unknown;
    bool overflows = false;
    const llvm::APInt& each = step->getAPInt();
    const llvm::APInt whole = each.smul_ov(llvm::APInt(each.getBitWidth(), warps_), overflows);
    if (overflows || evolution_.getSignedRange(series->getStart()).signedAddMayOverflow(whole) !=
                         llvm::ConstantRange::OverflowResult::NeverOverflows) {
      return Trend::unknown;
    }
    return each.isNegative() ? Trend::falls : Trend::rises;
  }

  Value* of_comparison(CmpInst::Predicate predicate, Value* moving, Value* bound) {
    const Trend trend = trend_of(evolution_.getSCEV(moving));
    if (trend == Trend::unknown || trend_of(evolution_.getSCEV(bound)) != Trend::constant)
      return nullptr;
    if (trend == Trend::constant) return builder_.CreateICmp(predicate, moving, bound);
    const bool rises = trend == Trend::rises;
    if (predicate == CmpInst::ICMP_NE) {
      return builder_.CreateICmp(rises ? CmpInst::ICMP_SGT : CmpInst::ICMP_SLT, moving, bound);
    }
    const bool is_above = llvm::ICmpInst::isGT(predicate) || llvm::ICmpInst::isGE(predicate);
    if (predicate == CmpInst::ICMP_EQ) return nullptr;
    if (CmpInst::isSigned(predicate)) {
      return is_above == rises ? builder_.CreateICmp(predicate, moving, bound) : nullptr;
    }
    if (!is_above) return nullptr;
    // Without its sign, a negative number is above every number that is not.
    return rises ? builder_.CreateAnd(builder_.CreateIsNotNeg(moving),
                                      builder_.CreateICmp(predicate, moving, bound))
                 : builder_.CreateAnd(builder_.CreateIsNeg(moving), builder_.CreateIsNotNeg(bound));
  }

  Value* from_now_on(Value* condition, bool holds, unsigned depth) {
    using namespace llvm::PatternMatch;
    if (loop_.isLoopInvariant(condition)) return holds ? condition : builder_.CreateNot(condition);
    if (auto* test = llvm::dyn_cast<llvm::ICmpInst>(condition)) {
      const auto predicate = holds ? test->getPredicate() : test->getInversePredicate();
      Value* left = test->getOperand(0);
      Value* right = test->getOperand(1);
      if (!left->getType()->isIntegerTy()) return nullptr;
      Value* stays = of_comparison(predicate, left, right);
      return stays ? stays : of_comparison(CmpInst::getSwappedPredicate(predicate), right, left);
    }
    Value* a = nullptr;
    Value* b = nullptr;
    if (depth == 0) return nullptr;
    if (match(condition, m_Not(m_Value(a)))) return from_now_on(a, !holds, depth - 1);
    const bool is_and = match(condition, m_And(m_Value(a), m_Value(b)));
    if (!is_and && !match(condition, m_Or(m_Value(a), m_Value(b)))) return nullptr;
    a = from_now_on(a, holds, depth - 1);
    b = from_now_on(b, holds, depth - 1);
    if (is_and == holds) return a && b ? builder_.CreateAnd(a, b) : nullptr;
    if (a && b) return builder_.CreateOr(a, b);
    return a ? a : b;
  }

  llvm::ScalarEvolution& evolution_;
  const llvm::Loop& loop_;
  unsigned warps_;
  llvm::IRBuilder<> builder_;
};

struct Shortcut {
  const Stage* stage;
  Turn turn;
  Value* is_rest_idle;
};

llvm::SmallVector<Shortcut> find_shortcuts(llvm::Function& warp, llvm::ArrayRef<Stage> stages,
                                           unsigned warps) {
  llvm::DominatorTree dominators(warp);
  llvm::LoopInfo loops(dominators);
  const llvm::TargetLibraryInfoImpl known_calls(warp.getParent()->getTargetTriple());
  llvm::TargetLibraryInfo library(known_calls);
  llvm::AssumptionCache assumptions(warp);
  llvm::ScalarEvolution evolution(warp, library, assumptions, dominators, loops);
  llvm::SmallVector<Shortcut> shortcuts;
  for (const Stage& stage : stages) {
    const llvm::Loop& loop = *loops.getLoopFor(stage.blocks.front());
    llvm::SmallVector<Path> paths;
    find_idle_paths(stage.blocks.front(), stage.blocks.back(), {}, paths);
    for (const Path& path : paths) {
      llvm::BranchInst* last = path.back().branch;
      const auto is_on_every_way = [&](const Turn& turn) {
        return dominators.dominates(turn.branch->getParent(), last->getParent()) &&
               loops.getLoopFor(turn.branch->getParent()) == &loop;
      };
      if (!llvm::all_of(path, is_on_every_way)) continue;
      if (Value* test = IdleTest(evolution, loop, warps, last).of(path)) {
        shortcuts.push_back({&stage, path.back(), test});
      }
    }
  }
  return shortcuts;
}

}  // namespace

void skip_idle_warps(llvm::Function& warp, llvm::ArrayRef<Stage> stages, unsigned warps) {
  if (warps < least_warps) return;
  llvm::IRBuilder<> builder(warp.getContext());
  for (const auto& [stage, turn, is_rest_idle] : find_shortcuts(warp, stages, warps)) {
    builder.SetInsertPointPastAllocas(&warp);
    Value* is_done = builder.CreateAlloca(builder.getInt1Ty());
    builder.SetInsertPoint(stage->blocks.front()->getFirstInsertionPt());
    builder.CreateStore(builder.getFalse(), is_done);
    BasicBlock* edge = llvm::SplitBlockPredecessors(turn.branch->getSuccessor(turn.side),
                                                    {turn.branch->getParent()}, ".idle");
    builder.SetInsertPoint(edge->getTerminator());
    builder.CreateStore(is_rest_idle, is_done);
    auto* latch = llvm::cast<llvm::BranchInst>(stage->blocks.back()->getTerminator());
    builder.SetInsertPoint(latch);
    latch->setCondition(
        builder.CreateAnd(latch->getCondition(),
                          builder.CreateNot(builder.CreateLoad(builder.getInt1Ty(), is_done))));
  }
}

}  // namespace crosswarp::cpu
