#pragma once

namespace clang {
class TargetInfo;
class TargetOptions;
}  // namespace clang

namespace crosswarp::front {

/// The machine that Clang compiles for: 64-bit `long`, native half and bfloat arithmetic, the
/// address spaces of the kernel IR, and no calling convention that packs values into registers.
clang::TargetInfo* new_kernel_target(clang::TargetOptions& options);

}  // namespace crosswarp::front
