#include <crosswarp/crosswarp.hpp>
#include <iostream>
#include <vector>

namespace cw = crosswarp;

int main() {
  const cw::Module module = cw::compile(R"(
    kernel void square(device float* x, uint i [[thread_position_in_grid]]) {
      x[i] *= x[i];
    })");

  std::vector<float> x = {1, 2, 3, 4};
  module["square"]({cw::Array::view(x)}, {.total_threads = x.size()});

  for (const float value : x) std::cout << value << '\n';
}
