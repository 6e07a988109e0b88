#include <metal_stdlib>
using namespace metal;

struct Particle {
  float3 position;
  float3 velocity;
};

// Particles are drawn to a point, have a top speed, and bounce off the floor.
kernel void particles(const device Particle* in, device Particle* out, constant uint& n,
                      constant float& dt, constant float& top_speed,
                      uint i [[thread_position_in_grid]]) {
  if (i >= n) return;
  Particle p = in[i];
  const float3 toward = float3(0.0f, 2.0f, 0.0f) - p.position;
  const float inverse = rsqrt(length_squared(toward) + 0.01f);
  p.velocity += dt * (toward * (inverse * inverse * inverse) + float3(0.0f, -9.8f, 0.0f));
  const float speed = length(p.velocity);
  if (speed > top_speed) p.velocity *= top_speed / speed;
  p.position += dt * p.velocity;
  if (p.position.y < 0) {
    p.position.y = -p.position.y;
    p.velocity *= float3(0.9f, -0.5f, 0.9f);
  }
  out[i] = p;
}
