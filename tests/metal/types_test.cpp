#include <cmath>

#include "metal/evaluate.hpp"

namespace crosswarp::test {
namespace {

TEST(Scalars, LiteralsHaveMetalsTypes) {
  EXPECT_EQ(evaluate(R"(
    static_assert(is_same_v<decltype(1.0), float> && is_same_v<decltype(1e3), float>);
    static_assert(is_same_v<decltype(0x1.fp1), float> && is_same_v<decltype(0xbf), int>);
    static_assert(is_same_v<decltype(1.0h), half> && is_same_v<decltype(2.5bf), bfloat>);
    put(0.1); put(0.1h); put(0.1bf); put(0xbf); put(0x1.fp1); put(2h); put(M_PI_F);)"),
            (Floats{0.1F, 0x1.998p-4F, 0x1.9ap-4F, 191, 3.875F, 2, 3.14159265F}));
}

TEST(Scalars, HalfAndBfloatRoundAtEachOperation) {
  // 2049 is not a half, and 257 is not a bfloat; ties go to the even neighbour.
  EXPECT_EQ(evaluate(R"(
    half h = in[32] * 64, one = in[1];
    bfloat b = in[16] * 16, unit = in[1];
    constexpr half folded = 1.5h + 1;
    put(h + one + one); put(b + unit + unit); put(folded);)"),
            (Floats{2048, 256, 2.5}));
}

TEST(Scalars, HalfAndBfloatCastToEachOther) {
  EXPECT_EQ(evaluate("half h = 257 + in[2]; bfloat b = in[3];"
                     "put(bfloat(h)); put((half)b); put(to<half>(b)); put(to<int>(in[5]));"
                     "put(half2(bfloat2(b)));",
                     "template <class T, class U> T to(U x) { return static_cast<T>(x); }"),
            (Floats{260, 3, 3, 5, 3, 3}));
}

TEST(Scalars, ConstantArithmeticIsDefinedAsAtRunTime) {
  EXPECT_EQ(evaluate(R"(
    const uint folded = 1u << 33;
    put(1u << 33); put(folded); put(global); put(shifted<34>()); put(1u << uint(in[33]));
    put(-64 >> 35); put(1ul << 65); put(INT_MIN / -1); put(INT_MIN % -1);
    put(7 / 0 == int(in[7]) / int(in[0])); put(7 % 0 == int(in[7]) % int(in[0]));
    put(int(NAN)); put(uint(-1.0f)); put(INT_MAX + int(in[1]) < 0);)",
                     "constant uint global = 1u << 35;"
                     "template <int N> uint shifted() { return 1u << N; }"),
            (Floats{2, 2, 8, 4, 2, -8, 2, -0x1p31F, 0, 1, 1, 0, 0, 1}));
}

TEST(Scalars, LimitsAreThoseOfTheFormats) {
  EXPECT_EQ(evaluate(R"(
    using H = numeric_limits<half>; using B = numeric_limits<bfloat>;
    put(H::max()); put(H::min()); put(H::epsilon()); put(H::denorm_min()); put(H::infinity());
    put(B::lowest()); put(B::epsilon()); put(numeric_limits<float>::min());
    put(numeric_limits<char>::min()); put(numeric_limits<ushort>::max());
    put(numeric_limits<long>::min()); put(numeric_limits<float>::max_exponent10);)"),
            (Floats{65504, 0x1p-14F, 0x1p-10F, 0x1p-24F, INFINITY, -0x1.fep127F, 0x1p-7F, 0x1p-126F,
                    -128, 65535, -0x1p63F, 38}));
}

TEST(Vectors, HaveMetalsLayout) {
  EXPECT_EQ(evaluate("put(sizeof(float3)); put(alignof(float3)); put(sizeof(packed_float3));"
                     "put(alignof(packed_half4)); put(sizeof(bool4)); put(sizeof(half3x3));"
                     "put(((device packed_float3*)in)[1]); put(((device float3*)in)[1]);"),
            (Floats{16, 16, 12, 2, 4, 24, 3, 4, 5, 4, 5, 6}));
}

TEST(Vectors, AreBuiltAndConvertedByValue) {
  EXPECT_EQ(evaluate(R"(
    using Alias = int4;
    float4 v(in[1], half2(2.5h, 3), 4);
    uint4 partial = {7, 8};
    put(v); put(Alias(v)); put(static_cast<uchar2>(float2(9.9f))); put(partial); put(float2());
    put(as_type<uchar4>(0x04030201u)); put(as_type<uint>(half2(0, 0x1p-24h)));)"),
            (Floats{1, 2.5, 3, 4, 1, 2, 3, 4, 9, 9, 7, 8, 0, 0, 0, 0, 1, 2, 3, 4, 65536}));
}

TEST(Vectors, OperatorsWorkByComponent) {
  EXPECT_EQ(evaluate(R"(
    int2 a(in[7], -in[9]);
    packed_float2 p(1, 2);
    put(a / 2); put(10 - a); put(a % int2(4, 5)); put(a > 0); put(!(a > 0) || false);
    put(uchar2(1, 129) << 9); put(a >> uint2(1)); put(~a); put(a++); put(a); put(p * float2(3) + p);)"),
            (Floats{3, -4, 3, 19, 3, -4, 1, 0, 0, 1, 2, 2, 3, -5, -8, 8, 7, -9, 8, -8, 4, 8}));
}

TEST(Vectors, SwizzlesReadAndWriteInEveryAddressSpace) {
  EXPECT_EQ(evaluate(R"(
    device float4* v = (device float4*)in;
    threadgroup float4 shared[2];
    shared[1] = ((constant float4*)fixed)[1].wzyx;
    shared[1].xz += 10;
    v[0].wx = v[0].xw;
    v[0].g = 20;
    v[0][2] *= 3;
    put(shared[1]); put(v[0].rgba); put(v[1].xxy.zy);)"),
            (Floats{17, 6, 15, 4, 3, 20, 6, 0, 5, 4}));
}

TEST(Vectors, ConditionalChoosesAcrossAddressSpaces) {
  EXPECT_EQ(evaluate(R"(
    const device float2* v = (device float2*)in;
    constant float2* c = (constant float2*)fixed;
    for (int i = 0; i < 2; ++i) put(in[i] ? v[1] : float2(9));
    put(in[0] ? v[1] : in[1] ? c[2] : v[3]);
    packed_float2 packed(6, 7);
    put(in != NULL ? packed : v[0].yx);)"),
            (Floats{9, 9, 2, 3, 4, 5, 6, 7}));
}

TEST(Matrices, AreColumns) {
  EXPECT_EQ(evaluate(R"(
    float2x3 m(float3(1, 2, 3), float3(4, 5, in[6]));
    float2x2 s(1, 2, 3, 4);
    put(m * float2(1, 10)); put(float3(1, 10, 100) * m); put((s * s)[1]); put(transpose(m)[2]);
    put(float3x3(1)[1]); put((2 * s - float2x2(1))[0]); put(half2x2(s)[1][0]);
    put(determinant(s)); put(determinant(float3x3(2, 0, 1, 1, 3, 2, 1, 1, 4)));)"),
            (Floats{41, 52, 63, 321, 654, 15, 22, 3, 6, 0, 1, 0, 1, 4, 3, -2, 18}));
}

TEST(Library, HasArraysTraitsAndSimdNames) {
  EXPECT_EQ(evaluate(R"(
    static_assert(is_same_v<make_unsigned_t<int3>, uint3> && is_floating_point_v<half2>);
    static_assert(is_same_v<remove_addrspace_t<const device int>, const int>);
    static_assert(is_same_v<conditional_t<is_signed_v<uint>, int, simd_float4>, simd::float4>);
    array<int, 3> a = {4, 5, 6};
    for (int x : a) put(x);
    put(a.size()); put(table[int(in[1])]);)",
                     "#include <simd/simd.h>\nconstant array<float, 2> table = {8, 9};"),
            (Floats{4, 5, 6, 3, 9}));
}

TEST(Library, GivesWayToTheSourcesOwnTraits) {
  EXPECT_EQ(evaluate("put(decay); put(is_empty<int>::value); put(make_void<int>::n);", R"(
    constant float decay = 0.5;
    template <class T> struct make_void { static constant int n = 3; };
    namespace metal { template <class T> struct is_empty : integral_constant<int, 7> {}; })"),
            (Floats{0.5, 7, 3}));
}

TEST(MlxPrelude, HasMlxsHelpers) {
  // In a (2, 3, 4) array with strides (100, -10, 1), element 23 is at (1, 2, 3).
  EXPECT_EQ(
      evaluate(R"(
    static_assert(is_same_v<decltype(exp(bfloat16_t(1))), bfloat16_t>);
    put(elem_to_loc(int(in[23]), shape, strides, 3)); put(elem_to_loc(uint3(3, 2, 1), shape, strides, 3));
    put(elem_to_loc_3(uint3(3, 2, 1), strides)); put(elem_to_loc_2(uint2(2, 1), strides));
    put(ceildiv(7, 2)); put(Limits<float16_t>::min); put(Limits<half>::finite_max);
    put(Limits<int8_t>::min); put(log1p(0x1p-40f));
    complex64_t z = complex64_t(1, 2) * complex64_t(3, 4) + 1;
    z /= complex64_t(0, 2);
    put(z.real); put(z.imag); put(z > 4);)",
               "#include <crosswarp/mlx_prelude.h>\n"
               "constant int shape[] = {2, 3, 4}; constant int64_t strides[] = {100, -10, 1};"),
      (Floats{83, 83, 83, 80, 4, -INFINITY, 65504, -128, 0x1p-40F, 5, 2, 1}));
}

TEST(MlxPrelude, KeepsComplexNumbersInEachAddressSpace) {
  EXPECT_EQ(evaluate(R"(
    threadgroup complex64_t tile[2];
    tile[1] = complex64_t(in[1], in[2]);
    tile[1] += 3;
    complex64_t zero, lowest = Limits<complex64_t>::min;
    put(float(tile[1])); put(tile[1].imag); put(zero.imag); put(lowest.imag);
    put(simd_shuffle_and_fill_up(lowest, zero, 0).real);
    put(simd_shuffle_and_fill_up(long(in[3]) << 32, 0l, 0) >> 32);
    put(float(ldexp(bfloat16_t(in[3]), 2)));)",
                     "#include <crosswarp/mlx_prelude.h>\n"),
            (Floats{4, 2, 0, -INFINITY, -INFINITY, 3, 12}));
}

TEST(Vectors, AreComparedWithAScalarOnEitherSide) {
  EXPECT_EQ(evaluate(R"(
    uint2 u(in[0], in[1]); half3 h(in[0], in[1], in[2]); packed_float2 p(in[1], in[2]);
    put(u == 0); put(u != 0u); put(1 == u); put(1u != u); put(u == uint2(0, 2));
    put(h.zx == 2); put(h.xy != in[1]); put(p == 1.0f); put(bool2(u) == true);)"),
            (Floats{1, 0, 0, 1, 0, 1, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0, 0, 1}));
}

}  // namespace
}  // namespace crosswarp::test
