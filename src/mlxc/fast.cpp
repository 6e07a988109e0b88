#include <fmt/format.h>

#include "crosswarp/body_kernel.hpp"
#include "mlxc/array_value.hpp"
#include "mlxc/device.hpp"

namespace crosswarp::mlxc {

struct KernelConfig {
  BodyCall call;
  bool has_grid = false;
  bool has_thread_group = false;
};

CROSSWARP_MLXC_HANDLE(mlx_fast_metal_kernel_config, KernelConfig);
CROSSWARP_MLXC_HANDLE(mlx_fast_metal_kernel, BodyKernel);

namespace {

template <class Change>
int configure(const char* function, mlx_fast_metal_kernel_config cls, Change change) {
  return status_of(function, [&] { change(value_of(cls, "the config")); });
}

void add_template_argument(KernelConfig& config, const char* name, TemplateArgument value) {
  config.call.template_arguments.emplace_back(text_of(name, "name"), value);
}

void require_set(bool is_set, std::string_view what) {
  if (is_set) return;
  throw LaunchError(
      fmt::format("the config has no {0}; call mlx_fast_metal_kernel_config_set_{0}", what));
}

}  // namespace
}  // namespace crosswarp::mlxc

using namespace crosswarp;
using namespace crosswarp::mlxc;

mlx_fast_metal_kernel_config mlx_fast_metal_kernel_config_new() {
  return create<mlx_fast_metal_kernel_config>(__func__, [] { return KernelConfig(); });
}

void mlx_fast_metal_kernel_config_free(mlx_fast_metal_kernel_config cls) { free_handle(cls); }

int mlx_fast_metal_kernel_config_add_output_arg(mlx_fast_metal_kernel_config cls, const int* shape,
                                                size_t size, mlx_dtype dtype) {
  return configure(__func__, cls, [&](KernelConfig& config) {
    const Dtype checked_dtype = to_dtype(dtype);
    config.call.output_shapes.push_back(to_shape(shape, size));
    config.call.output_dtypes.push_back(checked_dtype);
  });
}

int mlx_fast_metal_kernel_config_set_grid(mlx_fast_metal_kernel_config cls, int grid1, int grid2,
                                          int grid3) {
  return configure(__func__, cls, [&](KernelConfig& config) {
    config.call.grid = {grid1, grid2, grid3};
    config.has_grid = true;
  });
}

int mlx_fast_metal_kernel_config_set_thread_group(mlx_fast_metal_kernel_config cls, int thread1,
                                                  int thread2, int thread3) {
  return configure(__func__, cls, [&](KernelConfig& config) {
    config.call.threadgroup = {thread1, thread2, thread3};
    config.has_thread_group = true;
  });
}

int mlx_fast_metal_kernel_config_set_init_value(mlx_fast_metal_kernel_config cls, float value) {
  return configure(__func__, cls, [&](KernelConfig& config) { config.call.init_value = value; });
}

int mlx_fast_metal_kernel_config_set_verbose(mlx_fast_metal_kernel_config cls, bool verbose) {
  return configure(__func__, cls, [&](KernelConfig& config) { config.call.verbose = verbose; });
}

int mlx_fast_metal_kernel_config_add_template_arg_dtype(mlx_fast_metal_kernel_config cls,
                                                        const char* name, mlx_dtype dtype) {
  return configure(__func__, cls, [&](KernelConfig& config) {
    add_template_argument(config, name, to_dtype(dtype));
  });
}

int mlx_fast_metal_kernel_config_add_template_arg_int(mlx_fast_metal_kernel_config cls,
                                                      const char* name, int value) {
  return configure(__func__, cls,
                   [&](KernelConfig& config) { add_template_argument(config, name, value); });
}

int mlx_fast_metal_kernel_config_add_template_arg_bool(mlx_fast_metal_kernel_config cls,
                                                       const char* name, bool value) {
  return configure(__func__, cls,
                   [&](KernelConfig& config) { add_template_argument(config, name, value); });
}

mlx_fast_metal_kernel mlx_fast_metal_kernel_new(const char* name,
                                                const mlx_vector_string input_names,
                                                const mlx_vector_string output_names,
                                                const char* source, const char* header,
                                                bool ensure_row_contiguous, bool atomic_outputs) {
  return create<mlx_fast_metal_kernel>(__func__, [&] {
    BodyKernelOptions options{.ensure_row_contiguous = ensure_row_contiguous,
                              .atomic_outputs = atomic_outputs};
    options.name = text_of(name, "name");
    options.input_names = value_of(input_names, "input_names");
    options.output_names = value_of(output_names, "output_names");
    options.source = text_of(source, "source");
    options.header = text_of(header, "header");
    return metal_kernel(std::move(options));
  });
}

void mlx_fast_metal_kernel_free(mlx_fast_metal_kernel cls) { free_handle(cls); }

int mlx_fast_metal_kernel_apply(mlx_vector_array* outputs, mlx_fast_metal_kernel cls,
                                const mlx_vector_array inputs,
                                const mlx_fast_metal_kernel_config config,
                                const mlx_stream stream) {
  return store(__func__, outputs, [&] {
    const BodyKernel& kernel = value_of(cls, "the kernel");
    const KernelConfig& settings = value_of(config, "config");
    require_set(settings.has_grid, "grid");
    require_set(settings.has_thread_group, "thread_group");
    BodyCall call = settings.call;
    for (const ArrayValue& input : value_of(inputs, "inputs")) call.inputs.push_back(input.array());
    call.device = crosswarp_name(value_of(stream, "stream").device);
    const std::vector<Array> results = kernel(call);
    return std::vector<ArrayValue>(results.begin(), results.end());
  });
}
