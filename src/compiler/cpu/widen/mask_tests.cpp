#include "compiler/cpu/widen/mask_tests.hpp"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PatternMatch.h>

#include "compiler/cpu/prepare/markers.hpp"
#include "compiler/cpu/prepare/yields.hpp"
#include "compiler/cpu/thread_function.hpp"

namespace crosswarp::cpu {
namespace {

using llvm::Value;

constexpr const char* marker_name = "cw.first_lanes";
constexpr unsigned max_depth = 6;

class MaskTests {
 public:
  MaskTests(llvm::LLVMContext& context, unsigned width, const VectorUnit& unit)
      : builder_(context),
        unit_(unit),
        width_(width),
        full_(llvm::maskTrailingOnes<std::uint32_t>(width)) {}

  void simplify(llvm::ICmpInst& test) {
    const auto* bits = llvm::dyn_cast<llvm::ConstantInt>(test.getOperand(1));
    if (!test.isEquality() || !bits || bits->getBitWidth() != 32) return;
    if (!bits->isZero() && bits->getZExtValue() != full_) return;
    builder_.SetInsertPoint(&test);
    Value* holds = is_all(test.getOperand(0), !bits->isZero(), max_depth);
    if (!holds) return;
    test.replaceAllUsesWith(
        test.getPredicate() == llvm::CmpInst::ICMP_EQ ? holds : builder_.CreateNot(holds));
    test.eraseFromParent();
  }

  /// The difference between two masks of first lanes may be one lane, which is quicker to find.
  void find_one_lane(llvm::Instruction& mask) {
    builder_.SetInsertPoint(&mask);
    Value* lane = one_lane_of(&mask, 0);
    if (!lane) return;
    Value* bit =
        builder_.CreateShl(builder_.getInt32(1), builder_.CreateTrunc(lane, mask.getType()));
    mask.replaceAllUsesWith(builder_.CreateSelect(
        builder_.CreateICmpULT(lane, builder_.getInt64(width_)), bit, builder_.getInt32(0)));
  }

  void expand(llvm::CallInst& call) {
    builder_.SetInsertPoint(&call);
    Value* count = call.getArgOperand(0);
    count = builder_.CreateBinaryIntrinsic(llvm::Intrinsic::smax, count, builder_.getInt64(0));
    count = builder_.CreateBinaryIntrinsic(llvm::Intrinsic::smin, count, builder_.getInt64(width_));
    call.replaceAllUsesWith(builder_.CreateTrunc(
        builder_.CreateNot(builder_.CreateShl(builder_.getInt64(-1), count)), call.getType()));
    call.eraseFromParent();
  }

 private:
  /// The count, if `mask` is of the first lanes.
  Value* count_of(Value* mask, unsigned depth) {
    using namespace llvm::PatternMatch;
    if (auto* call = llvm::dyn_cast<llvm::CallInst>(mask)) {
      return is_marker(*call, marker_name) ? call->getArgOperand(0) : nullptr;
    }
    const llvm::APInt* bits = nullptr;
    if (match(mask, m_APInt(bits))) {
      return bits->isMask() ? builder_.getInt64(bits->popcount()) : nullptr;
    }
    Value* a = nullptr;
    Value* b = nullptr;
    if (depth == 0 || !match(mask, m_And(m_Value(a), m_Value(b)))) return nullptr;
    a = count_of(a, depth - 1);
    b = a ? count_of(b, depth - 1) : nullptr;
    return b ? builder_.CreateBinaryIntrinsic(llvm::Intrinsic::smin, a, b) : nullptr;
  }

  Value* fold_to(unsigned length, Value* vector, llvm::function_ref<Value*(Value*, Value*)> merge) {
    for (unsigned half = width_ / 2; half >= length; half /= 2) {
      Value* low = builder_.CreateShuffleVector(vector, llvm::createSequentialMask(0, half, 0));
      vector = merge(
          low, builder_.CreateShuffleVector(vector, llvm::createSequentialMask(half, half, 0)));
    }
    return vector;
  }

  // Against one bound, only the greatest lanes matter, and they fit in one register.
  Value* is_all_in_vector(Value* conditions, bool set) {
    auto* test = llvm::dyn_cast<llvm::ICmpInst>(conditions);
    const unsigned length = unit_.bytes / 4;
    if (!test || unit_.has_mask_registers || length >= width_ ||
        !test->getOperand(0)->getType()->isIntOrIntVectorTy(32)) {
      return nullptr;
    }
    Value* bound = llvm::getSplatValue(test->getOperand(1));
    const auto holds = set ? test->getPredicate() : test->getInversePredicate();
    if (!bound || (!llvm::ICmpInst::isLT(holds) && !llvm::ICmpInst::isLE(holds))) return nullptr;
    Value* greatest = fold_to(length, test->getOperand(0), [&](Value* a, Value* b) {
      return builder_.CreateBinaryIntrinsic(
          test->isSigned() ? llvm::Intrinsic::smax : llvm::Intrinsic::umax, a, b);
    });
    Value* fails = builder_.CreateICmp(llvm::CmpInst::getInversePredicate(holds), greatest,
                                       builder_.CreateVectorSplat(length, bound));
    return builder_.CreateIsNull(builder_.CreateBitCast(fails, builder_.getIntNTy(length)));
  }

  /// As `i == n` is found from `i < n` and `i <= n`.
  Value* one_lane_of(Value* mask, unsigned depth) {
    using namespace llvm::PatternMatch;
    Value* a = nullptr;
    Value* b = nullptr;
    if (!match(mask, m_Xor(m_Value(a), m_Value(b)))) return nullptr;
    a = count_of(a, depth);
    b = a ? count_of(b, depth) : nullptr;
    return b && match(b, m_Add(m_Specific(a), m_One())) ? a : nullptr;
  }

  /// Whether every lane's bit is `set`. Null if only the mask tells.
  Value* is_all(Value* mask, bool set, unsigned depth) {
    using namespace llvm::PatternMatch;
    if (llvm::isa<llvm::Constant>(mask)) return nullptr;
    if (Value* count = count_of(mask, depth)) {
      return set ? builder_.CreateICmpSGE(count, builder_.getInt64(width_))
                 : builder_.CreateICmpSLE(count, builder_.getInt64(0));
    }
    Value* a = nullptr;
    Value* b = nullptr;
    if (depth == 0) return nullptr;
    if (match(mask, m_ZExtOrSelf(m_BitCast(m_Value(a))))) return is_all_in_vector(a, set);
    if (match(mask, m_Xor(m_Value(a), m_SpecificInt(full_)))) return is_all(a, !set, depth - 1);
    if (Value* lane = set ? nullptr : one_lane_of(mask, depth - 1)) {
      return builder_.CreateICmpUGE(lane, builder_.getInt64(width_));
    }
    if (set ? !match(mask, m_And(m_Value(a), m_Value(b)))
            : !match(mask, m_Or(m_Value(a), m_Value(b)))) {
      return nullptr;
    }
    a = is_all(a, set, depth - 1);
    b = a ? is_all(b, set, depth - 1) : nullptr;
    return b ? builder_.CreateAnd(a, b) : nullptr;
  }

  llvm::IRBuilder<> builder_;
  const VectorUnit& unit_;
  unsigned width_;
  std::uint32_t full_;
};

// Warps share their temporaries, so a stop overwrites them. LLVM believes that only of memory
// whose address has escaped.
void sink_between_stops(llvm::Function& warp, ir::Passes& passes) {
  const bool stops = llvm::any_of(llvm::instructions(warp), is_stop);
  llvm::SmallVector<llvm::Instruction*> escapes;
  for (llvm::Instruction& each : warp.getEntryBlock()) {
    if (!stops || !llvm::isa<llvm::AllocaInst>(each)) continue;
    escapes.push_back(
        llvm::IRBuilder<>(each.getNextNode()).CreateStore(&each, context(warp, Context::frame)));
  }
  passes.run(warp, "sink");
  for (llvm::Instruction* escape : escapes) escape->eraseFromParent();
}

}  // namespace

Value* first_lanes(llvm::IRBuilderBase& builder, Value* count) {
  return call_marker(builder, marker_name,
                     llvm::FunctionType::get(builder.getInt32Ty(), {count->getType()}, false),
                     {count});
}

void simplify_mask_tests(llvm::Function& warp, unsigned width, const VectorUnit& unit,
                         ir::Passes& passes) {
  MaskTests tests(warp.getContext(), width, unit);
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(warp))) {
    if (auto* test = llvm::dyn_cast<llvm::ICmpInst>(&instruction)) tests.simplify(*test);
  }
  for (llvm::Instruction& instruction : llvm::instructions(warp)) tests.find_one_lane(instruction);
  passes.run(warp, "adce,simplifycfg");
  sink_between_stops(warp, passes);
  llvm::Function* marker = warp.getParent()->getFunction(marker_name);
  while (marker && !marker->use_empty())
    tests.expand(*llvm::cast<llvm::CallInst>(marker->user_back()));
}

}  // namespace crosswarp::cpu
