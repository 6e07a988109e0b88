// The expected values come from MLX 0.32 on the CPU, with key = mx.random.key(0x123456789abcdef).
#include "mlxc/fixture.hpp"

namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr int large_shape[] = {7, 1429};

class MlxRandom : public MlxTest {
 protected:
  MlxRandom() { mlx_random_key(&key, 0x123456789abcdef); }

  mlx_array number(float value) { return keep(mlx_array_new_float(value)); }

  // 64-bit FNV-1a of the array's bytes.
  static uint64_t digest(mlx_array array) {
    uint64_t hash = 0xcbf29ce484222325;
    for (const uint8_t byte : values<uint8_t>(array)) hash = (hash ^ byte) * 0x100000001b3;
    return hash;
  }

  mlx_array& key = keep();
};

TEST_F(MlxRandom, KeysSplitAsInMlx) {
  EXPECT_THAT(values<uint32_t>(key), ElementsAre(19088743, 2309737967));
  EXPECT_THAT(values<uint32_t>(call(mlx_random_split_num, key, 3)),
              ElementsAre(3043370449, 3395744997, 621157130, 2822687661, 3150863369, 594033307));
  mlx_array& second = keep();
  ASSERT_EQ(mlx_random_split(&key, &second, key, stream), 0);
  EXPECT_THAT(values<uint32_t>(key), ElementsAre(1004234386, 389260997));
  EXPECT_THAT(values<uint32_t>(second), ElementsAre(1809863715, 1424360457));
}

TEST_F(MlxRandom, NarrowBitsAreTheBytesOfTheSameWords) {
  const mlx_array words =
      make<uint32_t>({1004234386, 389260997, 1809863715, 1424360457}, {4}, MLX_UINT32);
  for (const auto& [width, count] : {std::pair{4, 4}, {2, 7}, {1, 13}}) {
    const mlx_array bits = call(mlx_random_bits, &count, 1, width, key);
    std::vector<uint8_t> expected = values<uint8_t>(words);
    expected.resize(width * count);
    EXPECT_EQ(mlx_array_itemsize(bits), width);
    EXPECT_EQ(values<uint8_t>(bits), expected);
  }
}

TEST_F(MlxRandom, UniformEqualsMlxBitForBit) {
  const auto sample = [&](mlx_dtype dtype) {
    return digest(call(mlx_random_uniform, number(-1.3), number(2.7), large_shape, 2, dtype, key));
  };
  EXPECT_EQ(sample(MLX_FLOAT32), 0x8c22076fdd6506af);
  EXPECT_EQ(sample(MLX_FLOAT16), 0x894a3528286d9c1f);
  EXPECT_EQ(sample(MLX_BFLOAT16), 0xc176709a7db501c5);
  EXPECT_THAT(
      values<float>(call(mlx_random_uniform, number(0), number(1), nullptr, 0, MLX_FLOAT32, key)),
      ElementsAre(0x1.362124p-2));
}

TEST_F(MlxRandom, UniformBroadcastsItsBounds) {
  const int shape[] = {2, 3};
  const mlx_array low = make<int>({0, 10, 100}, {3}, MLX_INT32);
  const mlx_array high = make<float>({200, 1000}, {2, 1}, MLX_FLOAT32);
  EXPECT_THAT(values<float>(call(mlx_random_uniform, low, high, shape, 2, MLX_FLOAT32, key)),
              ElementsAre(141.71798706F, 160.22036743F, 114.46244049F, 657.20819092F, 736.28137207F,
                          224.47824097F));
  EXPECT_THAT(refusal(mlx_random_uniform, low, high, shape, 1, MLX_FLOAT32, key),
              HasSubstr("cannot be broadcast"));
}

TEST_F(MlxRandom, NormalEqualsMlxBitForBit) {
  const struct {
    mlx_dtype dtype;
    uint64_t standard;
    uint64_t shifted;
  } cases[] = {{MLX_FLOAT32, 0x4e234ea099872f4a, 0x78a073ad7810d054},
               {MLX_FLOAT16, 0xefdffd5246c988e0, 0xddf3871f48ea4ce6},
               {MLX_BFLOAT16, 0x70fb8ea0d36231ed, 0xf90ed75b20b03b0e},
               {MLX_FLOAT64, 0xffc7f0b49bf30f52, 0xba62c08e37939ce9},
               {MLX_COMPLEX64, 0x495e96ddb71fc0f, 0xeedd56fa369269f2}};
  for (const auto& [dtype, standard, shifted] : cases) {
    EXPECT_EQ(digest(call(mlx_random_normal, large_shape, 2, dtype, 0, 1, key)), standard) << dtype;
    EXPECT_EQ(digest(call(mlx_random_normal, large_shape, 2, dtype, -1.3F, 2.7F, key)), shifted)
        << dtype;
  }
}

TEST_F(MlxRandom, SeedRestartsMlxsSequenceOfKeys) {
  const int lengths[] = {3, 2};
  mlx_random_seed(42);
  EXPECT_THAT(
      values<float>(call(mlx_random_normal, lengths, 1, MLX_FLOAT32, 0, 1, mlx_array_empty)),
      ElementsAre(-0.56755006313F, 0.28439185023F, -0.93206042051F));
  EXPECT_THAT(values<float>(call(mlx_random_uniform, number(0), number(1), lengths + 1, 1,
                                 MLX_FLOAT32, mlx_array_empty)),
              ElementsAre(0.53710395098F, 0.10409865528F));
}

TEST_F(MlxRandom, WrongKeysAndTypesAreRefused) {
  EXPECT_THAT(refusal(mlx_random_bits, nullptr, 0, 4, number(1)), HasSubstr("mlx_random_key"));
  EXPECT_THAT(refusal(mlx_random_bits, nullptr, 0, 32, key), HasSubstr("1, 2 or 4 bytes"));
  EXPECT_THAT(refusal(mlx_random_normal, nullptr, 0, MLX_INT32, 0, 1, key), HasSubstr("int32"));
  EXPECT_THAT(refusal(mlx_random_uniform, number(0), number(1), nullptr, 0, MLX_FLOAT64, key),
              HasSubstr("float64"));
  EXPECT_THAT(refusal(mlx_random_split_num, key, -1), HasSubstr("negative"));
}

}  // namespace
