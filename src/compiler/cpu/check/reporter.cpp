#include "compiler/cpu/check/reporter.hpp"

#include "compiler/ir/intrinsics.hpp"

namespace crosswarp::cpu {

llvm::Value* Reporter::word(llvm::Value* value) {
  llvm::Type* type = value->getType();
  if (type->isPointerTy()) return builder.CreatePtrToInt(value, builder.getInt64Ty());
  value = builder.CreateBitCast(value, builder.getIntNTy(type->getPrimitiveSizeInBits()));
  return builder.CreateZExtOrTrunc(value, builder.getInt64Ty());
}

void Reporter::report(CheckSite site, llvm::ArrayRef<llvm::Value*> values) {
  llvm::SmallVector<llvm::Value*, 4> arguments{builder.getInt32(sites.size())};
  for (llvm::Value* value : values) arguments.push_back(word(value));
  builder.CreateCall(&ir::declare(*thread.getParent(), ir::Intrinsic::check), arguments);
  sites.push_back(std::move(site));
}

}  // namespace crosswarp::cpu
