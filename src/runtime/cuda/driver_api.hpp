// The part of NVIDIA's driver API that we call, declared here so that building needs no toolkit.
// tests/nvidia/toolkit_test.cpp holds all of it to the toolkit's cuda.h.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace crosswarp::cuda {

using Result = int;
using Address = unsigned long long;
using Context = struct OpaqueContext*;
using Event = struct OpaqueEvent*;
using FunctionHandle = struct OpaqueFunction*;
using ModuleHandle = struct OpaqueModule*;
using Pool = struct OpaquePool*;
using StreamHandle = struct OpaqueStream*;

struct PoolProperties {
  int allocation_type = 0;
  int handle_types = 0;
  int location_type = 0;
  int location = 0;
  std::array<std::uint64_t, 9> zeros{};
};

// X(our name, NVIDIA's name, the suffix of its symbol, parameters...)
// clang-format off
#define CROSSWARP_DRIVER_FUNCTIONS(X)                                                              \
  X(get_version, cuDriverGetVersion, "", int*)                                                     \
  X(get_error_name, cuGetErrorName, "", Result, const char**)                                      \
  X(get_error_text, cuGetErrorString, "", Result, const char**)                                    \
  X(init, cuInit, "", unsigned)                                                                    \
  X(count_cards, cuDeviceGetCount, "", int*)                                                       \
  X(get_card, cuDeviceGet, "", int*, int)                                                          \
  X(get_card_name, cuDeviceGetName, "", char*, int, int)                                           \
  X(get_card_memory, cuDeviceTotalMem, "_v2", std::size_t*, int)                                   \
  X(get_card_attribute, cuDeviceGetAttribute, "", int*, int, int)                                  \
  X(retain_primary_context, cuDevicePrimaryCtxRetain, "", Context*, int)                           \
  X(get_context, cuCtxGetCurrent, "", Context*)                                                    \
  X(push_context, cuCtxPushCurrent, "_v2", Context)                                                \
  X(pop_context, cuCtxPopCurrent, "_v2", Context*)                                                 \
  X(wait_for_context, cuCtxSynchronize, "")                                                        \
  X(create_stream, cuStreamCreate, "", StreamHandle*, unsigned)                                    \
  X(query_stream, cuStreamQuery, "", StreamHandle)                                                 \
  X(query_capture, cuStreamIsCapturing, "", StreamHandle, int*)                                    \
  X(wait_for_stream, cuStreamSynchronize, "", StreamHandle)                                        \
  X(stream_wait_event, cuStreamWaitEvent, "", StreamHandle, Event, unsigned)                       \
  X(create_event, cuEventCreate, "", Event*, unsigned)                                             \
  X(record_event, cuEventRecord, "", Event, StreamHandle)                                          \
  X(create_pool, cuMemPoolCreate, "", Pool*, const PoolProperties*)                                \
  X(set_pool_attribute, cuMemPoolSetAttribute, "", Pool, int, void*)                               \
  X(trim_pool, cuMemPoolTrimTo, "", Pool, std::size_t)                                             \
  X(allocate_in_order, cuMemAllocFromPoolAsync, "", Address*, std::size_t, Pool, StreamHandle)     \
  X(free_in_order, cuMemFreeAsync, "", Address, StreamHandle)                                      \
  X(allocate, cuMemAlloc, "_v2", Address*, std::size_t)                                            \
  X(free, cuMemFree, "_v2", Address)                                                               \
  X(allocate_pinned, cuMemHostAlloc, "", void**, std::size_t, unsigned)                            \
  X(get_free_memory, cuMemGetInfo, "_v2", std::size_t*, std::size_t*)                              \
  X(get_pointer_attributes, cuPointerGetAttributes, "", unsigned, int*, void**, Address)           \
  X(upload, cuMemcpyHtoDAsync, "_v2", Address, const void*, std::size_t, StreamHandle)             \
  X(download, cuMemcpyDtoHAsync, "_v2", void*, Address, std::size_t, StreamHandle)                 \
  X(copy, cuMemcpyDtoDAsync, "_v2", Address, Address, std::size_t, StreamHandle)                   \
  X(fill_8, cuMemsetD8Async, "", Address, unsigned char, std::size_t, StreamHandle)                \
  X(fill_16, cuMemsetD16Async, "", Address, unsigned short, std::size_t, StreamHandle)             \
  X(fill_32, cuMemsetD32Async, "", Address, unsigned, std::size_t, StreamHandle)                   \
  X(load_module, cuModuleLoadDataEx, "", ModuleHandle*, const void*, unsigned, int*, void**)       \
  X(unload_module, cuModuleUnload, "", ModuleHandle)                                               \
  X(get_function, cuModuleGetFunction, "", FunctionHandle*, ModuleHandle, const char*)             \
  X(get_function_attribute, cuFuncGetAttribute, "", int*, int, FunctionHandle)                     \
  X(set_function_attribute, cuFuncSetAttribute, "", FunctionHandle, int, int)                      \
  X(get_resident_blocks, cuOccupancyMaxActiveBlocksPerMultiprocessor, "", int*, FunctionHandle,    \
    int, std::size_t)                                                                              \
  X(launch, cuLaunchKernel, "", FunctionHandle, unsigned, unsigned, unsigned, unsigned, unsigned,  \
    unsigned, unsigned, StreamHandle, void**, void**)

// X(our name, NVIDIA's name, value)
#define CROSSWARP_DRIVER_CONSTANTS(X)                                                              \
  X(success, CUDA_SUCCESS, 0)                                                                      \
  X(error_out_of_memory, CUDA_ERROR_OUT_OF_MEMORY, 2)                                              \
  X(error_not_initialised, CUDA_ERROR_NOT_INITIALIZED, 3)                                          \
  X(error_stub_library, CUDA_ERROR_STUB_LIBRARY, 34)                                               \
  X(error_no_card, CUDA_ERROR_NO_DEVICE, 100)                                                      \
  X(error_memory_corrupt, CUDA_ERROR_ECC_UNCORRECTABLE, 214)                                       \
  X(error_ptx_version, CUDA_ERROR_UNSUPPORTED_PTX_VERSION, 222)                                    \
  X(error_not_ready, CUDA_ERROR_NOT_READY, 600)                                                    \
  X(error_illegal_address, CUDA_ERROR_ILLEGAL_ADDRESS, 700)                                        \
  X(error_timeout, CUDA_ERROR_LAUNCH_TIMEOUT, 702)                                                 \
  X(error_assert, CUDA_ERROR_ASSERT, 710)                                                          \
  X(error_stack, CUDA_ERROR_HARDWARE_STACK_ERROR, 714)                                             \
  X(error_misaligned_address, CUDA_ERROR_MISALIGNED_ADDRESS, 716)                                  \
  X(error_launch_failed, CUDA_ERROR_LAUNCH_FAILED, 719)                                            \
  X(error_driver_mismatch, CUDA_ERROR_SYSTEM_DRIVER_MISMATCH, 803)                                 \
  X(card_units, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 16)                                      \
  X(card_threads_per_unit, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR, 39)                 \
  X(card_major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 75)                                  \
  X(card_minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 76)                                  \
  X(card_shared_per_unit, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR, 81)            \
  X(card_shared_per_block, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, 97)              \
  X(card_reserved_shared, CU_DEVICE_ATTRIBUTE_RESERVED_SHARED_MEMORY_PER_BLOCK, 111)               \
  X(card_has_pools, CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED, 115)                               \
  X(function_max_threads, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 0)                              \
  X(function_static_shared, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, 1)                                \
  X(function_registers, CU_FUNC_ATTRIBUTE_NUM_REGS, 4)                                             \
  X(function_max_dynamic_shared, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 8)               \
  X(pointer_memory_type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, 2)                                      \
  X(pointer_is_managed, CU_POINTER_ATTRIBUTE_IS_MANAGED, 8)                                        \
  X(pointer_card, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, 9)                                          \
  X(memory_type_device, CU_MEMORYTYPE_DEVICE, 2)                                                   \
  X(pool_is_pinned, CU_MEM_ALLOCATION_TYPE_PINNED, 1)                                              \
  X(pool_is_on_card, CU_MEM_LOCATION_TYPE_DEVICE, 1)                                               \
  X(pool_release_threshold, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, 4)                                  \
  X(jit_error_log, CU_JIT_ERROR_LOG_BUFFER, 5)                                                     \
  X(jit_error_log_bytes, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, 6)                                    \
  X(stream_is_blocking, CU_STREAM_DEFAULT, 0)                                                      \
  X(stream_not_capturing, CU_STREAM_CAPTURE_STATUS_NONE, 0)                                        \
  X(event_is_untimed, CU_EVENT_DISABLE_TIMING, 2)
// clang-format on

#define CROSSWARP_CONSTANT(ours, theirs, value) inline constexpr int ours = value;
CROSSWARP_DRIVER_CONSTANTS(CROSSWARP_CONSTANT)
#undef CROSSWARP_CONSTANT

struct Driver {
#define CROSSWARP_MEMBER(ours, theirs, suffix, ...) Result (*ours)(__VA_ARGS__) = nullptr;
  CROSSWARP_DRIVER_FUNCTIONS(CROSSWARP_MEMBER)
#undef CROSSWARP_MEMBER
};

}  // namespace crosswarp::cuda
