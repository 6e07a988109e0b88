/* An MLX-style kernel body, run through the mlx-c interface. */
#include <stdio.h>

#include "mlx/c/mlx.h"

static const char* const body =
    "uint i = thread_position_in_grid.x;\n"
    "y[i] = exp(T(x[i]));\n";

int main(void) {
  const float values[] = {-1, 0, 1, 2, 3, 4};
  const int shape[] = {2, 3};
  mlx_array x = mlx_array_new_data(values, shape, 2, MLX_FLOAT32);

  mlx_vector_string input_names = mlx_vector_string_new_value("x");
  mlx_vector_string output_names = mlx_vector_string_new_value("y");
  mlx_fast_metal_kernel kernel =
      mlx_fast_metal_kernel_new("exp_body", input_names, output_names, body, "", true, false);

  mlx_fast_metal_kernel_config config = mlx_fast_metal_kernel_config_new();
  mlx_fast_metal_kernel_config_add_template_arg_dtype(config, "T", MLX_FLOAT32);
  mlx_fast_metal_kernel_config_add_output_arg(config, shape, 2, MLX_FLOAT32);
  mlx_fast_metal_kernel_config_set_grid(config, 6, 1, 1);
  mlx_fast_metal_kernel_config_set_thread_group(config, 256, 1, 1);

  /* The default error handler prints and exits, so no status needs checking. */
  mlx_stream stream = mlx_default_gpu_stream_new();
  mlx_vector_array inputs = mlx_vector_array_new_value(x);
  mlx_vector_array outputs = mlx_vector_array_new();
  mlx_fast_metal_kernel_apply(&outputs, kernel, inputs, config, stream);

  mlx_array y = mlx_array_new();
  mlx_string text = mlx_string_new();
  mlx_vector_array_get(&y, outputs, 0);
  mlx_array_tostring(&text, y);
  puts(mlx_string_data(text));

  mlx_string_free(text);
  mlx_array_free(y);
  mlx_vector_array_free(outputs);
  mlx_vector_array_free(inputs);
  mlx_stream_free(stream);
  mlx_fast_metal_kernel_config_free(config);
  mlx_fast_metal_kernel_free(kernel);
  mlx_vector_string_free(output_names);
  mlx_vector_string_free(input_names);
  mlx_array_free(x);
  return 0;
}
