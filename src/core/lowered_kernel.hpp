#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/kernel_signature.hpp"
#include "core/messages.hpp"

namespace crosswarp {

/// The minimum and maximum of floats ignore NaNs.
enum class Accumulation : std::uint8_t { add, min, max };

/// A buffer that the kernel only ever updates in one way, atomically, ignoring the old values.
struct Accumulator {
  std::uint32_t parameter = 0;
  Dtype dtype = Dtype::float32;  ///< Of 32 or 64 bits. Sums of integers are unsigned.
  Accumulation operation = Accumulation::add;

  friend bool operator==(const Accumulator&, const Accumulator&) = default;
};

/// What the code does, as far as launching it depends on that.
struct KernelTraits {
  bool sees_groups = false;      ///< Its results can depend on how threads are grouped.
  bool sees_warps = false;       ///< They can depend on the order of threads within a group, too.
  bool prefers_columns = false;  ///< It is quicker on a CPU with its warps along y.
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
