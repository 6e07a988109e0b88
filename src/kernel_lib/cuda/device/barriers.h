// Barriers and fences.
#pragma once

#include <cuda/device/basics.h>

// In the global namespace itself, the name belongs to one of Clang's built-ins.
inline namespace __cw_barriers {
inline void __syncthreads() { __cw_barrier(); }
}  // namespace __cw_barriers

inline void __syncwarp(unsigned = ~0u) { __cw_warp_barrier(); }

// The count is how much a running total grows, so nobody has to clear it, which would take a third
// barrier.
inline int __syncthreads_count(int predicate) {
  __shared__ unsigned __cw_votes;
  const unsigned before = __cw_votes;
  __cw_barrier();
  __scoped_atomic_fetch_add(&__cw_votes, unsigned(predicate != 0), __ATOMIC_RELAXED,
                            __MEMORY_SCOPE_WRKGRP);
  __cw_barrier();
  return int(__cw_votes - before);
}
inline int __syncthreads_and(int predicate) { return __syncthreads_count(!predicate) == 0; }
inline int __syncthreads_or(int predicate) { return __syncthreads_count(predicate) != 0; }

// Clang drops scopes on this target. This one survives, and the back ends take it for the block.
inline void __threadfence_block() { __atomic_signal_fence(__ATOMIC_SEQ_CST); }
inline void __threadfence() {
  __scoped_atomic_thread_fence(__ATOMIC_SEQ_CST, __MEMORY_SCOPE_DEVICE);
}
inline void __threadfence_system() {
  __scoped_atomic_thread_fence(__ATOMIC_SEQ_CST, __MEMORY_SCOPE_SYSTEM);
}

// CUDA promises a pause of between no time and twice what was asked for.
inline void __nanosleep(unsigned) {}
