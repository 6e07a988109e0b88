#ifndef CROSSWARP_MLX_C_ERROR_H
#define CROSSWARP_MLX_C_ERROR_H

#ifdef __cplusplus
extern "C" {
#endif

typedef void (*mlx_error_handler_func)(const char* msg, void* data);

/* Every failure calls `handler` with `data`. A null handler restores the default, which prints the
 * message and exits. `dtor`, if not null, gets `data` once the handler has been replaced. */
void mlx_set_error_handler(mlx_error_handler_func handler, void* data, void (*dtor)(void*));

/* Sends a printf-style message, with the caller's file and line, to the handler. */
#define mlx_error(...) _mlx_error(__FILE__, __LINE__, __VA_ARGS__)
void _mlx_error(const char* file, const int line, const char* fmt, ...);

#ifdef __cplusplus
}
#endif

#endif
