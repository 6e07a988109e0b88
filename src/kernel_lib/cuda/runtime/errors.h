#pragma once

#include <intrinsics.h>

// NAME, number, description. Kernels see only the first three; the others are for comparing.
#define __CW_ERRORS(X)                                                        \
  X(cudaSuccess, 0, "no error")                                               \
  X(cudaErrorInvalidValue, 1, "invalid argument")                             \
  X(cudaErrorInvalidConfiguration, 9, "invalid configuration argument")       \
  X(cudaErrorMemoryAllocation, 2, "out of memory")                            \
  X(cudaErrorLaunchMaxDepthExceeded, 65, "launches are nested too deeply")    \
  X(cudaErrorSyncDepthExceeded, 68, "a wait is nested too deeply")            \
  X(cudaErrorInvalidDeviceFunction, 98, "no such kernel")                     \
  X(cudaErrorLaunchPendingCountExceeded, 69, "too many launches are pending") \
  X(cudaErrorInvalidDevice, 101, "no such device")                            \
  X(cudaErrorNotReady, 600, "not ready")                                      \
  X(cudaErrorLaunchOutOfResources, 701, "the launch needs too much")          \
  X(cudaErrorAssert, 710, "an assertion failed")                              \
  X(cudaErrorLaunchFailure, 719, "the launch failed")                         \
  X(cudaErrorUnknown, 999, "unknown error")

enum cudaError : int {
#define __CW_ERROR(name, number, description) name = number,
  __CW_ERRORS(__CW_ERROR)
#undef __CW_ERROR
};
typedef cudaError cudaError_t;

inline const char* cudaGetErrorName(cudaError_t error) {
#define __CW_ERROR(name, number, description) \
  if (error == name) return #name;
  __CW_ERRORS(__CW_ERROR)
#undef __CW_ERROR
  return "cudaErrorUnknown";
}

inline const char* cudaGetErrorString(cudaError_t error) {
#define __CW_ERROR(name, number, description) \
  if (error == name) return description;
  __CW_ERRORS(__CW_ERROR)
#undef __CW_ERROR
  return "unknown error";
}
#undef __CW_ERRORS

inline cudaError_t cudaGetLastError() { return cudaError_t(__cw_last_error(1)); }
inline cudaError_t cudaPeekAtLastError() { return cudaError_t(__cw_last_error(0)); }
