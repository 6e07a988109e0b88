#ifndef CROSSWARP_MLX_C_METAL_H
#define CROSSWARP_MLX_C_METAL_H

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Gives true: Metal kernels run on every machine. */
int mlx_metal_is_available(bool* res);

#ifdef __cplusplus
}
#endif

#endif
