// Runs OpenCL C kernels on the first CPU device. The harness points the loader at PoCL, or runs
// this under Oclgrind.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>

#include <stdexcept>
#include <type_traits>

#include "workers/worker.hpp"

namespace bench {
namespace {

template <class Handle>
using Owned = std::shared_ptr<std::remove_pointer_t<Handle>>;

void check(cl_int status) {
  if (status != CL_SUCCESS) throw std::runtime_error("OpenCL error " + std::to_string(status));
}

template <class Make, class Release, class... Arguments>
auto create(Make make, Release release, Arguments... arguments) {
  cl_int status = CL_SUCCESS;
  const auto handle = make(arguments..., &status);
  check(status);
  return Owned<decltype(handle)>(handle, release);
}

template <class Query, class... Arguments>
std::string text_of(Query query, Arguments... arguments) {
  std::size_t bytes = 0;
  check(query(arguments..., 0, nullptr, &bytes));
  std::string text(bytes, '\0');
  check(query(arguments..., bytes, text.data(), nullptr));
  return text.substr(0, text.find('\0'));
}

cl_device_id device() {
  cl_platform_id platform = nullptr;
  cl_device_id first = nullptr;
  check(clGetPlatformIDs(1, &platform, nullptr));
  check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &first, nullptr));
  return first;
}

cl_context context() {
  static cl_device_id cpu = device();
  static const auto instance =
      create(clCreateContext, clReleaseContext, nullptr, 1, &cpu, nullptr, nullptr);
  return instance.get();
}

Owned<cl_kernel> build(const Launch& launch) {
  const char* source = launch.source.c_str();
  const auto program =
      create(clCreateProgramWithSource, clReleaseProgram, context(), 1, &source, nullptr);
  if (clBuildProgram(program.get(), 0, nullptr, "-cl-std=CL3.0", nullptr, nullptr) != CL_SUCCESS) {
    throw std::runtime_error(
        text_of(clGetProgramBuildInfo, program.get(), device(), CL_PROGRAM_BUILD_LOG));
  }
  return create(clCreateKernel, clReleaseKernel, program.get(), launch.kernel.c_str());
}

// OpenCL counts threads, in whole groups.
Size global_size(const Launch& launch) {
  const Size group = launch.group_size.value_or(Size{1, 1, 1});
  Size threads;
  for (std::size_t axis = 0; axis < threads.size(); ++axis) {
    const std::size_t groups =
        launch.groups ? (*launch.groups)[axis]
                      : (launch.total_threads.value()[axis] + group[axis] - 1) / group[axis];
    threads[axis] = groups * group[axis];
  }
  return threads;
}

}  // namespace

std::string describe_contender() {
  cl_uint threads = 0;
  check(clGetDeviceInfo(device(), CL_DEVICE_MAX_COMPUTE_UNITS, sizeof threads, &threads, nullptr));
  std::string version = text_of(clGetDeviceInfo, device(), CL_DRIVER_VERSION);
  if (version.starts_with("Oclgrind")) return version;
  return "PoCL " + version + ", " + std::to_string(threads) + " threads";
}

Run prepare(const Launch& launch, const std::vector<Argument>& arguments) {
  auto kernel = build(launch);
  std::vector<Owned<cl_mem>> buffers;
  for (cl_uint index = 0; index < arguments.size(); ++index) {
    const Argument& argument = arguments[index];
    if (argument.is_number) {
      check(clSetKernelArg(kernel.get(), index, argument.bytes, argument.data.get()));
      continue;
    }
    // PoCL's CPU device works in this very memory, so nothing is copied or mapped.
    buffers.push_back(create(clCreateBuffer, clReleaseMemObject, context(), CL_MEM_USE_HOST_PTR,
                             argument.bytes, argument.data.get()));
    cl_mem buffer = buffers.back().get();
    check(clSetKernelArg(kernel.get(), index, sizeof(cl_mem), static_cast<const void*>(&buffer)));
  }
  auto queue = create(clCreateCommandQueueWithProperties, clReleaseCommandQueue, context(),
                      device(), nullptr);
  return [kernel, queue, buffers, global = global_size(launch), local = launch.group_size] {
    check(clEnqueueNDRangeKernel(queue.get(), kernel.get(), global.size(), nullptr, global.data(),
                                 local ? local->data() : nullptr, 0, nullptr, nullptr));
    check(clFinish(queue.get()));
  };
}

}  // namespace bench
