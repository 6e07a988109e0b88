#pragma once

#include "messages/support.hpp"
#include "support/files.hpp"

namespace crosswarp::test {

inline Kernel add_kernel() {
  return metal_function(R"(
    kernel void add(const device int* from, device int* to, constant int& more,
                    uint i [[thread_position_in_grid]]) {
      to[i] += from[i] + more;
    })");
}

template <class T = int>
std::vector<T> fetched(const Array& array) {
  return values_of<T>(array.to("cpu"));
}

}  // namespace crosswarp::test
