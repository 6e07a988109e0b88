// The part of Foundation and Metal that we use: each selector with its exact types.
#pragma once

#include <cstdint>

namespace crosswarp::apple {

using Id = struct ObjectiveCObject*;
using Selector = struct ObjectiveCSelector*;
using Closure = struct ObjectiveCBlock*;
using Integer = std::int64_t;
using UInteger = std::uint64_t;

struct Size {
  UInteger width;
  UInteger height;
  UInteger depth;
};

struct SystemVersion {
  Integer major;
  Integer minor;
  Integer patch;
};

inline constexpr UInteger utf8_encoding = 4;
inline constexpr Integer family_apple_7 = 1007;  ///< The M1's.
inline constexpr Integer family_metal_4 = 5002;
inline constexpr UInteger shared_storage = 0;
inline constexpr UInteger usage_read_write = 1 | 2;
inline constexpr UInteger status_completed = 4;
inline constexpr UInteger status_error = 5;
inline constexpr Integer error_timeout = 2;
inline constexpr Integer error_out_of_memory = 8;
inline constexpr Integer math_safe = 0;
inline constexpr Integer math_relaxed = 1;
inline constexpr Integer math_fast = 2;
inline constexpr Integer functions_fast = 0;
inline constexpr Integer functions_precise = 1;

constexpr UInteger language_version(UInteger major, UInteger minor) { return major << 16 | minor; }

/// The types of function constants. A vector of n components has its scalar's number plus n - 1.
enum DataType : std::uint8_t {
  type_float = 3,
  type_half = 16,
  type_int = 29,
  type_uint = 33,
  type_short = 37,
  type_ushort = 41,
  type_char = 45,
  type_uchar = 49,
  type_bool = 53,
  type_long = 81,
  type_ulong = 85,
  type_bfloat = 121,
};

// X(our name, selector, type without the receiver). The caller owns what `alloc`, `init...` and
// `new...` return; any other object lasts until the autorelease pool ends.
#define CROSSWARP_METAL_METHODS(X)                                                         \
  X(alloc, "alloc", Id())                                                                  \
  X(init, "init", Id())                                                                    \
  X(retain, "retain", Id())                                                                \
  X(release, "release", void())                                                            \
  X(responds_to, "respondsToSelector:", bool(Selector))                                    \
  X(count, "count", UInteger())                                                            \
  X(object_at, "objectAtIndex:", Id(UInteger))                                             \
  X(as_unsigned, "unsignedIntegerValue", UInteger())                                       \
  X(init_string, "initWithCString:encoding:", Id(const char*, UInteger))                   \
  X(characters, "UTF8String", const char*())                                               \
  X(error_code, "code", Integer())                                                         \
  X(error_text, "localizedDescription", Id())                                              \
  X(process_info, "processInfo", Id())                                                     \
  X(is_at_least, "isOperatingSystemAtLeastVersion:", bool(SystemVersion))                  \
  /* The device. */                                                                        \
  X(name, "name", Id())                                                                    \
  X(supports_family, "supportsFamily:", bool(Integer))                                     \
  X(max_shared_bytes, "maxThreadgroupMemoryLength", UInteger())                            \
  X(max_buffer_bytes, "maxBufferLength", UInteger())                                       \
  X(working_set_bytes, "recommendedMaxWorkingSetSize", std::uint64_t())                    \
  X(new_queue, "newCommandQueue", Id())                                                    \
  X(new_buffer, "newBufferWithLength:options:", Id(UInteger, UInteger))                    \
  X(new_buffer_over, "newBufferWithBytesNoCopy:length:options:deallocator:",               \
    Id(const void*, UInteger, UInteger, Closure))                                          \
  X(new_library, "newLibraryWithSource:options:error:", Id(Id, Id, Id*))                   \
  X(new_pipeline, "newComputePipelineStateWithFunction:error:", Id(Id, Id*))               \
  /* Buffers. */                                                                           \
  X(contents, "contents", void*())                                                         \
  X(gpu_address, "gpuAddress", std::uint64_t())                                            \
  /* Compiling. */                                                                         \
  X(set_language_version, "setLanguageVersion:", void(UInteger))                           \
  X(set_fast_math, "setFastMathEnabled:", void(bool))                                      \
  X(set_math_mode, "setMathMode:", void(Integer))                                          \
  X(set_math_functions, "setMathFloatingPointFunctions:", void(Integer))                   \
  X(set_constant, "setConstantValue:type:atIndex:", void(const void*, UInteger, UInteger)) \
  X(new_function, "newFunctionWithName:constantValues:error:", Id(Id, Id, Id*))            \
  X(max_group_size, "maxTotalThreadsPerThreadgroup", UInteger())                           \
  X(warp_size, "threadExecutionWidth", UInteger())                                         \
  X(static_shared_bytes, "staticThreadgroupMemoryLength", UInteger())                      \
  /* Command buffers. */                                                                   \
  X(command_buffer, "commandBuffer", Id())                                                 \
  X(encoder, "computeCommandEncoder", Id())                                                \
  X(commit, "commit", void())                                                              \
  X(wait, "waitUntilCompleted", void())                                                    \
  X(status, "status", UInteger())                                                          \
  X(error, "error", Id())                                                                  \
  /* Encoders. */                                                                          \
  X(set_pipeline, "setComputePipelineState:", void(Id))                                    \
  X(set_buffer, "setBuffer:offset:atIndex:", void(Id, UInteger, UInteger))                 \
  X(set_bytes, "setBytes:length:atIndex:", void(const void*, UInteger, UInteger))          \
  X(set_shared_bytes, "setThreadgroupMemoryLength:atIndex:", void(UInteger, UInteger))     \
  X(use_resource, "useResource:usage:", void(Id, UInteger))                                \
  X(dispatch_groups, "dispatchThreadgroups:threadsPerThreadgroup:", void(Size, Size))      \
  X(dispatch_threads, "dispatchThreads:threadsPerThreadgroup:", void(Size, Size))          \
  X(end_encoding, "endEncoding", void())

}  // namespace crosswarp::apple
