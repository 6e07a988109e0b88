// What the front end's own code calls, and Clang's.
#pragma once

#include <cuda/device/all.h>

extern "C" {
// Clang turns `<<<...>>>` into calls of these, which the front end then replaces.
void* cudaGetParameterBuffer(size_t alignment, size_t bytes);
int cudaLaunchDevice(void* kernel, void* buffer, dim3 groups, dim3 group_size, size_t shared_bytes,
                     void* stream);
}

void __cw_failed_body(int failure);

__CW_REFUSED("inline PTX is not supported ('asm'); write the operation in C++, or use an intrinsic")
void __cw_assembly();

inline void __cw_empty_assembly() { __threadfence_block(); }
