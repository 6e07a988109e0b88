#ifndef CROSSWARP_MLX_C_TRANSFORMS_H
#define CROSSWARP_MLX_C_TRANSFORMS_H

#include "mlx/c/vector.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Arrays are computed when they are made, so these only check the handle. */
int mlx_eval(const mlx_vector_array outputs);
int mlx_async_eval(const mlx_vector_array outputs);

#ifdef __cplusplus
}
#endif

#endif
