#include "compiler/cpu/analysis/unit_strides.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/PatternMatch.h>

#include "compiler/ir/memory_objects.hpp"

namespace crosswarp::cpu {
namespace {

using llvm::Instruction;
using llvm::Value;

constexpr unsigned max_terms = 64;
// A term with a larger factor, in elements, steps along some other axis.
constexpr std::uint64_t max_unit = 16;

// Takes casts and constant factors off `value`.
Value* without_factors(Value* value, std::uint64_t& factor) {
  using namespace llvm::PatternMatch;
  for (std::uint64_t number = 0;;) {
    Value* rest = nullptr;
    if (match(value, m_Shl(m_Value(rest), m_ConstantInt(number)))) {
      factor <<= number % 64;
    } else if (match(value, m_Mul(m_Value(rest), m_ConstantInt(number)))) {
      factor *= number;
    } else if (!match(value, m_CombineOr(m_ZExtOrSExt(m_Value(rest)), m_Trunc(m_Value(rest))))) {
      return value;
    }
    value = rest;
  }
}

// As a convolution's `column * stride + tap` is, which is tested against the picture's edges.
bool is_coordinate(const Value& value, unsigned depth = 3) {
  return llvm::any_of(value.users(), [&](const llvm::User* user) {
    const auto* test = llvm::dyn_cast<llvm::ICmpInst>(user);
    if (test) return test->isSigned() && llvm::isa<llvm::Constant>(test->getOperand(1));
    const unsigned opcode = llvm::Operator::getOpcode(user);
    return depth > 0 &&
           (opcode == Instruction::Add || opcode == Instruction::Sub ||
            opcode == Instruction::Or) &&
           is_coordinate(*user, depth - 1);
  });
}

class Terms {
 public:
  Terms(const ShapeAnalysis& shapes, std::uint64_t bytes) : shapes_(shapes), bytes_(bytes) {}

  /// False if some term rules the guess out.
  bool add(Value* value, std::uint64_t factor) {
    value = without_factors(value, factor);
    const bool is_position = llvm::isa<llvm::Argument>(value) && value->getType()->isIntegerTy();
    if (is_position) return add_uniform(factor);
    auto* term = llvm::dyn_cast<Instruction>(value);
    if (!term || !seen_.insert(term).second) return true;
    if (seen_.size() > max_terms) return false;
    if (auto* element = llvm::dyn_cast<llvm::GetElementPtrInst>(term)) return add_element(*element);
    if (auto* phi = llvm::dyn_cast<llvm::PHINode>(term); phi && counts(*phi)) {
      return add_uniform(factor);
    }
    if (term->getOpcode() == Instruction::Mul) return add_product(*term, factor);
    if (term->getOpcode() == Instruction::Add || term->getOpcode() == Instruction::Sub ||
        llvm::isa<llvm::PHINode, llvm::AddrSpaceCastInst>(term)) {
      return llvm::all_of(term->operands(), [&](Value* part) { return add(part, factor); });
    }
    return shapes_.likely_shape(term).is_uniform() &&
           (llvm::isa<llvm::LoadInst>(term) || add_uniform(factor));
  }

  std::optional<UnitStride> found;
  bool has_unit_term = false;

 private:
  bool add_uniform(std::uint64_t factor) {
    has_unit_term |= factor <= max_unit * bytes_;
    return true;
  }

  static bool counts(llvm::PHINode& phi) {
    using namespace llvm::PatternMatch;
    return llvm::any_of(phi.incoming_values(), [&](Value* next) {
      return match(next, m_CombineOr(m_Add(m_Specific(&phi), m_ConstantInt()),
                                     m_PtrAdd(m_Specific(&phi), m_ConstantInt())));
    });
  }

  bool add_element(llvm::GetElementPtrInst& element) {
    llvm::SmallMapVector<Value*, llvm::APInt, 4> indices;
    llvm::APInt constant(64, 0);
    return element.collectOffset(element.getDataLayout(), 64, indices, constant) &&
           add(element.getPointerOperand(), 1) && llvm::all_of(indices, [&](const auto& index) {
             return add(index.first, index.second.getZExtValue());
           });
  }

  bool add_product(Instruction& product, std::uint64_t factor) {
    const auto shape = [&](unsigned side) {
      return shapes_.likely_shape(product.getOperand(side));
    };
    if (shape(0).has_stride(0) && shape(1).has_stride(0)) return true;
    const unsigned side = shapes_.shape(product.getOperand(0)).is_uniform() ? 0 : 1;
    if (found || !shapes_.shape(product.getOperand(side)).is_uniform() ||
        shape(1 - side).is_varying()) {
      return false;
    }
    Value* stride = without_factors(product.getOperand(side), factor);
    if (!llvm::isa<llvm::LoadInst, llvm::PHINode>(stride) || factor == 0) return false;
    found = {&product, stride, std::max<std::uint64_t>(bytes_ / factor, 1)};
    return true;
  }

  const ShapeAnalysis& shapes_;
  std::uint64_t bytes_;
  llvm::SmallPtrSet<const Instruction*, 16> seen_;
};

}  // namespace

std::optional<UnitStride> guess_unit_stride(Instruction& access, const ShapeAnalysis& shapes) {
  Terms terms(shapes, ir::accessed_bytes(access));
  if (!terms.add(*ir::address_operand(access), 1) || !terms.found) return {};
  return !terms.has_unit_term || is_coordinate(*terms.found->product) ? terms.found : std::nullopt;
}

}  // namespace crosswarp::cpu
