typedef struct {
  float3 position;
  float3 velocity;
} Particle;

kernel void particles(global const Particle* in, global Particle* out, uint n, float dt,
                      float top_speed) {
  const size_t i = get_global_id(0);
  if (i >= n) return;
  Particle p = in[i];
  const float3 toward = (float3)(0.0f, 2.0f, 0.0f) - p.position;
  const float inverse = rsqrt(dot(toward, toward) + 0.01f);
  p.velocity += dt * (toward * (inverse * inverse * inverse) + (float3)(0.0f, -9.8f, 0.0f));
  const float speed = sqrt(dot(p.velocity, p.velocity));
  if (speed > top_speed) p.velocity *= top_speed / speed;
  p.position += dt * p.velocity;
  if (p.position.y < 0) {
    p.position.y = -p.position.y;
    p.velocity *= (float3)(0.9f, -0.5f, 0.9f);
  }
  out[i] = p;
}
