#pragma once

#include <deque>
#include <span>
#include <vector>

#include "runtime/cuda/kernel_code.hpp"
#include "runtime/cuda/outbox.hpp"
#include "runtime/cuda/staging.hpp"

namespace crosswarp::cuda {

/// Runs a launch that can send messages, and all that it launches. Small children that share a
/// kernel and a group size become one grid.
class Waves {
 public:
  /// `family` has the root's kernel, then its descendants. `root` ends with the `Residency` table,
  /// if there is one.
  Waves(CardMemory& memory, std::deque<KernelCode>& family, const ReadyLaunch& root,
        LaunchTree& tree)
      : memory_(memory), family_(family), root_(root), tree_(tree), outbox_(memory) {}

  /// A `LaunchTree::RunWave`. Needs a `Card::Scope`.
  void run(std::span<ChildLaunch*> wave);

 private:
  struct MergedGrid {
    const Function* function;
    ptx::Dimensions group_size;
    std::uint32_t groups = 0;
    std::uint64_t shared_bytes = 0;
    std::size_t groups_offset = 0;  ///< Into `tables_`, as is the next.
    std::size_t records_offset = 0;
  };

  void run_step(std::vector<ChildLaunch*> launches);
  void run_alone(ChildLaunch& launch);
  void merge(std::span<ChildLaunch* const> launches);
  void flush();
  void bind(const ChildLaunch& launch);
  ptx::Variant variant_of(const ChildLaunch& launch) const;

  CardMemory& memory_;
  std::deque<KernelCode>& family_;
  const ReadyLaunch& root_;
  LaunchTree& tree_;
  Outbox outbox_;
  std::vector<Binding> bindings_;

  // Merged grids wait here, in order, so that one copy takes the tables of many.
  std::vector<MergedGrid> grids_;
  std::vector<std::byte> tables_;
  std::deque<Staging> stagings_;
};

}  // namespace crosswarp::cuda
