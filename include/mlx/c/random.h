#ifndef CROSSWARP_MLX_C_RANDOM_H
#define CROSSWARP_MLX_C_RANDOM_H

#include <stddef.h>
#include <stdint.h>

#include "mlx/c/array.h"
#include "mlx/c/stream.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A key is two uint32 values, and gives the numbers that it gives in MLX. */
int mlx_random_key(mlx_array* res, uint64_t seed);
int mlx_random_split(mlx_array* res_0, mlx_array* res_1, const mlx_array key, const mlx_stream s);
int mlx_random_split_num(mlx_array* res, const mlx_array key, int num, const mlx_stream s);

/* Restarts the calling thread's sequence of keys, which the functions below draw from when `key`
 * is mlx_array_empty. */
int mlx_random_seed(uint64_t seed);

/* `width` is in bytes: 1, 2 or 4. */
int mlx_random_bits(mlx_array* res, const int* shape, size_t shape_num, int width,
                    const mlx_array key, const mlx_stream s);
int mlx_random_uniform(mlx_array* res, const mlx_array low, const mlx_array high, const int* shape,
                       size_t shape_num, mlx_dtype dtype, const mlx_array key, const mlx_stream s);
int mlx_random_normal(mlx_array* res, const int* shape, size_t shape_num, mlx_dtype dtype,
                      float loc, float scale, const mlx_array key, const mlx_stream s);

#ifdef __cplusplus
}
#endif

#endif
