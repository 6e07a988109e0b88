#include "compiler/cpu/widen/interior_test.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/PatternMatch.h>

#include "compiler/cpu/prepare/addresses.hpp"
#include "compiler/cpu/widen/expectation.hpp"

namespace crosswarp::cpu {
namespace {

using llvm::Value;
using Predicate = llvm::CmpInst::Predicate;

/// `index + k <predicate> bound`, for k from `least` to `greatest`.
struct Comparison {
  Value* index;
  Value* bound;
  Predicate predicate;
  std::int64_t least;
  std::int64_t greatest;
};

bool is_small(std::int64_t number) {
  return -max_displacement < number && number < max_displacement;
}

class InteriorTest {
 public:
  explicit InteriorTest(Lanes& lanes)
      : lanes_(lanes), builder_(lanes.builder), holds_(builder_.getTrue()) {}

  void add(Value* condition, bool holds) {
    using namespace llvm::PatternMatch;
    Value* inverse = nullptr;
    if (match(condition, m_Not(m_Value(inverse)))) return add(inverse, !holds);
    auto* test = llvm::dyn_cast<llvm::ICmpInst>(condition);
    if (test && lanes_.shape(test).is_varying() && add_comparison(*test, holds)) return;
    require(builder_.CreateICmpEQ(lanes_.bits(condition),
                                  holds ? lanes_.full_mask() : builder_.getInt32(0)));
  }

  Value* finish() {
    for (const Comparison& comparison : comparisons_) test_ends(comparison);
    return builder_.CreateFreeze(holds_);
  }

 private:
  void require(Value* condition) { holds_ = builder_.CreateAnd(condition, holds_); }

  bool add_comparison(llvm::ICmpInst& test, bool holds) {
    using namespace llvm::PatternMatch;
    Comparison next{test.getOperand(0), test.getOperand(1),
                    holds ? test.getPredicate() : test.getInversePredicate(), 0, 0};
    if (!lanes_.shape(next.bound).is_uniform()) {
      std::swap(next.index, next.bound);
      next.predicate = llvm::CmpInst::getSwappedPredicate(next.predicate);
    }
    llvm::Type* type = next.index->getType();
    if (!(type->isIntegerTy(32) || type->isIntegerTy(64)) ||
        !lanes_.shape(next.bound).is_uniform() || next.predicate == Predicate::ICMP_EQ) {
      return false;
    }
    Value* base = nullptr;
    const llvm::APInt* step = nullptr;
    if (match(next.index, m_Add(m_Value(base), m_APInt(step))) && is_small(step->getSExtValue())) {
      next.index = base;
      next.least = next.greatest = step->getSExtValue();
    }
    const Shape shape = lanes_.analysis.likely_shape(next.index);
    for (unsigned lane = 0; lane < lanes_.width; ++lane) {
      if (shape.is_varying() || !is_small(shape.from_leader(lane))) return false;
    }
    for (Comparison& other : comparisons_) {
      if (other.index != next.index || other.bound != next.bound ||
          other.predicate != next.predicate) {
        continue;
      }
      other.least = std::min(other.least, next.least);
      other.greatest = std::max(other.greatest, next.greatest);
      return true;
    }
    comparisons_.push_back(next);
    return true;
  }

  void test_ends(const Comparison& comparison) {
    const Shape shape = lanes_.analysis.likely_shape(comparison.index);
    const Expectation expected = expect_likely_shape(lanes_, comparison.index);
    require(expected.holds);
    Value* bound = lanes_.scalar(comparison.bound);
    const Predicate predicate = comparison.predicate;
    for (const auto& [segment, leader] : llvm::enumerate(expected.leaders)) {
      auto [least, greatest] = shape.extremes(segment);
      const auto number = [&](std::int64_t value) {
        return llvm::ConstantInt::getSigned(bound->getType(), value);
      };
      least += comparison.least;
      greatest += comparison.greatest;
      Value* low = builder_.CreateAdd(leader, number(least));
      if (predicate == Predicate::ICMP_NE) {
        require(builder_.CreateICmpUGT(builder_.CreateSub(bound, low), number(greatest - least)));
        continue;
      }
      Value* high = builder_.CreateAdd(leader, number(greatest));
      require(llvm::ICmpInst::isSigned(predicate) ? builder_.CreateICmpSLE(low, high)
                                                  : builder_.CreateICmpULE(low, high));
      const bool is_below = llvm::ICmpInst::isLT(predicate) || llvm::ICmpInst::isLE(predicate);
      require(builder_.CreateICmp(predicate, is_below ? high : low, bound));
    }
  }

  Lanes& lanes_;
  llvm::IRBuilder<>& builder_;
  Value* holds_;
  llvm::SmallVector<Comparison> comparisons_;
};

}  // namespace

Value* widen_interior_test(Lanes& lanes, llvm::CallInst& call) {
  InteriorTest test(lanes);
  for (Value* condition : call.args()) test.add(condition, true);
  return test.finish();
}

}  // namespace crosswarp::cpu
