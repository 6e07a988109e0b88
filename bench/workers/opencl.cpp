// Runs OpenCL C kernels on the first CPU device. The harness points the loader at PoCL.
#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_TARGET_OPENCL_VERSION 300
#include <CL/opencl.hpp>
#include <stdexcept>

#include "workers/worker.hpp"

namespace bench {
namespace {

const cl::Context& context() {
  static const cl::Context instance(CL_DEVICE_TYPE_CPU);
  return instance;
}

cl::Kernel build(const Launch& launch) {
  const cl::Program program(context(), launch.source);
  try {
    program.build("-cl-std=CL3.0");
  } catch (const cl::BuildError& error) {
    throw std::runtime_error(error.getBuildLog().at(0).second);
  }
  return {program, launch.kernel.c_str()};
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

cl::NDRange range(const Size& size) { return {size[0], size[1], size[2]}; }

}  // namespace

std::string describe_contender() {
  const cl::Device device = context().getInfo<CL_CONTEXT_DEVICES>().at(0);
  return "PoCL " + device.getInfo<CL_DRIVER_VERSION>() + ", " +
         std::to_string(device.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>()) + " threads";
}

Run prepare(const Launch& launch, const std::vector<Argument>& arguments) {
  cl::Kernel kernel = build(launch);
  std::vector<cl::Buffer> buffers;
  for (cl_uint index = 0; index < arguments.size(); ++index) {
    const Argument& argument = arguments[index];
    if (argument.is_number) {
      kernel.setArg(index, argument.bytes, argument.data.get());
    } else {
      // PoCL's CPU device works in this very memory, so nothing is copied or mapped.
      buffers.emplace_back(context(), CL_MEM_USE_HOST_PTR, argument.bytes, argument.data.get());
      kernel.setArg(index, buffers.back());
    }
  }
  cl::CommandQueue queue(context());
  cl::NDRange global = range(global_size(launch));
  cl::NDRange local = launch.group_size ? range(*launch.group_size) : cl::NullRange;
  return [=, kept_alive = std::move(buffers)] {
    queue.enqueueNDRangeKernel(kernel, cl::NullRange, global, local);
    queue.finish();
  };
}

}  // namespace bench
