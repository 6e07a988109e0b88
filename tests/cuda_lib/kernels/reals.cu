// Functions of x and y, whose type is REAL. C(name) is the C name of a function for that type.
#include <cuComplex.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <math_constants.h>

#ifndef RESULT
#define RESULT double
#endif

using In = REAL;
using Out = RESULT;

#define JOIN(a, b) a##b
#define WITH_SUFFIX(name, suffix) JOIN(name, suffix)
#define C(name) WITH_SUFFIX(name, SUFFIX)

// `h` and `g` are x and y as the 16-bit type NARROW, and `pair` holds both.
#ifdef NARROW
#define PREPARE              \
  const NARROW h = x, g = y; \
  const WITH_SUFFIX(NARROW, 2) pair(h, g), swapped = __lowhigh2highlow(pair);
#else
#define PREPARE \
  In other[2];  \
  int number;
#define bits (__double_as_longlong(x) >> (__double2loint(y) & 63))
#endif

#include "evaluate.cuh"
