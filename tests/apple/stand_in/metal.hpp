// Metal's objects, with the limits of Apple's feature set tables for an M1.
#pragma once

#include <memory>
#include <vector>

#include "apple/stand_in/objects.hpp"
#include "core/apple_abi.hpp"
#include "runtime/device.hpp"

namespace stand_in {

inline constexpr NSUInteger max_threadgroup_memory = 32 << 10;
inline constexpr NSUInteger table_entries = 31;

struct MTLSize {
  static constexpr const char* encoding = "{QQQ}";
  NSUInteger axes[3];
};

struct Device : Object {
  explicit Device(bool apples) : Object("MTLDevice"), is_apples(apples) {}
  bool is_apples;
};

/// One that Metal allocates has two addresses, as on a Mac, so that mixing them up is noticed.
struct Buffer : Object {
  Buffer() : Object("MTLBuffer") {}
  void end() override;

  std::byte* contents = nullptr;
  std::byte* on_gpu = nullptr;
  NSUInteger length = 0;
};

/// A function, compiled in strict mode for our CPU device.
struct Code {
  crosswarp::apple::Program program;
  crosswarp::ReadyFamily ready{1};
  std::unique_ptr<crosswarp::Executable> executable;
};

struct Pipeline : Object {
  Pipeline(std::shared_ptr<Code> compiled, NSUInteger limit)
      : Object("MTLComputePipelineState"), code(std::move(compiled)), max_threads(limit) {}
  void end() override { code.reset(); }

  NSUInteger static_memory() const { return (code->program.kernel.traits.shared_bytes + 15) & -16; }

  std::shared_ptr<Code> code;
  NSUInteger max_threads;
};

}  // namespace stand_in
