#pragma once

#include "support/arrays.hpp"
#include "support/kernels.hpp"

namespace crosswarp::test {

inline Kernel metal(const char* name) {
  return load(CROSSWARP_SOURCE_DIR "/tests/nvidia/kernels.metal")[name];
}

inline Kernel cuda_c(const char* name) {
  return load(CROSSWARP_SOURCE_DIR "/tests/nvidia/kernels.cu")[name];
}

/// The values of an array on any device.
template <class T = int>
std::vector<T> fetched(const Array& array) {
  return values_of<T>(array.to("cpu"));
}

}  // namespace crosswarp::test
