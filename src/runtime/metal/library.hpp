#pragma once

#include <vector>

#include "core/apple_abi.hpp"
#include "runtime/metal/gpu.hpp"

namespace crosswarp::apple {

/// Group memory is given out in multiples of this.
inline constexpr std::uint32_t shared_granule = 16;

struct Pipeline {
  Owned state;
  Residency residency;
};

/// A program, as Apple's compiler has compiled it. All here throws CompileError.
class Library {
 public:
  /// All three outlive it.
  Library(const Gpu& gpu, const Program& program, const CompileOptions& options);

  /// One for each of the program's functions and then, if it has an outbox, `next_sender_function`.
  std::vector<Pipeline> pipelines(std::uint64_t outbox_address) const;

 private:
  Owned constant_values(std::uint64_t outbox_address) const;
  Pipeline pipeline(const std::string& function, Id constants, const Signature& signature) const;
  [[noreturn]] void refuse(const Signature& signature, Id error) const;

  const Gpu& gpu_;
  const Program& program_;
  const CompileOptions& options_;
  Owned library_;
};

}  // namespace crosswarp::apple
