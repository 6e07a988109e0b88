#include <metal_stdlib>
using namespace metal;

// In the order of `expected_geometry` in vector_functions_test.cpp.
template <class T>
kernel void geometry(device const packed_float3* points, device packed_float3* results,
                     uint i [[thread_position_in_grid]]) {
  using V = vec<T, 3>;
  const V a = V(points[2 * i]), b = V(points[2 * i + 1]), unit = normalize(b);
  const V all[] = {V(dot(a, b), length(a), length_squared(a)),
                   V(distance(a, b), distance_squared(a, b), fast::length(a.xy)),
                   unit,
                   cross(a, b),
                   faceforward(a, a, b),
                   reflect(a, unit),
                   refract(normalize(a), unit, T(0.5)),
                   mix(a, b, 0.25f),
                   smoothstep(-1, 1, a),
                   clamp(a, -0.5f, 1),
                   select(a, b, a > 0),
                   V(metal::all(a > b), any(a > b), fmedian3(a.x, a.y, a.z)),
                   V(fmin3(a.x, a.y, a.z), fmax3(a.x, a.y, a.z), 0),
                   refract(V(1, 0, 0), V(0, 1, 0), T(2))};
  constexpr uint count = sizeof(all) / sizeof(V);
  for (uint f = 0; f < count; ++f) results[count * i + f] = float3(all[f]);
}

#ifdef PACK
template <class T>
float4 padded(vec<T, COMPONENTS> value) {
  float4 result = 0;
  for (int c = 0; c < COMPONENTS; ++c) result[c] = value[c];
  return result;
}

kernel void packing(device float4* values, device uint* words, uint i [[thread_position_in_grid]]) {
  vec<TYPE, COMPONENTS> value;
  for (int c = 0; c < COMPONENTS; ++c) value[c] = values[i][c];
  values[i] = padded(UNPACK(words[i]));
  words[i] = PACK(value);
}
#endif
