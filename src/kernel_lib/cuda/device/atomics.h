// Atomics. Each is one relaxed instruction, which a back end may merge with its neighbours'.
#pragma once

#include <cuda/device/basics.h>
#include <cuda/device/vector_types.h>

#define __CW_ATOMIC(name, Value, builtin, scope)                                 \
  inline Value name(Value* address, Value operand) {                             \
    return __scoped_atomic_##builtin(address, operand, __ATOMIC_RELAXED, scope); \
  }

#define __CW_ATOMIC_CAS(name, Value, scope)                                                  \
  inline Value name(Value* address, Value expected, Value desired) {                         \
    __scoped_atomic_compare_exchange_n(address, &expected, desired, false, __ATOMIC_RELAXED, \
                                       __ATOMIC_RELAXED, scope);                             \
    return expected;                                                                         \
  }

#define __CW_INTEGER_ATOMICS(suffix, Value, scope)          \
  __CW_ATOMIC(atomicAdd##suffix, Value, fetch_add, scope)   \
  __CW_ATOMIC(atomicSub##suffix, Value, fetch_sub, scope)   \
  __CW_ATOMIC(atomicExch##suffix, Value, exchange_n, scope) \
  __CW_ATOMIC_CAS(atomicCAS##suffix, Value, scope)          \
  __CW_SELECTING_ATOMICS(suffix, Value, scope)

#define __CW_SELECTING_ATOMICS(suffix, Value, scope)      \
  __CW_ATOMIC(atomicMin##suffix, Value, fetch_min, scope) \
  __CW_ATOMIC(atomicMax##suffix, Value, fetch_max, scope) \
  __CW_ATOMIC(atomicAnd##suffix, Value, fetch_and, scope) \
  __CW_ATOMIC(atomicOr##suffix, Value, fetch_or, scope)   \
  __CW_ATOMIC(atomicXor##suffix, Value, fetch_xor, scope)

// Only the overloads that CUDA has: programs define the missing ones, such as atomicMax for float.
// A vector's elements are atomic one by one.
#define __CW_ATOMICS(suffix, scope)                                                       \
  __CW_INTEGER_ATOMICS(suffix, int, scope)                                                \
  __CW_INTEGER_ATOMICS(suffix, unsigned, scope)                                           \
  __CW_SELECTING_ATOMICS(suffix, long long, scope)                                        \
  __CW_SELECTING_ATOMICS(suffix, unsigned long long, scope)                               \
  __CW_ATOMIC(atomicAdd##suffix, unsigned long long, fetch_add, scope)                    \
  __CW_ATOMIC(atomicExch##suffix, unsigned long long, exchange_n, scope)                  \
  __CW_ATOMIC_CAS(atomicCAS##suffix, unsigned long long, scope)                           \
  __CW_ATOMIC_CAS(atomicCAS##suffix, unsigned short, scope)                               \
  __CW_ATOMIC(atomicInc##suffix, unsigned, fetch_uinc, scope)                             \
  __CW_ATOMIC(atomicDec##suffix, unsigned, fetch_udec, scope)                             \
  __CW_ATOMIC(atomicAdd##suffix, float, fetch_add, scope)                                 \
  __CW_ATOMIC(atomicAdd##suffix, double, fetch_add, scope)                                \
  inline float atomicExch##suffix(float* address, float value) {                          \
    return __cw::bit_cast<float>(                                                         \
        atomicExch##suffix(reinterpret_cast<int*>(address), __cw::bit_cast<int>(value))); \
  }                                                                                       \
  inline float2 atomicAdd##suffix(float2* sum, float2 term) {                             \
    return {atomicAdd##suffix(&sum->x, term.x), atomicAdd##suffix(&sum->y, term.y)};      \
  }                                                                                       \
  inline float4 atomicAdd##suffix(float4* sum, float4 term) {                             \
    return {atomicAdd##suffix(&sum->x, term.x), atomicAdd##suffix(&sum->y, term.y),       \
            atomicAdd##suffix(&sum->z, term.z), atomicAdd##suffix(&sum->w, term.w)};      \
  }

__CW_ATOMICS(, __MEMORY_SCOPE_DEVICE)
__CW_ATOMICS(_block, __MEMORY_SCOPE_WRKGRP)
__CW_ATOMICS(_system, __MEMORY_SCOPE_SYSTEM)

#undef __CW_ATOMICS
#undef __CW_SELECTING_ATOMICS
#undef __CW_INTEGER_ATOMICS
#undef __CW_ATOMIC_CAS
#undef __CW_ATOMIC
