// Kernels that check their own results. `one` is 1, but the compiler does not know that.
#pragma once

#define CHECKS(name) __global__ void name(int* report, int one)
#define CHECK(...) ((__VA_ARGS__) ? void(report[0] = 1) : void(report[1] = __LINE__))
