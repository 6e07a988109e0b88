#ifndef CROSSWARP_MLX_C_HALF_H
#define CROSSWARP_MLX_C_HALF_H

/* As in mlx-c, the 16-bit float types exist on ARM only. Elsewhere, read their bits with
 * mlx_array_data_uint16, or convert with mlx_astype. */
#ifdef __aarch64__
#define HAS_FLOAT16
#define HAS_BFLOAT16
typedef __fp16 float16_t;
typedef __bf16 bfloat16_t;
#endif

#endif
