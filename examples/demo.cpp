// Runs softmax.metal, checks it against a plain loop, and prints the time of each.
#include <algorithm>
#include <chrono>
#include <cmath>
#include <crosswarp/crosswarp.hpp>
#include <cstdio>
#include <limits>
#include <random>
#include <vector>

namespace cw = crosswarp;

namespace {

constexpr std::size_t rows = 2048;
constexpr std::size_t columns = 4096;
constexpr int repeats = 7;
constexpr double tolerance = 1e-4;  // The two add up a row in different orders.

void plain_softmax(const std::vector<float>& x, std::vector<float>& y) {
  for (std::size_t start = 0; start < x.size(); start += columns) {
    float largest = x[start];
    for (std::size_t i = start; i < start + columns; ++i) largest = std::max(largest, x[i]);
    float sum = 0;
    for (std::size_t i = start; i < start + columns; ++i) {
      y[i] = std::exp(x[i] - largest);
      sum += y[i];
    }
    for (std::size_t i = start; i < start + columns; ++i) y[i] /= sum;
  }
}

template <class Work>
double best_milliseconds(Work work) {
  double best = std::numeric_limits<double>::infinity();
  for (int run = 0; run < repeats; ++run) {
    const auto start = std::chrono::steady_clock::now();
    work();
    const auto elapsed = std::chrono::steady_clock::now() - start;
    best = std::min(best, std::chrono::duration<double, std::milli>(elapsed).count());
  }
  return best;
}

int run_demo() {
  std::vector<float> x(rows * columns);
  std::mt19937 engine(1);
  std::uniform_real_distribution<float> distribution(-4, 4);
  for (float& value : x) value = distribution(engine);
  std::vector<float> y(x.size());
  std::vector<float> expected(x.size());

  const cw::DeviceInfo device = cw::devices().front();
  std::printf("examples/softmax.metal on %zu x %zu floats\n", rows, columns);
  std::printf("%s: %s\n\n", device.name.c_str(), device.model.c_str());

  const cw::Kernel softmax = cw::load(CROSSWARP_EXAMPLES_DIR "/softmax.metal")["softmax"];
  const auto launch = [&] {
    softmax({cw::Array::view(x), cw::Array::view(y), columns},
            {.groups = rows, .group_size = 128, .device = device.name});
  };
  launch();  // The first launch makes the machine code.
  const double kernel_time = best_milliseconds(launch);
  const double loop_time = best_milliseconds([&] { plain_softmax(x, expected); });

  for (std::size_t i = 0; i < y.size(); ++i) {
    if (std::abs(y[i] - expected[i]) <= tolerance * expected[i]) continue;
    std::fprintf(stderr, "wrong result: y[%zu] is %g, but the loop gives %g\n", i, y[i],
                 expected[i]);
    return 1;
  }
  std::printf("  Metal kernel    %8.2f ms  (%u %s)\n", kernel_time, device.compute_units,
              device.compute_units == 1 ? "core" : "cores");
  std::printf("  plain C++ loop  %8.2f ms  (1 core)\n\n", loop_time);
  std::printf("All %zu results agree. The kernel ran %.1f times as fast (best of %d runs each).\n",
              y.size(), loop_time / kernel_time, repeats);
  return 0;
}

}  // namespace

int main() {
  try {
    return run_demo();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
