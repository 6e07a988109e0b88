#include "mlxc/fixture.hpp"

namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

// Runs bodies with one input, x, and one output, y.
class MlxKernel : public MlxTest {
 protected:
  ~MlxKernel() override { mlx_fast_metal_kernel_config_free(config); }

  void launch_with(int threads, int output_size, mlx_dtype dtype) {
    mlx_fast_metal_kernel_config_set_grid(config, threads, 1, 1);
    mlx_fast_metal_kernel_config_set_thread_group(config, 64, 1, 1);
    mlx_fast_metal_kernel_config_add_output_arg(config, &output_size, 1, dtype);
  }

  int apply(const char* body, const char* header = "") {
    const mlx_vector_string input_names = mlx_vector_string_new_value("x");
    const mlx_vector_string output_names = mlx_vector_string_new_value("y");
    const mlx_fast_metal_kernel kernel = mlx_fast_metal_kernel_new(
        "test", input_names, output_names, body, header, ensure_row_contiguous, atomic_outputs);
    const mlx_vector_array inputs = mlx_vector_array_new_value(x);
    mlx_vector_array outputs = mlx_vector_array_new();
    const int status = mlx_fast_metal_kernel_apply(&outputs, kernel, inputs, config, stream);
    if (status == 0) mlx_vector_array_get(&y, outputs, 0);
    mlx_vector_array_free(outputs);
    mlx_vector_array_free(inputs);
    mlx_fast_metal_kernel_free(kernel);
    mlx_vector_string_free(output_names);
    mlx_vector_string_free(input_names);
    return status;
  }

  mlx_fast_metal_kernel_config config = mlx_fast_metal_kernel_config_new();
  bool ensure_row_contiguous = true;
  bool atomic_outputs = false;
  mlx_array x = make<int>({1, 2, 3, 4, 5, 6}, {2, 3}, MLX_INT32);
  mlx_array& y = keep();
};

TEST_F(MlxKernel, TakesTemplateArgumentsAHeaderAndAnInitialValue) {
  launch_with(2, 3, MLX_FLOAT32);
  mlx_fast_metal_kernel_config_add_template_arg_dtype(config, "T", MLX_INT16);
  mlx_fast_metal_kernel_config_add_template_arg_int(config, "N", -10);
  mlx_fast_metal_kernel_config_add_template_arg_bool(config, "B", true);
  mlx_fast_metal_kernel_config_set_init_value(config, 0.5);
  ASSERT_EQ(
      apply("uint i = thread_position_in_grid.x; y[i] = twice(x[i]) * N + B * int(sizeof(T));",
            "int twice(int v) { return 2 * v; }"),
      0);
  EXPECT_THAT(values<float>(y), ElementsAre(-18, -38, 0.5));
}

TEST_F(MlxKernel, CopiesAStridedInputOnlyIfAsked) {
  x = call(mlx_transpose, x);
  launch_with(6, 6, MLX_INT32);
  const char* body = "uint i = thread_position_in_grid.x; y[i] = x[i] + 10 * x_strides[1];";
  ASSERT_EQ(apply(body), 0);
  EXPECT_THAT(values<int>(y), ElementsAre(11, 14, 12, 15, 13, 16));
  ensure_row_contiguous = false;
  ASSERT_EQ(apply(body), 0);
  EXPECT_THAT(values<int>(y), ElementsAre(31, 32, 33, 34, 35, 36));
}

TEST_F(MlxKernel, AddsToAtomicOutputs) {
  atomic_outputs = true;
  launch_with(1000, 1, MLX_INT32);
  mlx_fast_metal_kernel_config_set_init_value(config, 0);
  ASSERT_EQ(apply("atomic_fetch_add_explicit(y, x[2], memory_order_relaxed);"), 0);
  EXPECT_THAT(values<int>(y), ElementsAre(3000));
}

TEST_F(MlxKernel, VerbosePrintsTheSource) {
  launch_with(1, 1, MLX_INT32);
  mlx_fast_metal_kernel_config_set_verbose(config, true);
  testing::internal::CaptureStdout();
  EXPECT_EQ(apply("y[0] = 12345;"), 0);
  EXPECT_THAT(testing::internal::GetCapturedStdout(), HasSubstr("y[0] = 12345;"));
}

TEST_F(MlxKernel, CompileErrorReachesTheHandlerAsText) {
  launch_with(1, 1, MLX_INT32);
  EXPECT_THAT(failure(apply("\ny[0] = x[0] %s %n;")), AllOf(HasSubstr(":2:"), HasSubstr("%s %n")));
}

TEST_F(MlxKernel, UnfinishedConfigIsRefused) {
  EXPECT_THAT(failure(apply("")), HasSubstr("call mlx_fast_metal_kernel_config_set_grid"));
  mlx_fast_metal_kernel_config_set_grid(config, 1, 1, 1);
  EXPECT_THAT(failure(apply("")), HasSubstr("set_thread_group"));
  mlx_fast_metal_kernel_config_set_thread_group(config, 1, 1, 1);
  EXPECT_THAT(failure(apply("")), HasSubstr("output"));
  EXPECT_THAT(failure(apply(nullptr)), HasSubstr("source is a null pointer"));
}

TEST_F(MlxKernel, CudaBodyGetsWholeBlocksSharedMemoryAndItsConfig) {
  const mlx_vector_string input_names = mlx_vector_string_new_value("x");
  const mlx_vector_string output_names = mlx_vector_string_new_value("y");
  const mlx_fast_cuda_kernel kernel = mlx_fast_cuda_kernel_new(
      "test", input_names, output_names,
      "extern __shared__ int pair[]; auto i = cg::this_grid().thread_rank();"
      "pair[threadIdx.x] = x[i]; __syncthreads(); y[i] = pair[1 - threadIdx.x] * N + B * "
      "sizeof(T);",
      "", true, 8);
  const mlx_fast_cuda_kernel_config settings = mlx_fast_cuda_kernel_config_new();
  const mlx_vector_array inputs = mlx_vector_array_new_value(x);
  mlx_vector_array outputs = mlx_vector_array_new();
  const auto run = [&] {
    return mlx_fast_cuda_kernel_apply(&outputs, kernel, inputs, settings, stream);
  };
  EXPECT_THAT(failure(run()), HasSubstr("call mlx_fast_cuda_kernel_config_set_grid"));

  const int size = 5;
  mlx_fast_cuda_kernel_config_set_grid(settings, 3, 1, 1);
  mlx_fast_cuda_kernel_config_set_thread_group(settings, 2, 1, 1);
  mlx_fast_cuda_kernel_config_add_output_arg(settings, &size, 1, MLX_INT32);
  mlx_fast_cuda_kernel_config_set_init_value(settings, -1);
  mlx_fast_cuda_kernel_config_add_template_arg_dtype(settings, "T", MLX_BFLOAT16);
  mlx_fast_cuda_kernel_config_add_template_arg_int(settings, "N", 10);
  mlx_fast_cuda_kernel_config_add_template_arg_bool(settings, "B", true);
  ASSERT_EQ(run(), 0);
  mlx_vector_array_get(&y, outputs, 0);
  EXPECT_THAT(values<int>(y), ElementsAre(22, 12, 42, 32, -1));
  bool available = false;
  mlx_cuda_is_available(&available);
  EXPECT_TRUE(available);

  mlx_vector_array_free(outputs);
  mlx_vector_array_free(inputs);
  mlx_fast_cuda_kernel_config_free(settings);
  mlx_fast_cuda_kernel_free(kernel);
  mlx_vector_string_free(output_names);
  mlx_vector_string_free(input_names);
}

}  // namespace
