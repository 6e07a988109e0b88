// A body is its position and its mass.
extern "C" __global__ void nbody(const float4* bodies, float4* accelerations, unsigned n,
                                 float softening) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float4 body = bodies[i];
  float3 acceleration = make_float3(0.0f, 0.0f, 0.0f);
  for (unsigned j = 0; j < n; ++j) {
    float4 other = bodies[j];
    float3 d = make_float3(other.x - body.x, other.y - body.y, other.z - body.z);
    float inverse = rsqrtf(d.x * d.x + d.y * d.y + d.z * d.z + softening);
    float pull = other.w * inverse * inverse * inverse;
    acceleration.x += d.x * pull;
    acceleration.y += d.y * pull;
    acceleration.z += d.z * pull;
  }
  accelerations[i] = make_float4(acceleration.x, acceleration.y, acceleration.z, 0.0f);
}
