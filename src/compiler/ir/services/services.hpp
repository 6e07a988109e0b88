// The services of docs/kernel-ir.md: printing, failing, launching and asking about occupancy.
#pragma once

#include <span>
#include <vector>

#include "core/kernel_signature.hpp"
#include "core/messages.hpp"

namespace llvm {
class Function;
class Module;
class Value;
}  // namespace llvm

namespace crosswarp::ir {

enum class Service : std::uint8_t {
  none,
  print,
  launch,
  launch_threads,
  fail,
  last_error,
  new_stream,
  residency,
};

inline bool is_sending(Service kind) {
  return kind >= Service::print && kind <= Service::launch_threads;
}

/// The service that `value` is a well-formed call of, if any.
Service service_called(const llvm::Value& value);

/// Whether the module's kernels need the `Residency` table. Launches check their sizes against it.
bool needs_residency(const llvm::Module& module);

/// A kernel that the code can name. The n-th one's address is the number n + 1.
struct Relative {
  Signature signature;          ///< As the source has it.
  std::vector<bool> is_copied;  ///< For each parameter: whether a launch sends its bytes.
};

/// Replaces the services of an inlined kernel by plain code and `__cw_send`. `self` is its own
/// place in `family`. If it needs the `Residency` table, that is its last parameter.
std::vector<MessageSite> lower_services(llvm::Function& kernel, std::span<const Relative> family,
                                        std::size_t self);

}  // namespace crosswarp::ir
