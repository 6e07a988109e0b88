#include "workers/by_hand.hpp"
#include "workloads/vectors.hpp"

namespace {

using namespace bench;

// A particle is one vector. Eight of them are transposed into a vector for each field, and back.
void particles(const float* in, float* out, int n, float dt, float top_speed) {
#pragma omp parallel for firstprivate(in, out, dt, top_speed)
  for (int first = 0; first < n; first += lanes) {
    Floats fields[lanes];
    for (int i = 0; i < lanes; ++i) fields[i] = load(in + (first + i) * lanes);
    transpose(fields);
    Floats &x = fields[0], &y = fields[1], &z = fields[2];
    Floats &vx = fields[4], &vy = fields[5], &vz = fields[6];

    const Floats up = 2.0f - y;
    const Floats inverse = 1.0f / square_root(x * x + up * up + z * z + 0.01f);
    const Floats pull = dt * inverse * inverse * inverse;
    vx -= x * pull;
    vy += up * pull - dt * 9.8f;
    vz -= z * pull;
    const Floats speed = square_root(vx * vx + vy * vy + vz * vz);
    const Floats brake = speed > top_speed ? top_speed / speed : splat(1);
    vx *= brake;
    vy *= brake;
    vz *= brake;
    x += dt * vx;
    y += dt * vy;
    z += dt * vz;
    const Ints bounces = y < 0;
    y = bounces ? -y : y;
    vx = bounces ? 0.9f * vx : vx;
    vy = bounces ? -0.5f * vy : vy;
    vz = bounces ? 0.9f * vz : vz;

    transpose(fields);
    for (int i = 0; i < lanes; ++i) store(out + (first + i) * lanes, fields[i]);
  }
}

const ByHand entry("particles", particles);

}  // namespace
