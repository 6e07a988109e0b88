#pragma once

namespace clang {
class FunctionDecl;
}

namespace crosswarp::metal {

/// Goes over all the user's code that `kernel` can reach, before Clang generates any of it.
///
/// It defines the arithmetic that Clang would otherwise fold to poison, leaves `threadgroup`
/// variables unconstructed, and throws a CompileError for a `double` that is not allowed, or for a
/// function constant that has no value.
void prepare_kernel_code(clang::FunctionDecl& kernel, bool allows_double);

}  // namespace crosswarp::metal
