// The expected texts are what MLX 0.32 prints for the same calls.
#include <cmath>
#include <numbers>

#include "mlxc/fixture.hpp"

namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class MlxArray : public MlxTest {
 protected:
  mlx_array counting(const std::vector<int>& shape) {
    int size = 1;
    for (const int length : shape) size *= length;
    return call(mlx_reshape, call(mlx_arange, 0, size, 1, MLX_INT32), shape.data(), shape.size());
  }
};

TEST_F(MlxArray, PrintsEachKindOfNumberAsMlxDoes) {
  EXPECT_EQ(text(keep(mlx_array_new_float(1.5))), "array(1.5, dtype=float32)");
  EXPECT_EQ(text(keep(mlx_array_new_double(std::numbers::pi))), "array(3.14159, dtype=float64)");
  EXPECT_EQ(text(keep(mlx_array_new_bool(true))), "array(true, dtype=bool)");
  EXPECT_EQ(text(make<float>({1e-5, 123456.7, 1234567, -0.0, INFINITY, NAN}, {6}, MLX_FLOAT32)),
            "array([1e-05, 123457, 1.23457e+06, -0, inf, nan], dtype=float32)");
  const mlx_array floats = make<float>({0.1, 1000.3}, {2}, MLX_FLOAT32);
  EXPECT_EQ(text(call(mlx_astype, floats, MLX_FLOAT16)),
            "array([0.0999756, 1000.5], dtype=float16)");
  EXPECT_EQ(text(call(mlx_astype, floats, MLX_BFLOAT16)),
            "array([0.100098, 1000], dtype=bfloat16)");
  EXPECT_EQ(text(make<float>({1, 2, -0.5, -1, 0, -0.0}, {3}, MLX_COMPLEX64)),
            "array([1+2j, -0.5-1j, 0+-0j], dtype=complex64)");
  EXPECT_EQ(text(make<int8_t>({-128, 127}, {2}, MLX_INT8)), "array([-128, 127], dtype=int8)");
  EXPECT_EQ(text(make<uint64_t>({UINT64_MAX}, {1}, MLX_UINT64)),
            "array([18446744073709551615], dtype=uint64)");
}

TEST_F(MlxArray, PrintsLongAndEmptyAxesAsMlxDoes) {
  EXPECT_EQ(text(counting({7})), "array([0, 1, 2, ..., 4, 5, 6], dtype=int32)");
  EXPECT_EQ(text(counting({7, 1, 2})),
            "array([[[0, 1]],\n       [[2, 3]],\n       [[4, 5]],\n       ...,\n"
            "       [[8, 9]],\n       [[10, 11]],\n       [[12, 13]]], dtype=int32)");
  EXPECT_EQ(text(make<float>({}, {0, 3}, MLX_FLOAT32)), "array([], dtype=float32)");
  EXPECT_EQ(text(make<float>({}, {2, 0}, MLX_FLOAT32)), "array([[],\n       []], dtype=float32)");
}

TEST_F(MlxArray, ArangeMatchesMlx) {
  EXPECT_EQ(text(call(mlx_arange, 0, 3, 0.5, MLX_FLOAT32)),
            "array([0, 0.5, 1, 1.5, 2, 2.5], dtype=float32)");
  EXPECT_EQ(text(call(mlx_arange, 0, 1, 0.25, MLX_BFLOAT16)),
            "array([0, 0.25, 0.5, 0.75], dtype=bfloat16)");
  EXPECT_EQ(text(call(mlx_arange, 5, -5, -3, MLX_INT32)), "array([5, 2, -1, -4], dtype=int32)");
  EXPECT_EQ(text(call(mlx_arange, 0.5, 5, 1.7, MLX_INT32)), "array([0, 2, 4], dtype=int32)");
  EXPECT_EQ(text(call(mlx_arange, 3, 0, 1, MLX_INT32)), "array([], dtype=int32)");
  EXPECT_EQ(text(call(mlx_arange, 254, 258, 1, MLX_UINT8)), "array([254, 255, 0, 1], dtype=uint8)");
  EXPECT_EQ(text(call(mlx_arange, 3, 0, -1, MLX_UINT32)), "array([3, 2, 1], dtype=uint32)");
  EXPECT_THAT(refusal(mlx_arange, 0, 1, 0, MLX_FLOAT32), HasSubstr("a step other than 0"));
  EXPECT_THAT(refusal(mlx_arange, 0, 1e30, 1, MLX_FLOAT32), HasSubstr("at most 2147483647"));
  EXPECT_THAT(refusal(mlx_arange, 0, 1, 1, MLX_BOOL), HasSubstr("but got bool"));
}

TEST_F(MlxArray, FillsAndBroadcasts) {
  const int shape[] = {2, 3};
  EXPECT_EQ(values<int16_t>(call(mlx_zeros, shape, 2, MLX_INT16)), std::vector<int16_t>(6, 0));
  EXPECT_EQ(text(call(mlx_ones, shape, 1, MLX_BOOL)), "array([true, true], dtype=bool)");
  EXPECT_EQ(text(call(mlx_ones, nullptr, 0, MLX_COMPLEX64)), "array(1+0j, dtype=complex64)");
  const mlx_array row = make<float>({1.9, -2.9, 3}, {3}, MLX_FLOAT32);
  EXPECT_THAT(values<int>(call(mlx_full, shape, 2, row, MLX_INT32)),
              ElementsAre(1, -2, 3, 1, -2, 3));
  EXPECT_THAT(refusal(mlx_full, shape, 1, row, MLX_INT32),
              HasSubstr("(3) cannot be broadcast to (2)"));
}

TEST_F(MlxArray, TransposeIsAViewThatOutlivesItsSource) {
  mlx_array& array = keep();
  const int shape[] = {2, 3};
  ASSERT_EQ(mlx_array_set_data(&array, std::vector{0, 1, 2, 3, 4, 5}.data(), shape, 2, MLX_INT32),
            0);
  const int* data = mlx_array_data_int32(array);
  ASSERT_EQ(mlx_transpose(&array, array, stream), 0);
  EXPECT_EQ(mlx_array_data_int32(array), data);
  EXPECT_EQ(text(array), "array([[0, 3],\n       [1, 4],\n       [2, 5]], dtype=int32)");
  EXPECT_THAT(std::vector(mlx_array_strides(array), mlx_array_strides(array) + 2),
              ElementsAre(1, 3));
  bool by_row = true;
  bool by_column = false;
  bool dense = false;
  _mlx_array_is_row_contiguous(&by_row, array);
  _mlx_array_is_col_contiguous(&by_column, array);
  _mlx_array_is_contiguous(&dense, array);
  EXPECT_THAT((std::vector{by_row, by_column, dense}), ElementsAre(false, true, true));
  const int flat[] = {-1};
  EXPECT_THAT(values<int>(call(mlx_reshape, array, flat, 1)), ElementsAre(0, 3, 1, 4, 2, 5));
}

TEST_F(MlxArray, TransposeTakesEachAxisOnce) {
  const mlx_array array = counting({1, 2, 3});
  const int axes[] = {2, 0, -2, 1, 1, 3};
  EXPECT_EQ(text(call(mlx_transpose_axes, array, axes, 3)),
            "array([[[0, 3]],\n       [[1, 4]],\n       [[2, 5]]], dtype=int32)");
  EXPECT_THAT(refusal(mlx_transpose_axes, array, axes + 1, 3), HasSubstr("axes once"));
  EXPECT_THAT(refusal(mlx_transpose_axes, array, axes, 4), HasSubstr("axes once"));
  EXPECT_THAT(refusal(mlx_transpose_axes, array, axes + 3, 3), HasSubstr("no axis 3"));
}

TEST_F(MlxArray, ImpossibleShapesAreRefused) {
  for (const std::vector<int>& shape : {std::vector{4, -1}, {-1, -1}, {0, -1}, {-2, -3}, {5, 1}}) {
    EXPECT_THAT(refusal(mlx_reshape, counting({6}), shape.data(), 2), HasSubstr("shape"));
  }
  const int negative[] = {-1};
  const int huge[] = {INT32_MAX, INT32_MAX, INT32_MAX};
  EXPECT_THAT(refusal(mlx_zeros, negative, 1, MLX_INT8), HasSubstr("negative length"));
  EXPECT_THAT(refusal(mlx_zeros, huge, 3, MLX_INT8), HasSubstr("[mlx_zeros]"));
  EXPECT_THAT(refusal(mlx_zeros, huge, 2, MLX_INT8), HasSubstr("[mlx_zeros]"));
  EXPECT_THAT(refusal(mlx_zeros, nullptr, 1, MLX_INT8), HasSubstr("shape is a null pointer"));
  EXPECT_THAT(refusal(mlx_zeros, nullptr, 0, mlx_dtype(15)), HasSubstr("15 is not an mlx_dtype"));
}

TEST_F(MlxArray, DescribesItself) {
  const mlx_array array = call(mlx_astype, counting({2, 3}), MLX_BFLOAT16);
  EXPECT_EQ(mlx_array_dtype(array), MLX_BFLOAT16);
  EXPECT_THAT((std::vector{mlx_array_ndim(array), mlx_array_size(array), mlx_array_itemsize(array),
                           mlx_array_nbytes(array), mlx_dtype_size(MLX_COMPLEX64)}),
              ElementsAre(2, 6, 2, 12, 8));
  EXPECT_EQ(mlx_array_shape(array)[0], 2);
  EXPECT_EQ(mlx_array_dim(array, -1), 3);
  EXPECT_EQ(mlx_array_dim(array, 2), 0);
  EXPECT_THAT(take_errors(), HasSubstr("no axis 2"));
}

TEST_F(MlxArray, ElementsAreReadAsTheirTypeOrAsBits) {
  mlx_array& array = keep(mlx_array_new_int(7));
  ASSERT_EQ(mlx_array_set_float32(&array, 1), 0);
  float number = 0;
  uint32_t bits = 0;
  double wider = 0;
  EXPECT_EQ(mlx_array_item_float32(&number, array), 0);
  EXPECT_EQ(mlx_array_item_uint32(&bits, array), 0);
  EXPECT_EQ(number, 1);
  EXPECT_EQ(bits, 0x3f800000);
  EXPECT_THAT(failure(mlx_array_item_float64(&wider, array)),
              HasSubstr("holds float32, not float64"));
  EXPECT_THAT(failure(mlx_array_item_uint32(&bits, counting({2}))), HasSubstr("1 element"));
  EXPECT_EQ(*mlx_array_data_uint16(call(mlx_astype, array, MLX_FLOAT16)), 0x3c00);
  EXPECT_EQ(mlx_array_data_float32(counting({2})), nullptr);
  EXPECT_THAT(take_errors(), HasSubstr("mlx_astype"));
}

TEST_F(MlxArray, ManagedMemoryIsReleasedOnceByItsLastUser) {
  float data[] = {1, 2};
  const int shape[] = {2, -1};
  int releases = 0;
  const auto release = [](void* count) { ++*static_cast<int*>(count); };
  EXPECT_EQ(mlx_array_new_data_managed_payload(data, shape, 2, MLX_FLOAT32, &releases, release).ctx,
            nullptr);
  EXPECT_THAT(take_errors(), HasSubstr("negative length"));

  const mlx_array array =
      mlx_array_new_data_managed_payload(data, shape, 1, MLX_FLOAT32, &releases, release);
  mlx_array view = mlx_array_new();
  mlx_transpose(&view, array, stream);
  mlx_array_free(array);
  EXPECT_EQ(mlx_array_data_float32(view), data);
  EXPECT_EQ(releases, 0);
  mlx_array_free(view);
  EXPECT_EQ(releases, 1);
}

}  // namespace
