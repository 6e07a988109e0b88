#include "compiler/cpu/widen/expectation.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/IntrinsicInst.h>

#include "compiler/cpu/analysis/shape_rules.hpp"
#include "compiler/cpu/widen/arithmetic.hpp"

namespace crosswarp::cpu {
namespace {

using llvm::Instruction;
using llvm::Value;
using Predicate = llvm::CmpInst::Predicate;

// The most instructions that one access follows back, and copies.
constexpr std::size_t max_chain = 24;

// How an instruction's likely shape can be tested from its operands'.
enum class Test : std::uint8_t {
  none,           // Only by comparing its vector.
  follows,        // It follows from theirs.
  does_not_wrap,  // An extension.
  within_bound,   // A minimum or maximum that must choose its stepping operand.
  one_quotient,   // A division whose lanes must fall between the same two multiples.
};

unsigned stepping_operand(const Lanes& lanes, const Instruction& instruction) {
  return llvm::isa<llvm::MinMaxIntrinsic>(instruction) &&
         lanes.shape(instruction.getOperand(0)).is_uniform();
}

Test test_for(const Lanes& lanes, const Value* value) {
  const auto* instruction = llvm::dyn_cast<Instruction>(value);
  if (!instruction ||
      !llvm::isa<llvm::BinaryOperator, llvm::CastInst, llvm::MinMaxIntrinsic>(value) ||
      !instruction->getOperand(0)->getType()->isIntegerTy()) {
    return Test::none;
  }
  const auto likely = [&](const Value* each) { return lanes.analysis.likely_shape(each); };
  const unsigned stepping = stepping_operand(lanes, *instruction);
  if (likely(value).is_varying() || likely(instruction->getOperand(stepping)).is_varying()) {
    return Test::none;
  }
  if (llvm::isa<llvm::MinMaxIntrinsic>(value) || instruction->isIntDivRem()) {
    if (!lanes.shape(instruction->getOperand(1 - stepping)).is_uniform()) return Test::none;
    return instruction->isIntDivRem() ? Test::one_quotient : Test::within_bound;
  }
  if (llvm::isa<llvm::ZExtInst, llvm::SExtInst>(value)) return Test::does_not_wrap;
  return infer_shape(*instruction, likely, lanes.width) == likely(value) ? Test::follows
                                                                         : Test::none;
}

// The varying instructions behind `value` that have scalar tests, operands first.
void collect_chain(const Lanes& lanes, Value* value, llvm::SmallMapVector<Value*, Test, 8>& chain,
                   std::size_t& visited) {
  if (!llvm::isa<Instruction>(value) || !lanes.shape(value).is_varying() || chain.contains(value))
    return;
  const Test test = test_for(lanes, value);
  if (test == Test::none || ++visited > max_chain) return;
  for (Value* operand : llvm::cast<Instruction>(value)->operands()) {
    collect_chain(lanes, operand, chain, visited);
  }
  chain[value] = test;
}

llvm::SmallMapVector<Value*, Test, 8> chain_of(const Lanes& lanes, Value* value) {
  llvm::SmallMapVector<Value*, Test, 8> chain;
  std::size_t visited = 0;
  collect_chain(lanes, value, chain, visited);
  return chain;
}

class Expecter {
 public:
  explicit Expecter(Lanes& lanes)
      : lanes_(lanes), builder_(lanes.builder), holds_(builder_.getTrue()) {}

  Expectation expect(Value* value) {
    if (!lanes_.shape(value).is_varying()) return {holds_, lanes_.leaders(value)};
    for (const auto& [link, test] : chain_of(lanes_, value)) {
      const Shape shape = lanes_.analysis.likely_shape(link);
      Values leaders;
      for (unsigned lane = 0; lane < lanes_.width; lane += shape.segment) {
        leaders.push_back(leader(*llvm::cast<Instruction>(link), test, lane));
      }
      leaders_[link] = leaders;
    }
    const Values leaders = leaders_of(value);
    return {holds_, leaders};
  }

 private:
  void require(Value* condition) { holds_ = builder_.CreateAnd(condition, holds_); }

  const Values& leaders_of(Value* value) {
    Values& leaders = leaders_[value];
    if (!leaders.empty()) return leaders;
    const Shape shape = lanes_.analysis.likely_shape(value);
    Value* vector = lanes_.vector(value);
    for (unsigned lane = 0; lane < lanes_.width; lane += shape.segment) {
      leaders.push_back(builder_.CreateExtractElement(vector, lane));
    }
    Value* differs = builder_.CreateICmpNE(vector, lanes_.spread(leaders, shape));
    require(builder_.CreateIsNull(lanes_.to_bits(differs)));
    return leaders;
  }

  Value* in_lane(Value* value, unsigned lane) {
    if (!lanes_.shape(value).is_varying()) return lanes_.scalar(value, lane);
    const Shape shape = lanes_.analysis.likely_shape(value);
    return builder_.CreateAdd(
        leaders_of(value)[lane / shape.segment],
        llvm::ConstantInt::get(value->getType(), shape.from_leader(lane), true, true));
  }

  // The least and the greatest stepping operand in the segment that starts at `first`.
  std::pair<Value*, Value*> range(Instruction& user, unsigned first, bool is_signed) {
    Value* value = user.getOperand(stepping_operand(lanes_, user));
    const Shape shape = lanes_.analysis.likely_shape(value);
    const unsigned end = first + lanes_.analysis.likely_shape(&user).segment;
    const auto* offsets = shape.offsets.begin();
    const auto [least, greatest] = std::minmax_element(offsets + first, offsets + end);
    Value* low = in_lane(value, least - offsets);
    Value* high = in_lane(value, greatest - offsets);
    require(builder_.CreateICmp(is_signed ? Predicate::ICMP_SLE : Predicate::ICMP_ULE, low, high));
    return {low, high};
  }

  Value* leader(Instruction& instruction, Test test, unsigned lane) {
    if (test == Test::does_not_wrap)
      range(instruction, lane, llvm::isa<llvm::SExtInst>(instruction));
    if (test == Test::within_bound) {
      const auto& choice = llvm::cast<llvm::MinMaxIntrinsic>(instruction);
      const Predicate chosen = llvm::CmpInst::getNonStrictPredicate(choice.getPredicate());
      const auto [low, high] = range(instruction, lane, choice.isSigned());
      // Lanes that agree may take either operand.
      if (!lanes_.analysis.likely_shape(&choice).has_stride(0)) {
        require(builder_.CreateICmp(
            chosen, llvm::ICmpInst::isLE(chosen) ? high : low,
            lanes_.scalar(choice.getOperand(1 - stepping_operand(lanes_, choice)))));
      }
    }
    if (test == Test::one_quotient) return divide(instruction, lane);
    Values operands;
    for (Value* operand : instruction.operands()) operands.push_back(in_lane(operand, lane));
    return insert_copy(builder_, instruction, operands);
  }

  // Unsigned, so that it cannot trap whatever the dividend: the divisor is not zero.
  Value* divide(Instruction& division, unsigned lane) {
    Value* dividend = division.getOperand(0);
    Value* divisor = lanes_.scalar(division.getOperand(1));
    const auto [low, high] = range(division, lane, false);
    require(builder_.CreateIsNotNeg(builder_.CreateOr(high, divisor)));
    Value* quotient = builder_.CreateUDiv(low, divisor);
    Value* multiple = builder_.CreateMul(quotient, divisor);
    require(builder_.CreateICmpULT(builder_.CreateSub(high, multiple), divisor));
    if (division.getOpcode() == Instruction::UDiv || division.getOpcode() == Instruction::SDiv) {
      return quotient;
    }
    return builder_.CreateSub(in_lane(dividend, lane), multiple);
  }

  Lanes& lanes_;
  llvm::IRBuilder<>& builder_;
  Value* holds_;
  llvm::DenseMap<Value*, Values> leaders_;
};

}  // namespace

Expectation expect_likely_shape(Lanes& lanes, Value* value) {
  return Expecter(lanes).expect(value);
}

Value* vector_when_unexpected(Lanes& lanes, Value* value) {
  llvm::SmallVector<std::pair<Value*, Wide>> before;
  for (const auto& [link, test] : chain_of(lanes, value)) {
    before.emplace_back(link, lanes.definition(link));
    widen_arithmetic(lanes, *llvm::cast<Instruction>(link));
  }
  Value* vector = lanes.vector(value);
  for (const auto& [link, wide] : before) lanes.define(link, wide);
  return vector;
}

}  // namespace crosswarp::cpu
