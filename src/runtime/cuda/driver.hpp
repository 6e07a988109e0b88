// Loads NVIDIA's driver, when it is first wanted.
#pragma once

#include <string>

#include "runtime/cuda/driver_api.hpp"

namespace crosswarp::cuda {

/// Loads and initialises the driver. Returns why that failed, and the remedy, or else nothing.
/// Call it once.
std::string start_driver();

/// The started driver.
const Driver& driver();

/// Whether this process was forked after the driver had started. It may then not call it at all.
bool is_forked();
extern const char* const fork_advice;

/// The driver's words and name for an error.
std::string describe(Result result);

/// Whether a kernel failed while it ran. Each later call for that card then fails too.
bool is_fault(Result result);

inline Address address_of(const void* data) { return reinterpret_cast<std::uintptr_t>(data); }

/// Handles and addresses on a card are numbers that the host never follows.
template <class Pointer = void*>
Pointer as_pointer(std::uintptr_t number) {
  return reinterpret_cast<Pointer>(number);  // NOLINT(performance-no-int-to-ptr)
}

}  // namespace crosswarp::cuda
