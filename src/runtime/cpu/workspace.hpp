#pragma once

#include <cstdint>
#include <span>

#include "core/lowered_kernel.hpp"
#include "runtime/arrays/allocation.hpp"
#include "runtime/cpu/faults.hpp"
#include "runtime/cpu/host_calls.hpp"
#include "runtime/cpu/launch_plan.hpp"
#include "runtime/cpu/loaded_image.hpp"
#include "runtime/launch/supervisor.hpp"

namespace crosswarp {
class Checker;
class LaunchTree;
struct ChildLaunch;
}  // namespace crosswarp

namespace crosswarp::cpu {

/// Where a launch's messages go. Both are null if its kernel is no part of a tree.
struct Sender {
  LaunchTree* tree = nullptr;
  ChildLaunch* launch = nullptr;
};

/// Everything that the threads of one launch share.
struct Job {
  const LoweredKernel& kernel;
  const LoadedImage& image;
  const LaunchPlan& plan;
  const Launch& launch;
  Faults& faults;
  Supervisor& supervisor;
  Sender sender{};
  Checker* checker = nullptr;
};

/// What one thread needs of its own to run a job's groups: scratch, group memory, private tables,
/// and a stack if its own is too small. A thread keeps the memory from one launch to the next.
class Workspace {
 public:
  /// Throws Error if there is not enough memory.
  explicit Workspace(const Job& job);
  ~Workspace();
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;

  void run(std::uint64_t first, std::uint64_t count);

  /// Takes up the job's changed arrays. Its group memory must be as before, and it has no tables.
  void rebind();
  bool has_faults() const { return static_cast<const Fault*>(scratch_)->count != 0; }

  /// Hands in the private tables and the faults. Call it once, after the last `run`.
  void finish();

 private:
  std::span<const Accumulator> private_tables() const;
  std::size_t lay_out(std::byte* memory);

  const Job& job_;
  HostCalls host_calls_;
  std::size_t stack_bytes_;
  Allocation memory_;
  Buffer* buffers_ = nullptr;
  void* scratch_ = nullptr;
  std::byte* stack_ = nullptr;
};

}  // namespace crosswarp::cpu
