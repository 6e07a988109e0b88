#include "compiler/front/target.hpp"

#include <clang/Basic/Builtins.h>
#include <clang/Basic/TargetInfo.h>
#include <llvm/TargetParser/Host.h>

#include "compiler/front/private_member.hpp"
#include "compiler/ir/intrinsics.hpp"

namespace crosswarp::front {
namespace {

using clang::LangAS;

class KernelTarget final : public clang::TargetInfo {
 public:
  KernelTarget() : TargetInfo(llvm::Triple("unknown-unknown-unknown")) {
    PointerWidth = PointerAlign = LongWidth = LongAlign = 64;
    BigEndian = false;
    SuitableAlign = 128;
    SizeType = UnsignedLong;
    PtrDiffType = IntPtrType = IntMaxType = Int64Type = SignedLong;
    MaxAtomicPromoteWidth = MaxAtomicInlineWidth = 64;
    HasStrictFP = true;  // For `#pragma float_control`.
    TLSSupported = false;
    VLASupported = false;
    HasFloat16 = HasFastHalfType = HalfArgsAndReturns = HasBFloat16 = HasFullBFloat16 = true;
    BFloat16Width = BFloat16Align = 16;
    BFloat16Format = &llvm::APFloat::BFloat();
    spaces_[static_cast<unsigned>(LangAS::opencl_global)] = ir::device_space;
    spaces_[static_cast<unsigned>(LangAS::opencl_constant)] = ir::device_space;
    spaces_[static_cast<unsigned>(LangAS::opencl_local)] = ir::group_space;
    spaces_[static_cast<unsigned>(LangAS::cuda_device)] = ir::device_space;
    spaces_[static_cast<unsigned>(LangAS::cuda_constant)] = ir::device_space;
    spaces_[static_cast<unsigned>(LangAS::cuda_shared)] = ir::group_space;
    AddrSpaceMap = &spaces_;
    resetDataLayout(llvm::Triple(llvm::sys::getProcessTriple()).computeDataLayout());
  }

  // `thread` is the default space. That it holds all others lets a class's implicit members, and
  // those of the vector classes, work on an object anywhere.
  bool isAddressSpaceSupersetOf(LangAS outer, LangAS inner) const override {
    return outer == inner || outer == LangAS::Default;
  }

  bool useFP16ConversionIntrinsics() const override { return false; }
  void getTargetDefines(const clang::LangOptions&, clang::MacroBuilder&) const override {}
  llvm::SmallVector<clang::Builtin::InfosShard> getTargetBuiltins() const override { return {}; }
  BuiltinVaListKind getBuiltinVaListKind() const override { return VoidPtrBuiltinVaList; }
  bool validateAsmConstraint(const char*&, ConstraintInfo&) const override { return false; }
  std::string_view getClobbers() const override { return ""; }
  llvm::ArrayRef<const char*> getGCCRegNames() const override { return {}; }
  llvm::ArrayRef<GCCRegAlias> getGCCRegAliases() const override { return {}; }

 private:
  clang::LangASMap spaces_{};
};

}  // namespace

// Only Clang's factory for its own targets may set this.
struct OptionsOfTarget {
  friend auto member_of(OptionsOfTarget);
};
template struct Expose<OptionsOfTarget, &clang::TargetInfo::TargetOpts>;

clang::TargetInfo* new_kernel_target(clang::TargetOptions& options) {
  auto* target = new KernelTarget;
  target->*member_of(OptionsOfTarget{}) = &options;
  return target;
}

}  // namespace crosswarp::front
