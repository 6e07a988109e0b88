#pragma once

#include <cuda/device/basics.h>
#include <cuda/runtime/errors.h>

typedef struct CUstream_st* cudaStream_t;
typedef struct CUevent_st* cudaEvent_t;

#define cudaStreamDefault 0
#define cudaStreamNonBlocking 1
#define cudaStreamLegacy ((cudaStream_t)1)
#define cudaStreamPerThread ((cudaStream_t)2)
#define cudaStreamTailLaunch ((cudaStream_t)3)
#define cudaStreamFireAndForget ((cudaStream_t)4)
#define cudaEventDefault 0
#define cudaEventDisableTiming 2

inline cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned) {
  *stream = (cudaStream_t)__cw_new_stream();
  return cudaSuccess;
}
inline cudaError_t cudaStreamCreate(cudaStream_t* stream) {
  return cudaStreamCreateWithFlags(stream, cudaStreamNonBlocking);
}

// A stream is only a number, and its launches still run.
inline cudaError_t cudaStreamDestroy(cudaStream_t) { return cudaSuccess; }

#define __CW_NO_WAITING                                                              \
  __CW_REFUSED(                                                                      \
      "a kernel cannot wait for the kernels that it launches; launch the work that " \
      "follows them into cudaStreamTailLaunch")
__CW_NO_WAITING cudaError_t cudaDeviceSynchronize();
__CW_NO_WAITING cudaError_t cudaStreamSynchronize(cudaStream_t);
#undef __CW_NO_WAITING

#define __CW_NO_EVENTS \
  __CW_REFUSED("events are not supported in a kernel; use one stream, or cudaStreamTailLaunch")
__CW_NO_EVENTS cudaError_t cudaEventCreateWithFlags(cudaEvent_t*, unsigned);
__CW_NO_EVENTS cudaError_t cudaEventRecord(cudaEvent_t, cudaStream_t = 0);
__CW_NO_EVENTS cudaError_t cudaEventDestroy(cudaEvent_t);
__CW_NO_EVENTS cudaError_t cudaStreamWaitEvent(cudaStream_t, cudaEvent_t, unsigned = 0);
#undef __CW_NO_EVENTS
