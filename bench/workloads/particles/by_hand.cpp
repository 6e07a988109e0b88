#include "workers/by_hand.hpp"
#include "workloads/eights.hpp"

namespace {

using namespace bench;

// A particle is one vector. Eight of them are transposed into a vector for each field, and back.
void particles(const float* in, float* out, int n, float dt, float top_speed) {
#pragma omp parallel for firstprivate(in, out, dt, top_speed)
  for (int first = 0; first < n; first += 8) {
    Eight fields[8];
    load(fields, in + first * 8, 8);
    transpose(fields);
    Eight &x = fields[0], &y = fields[1], &z = fields[2];
    Eight &vx = fields[4], &vy = fields[5], &vz = fields[6];

    const Eight up = 2.0f - y;
    const Eight inverse = 1.0f / square_root(x * x + up * up + z * z + 0.01f);
    const Eight pull = dt * inverse * inverse * inverse;
    vx -= x * pull;
    vy += up * pull - dt * 9.8f;
    vz -= z * pull;
    const Eight speed = square_root(vx * vx + vy * vy + vz * vz);
    const Eight brake = speed > top_speed ? top_speed / speed : 1.0f - Eight{};
    vx *= brake;
    vy *= brake;
    vz *= brake;
    x += dt * vx;
    y += dt * vy;
    z += dt * vz;
    const auto bounces = y < 0;
    y = bounces ? -y : y;
    vx = bounces ? 0.9f * vx : vx;
    vy = bounces ? -0.5f * vy : vy;
    vz = bounces ? 0.9f * vz : vz;

    transpose(fields);
    store(out + first * 8, fields, 8);
  }
}

const ByHand entry("particles", particles);

}  // namespace
