#include <metal_stdlib>
using namespace metal;

// A body is its position and its mass.
kernel void nbody(device const float4* bodies [[buffer(0)]],
                  device float4* accelerations [[buffer(1)]], constant uint& n [[buffer(2)]],
                  constant float& softening [[buffer(3)]], uint i [[thread_position_in_grid]]) {
  if (i >= n) return;
  float3 position = bodies[i].xyz;
  float3 acceleration = 0.0f;
  for (uint j = 0; j < n; ++j) {
    float4 other = bodies[j];
    float3 d = other.xyz - position;
    float inverse = rsqrt(dot(d, d) + softening);
    acceleration += d * (other.w * inverse * inverse * inverse);
  }
  accelerations[i] = float4(acceleration, 0.0f);
}
