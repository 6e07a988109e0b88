#include "compiler/cpu/check/reporter.hpp"

#include "compiler/ir/intrinsics.hpp"

namespace crosswarp::cpu {

llvm::Value* Reporter::word(llvm::Value* value) {
  llvm::Type* type = value->getType();
  if (type->isPointerTy()) return builder.CreatePtrToInt(value, builder.getInt64Ty());
  value = builder.CreateBitCast(value, builder.getIntNTy(type->getPrimitiveSizeInBits()));
  return builder.CreateZExtOrTrunc(value, builder.getInt64Ty());
}

void Reporter::report(CheckSite site, llvm::ArrayRef<llvm::Value*> values, llvm::Value* condition) {
  llvm::SmallVector<llvm::Value*, 5> arguments{builder.getInt32(sites.size()),
                                               condition ? condition : builder.getTrue()};
  for (llvm::Value* value : values) arguments.push_back(word(value));
  builder.CreateCall(&ir::declare(*thread.getParent(), ir::Intrinsic::check), arguments);
  sites.push_back(std::move(site));
}

}  // namespace crosswarp::cpu
