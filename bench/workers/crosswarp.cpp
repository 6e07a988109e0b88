// Runs Metal and CUDA kernels through the public C++ API, with its defaults. BENCH_NO_GUARDS
// turns the guards off.
#include <crosswarp/crosswarp.hpp>
#include <cstdlib>
#include <stdexcept>

#include "workers/worker.hpp"

namespace bench {
namespace {

crosswarp::Argument convert(const Argument& argument) {
  using crosswarp::Dtype;
  const Dtype dtype = crosswarp::dtype_named(argument.dtype);
  void* data = argument.data.get();
  if (!argument.is_number) return crosswarp::Array::view(data, {argument.count}, dtype);
  if (dtype == Dtype::float32) return *static_cast<float*>(data);
  if (dtype == Dtype::int32) return *static_cast<std::int32_t*>(data);
  if (dtype == Dtype::uint32) return *static_cast<std::uint32_t*>(data);
  throw std::runtime_error("numbers are float32, int32 or uint32, not " + argument.dtype);
}

std::optional<crosswarp::Size3> convert(const std::optional<Size>& size) {
  if (!size) return std::nullopt;
  return crosswarp::Size3((*size)[0], (*size)[1], (*size)[2]);
}

}  // namespace

std::string describe_contender() {
  const crosswarp::DeviceInfo device = crosswarp::devices().back();
  return "Crosswarp " + std::string(crosswarp::version()) + " on " + device.model + ", " +
         std::to_string(device.compute_units) + " threads";
}

Run prepare(const Launch& launch, const std::vector<Argument>& arguments) {
  std::vector<crosswarp::Argument> converted;
  converted.reserve(arguments.size());
  for (const Argument& argument : arguments) converted.push_back(convert(argument));
  const crosswarp::LaunchOptions options{.total_threads = convert(launch.total_threads),
                                         .groups = convert(launch.groups),
                                         .group_size = convert(launch.group_size),
                                         .guards = std::getenv("BENCH_NO_GUARDS") == nullptr};
  const auto language = launch.is_cuda ? crosswarp::Language::cuda : crosswarp::Language::metal;
  const crosswarp::Kernel kernel =
      crosswarp::compile(launch.source, {.language = language})[launch.kernel];
  return [=] { kernel(converted, options); };
}

}  // namespace bench
