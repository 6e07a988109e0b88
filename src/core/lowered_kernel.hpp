#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/kernel_signature.hpp"
#include "core/messages.hpp"

namespace crosswarp {

/// A buffer that the kernel only ever adds to, atomically, ignoring the old values.
struct Accumulator {
  std::uint32_t parameter = 0;
  Dtype dtype = Dtype::float32;  ///< float32, uint32 or uint64; signed sums wrap alike.
};

/// What the code does, as far as launching it depends on that.
struct KernelTraits {
  bool sees_groups = false;  ///< Its results can depend on how threads are grouped.
  bool sees_warps = false;   ///< They can depend on the order of threads within a group, too.
  bool has_loops = false;
  std::uint64_t instructions = 0;
  std::uint64_t shared_bytes = 0;
  std::uint64_t private_bytes = 0;
  std::vector<Accumulator> accumulators;
};

/// One kernel as kernel IR (docs/kernel-ir.md): what every back end starts from.
struct LoweredKernel {
  Signature signature;
  KernelTraits traits;
  std::string bitcode;
  std::string error;  ///< If set, the kernel is refused with this message; its file's others run.
  std::vector<MessageSite> sites{};
  /// The other kernels that it can launch, at any depth. They have no descendants of their own, and
  /// the same `variables` and `asks_occupancy` as it has.
  std::vector<LoweredKernel> descendants{};
};

}  // namespace crosswarp
