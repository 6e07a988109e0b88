#include "compiler/ir/warp_arithmetic.hpp"

namespace crosswarp::ir {

using llvm::Value;

llvm::Constant* identity(WarpOp operation, llvm::Type* type) {
  if (type->isFPOrFPVectorTy()) {
    if (operation == WarpOp::add) return llvm::ConstantFP::getZero(type);
    if (operation == WarpOp::multiply) return llvm::ConstantFP::get(type, 1.0);
    return llvm::ConstantFP::getInfinity(type, operation == WarpOp::max);
  }
  const unsigned bits = type->getScalarSizeInBits();
  switch (operation) {
    case WarpOp::multiply:
      return llvm::ConstantInt::get(type, 1);
    case WarpOp::min:
      return llvm::ConstantInt::get(type, llvm::APInt::getSignedMaxValue(bits));
    case WarpOp::max:
      return llvm::ConstantInt::get(type, llvm::APInt::getSignedMinValue(bits));
    case WarpOp::umin:
    case WarpOp::bit_and:
      return llvm::Constant::getAllOnesValue(type);
    default:
      return llvm::Constant::getNullValue(type);
  }
}

Value* combine(llvm::IRBuilderBase& builder, WarpOp operation, Value* a, Value* b) {
  const bool is_float = a->getType()->isFPOrFPVectorTy();
  const auto call = [&](llvm::Intrinsic::ID id) { return builder.CreateBinaryIntrinsic(id, a, b); };
  switch (operation) {
    case WarpOp::add:
      return is_float ? builder.CreateFAdd(a, b) : builder.CreateAdd(a, b);
    case WarpOp::multiply:
      return is_float ? builder.CreateFMul(a, b) : builder.CreateMul(a, b);
    case WarpOp::min:
      return call(is_float ? llvm::Intrinsic::minnum : llvm::Intrinsic::smin);
    case WarpOp::max:
      return call(is_float ? llvm::Intrinsic::maxnum : llvm::Intrinsic::smax);
    case WarpOp::umin:
      return call(llvm::Intrinsic::umin);
    case WarpOp::umax:
      return call(llvm::Intrinsic::umax);
    case WarpOp::bit_and:
      return builder.CreateAnd(a, b);
    case WarpOp::bit_or:
      return builder.CreateOr(a, b);
    default:
      return builder.CreateXor(a, b);
  }
}

}  // namespace crosswarp::ir
