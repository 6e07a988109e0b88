// Functions of the 64-bit x and y, and of their 32-bit parts a, b and c.
using In = unsigned long long;
using Out = unsigned long long;

#define PREPARE                             \
  const unsigned a = x, b = y, c = x >> 32; \
  bool high, low;

#include "evaluate.cuh"
