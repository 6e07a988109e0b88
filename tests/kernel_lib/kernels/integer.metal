#include <metal_stdlib>
using namespace metal;

// In the order of `expected_results` in integer_test.cpp.
template <class T>
kernel void all_functions(device const long* operands, device long* results,
                          uint i [[thread_position_in_grid]]) {
  const T x = operands[5 * i], y = operands[5 * i + 1], z = operands[5 * i + 2];
  const uint offset = operands[5 * i + 3], bits = operands[5 * i + 4];
  const T all[] = {abs(x),
                   T(absdiff(x, y)),
                   addsat(x, y),
                   subsat(x, y),
                   hadd(x, y),
                   rhadd(x, y),
                   mulhi(x, y),
                   madhi(x, y, z),
                   madsat(x, y, z),
                   mul24(T(x % 4096), T(y % 4096)),
                   mad24(T(x % 4096), T(y % 4096), z),
                   min(x, y),
                   max(x, y),
                   min3(x, y, z),
                   max3(x, y, z),
                   median3(x, y, z),
                   clamp(x, min(y, z), max(y, z)),
                   clz(x),
                   ctz(x),
                   popcount(x),
                   reverse_bits(x),
                   rotate(x, y),
                   extract_bits(x, offset, bits),
                   insert_bits(x, y, offset, bits),
                   addsat(vec<T, 3>(x, y, z), vec<T, 3>(x)).z};
  constexpr uint count = sizeof(all) / sizeof(T);
  for (uint f = 0; f < count; ++f) results[count * i + f] = all[f];
}
