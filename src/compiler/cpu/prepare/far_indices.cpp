#include "compiler/cpu/prepare/far_indices.hpp"

#include "compiler/cpu/prepare/markers.hpp"
#include "core/cpu_abi.hpp"

namespace crosswarp::cpu {
namespace {

constexpr llvm::StringLiteral prefix = "cw.unless_far.";

}  // namespace

llvm::Value* create_far_test(llvm::IRBuilderBase& builder, llvm::Value* offset, llvm::Value* index,
                             std::uint64_t limit) {
  llvm::Type* type = index->getType();
  llvm::Type* result = offset->getType();
  return call_marker(builder, prefix + llvm::Twine(type->getIntegerBitWidth()),
                     llvm::FunctionType::get(result, {result, type, type}, false),
                     {offset, index, llvm::ConstantInt::get(type, limit)});
}

bool is_far_test(const llvm::Value& value) { return is_marker(value, prefix); }

llvm::Value* expand_far_test(llvm::IRBuilderBase& builder, const llvm::Instruction& test,
                             llvm::Value* offset, llvm::Value* index) {
  const llvm::APInt& limit = llvm::cast<llvm::ConstantInt>(test.getOperand(2))->getValue();
  llvm::Type* type = index->getType();
  llvm::Value* is_near =
      builder.CreateICmpULT(builder.CreateAdd(index, llvm::ConstantInt::get(type, limit)),
                            llvm::ConstantInt::get(type, limit + limit));
  return builder.CreateSelect(is_near, offset,
                              llvm::ConstantInt::get(offset->getType(), far_offset));
}

}  // namespace crosswarp::cpu
