#ifndef CROSSWARP_MLX_C_CUDA_H
#define CROSSWARP_MLX_C_CUDA_H

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Gives true: CUDA kernels run on every machine. */
int mlx_cuda_is_available(bool* res);

#ifdef __cplusplus
}
#endif

#endif
