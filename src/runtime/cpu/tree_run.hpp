#pragma once

#include <deque>
#include <span>

#include "core/residency.hpp"
#include "runtime/cpu/kernel_code.hpp"
#include "runtime/messages/launch_tree.hpp"

namespace crosswarp::cpu {

/// A kernel's code and its descendants', and the `Residency` of each.
struct Family {
  const LoweredKernel& root;
  std::deque<KernelCode> code;
  std::vector<Residency> residency;
};

/// What a launch and its descendants share.
class TreeRun {
 public:
  TreeRun(Family& family, const Launch& launch)
      : family(family), root(launch), tree(family.root, launch, family.residency) {}

  /// Gives `bindings` one entry for each parameter.
  void bind(const ChildLaunch& launch, std::vector<Binding>& bindings) const {
    const Signature& signature = launch.kernel().signature;
    bindings.resize(signature.parameters.size());
    tree.bind(launch, bindings);
    if (!signature.asks_occupancy) return;
    bindings.back() = {family.residency.data(),
                       {.after = std::span(family.residency).size_bytes()}};
  }

  Family& family;
  const Launch& root;
  LaunchTree tree;
  Supervisor& supervisor = tree.supervisor();
};

}  // namespace crosswarp::cpu
