// All that a CUDA source has before its first line. The build precompiles it.
#pragma once

#include <cuda/qualifiers.h>
// The rest needs those.
#include <cuda/device/all.h>

#pragma clang force_cuda_host_device begin
#include <cuda/device_runtime.h>
#include <cuda/rewriting.h>
#include <cuda/standard/algorithm.h>
#include <cuda/standard/array.h>
#include <cuda/standard/bit.h>
#include <cuda/standard/c_library.h>
#include <cuda/standard/functional.h>
#include <cuda/standard/limits.h>
#include <cuda/standard/tuple.h>
#pragma clang force_cuda_host_device end

#include <cuda/runtime/memory.h>

namespace cuda::std {
using namespace ::std;
}
