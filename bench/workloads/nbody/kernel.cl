// A body is its position and its mass.
kernel void nbody(global const float4* bodies, global float4* accelerations, uint n,
                  float softening) {
  size_t i = get_global_id(0);
  if (i >= n) return;
  float3 position = bodies[i].xyz;
  float3 acceleration = 0.0f;
  for (uint j = 0; j < n; ++j) {
    float4 other = bodies[j];
    float3 d = other.xyz - position;
    float inverse = rsqrt(dot(d, d) + softening);
    acceleration += d * (other.w * inverse * inverse * inverse);
  }
  accelerations[i] = (float4)(acceleration, 0.0f);
}
