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
CROSSWARP_MLXC_HANDLE(mlx_fast_cuda_kernel_config, KernelConfig);
CROSSWARP_MLXC_HANDLE(mlx_fast_cuda_kernel, BodyKernel);

namespace {

void add_output(KernelConfig& config, const int* shape, size_t size, mlx_dtype dtype) {
  const Dtype checked_dtype = to_dtype(dtype);
  config.call.output_shapes.push_back(to_shape(shape, size));
  config.call.output_dtypes.push_back(checked_dtype);
}

void set_grid(KernelConfig& config, Size3 grid) {
  config.call.grid = grid;
  config.has_grid = true;
}

void set_thread_group(KernelConfig& config, Size3 size) {
  config.call.threadgroup = size;
  config.has_thread_group = true;
}

void add_template_argument(KernelConfig& config, const char* name, TemplateArgument value) {
  config.call.template_arguments.emplace_back(text_of(name, "name"), value);
}

BodyKernelOptions options_of(const char* name, mlx_vector_string input_names,
                             mlx_vector_string output_names, const char* source, const char* header,
                             bool ensure_row_contiguous) {
  BodyKernelOptions options{.ensure_row_contiguous = ensure_row_contiguous};
  options.name = text_of(name, "name");
  options.input_names = value_of(input_names, "input_names");
  options.output_names = value_of(output_names, "output_names");
  options.source = text_of(source, "source");
  options.header = text_of(header, "header");
  return options;
}

template <class Kernel, class Config>
std::vector<ArrayValue> apply_kernel(Kernel handle, mlx_vector_array inputs, Config config,
                                     mlx_stream stream) {
  const BodyKernel& kernel = value_of(handle, "the kernel");
  const KernelConfig& settings = value_of(config, "config");
  if (!settings.has_grid || !settings.has_thread_group) {
    throw LaunchError(fmt::format("the config has no {0}; call {1}_set_{0}",
                                  settings.has_grid ? "thread_group" : "grid",
                                  HandleTraits<Config>::name));
  }
  BodyCall call = settings.call;
  for (const ArrayValue& input : value_of(inputs, "inputs")) call.inputs.push_back(input.array());
  call.device = crosswarp_name(value_of(stream, "stream").device);
  const std::vector<Array> results = kernel(call);
  return {results.begin(), results.end()};
}

}  // namespace
}  // namespace crosswarp::mlxc

using namespace crosswarp;
using namespace crosswarp::mlxc;

// Runs a statement on `config`, the value of the handle `cls`.
#define CONFIGURE(...)                                  \
  return status_of(__func__, [&] {                      \
    KernelConfig& config = value_of(cls, "the config"); \
    __VA_ARGS__;                                        \
  })

// The functions that are alike for both languages.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and parts of names.
#define KERNEL_FUNCTIONS(Kernel, Config)                                                           \
  Config Config##_new() {                                                                          \
    return create<Config>(__func__, [] { return KernelConfig(); });                                \
  }                                                                                                \
  void Config##_free(Config cls) { free_handle(cls); }                                             \
  int Config##_add_output_arg(Config cls, const int* shape, size_t size, mlx_dtype dtype) {        \
    CONFIGURE(add_output(config, shape, size, dtype));                                             \
  }                                                                                                \
  int Config##_set_grid(Config cls, int grid1, int grid2, int grid3) {                             \
    CONFIGURE(set_grid(config, {grid1, grid2, grid3}));                                            \
  }                                                                                                \
  int Config##_set_thread_group(Config cls, int thread1, int thread2, int thread3) {               \
    CONFIGURE(set_thread_group(config, {thread1, thread2, thread3}));                              \
  }                                                                                                \
  int Config##_set_init_value(Config cls, float value) {                                           \
    CONFIGURE(config.call.init_value = value);                                                     \
  }                                                                                                \
  int Config##_set_verbose(Config cls, bool verbose) { CONFIGURE(config.call.verbose = verbose); } \
  int Config##_add_template_arg_dtype(Config cls, const char* name, mlx_dtype dtype) {             \
    CONFIGURE(add_template_argument(config, name, to_dtype(dtype)));                               \
  }                                                                                                \
  int Config##_add_template_arg_int(Config cls, const char* name, int value) {                     \
    CONFIGURE(add_template_argument(config, name, value));                                         \
  }                                                                                                \
  int Config##_add_template_arg_bool(Config cls, const char* name, bool value) {                   \
    CONFIGURE(add_template_argument(config, name, value));                                         \
  }                                                                                                \
  void Kernel##_free(Kernel cls) { free_handle(cls); }                                             \
  int Kernel##_apply(mlx_vector_array* outputs, Kernel cls, const mlx_vector_array inputs,         \
                     const Config config, const mlx_stream stream) {                               \
    return store(__func__, outputs, [&] { return apply_kernel(cls, inputs, config, stream); });    \
  }
// NOLINTEND(bugprone-macro-parentheses)

KERNEL_FUNCTIONS(mlx_fast_metal_kernel, mlx_fast_metal_kernel_config)
KERNEL_FUNCTIONS(mlx_fast_cuda_kernel, mlx_fast_cuda_kernel_config)

mlx_fast_metal_kernel mlx_fast_metal_kernel_new(const char* name,
                                                const mlx_vector_string input_names,
                                                const mlx_vector_string output_names,
                                                const char* source, const char* header,
                                                bool ensure_row_contiguous, bool atomic_outputs) {
  return create<mlx_fast_metal_kernel>(__func__, [&] {
    BodyKernelOptions options =
        options_of(name, input_names, output_names, source, header, ensure_row_contiguous);
    options.atomic_outputs = atomic_outputs;
    return metal_kernel(std::move(options));
  });
}

mlx_fast_cuda_kernel mlx_fast_cuda_kernel_new(const char* name, const mlx_vector_string input_names,
                                              const mlx_vector_string output_names,
                                              const char* source, const char* header,
                                              bool ensure_row_contiguous, int shared_memory) {
  return create<mlx_fast_cuda_kernel>(__func__, [&] {
    BodyKernelOptions options =
        options_of(name, input_names, output_names, source, header, ensure_row_contiguous);
    options.shared_memory = shared_memory;
    return cuda_kernel(std::move(options));
  });
}
