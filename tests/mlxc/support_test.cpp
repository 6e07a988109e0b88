// Errors, strings, vectors, devices and streams.
#include "mlxc/fixture.hpp"

namespace {

using testing::HasSubstr;
using MlxSupport = MlxTest;

TEST(MlxErrorDeathTest, DefaultHandlerPrintsAndExits) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(mlx_array_size(mlx_array_empty), testing::ExitedWithCode(255),
              "MLX error: .mlx_array_size. expected a non-empty mlx_array");
}

TEST(MlxError, HandlerDataIsReleasedWhenReplaced) {
  int releases = 0;
  mlx_set_error_handler([](const char*, void*) {}, &releases,
                        [](void* n) { ++*static_cast<int*>(n); });
  EXPECT_EQ(releases, 0);
  mlx_set_error_handler(nullptr, nullptr, nullptr);
  EXPECT_EQ(releases, 1);
}

TEST_F(MlxSupport, ErrorMacroAddsItsPlace) {
  mlx_error("%d%% of %s", 50, "it");
  EXPECT_THAT(take_errors(), testing::StartsWith("50% of it at " __FILE__ ":"));
}

TEST_F(MlxSupport, EmptyHandlesAndNullPointersAreErrors) {
  mlx_array& result = keep();
  const mlx_array one = keep(mlx_array_new_int(1));
  int number = 0;
  const auto is_empty = HasSubstr("expected a non-empty mlx_");
  const auto is_null = HasSubstr("is a null pointer");
  EXPECT_THAT(failure(mlx_array_set(&result, {})), is_empty);
  EXPECT_THAT(failure(mlx_array_eval({})), is_empty);
  EXPECT_THAT(failure(mlx_transpose(&result, one, {})), is_empty);
  EXPECT_THAT(failure(mlx_eval({})), is_empty);
  EXPECT_THAT(failure(mlx_async_eval({})), is_empty);
  EXPECT_THAT(failure(mlx_synchronize({})), is_empty);
  EXPECT_THAT(failure(mlx_vector_int_append_value({}, 1)), is_empty);
  EXPECT_THAT(failure(mlx_device_get_index(&number, {})), is_empty);
  EXPECT_THAT(failure(mlx_fast_metal_kernel_config_set_grid({}, 1, 1, 1)), is_empty);
  EXPECT_THAT(failure(mlx_array_set(nullptr, one)), is_null);
  EXPECT_THAT(failure(mlx_array_item_int32(nullptr, one)), is_null);
  EXPECT_THAT(failure(mlx_array_set_data(&result, nullptr, nullptr, 0, MLX_INT8)), is_null);
  EXPECT_THAT(failure(mlx_metal_is_available(nullptr)), is_null);
  EXPECT_EQ(mlx_string_new_data(nullptr).ctx, nullptr);
  EXPECT_THAT(take_errors(), is_null);
  EXPECT_FALSE(mlx_stream_equal(stream, {}));
  EXPECT_THAT(take_errors(), is_empty);
  EXPECT_EQ(mlx_array_free({}), 0);
}

TEST_F(MlxSupport, StringsAreCopied) {
  const mlx_string original = mlx_string_new_data("é %s");
  mlx_string copy = mlx_string_new();
  mlx_string_set(&copy, original);
  mlx_string_free(original);
  EXPECT_STREQ(mlx_string_data(copy), "é %s");
  mlx_string_free(copy);
}

TEST_F(MlxSupport, VectorChangesAreAllOrNothing) {
  const char* names[] = {"a", "b", nullptr};
  mlx_vector_string vector = mlx_vector_string_new();
  mlx_vector_string_append_data(vector, names, 2);
  mlx_vector_string_append_value(vector, "c");
  EXPECT_THAT(failure(mlx_vector_string_append_data(vector, names, 3)), HasSubstr("null"));
  EXPECT_THAT(failure(mlx_vector_string_set_data(&vector, names, 3)), HasSubstr("null"));
  char* name = nullptr;
  EXPECT_EQ(mlx_vector_string_get(&name, vector, 2), 0);
  EXPECT_STREQ(name, "c");
  EXPECT_THAT(failure(mlx_vector_string_get(&name, vector, 3)),
              HasSubstr("no index 3 in a vector of size 3"));
  mlx_vector_string_set_value(&vector, name);
  EXPECT_EQ(mlx_vector_string_size(vector), 1);
  mlx_vector_string_free(vector);
}

TEST_F(MlxSupport, VectorsKeepTheirArraysAndShapesAlive) {
  const int numbers[] = {2, 9};
  const mlx_array array = mlx_array_new_data(numbers, numbers, 1, MLX_INT32);
  const int* shape = mlx_array_shape(array);
  const mlx_vector_array inner = mlx_vector_array_new_value(array);
  const mlx_vector_vector_array outer = mlx_vector_vector_array_new_data(&inner, 1);
  mlx_array_free(array);
  mlx_vector_array_free(inner);

  mlx_vector_array found = mlx_vector_array_new();
  mlx_array& element = keep();
  mlx_vector_vector_array_get(&found, outer, 0);
  mlx_vector_array_get(&element, found, 0);
  EXPECT_EQ(mlx_eval(found), 0);
  EXPECT_EQ(text(element), "array([2, 9], dtype=int32)");
  EXPECT_EQ(mlx_array_shape(element), shape);
  mlx_vector_array_free(found);
  mlx_vector_vector_array_free(outer);
}

TEST_F(MlxSupport, ThereIsAlwaysAGpuAndItIsTheDefault) {
  bool available = false;
  int count = 0;
  mlx_metal_is_available(&available);
  mlx_device_count(&count, MLX_GPU);
  EXPECT_TRUE(available);
  EXPECT_EQ(count, 1);

  mlx_device device = mlx_device_new();
  mlx_get_default_device(&device);
  EXPECT_EQ(text(device, mlx_device_tostring), "Device(gpu, 0)");
  const mlx_device second = mlx_device_new_type(MLX_GPU, 1);
  mlx_device_is_available(&available, second);
  EXPECT_FALSE(available);
  EXPECT_FALSE(mlx_device_equal(device, second));
  EXPECT_THAT(failure(mlx_set_default_device(second)), HasSubstr("Device(gpu, 1) does not exist"));
  mlx_device_free(second);
  mlx_device_free(device);
}

TEST_F(MlxSupport, NewStreamCanBecomeTheDefault) {
  EXPECT_EQ(text(stream, mlx_stream_tostring), "Stream(Device(gpu, 0), 0)");
  mlx_device device = mlx_device_new();
  mlx_stream_get_device(&device, stream);
  const mlx_stream fresh = mlx_stream_new_device(device);
  EXPECT_FALSE(mlx_stream_equal(fresh, stream));
  mlx_stream found = mlx_stream_new();
  mlx_set_default_stream(fresh);
  mlx_get_default_stream(&found, device);
  EXPECT_TRUE(mlx_stream_equal(found, fresh));
  mlx_set_default_stream(stream);
  mlx_stream_free(found);
  mlx_stream_free(fresh);
  mlx_device_free(device);
}

TEST_F(MlxSupport, DeviceInfoGivesTwoForAMissingFact) {
  const mlx_device device = mlx_device_new_type(MLX_CPU, 0);
  mlx_device_info info = mlx_device_info_new();
  ASSERT_EQ(mlx_device_info_get(&info, device), 0);
  size_t size = 0;
  const char* name = nullptr;
  EXPECT_EQ(mlx_device_info_get_size(&size, info, "memory_size"), 0);
  EXPECT_GT(size, 0);
  EXPECT_EQ(mlx_device_info_get_string(&name, info, "architecture"), 0);
  EXPECT_STREQ(name, "cpu");
  EXPECT_EQ(mlx_device_info_get_size(&size, info, "device_name"), 2);
  EXPECT_EQ(mlx_device_info_get_string(&name, info, "colour"), 2);
  mlx_device_info_free(info);
  mlx_device_free(device);
}

}  // namespace
