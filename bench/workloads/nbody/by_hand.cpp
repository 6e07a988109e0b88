#include <cmath>
#include <vector>

#include "workers/by_hand.hpp"

namespace {

struct Float4 {
  float x, y, z, w;
};

void nbody(const Float4* bodies, Float4* accelerations, int n, float softening) {
  std::vector<float> x(n), y(n), z(n), mass(n);
  for (int i = 0; i < n; ++i) {
    x[i] = bodies[i].x;
    y[i] = bodies[i].y;
    z[i] = bodies[i].z;
    mass[i] = bodies[i].w;
  }
#pragma omp parallel for
  for (int i = 0; i < n; ++i) {
    const Float4 body = bodies[i];
    float ax = 0, ay = 0, az = 0;
#pragma omp simd reduction(+ : ax, ay, az)
    for (int j = 0; j < n; ++j) {
      const float dx = x[j] - body.x, dy = y[j] - body.y, dz = z[j] - body.z;
      const float inverse = 1.0f / std::sqrt(dx * dx + dy * dy + dz * dz + softening);
      const float pull = mass[j] * inverse * inverse * inverse;
      ax += dx * pull;
      ay += dy * pull;
      az += dz * pull;
    }
    accelerations[i] = {ax, ay, az, 0};
  }
}

const bench::ByHand entry("nbody", nbody);

}  // namespace
