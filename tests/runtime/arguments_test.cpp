#include <array>
#include <cmath>

#include "support/arrays.hpp"
#include "support/kernels.hpp"

namespace crosswarp::test {
namespace {

using testing::ElementsAre;

Kernel kernel(std::string_view name) {
  static const Module module = metal_module(R"(
    #define ID uint i [[thread_position_in_grid]]
    kernel void scale(device float* y, const device float* x, constant float& a, ID) {
      y[i] = a * x[i];
    }
    kernel void twice(device float* a, device float* b, ID) { a[i] += 1; b[i] *= 2; }
    kernel void wide(device float4* y, ID) { y[i] = y[i].wzyx; }
    kernel void numbers(device float* y, constant uchar& byte, constant long& big,
                        constant half& small, constant bool& flag) {
      y[0] = byte; y[1] = big; y[2] = small; y[3] = flag;
    }
    kernel void vectors(device float* y, constant uint3& v, constant float3x3& m) {
      y[0] = v.z; y[1] = m[1][0]; y[2] = m[2][2];
    }
    struct Params { int count; float step; };
    kernel void structs(device float* y, constant Params& p, const device void* raw) {
      y[0] = p.count * p.step + *(const device int*)raw;
    }
    kernel void bytes(device float* y, const device uchar* packed, constant long strides[3]) {
      y[0] = packed[strides[0]];
    }
    kernel void count(device atomic_uint* total) {
      atomic_fetch_add_explicit(total, 1, memory_order_relaxed);
    }
    kernel void reverse(threadgroup float* tile [[threadgroup(0)]], device float* y, ID,
                        uint t [[thread_position_in_threadgroup]],
                        uint n [[threads_per_threadgroup]]) {
      tile[t] = y[i];
      threadgroup_barrier(mem_flags::mem_threadgroup);
      y[i] = tile[n - 1 - t];
    })");
  return module[name];
}

/// A launch of one thread, to be made later.
auto call(std::string_view name, std::vector<Argument> arguments) {
  return
      [name, arguments = std::move(arguments)] { kernel(name)(arguments, {.total_threads = 1}); };
}

template <class T>
Argument::Bytes bytes_of(const T& value) {
  return std::as_bytes(std::span(&value, 1));
}

TEST(Arguments, GoByPositionOrByName) {
  const Array x = iota({3});
  const Array y = iota({3});
  kernel("scale")({y, x, 2}, {.total_threads = 3});
  EXPECT_THAT(values_of(y), ElementsAre(0, 2, 4));
  kernel("scale")({y, named("a", 0.5), named("x", x)}, {.total_threads = 3});
  EXPECT_THAT(values_of(y), ElementsAre(0, 0.5, 1));
}

TEST(Arguments, WrongCountsAndNamesAreRefused) {
  const Array y = iota({1});
  EXPECT_THAT(call("scale", {y, y}), throws<LaunchError>("'scale'", "3 arguments", "got 2", "'a'"));
  EXPECT_THAT(call("scale", {y, y, 1, 1}), throws<LaunchError>("3 arguments", "got 4"));
  EXPECT_THAT(call("scale", {y, y, named("b", 1)}), throws<LaunchError>("no parameter 'b'"));
  EXPECT_THAT(call("scale", {y, y, named("y", y)}), throws<LaunchError>("'y'", "twice"));
  EXPECT_THAT(call("scale", {y, named("x", y), named("x", y)}), throws<LaunchError>("twice"));
  EXPECT_THAT(call("scale", {y, named("x", y), 1}), throws<LaunchError>("follows", "'x'"));
}

TEST(Arguments, RefusalsSuggestWhatWasMeant) {
  const Array y = iota({4});
  EXPECT_THAT(call("scale", {y, y, 1, named("grid", 4)}), throws<LaunchError>("total_threads"));
  EXPECT_THAT(call("bytes", {y, y, y}), throws<LaunchError>("'packed'", "view of them as uint8"));
  EXPECT_THAT(call("bytes", {y}), throws<LaunchError>("constant long* strides"));
}

TEST(Arguments, DtypesMustMatch) {
  const Array y = iota({4});
  EXPECT_THAT(call("scale", {y, iota<int>({4}), 1}),
              throws<LaunchError>("'x'", "float32", "int32", "(4)"));
  EXPECT_THAT(call("count", {y}), throws<LaunchError>("'total'", "uint32", "float32"));
  const Array total = array_of({5U});
  call("count", {total})();
  EXPECT_THAT(values_of(total), ElementsAre(6));
}

TEST(Arguments, VectorPointersTakeAlignedArraysOfTheirComponents) {
  const Array y = iota({5});
  call("wide", {y})();
  EXPECT_THAT(values_of(y), ElementsAre(3, 2, 1, 0, 4));
  EXPECT_THAT(call("wide", {strided(y, {4}, {1}, 1)}), throws<LaunchError>("'y'", "16 bytes"));
}

TEST(Arguments, WrittenParametersNeedWritableDistinctElements) {
  const std::vector<float> constant = {7};
  const Array y = iota({1});
  call("scale", {y, Array::view(constant), 1})();
  EXPECT_THAT(values_of(y), ElementsAre(7));
  EXPECT_THAT(call("scale", {Array::view(constant), y, 1}),
              throws<LaunchError>("'y'", "read-only"));
  EXPECT_THAT(call("scale", {strided(y, {4}, {0}), y, 1}), throws<LaunchError>("'y'", "broadcast"));
  EXPECT_THAT(call("scale", {3, y, 1}), throws<LaunchError>("'y'", "writes", "number 3"));
  EXPECT_THAT(call("scale", {bytes_of(constant[0]), y, 1}), throws<LaunchError>("'y'", "bytes"));
}

TEST(Arguments, ANumberIsOneElementOfAPointerThatIsOnlyRead) {
  const Array y = iota({1});
  call("scale", {y, 4, 2.5})();
  EXPECT_THAT(values_of(y), ElementsAre(10));
}

TEST(Arguments, NonContiguousArraysAreCopiedInAndBack) {
  const Array base = iota({6});
  kernel("scale")({strided(base, {3}, {2}), strided(base, {3}, {-2}, 5), 10}, {.total_threads = 3});
  EXPECT_THAT(values_of(base), ElementsAre(50, 1, 30, 3, 10, 5));
}

TEST(Arguments, ATransposedArrayIsCopiedBackInItsOwnOrder) {
  const Array base = Array::zeros({70, 150}, Dtype::float32);
  kernel("scale")({strided(base, {150, 70}, {1, 150}), iota({150, 70}), 1},
                  {.total_threads = base.size()});
  const std::vector<float> values = values_of(base);
  for (int i = 0; i < base.size(); ++i) ASSERT_EQ(values[i], i % 150 * 70 + i / 150);
}

TEST(Arguments, OneViewPassedTwiceIsOneBuffer) {
  const Array base = iota({4});
  kernel("twice")({strided(base, {2}, {2}), strided(base, {2}, {2})}, {.total_threads = 2});
  EXPECT_THAT(values_of(base), ElementsAre(2, 1, 6, 3));
}

TEST(Arguments, NumbersMustFitTheirParameters) {
  const Array y = iota({4});
  call("numbers", {y, 255.0, INT64_MIN, 65519, 1})();
  EXPECT_THAT(values_of(y), ElementsAre(255, -0x1p63, 65504, 1));
  call("numbers", {y, true, 0, -INFINITY, false})();
  EXPECT_THAT(values_of(y), ElementsAre(1, 0, -INFINITY, 0));
  for (const double byte : {256.0, -1.0, 1.5, static_cast<double>(NAN)}) {
    EXPECT_THAT(call("numbers", {y, byte, 0, 0, 0}), throws<LaunchError>("'byte'", "0 to 255"));
  }
  EXPECT_THAT(call("numbers", {y, 0, 1ULL << 63, 0, 0}),
              throws<LaunchError>("'big'", "got 9223372036854775808"));
  EXPECT_THAT(call("numbers", {y, 0, 0x1p63, 0, 0}), throws<LaunchError>("'big'"));
  EXPECT_THAT(call("numbers", {y, 0, 0, 65520, 0}), throws<LaunchError>("'small'", "float16"));
  EXPECT_THAT(call("numbers", {y, 0, 0, std::complex(1.0, 2.0), 0}), throws<LaunchError>("1+2i"));
  EXPECT_THAT(call("numbers", {y, 0, 0, 0, 2}), throws<LaunchError>("'flag'", "got 2"));
}

TEST(Arguments, VectorsAndMatricesTakeTheirComponents) {
  const Array y = iota({3});
  call("vectors", {y, array_of({4U, 5U, 6U}), iota({3, 3})})();
  EXPECT_THAT(values_of(y), ElementsAre(6, 3, 8));
  EXPECT_THAT(call("vectors", {y, array_of({4U, 5U}), iota({9})}),
              throws<LaunchError>("'v'", "3 uint32", "(2)"));
  EXPECT_THAT(call("vectors", {y, 4, iota({9})}), throws<LaunchError>("'v'", "number 4"));
}

TEST(Arguments, StructsAndVoidPointersTakeAnyBytes) {
  const struct {
    int count = 3;
    float step = 0.5;
  } params;
  std::array<std::byte, 9> unaligned{};
  std::ranges::copy(bytes_of(params), unaligned.begin() + 1);
  for (const Argument::Bytes bytes : {bytes_of(params), Argument::Bytes(unaligned).subspan(1)}) {
    const Array y = iota({1});
    call("structs", {y, bytes, array_of<std::uint16_t>({10, 0})})();
    EXPECT_THAT(values_of(y), ElementsAre(11.5));
  }
  const Array y = iota({1});
  EXPECT_THAT(call("structs", {y, bytes_of(params.count), y}),
              throws<LaunchError>("'p'", "8 bytes", "4"));
  EXPECT_THAT(call("structs", {y, 1, y}), throws<LaunchError>("'p'", "number 1"));
}

TEST(Arguments, GroupMemoryTakesASizeByPositionNameOrOption) {
  const Array y = iota({4});
  kernel("reverse")({8, y}, {.groups = 2, .group_size = 2});
  EXPECT_THAT(values_of(y), ElementsAre(1, 0, 3, 2));
  kernel("reverse")({y, named("tile", 16)}, {.groups = 1, .group_size = 4});
  EXPECT_THAT(values_of(y), ElementsAre(2, 3, 0, 1));
  kernel("reverse")({y}, {.groups = 1, .group_size = 3, .shared_bytes = 12});
  EXPECT_THAT(values_of(y), ElementsAre(0, 3, 2, 1));

  EXPECT_THAT(call("reverse", {y}), throws<LaunchError>("'tile'", "shared_bytes"));
  EXPECT_THAT(call("reverse", {-4, y}), throws<LaunchError>("'tile'", "-4"));
  EXPECT_THAT(call("reverse", {y, y}), throws<LaunchError>("'tile'", "size in bytes"));
  EXPECT_THAT(call("reverse", {1 << 30, y}), throws<LaunchError>("1048576", "1073741824"));
}

TEST(Arguments, EachWorkerHasItsOwnGroupMemory) {
  const Array y = iota({1 << 20});
  kernel("reverse")({y}, {.total_threads = y.size(), .group_size = 64, .shared_bytes = 256});
  const std::vector<float> values = values_of(y);
  for (int i = 0; i < y.size(); ++i) ASSERT_EQ(values[i], i ^ 63);
}

}  // namespace
}  // namespace crosswarp::test
