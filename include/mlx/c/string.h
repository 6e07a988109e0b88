#ifndef CROSSWARP_MLX_C_STRING_H
#define CROSSWARP_MLX_C_STRING_H

#ifdef __cplusplus
extern "C" {
#endif

typedef struct mlx_string_ {
  void* ctx;
} mlx_string;

/* An empty handle, for another call to fill. */
mlx_string mlx_string_new(void);
mlx_string mlx_string_new_data(const char* str);
int mlx_string_set(mlx_string* str, const mlx_string src);
int mlx_string_free(mlx_string str);

/* Valid until the handle is set or freed. */
const char* mlx_string_data(mlx_string str);

#ifdef __cplusplus
}
#endif

#endif
