#include "compiler/cpu/prepare/addresses.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PatternMatch.h>

#include "compiler/cpu/prepare/far_indices.hpp"
#include "compiler/ir/memory_objects.hpp"
#include "core/cpu_abi.hpp"

namespace crosswarp::cpu {
namespace {

using llvm::Instruction;
using llvm::Value;

// variable + constant, modulo the offset's width.
struct Offset {
  Value* variable = nullptr;
  std::uint64_t constant = 0;
};

struct Pointer {
  Value* root = nullptr;
  Offset offset;
};

// Each value's split form is made right after the value, so that it is there wherever that is.
class Splitter {
 public:
  Splitter(llvm::Function& thread, unsigned bits, bool is_guarded)
      : thread_(thread),
        tests_far_(is_guarded && bits < 64),
        loops_(llvm::DominatorTree(thread)),
        builder_(thread.getContext()),
        type_(builder_.getIntNTy(bits)) {}

  void rewrite(Instruction& access) {
    llvm::Use& operand = *ir::address_operand(access);
    const Pointer pointer = split_pointer(operand);
    builder_.SetInsertPoint(&access);
    Address address{pointer.root, pointer.offset.variable,
                    llvm::SignExtend64(pointer.offset.constant, type_->getBitWidth())};
    if (address.constant <= -max_displacement || address.constant >= max_displacement) {
      address = {pointer.root, whole(pointer.offset), 0};
    }
    if (tests_far_) add_far_test(access, address);
    operand.set(create_address(builder_, address));
  }

  void complete_phis() {
    while (!open_phis_.empty()) {
      llvm::PHINode* phi = open_phis_.pop_back_val();
      const Pointer merged = pointers_[phi];
      for (unsigned i = 0; i < phi->getNumIncomingValues(); ++i) {
        llvm::BasicBlock* block = phi->getIncomingBlock(i);
        const Pointer incoming = split_pointer(phi->getIncomingValue(i));
        builder_.SetInsertPoint(block->getTerminator());
        llvm::cast<llvm::PHINode>(merged.offset.variable)
            ->addIncoming(whole(incoming.offset), block);
        if (auto* root = llvm::dyn_cast<llvm::PHINode>(merged.root)) {
          root->addIncoming(generic(incoming.root), block);
        }
      }
    }
  }

 private:
  // Only where there is one index: several may be huge and cancel. A read in a loop is left too,
  // as it would pay on every turn, unless its index is itself read from memory.
  void add_far_test(Instruction& access, Address& address) {
    using namespace llvm::PatternMatch;
    const llvm::DataLayout& layout = thread_.getDataLayout();
    llvm::SmallMapVector<Value*, llvm::APInt, 4> terms;
    llvm::APInt constant(64, 0);
    Value* pointer = (*ir::address_operand(access))->stripPointerCasts();
    while (auto* element = llvm::dyn_cast<llvm::GEPOperator>(pointer)) {
      element->collectOffset(layout, 64, terms, constant);
      pointer = element->getPointerOperand()->stripPointerCasts();
    }
    if (pointer != address.root || terms.size() > 1) return;
    const std::uint64_t reach =
        (std::uint64_t{1} << 31) / (llvm::isa<llvm::AllocaInst>(pointer) ? warp_size : 1);
    if (terms.empty()) {
      if (constant.abs().uge(reach)) address = {address.root, number(far_offset), 0};
      return;
    }
    Value* index = terms.front().first;
    std::uint64_t scale = terms.front().second.abs().getZExtValue();
    const bool is_loaded = match(index, m_ZExtOrSExtOrSelf(m_Load(m_Value())));
    if (!address.offset || scale == 0 || scale >= reach) return;
    if (llvm::isa<llvm::LoadInst>(access) && loops_.getLoopFor(access.getParent()) && !is_loaded)
      return;

    if (constant.abs().uge(max_displacement)) {
      index = builder_.CreateMul(builder_.CreateSExt(index, builder_.getInt64Ty()),
                                 builder_.getInt(terms.front().second));
      index = builder_.CreateAdd(index, builder_.getInt(constant));
      scale = 1;
    } else {
      // Neighbours then share one test, and stay one group of accesses.
      const llvm::APInt* step = nullptr;
      while (match(index, m_ZExtOrSExt(m_Value(index))) ||
             (match(index, m_Add(m_Value(), m_APInt(step))) &&
              step->abs().ult(max_displacement / scale) &&
              match(index, m_Add(m_Value(index), m_Value())))) {
      }
    }
    const unsigned limit_bits = llvm::Log2_64(reach / scale);
    if (llvm::ComputeMaxSignificantBits(index, layout) <= limit_bits + 1) return;
    address.offset = create_far_test(builder_, address.offset, index, reach / scale);
  }

  void move_after(Value* value) {
    auto* instruction = llvm::dyn_cast<Instruction>(value);
    builder_.SetInsertPoint(instruction ? *instruction->getInsertionPointAfterDef()
                                        : thread_.getEntryBlock().getFirstInsertionPt());
  }

  Value* number(std::uint64_t value) {
    return llvm::ConstantInt::get(type_, value & type_->getBitMask());
  }

  Value* generic(Value* pointer) {
    return builder_.CreateAddrSpaceCast(pointer, builder_.getPtrTy());
  }

  Value* whole(const Offset& offset) {
    if (!offset.variable) return number(offset.constant);
    if (offset.constant == 0) return offset.variable;
    return builder_.CreateAdd(offset.variable, number(offset.constant));
  }

  Offset sum(const Offset& a, const Offset& b) {
    Value* variable = a.variable ? a.variable : b.variable;
    if (a.variable && b.variable) variable = builder_.CreateAdd(a.variable, b.variable);
    return {variable, a.constant + b.constant};
  }

  Offset scaled(const Offset& offset, std::uint64_t factor) {
    if (factor == 1) return offset;
    return {offset.variable ? builder_.CreateMul(offset.variable, number(factor)) : nullptr,
            offset.constant * factor};
  }

  Offset split_integer(Value* value) {
    if (const auto* constant = llvm::dyn_cast<llvm::ConstantInt>(value)) {
      return {nullptr, constant->getValue().sextOrTrunc(64).getZExtValue()};
    }
    if (const auto known = integers_.find(value); known != integers_.end()) return known->second;
    const Offset offset = decompose_integer(value);
    return integers_[value] = offset;
  }

  Offset decompose_integer(Value* value) {
    using namespace llvm::PatternMatch;
    const auto is_wide = [&](const Value* each) {
      return each->getType()->getIntegerBitWidth() >= type_->getBitWidth();
    };
    Value* left = nullptr;
    Value* right = nullptr;
    std::uint64_t factor = 0;
    if (is_wide(value)) {
      if (match(value, m_CombineOr(m_ZExtOrSExt(m_Value(left)), m_Trunc(m_Value(left)))) &&
          is_wide(left)) {
        return split_integer(left);
      }
      if (match(value, m_And(m_Value(left), m_SpecificInt(type_->getBitMask())))) {
        return split_integer(left);
      }
      if (match(value, m_Shl(m_Value(left), m_ConstantInt(factor))) && factor < 64) {
        const Offset operand = split_integer(left);
        move_after(value);
        return scaled(operand, std::uint64_t{1} << factor);
      }
      if (match(value, m_BinOp(m_Value(left), m_Value(right)))) {
        const unsigned opcode = llvm::cast<llvm::Operator>(value)->getOpcode();
        if (opcode == Instruction::Add || opcode == Instruction::Sub ||
            opcode == Instruction::Mul) {
          const Offset a = split_integer(left);
          const Offset b = split_integer(right);
          move_after(value);
          if (opcode == Instruction::Add) return sum(a, b);
          if (opcode == Instruction::Sub) return sum(a, scaled(b, ~std::uint64_t{0}));
          if (!b.variable) return scaled(a, b.constant);
          return {builder_.CreateMul(whole(a), whole(b))};
        }
      }
    }
    move_after(value);
    return {builder_.CreateSExtOrTrunc(value, type_)};
  }

  Pointer split_pointer(Value* value) {
    if (const auto known = pointers_.find(value); known != pointers_.end()) return known->second;
    const Pointer pointer = decompose_pointer(value);
    return pointers_[value] = pointer;
  }

  Pointer decompose_pointer(Value* value) {
    if (auto* cast = llvm::dyn_cast<llvm::AddrSpaceCastOperator>(value)) {
      return split_pointer(cast->getPointerOperand());
    }
    // An offset from null is a whole address.
    if (auto* element = llvm::dyn_cast<llvm::GEPOperator>(value);
        element && !llvm::isa<llvm::ConstantPointerNull>(element->getPointerOperand())) {
      return split_element(*element);
    }
    if (auto* select = llvm::dyn_cast<llvm::SelectInst>(value)) return split_select(*select);
    if (auto* phi = llvm::dyn_cast<llvm::PHINode>(value)) {
      builder_.SetInsertPoint(phi);
      Value* root = ir::object_of(phi);
      if (!root) root = builder_.CreatePHI(builder_.getPtrTy(), phi->getNumIncomingValues());
      open_phis_.push_back(phi);
      return {root, {builder_.CreatePHI(type_, phi->getNumIncomingValues())}};
    }
    return {value, {}};
  }

  Pointer split_element(llvm::GEPOperator& element) {
    llvm::SmallMapVector<Value*, llvm::APInt, 4> terms;
    llvm::APInt constant(64, 0);
    element.collectOffset(thread_.getDataLayout(), 64, terms, constant);
    Pointer pointer = split_pointer(element.getPointerOperand());
    llvm::SmallVector<Offset, 2> indices;
    for (const auto& [index, scale] : terms) indices.push_back(split_integer(index));
    move_after(&element);
    pointer.offset.constant += constant.getZExtValue();
    for (const auto& [index, term] : llvm::zip(indices, terms)) {
      pointer.offset = sum(pointer.offset, scaled(index, term.second.getZExtValue()));
    }
    return pointer;
  }

  Pointer split_select(llvm::SelectInst& select) {
    const Pointer a = split_pointer(select.getTrueValue());
    const Pointer b = split_pointer(select.getFalseValue());
    move_after(&select);
    Value* condition = select.getCondition();
    Value* root = a.root;
    if (a.root != b.root) root = builder_.CreateSelect(condition, generic(a.root), generic(b.root));
    return {root, {builder_.CreateSelect(condition, whole(a.offset), whole(b.offset))}};
  }

  llvm::Function& thread_;
  bool tests_far_;
  llvm::LoopInfo loops_;
  llvm::IRBuilder<> builder_;
  llvm::IntegerType* type_;
  llvm::DenseMap<Value*, Offset> integers_;
  llvm::DenseMap<Value*, Pointer> pointers_;
  llvm::SmallVector<llvm::PHINode*> open_phis_;
};

}  // namespace

void split_addresses(llvm::Function& thread, unsigned offset_bits, bool is_guarded) {
  llvm::SmallVector<Instruction*> accesses;
  for (llvm::BasicBlock* block : llvm::ReversePostOrderTraversal(&thread)) {
    for (Instruction& instruction : *block) {
      if (ir::address_operand(instruction)) accesses.push_back(&instruction);
    }
  }
  Splitter splitter(thread, offset_bits, is_guarded);
  for (Instruction* access : accesses) splitter.rewrite(*access);
  splitter.complete_phis();
}

Address address_of(Instruction& access) {
  using namespace llvm::PatternMatch;
  Address address{.root = *ir::address_operand(access)};
  Value* base = nullptr;
  const llvm::APInt* constant = nullptr;
  while (match(address.root, m_PtrAdd(m_Value(base), m_APInt(constant)))) {
    address.constant += constant->getSExtValue();
    address.root = base;
  }
  Value* offset = nullptr;
  if (match(address.root, m_PtrAdd(m_Value(base), m_Value(offset)))) {
    address.offset = offset;
    address.root = base;
  }
  return address;
}

Value* create_address(llvm::IRBuilderBase& builder, const Address& address) {
  Value* pointer = address.root;
  if (address.offset) pointer = builder.CreatePtrAdd(pointer, address.offset);
  if (address.constant == 0) return pointer;
  return builder.CreatePtrAdd(pointer, builder.getInt64(address.constant));
}

}  // namespace crosswarp::cpu
