#include "compiler/cpu/check/partial_words.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "compiler/cpu/check/extents.hpp"
#include "compiler/ir/memory_objects.hpp"

namespace crosswarp::cpu {
namespace {

using llvm::Value;
using Builder = llvm::IRBuilder<>;

constexpr unsigned word_bytes = 4;

// Gives the word as the caller would have seen it, had the other elements been as expected.
Value* exchange_element(Builder& builder, llvm::AtomicCmpXchgInst& word, Value* shift,
                        unsigned bits) {
  llvm::Type* type = builder.getIntNTy(bits);
  const auto part_of = [&](Value* whole) {
    return builder.CreateTrunc(builder.CreateLShr(whole, shift), type);
  };
  Value* place =
      builder.CreatePtrAdd(word.getPointerOperand(),
                           builder.CreateZExt(builder.CreateLShr(shift, 3), builder.getInt64Ty()));
  Value* expected = part_of(word.getCompareOperand());
  Value* outcome = builder.CreateAtomicCmpXchg(place, expected, part_of(word.getNewValOperand()),
                                               {}, word.getSuccessOrdering(),
                                               word.getFailureOrdering(), word.getSyncScopeID());
  Value* surprise = builder.CreateXor(builder.CreateExtractValue(outcome, 0), expected);
  return builder.CreateXor(
      word.getCompareOperand(),
      builder.CreateShl(builder.CreateZExt(surprise, builder.getInt32Ty()), shift));
}

// Elements of `bits` bits, if the word straddles an end of one of these arrays.
void narrow(llvm::AtomicCmpXchgInst& word, llvm::ArrayRef<llvm::Argument*> arrays, unsigned bits) {
  Builder builder(&word);
  const auto address_of = [&](Value* pointer) {
    return builder.CreatePtrToInt(pointer, builder.getInt64Ty());
  };
  Value* changed = builder.CreateXor(word.getCompareOperand(), word.getNewValOperand());
  Value* address = address_of(word.getPointerOperand());
  Value* straddles = builder.getFalse();
  Value* first_inside = builder.getInt64(0);
  for (llvm::Argument* array : arrays) {
    const Extent extent = load_extent(*array, true);
    Value* position =
        builder.CreateAdd(builder.CreateSub(address, address_of(array)), extent.before);
    const auto is_cut = [&](Value* bytes_before_the_end) {
      return builder.CreateICmpULT(builder.CreateSub(bytes_before_the_end, builder.getInt64(1)),
                                   builder.getInt64(word_bytes - 1));
    };
    Value* to_start = builder.CreateNeg(position);
    first_inside = builder.CreateSelect(is_cut(to_start), to_start, first_inside);
    straddles = builder.CreateOr(
        builder.CreateOr(is_cut(to_start), is_cut(builder.CreateSub(extent.total, position))),
        straddles);
  }
  Value* lowest = builder.CreateBinaryIntrinsic(llvm::Intrinsic::cttz, changed, builder.getFalse());
  Value* shift = builder.CreateSelect(
      builder.CreateIsNull(changed),
      builder.CreateShl(builder.CreateTrunc(first_inside, builder.getInt32Ty()), 3),
      builder.CreateAnd(lowest, 32 - bits));
  Value* is_one_element =
      builder.CreateICmpULT(builder.CreateLShr(changed, shift), builder.getInt32(1 << bits));

  llvm::Instruction* part = nullptr;
  llvm::Instruction* whole = nullptr;
  llvm::SplitBlockAndInsertIfThenElse(builder.CreateAnd(straddles, is_one_element), &word, &part,
                                      &whole);
  builder.SetInsertPoint(&word);
  llvm::PHINode* old = builder.CreatePHI(builder.getInt32Ty(), 2);
  Value* succeeded = builder.CreateICmpEQ(old, word.getCompareOperand());
  for (llvm::User* user : llvm::make_early_inc_range(word.users())) {
    auto* field = llvm::cast<llvm::ExtractValueInst>(user);
    field->replaceAllUsesWith(field->getIndices()[0] == 0 ? old : succeeded);
    field->eraseFromParent();
  }
  word.moveBefore(whole->getIterator());
  old->addIncoming(Builder(whole).CreateExtractValue(&word, 0), whole->getParent());
  builder.SetInsertPoint(part);
  old->addIncoming(exchange_element(builder, word, shift, bits), part->getParent());
}

}  // namespace

void narrow_partial_words(llvm::Function& thread, const Signature& signature) {
  llvm::SmallVector<llvm::AtomicCmpXchgInst*> words;
  for (llvm::Instruction& each : llvm::instructions(thread)) {
    auto* exchange = llvm::dyn_cast<llvm::AtomicCmpXchgInst>(&each);
    if (exchange && exchange->getCompareOperand()->getType()->isIntegerTy(word_bytes * 8) &&
        llvm::all_of(exchange->users(), llvm::IsaPred<llvm::ExtractValueInst>)) {
      words.push_back(exchange);
    }
  }
  for (llvm::AtomicCmpXchgInst* word : words) {
    const Value* object = ir::object_of(word->getPointerOperand());
    for (const unsigned element_bytes : {1U, 2U}) {
      llvm::SmallVector<llvm::Argument*> arrays;
      for (const auto& [index, parameter] : llvm::enumerate(signature.parameters)) {
        llvm::Argument* array = thread.getArg(index);
        if (parameter.written && parameter.kind == ParameterKind::array &&
            parameter.element_bytes == element_bytes && (!object || object == array)) {
          arrays.push_back(array);
        }
      }
      if (!arrays.empty()) narrow(*word, arrays, element_bytes * 8);
    }
  }
}

}  // namespace crosswarp::cpu
