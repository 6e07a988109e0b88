// Joins a formula, its operands and one of the kernels that go through elements.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string_view>

#include "ops/formula/formula.hpp"
#include "ops/fusion/kernel_source.hpp"
#include "ops/fusion/walk.hpp"
#include "runtime/launch/placement.hpp"

namespace crosswarp::ops {

/// One call of an operation.
struct Call {
  std::string_view operation;
  const Formula& formula;
  std::span<const Operand> operands;
  const std::optional<Array>& out;
  std::string_view device;
  const std::function<void()>& poll;
  const Part* part = nullptr;
};

class Fusion {
 public:
  /// Each broadcast array and each index gets a track through `shape`, in the formula's order.
  /// An array is copied if writing `out` could change it before it is read, which is so for any
  /// overlap unless `is_elementwise`.
  Fusion(const Call& call, const Shape& shape, bool is_elementwise);

  Walk& walk() { return walk_; }
  bool is_on_gpu() const { return variant_.is_on_gpu; }
  std::string_view device() const;

  /// The array for the kernel to write: `out` if it can be, else a new one.
  /// Throws LaunchError if `out` does not suit the result.
  const Array& target(const Shape& shape, Dtype dtype);

  /// What the call returns, once the target is written.
  Array result() const;

  /// Fixes the kernel. `lanes` is the axis along which a warp's lanes lie.
  void choose_kernel(const KernelShape& shape, const Axis& lanes);

  /// A plan's first members, for a kernel that gives `units` of work to a warp each.
  Words start_plan(std::int64_t units) const;

  /// `scratch` is the kernel's parameter after the target, if it has one.
  void run(Words& plan, std::int64_t units, const std::optional<Array>& scratch = {});

 private:
  void add_array(const Input& input, const Array& given, bool is_elementwise);
  void note_span(const Array& array);
  Words values() const;
  const Shape& whole_shape() const { return call_.part ? call_.part->result.whole : shape_; }

  const Call& call_;
  const Shape& shape_;
  const Placement placement_;
  Walk walk_;
  Variant variant_;
  std::vector<Argument> arguments_;
  std::vector<Array> readers_;
  std::optional<Array> target_;
  std::optional<Kernel> kernel_;
};

}  // namespace crosswarp::ops
