#include <sys/mman.h>
#include <unistd.h>

#include <numeric>

#include "support/arrays.hpp"
#include "support/kernels.hpp"

namespace crosswarp::test {
namespace {

// One page of memory between two that fault.
class FencedPage {
 public:
  FencedPage()
      : size_(sysconf(_SC_PAGESIZE)),
        start_(static_cast<char*>(
            mmap(nullptr, 3 * size_, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0))) {
    mprotect(start_ + size_, size_, PROT_READ | PROT_WRITE);
  }
  FencedPage(const FencedPage&) = delete;
  ~FencedPage() { munmap(start_, 3 * size_); }

  template <class T>
  std::span<T> elements() const {
    return {reinterpret_cast<T*>(start_ + size_), size_ / sizeof(T)};
  }

 private:
  std::size_t size_;
  char* start_;
};

template <class T>
void expect_neighbours_stay_in_bounds(const char* type) {
  const FencedPage from;
  const FencedPage to;
  const std::span<T> x = from.elements<T>();
  std::iota(x.begin(), x.end(), T{1});
  const std::size_t n = x.size();
  metal_function(R"(
    kernel void shift(device const T* x, device T* y, constant uint& n,
                      uint i [[thread_position_in_grid]]) {
      uint left = i - 5;
      if (left < n) y[left] = x[left] + (left + 3 < n ? x[left + 3] : 0) +
                              (left < n / 2 ? x[2 * left + 1] : 0);
    })",
                 {.defines = {{"T", type}}})({Array::view(x), Array::view(to.elements<T>()), n},
                                             {.total_threads = n + 64});
  for (std::size_t i = 0; i < n; ++i) {
    ASSERT_EQ(to.elements<T>()[i],
              T(x[i] + (i + 3 < n ? x[i + 3] : 0) + (i < n / 2 ? x[2 * i + 1] : 0)))
        << type << ' ' << i;
  }
}

TEST(Addressing, InactiveLanesTouchNothingEvenWhenTheirIndexWraps) {
  expect_neighbours_stay_in_bounds<std::uint8_t>("uchar");
  expect_neighbours_stay_in_bounds<std::uint16_t>("ushort");
  expect_neighbours_stay_in_bounds<std::uint32_t>("uint");
  expect_neighbours_stay_in_bounds<std::uint64_t>("ulong");
}

TEST(Addressing, StridedStoresLeaveTheGapsAlone) {
  const Array y = Array::zeros({64 * 4}, Dtype::int32);
  metal_function(R"(
    kernel void pairs(device int4* y, uint i [[thread_position_in_grid]]) {
      y[i].x = i + 1;
      y[i].y = i + 2;
      y[i].w = i + 3;
    })")({y}, {.total_threads = 64});
  for (int i = 0; i < 64; ++i) {
    EXPECT_THAT(y.elements<int>().subspan(4 * i, 4), testing::ElementsAre(i + 1, i + 2, 0, i + 3));
  }
}

TEST(Addressing, EachThreadMayWalkThroughItsOwnChunk) {
  const Array y = Array::zeros({50 * 96}, Dtype::int32);
  metal_function(R"(
    kernel void reverse(device const int* x, device int* y, uint i [[thread_position_in_grid]]) {
      int own[96];
      for (int k = 0; k < 96; ++k) own[k] = x[96 * i + k];
      for (int k = 0; k < 96; ++k) y[96 * i + k] = own[95 - k];
    })")({iota<int>({50 * 96}), y}, {.total_threads = 50});
  for (int i = 0; i < 50 * 96; ++i) ASSERT_EQ(y.elements<int>()[i], i / 96 * 96 + 95 - i % 96);
}

template <class T>
void expect_records_are_reversed(const char* type, int fields, int stride) {
  const Array y = Array::zeros({70 * stride + 1}, dtype_of<T>());
  metal_function(R"(
    kernel void reverse(device const T* x, device T* y, uint i [[thread_position_in_grid]]) {
      T record[FIELDS];
      for (int k = 0; k < FIELDS; ++k) record[k] = x[STRIDE * i + k + 1];
      for (int k = 0; k < FIELDS; ++k) y[STRIDE * i + k + 1] = record[FIELDS - 1 - k];
    })",
                 {.defines = {{"T", type},
                              {"FIELDS", std::to_string(fields)},
                              {"STRIDE", std::to_string(stride)}}})({iota<T>({70 * stride + 1}), y},
                                                                    {.total_threads = 70});
  for (int i = 0; i < 70 * stride; ++i) {
    const int k = i % stride;
    ASSERT_EQ(y.elements<T>()[i + 1], T(k < fields ? i - k + fields - k : 0))
        << type << ' ' << fields << " of " << stride << " at " << i;
  }
}

TEST(Addressing, RecordsOfAnySizeAndSpacingKeepTheirFields) {
  for (const auto& [fields, stride] : {std::pair(2, 2), {3, 4}, {4, 4}, {4, 7}, {8, 8}, {8, 20}}) {
    expect_records_are_reversed<std::uint8_t>("uchar", fields, stride);
    expect_records_are_reversed<std::uint16_t>("ushort", fields, stride);
    expect_records_are_reversed<float>("float", fields, stride);
  }
}

TEST(Addressing, BuffersThatAreTheSameArrayKeepProgramOrder) {
  const Array x = iota<int>({128});
  metal_function(R"(
    kernel void chain(device const int* a, device int* b, uint i [[thread_position_in_grid]]) {
      b[2 * i + 1] = a[2 * i] + 100;
      b[2 * i] = a[2 * i + 1] + 1000;
    })")({x, x}, {.total_threads = 64});
  for (int i = 0; i < 64; ++i) {
    EXPECT_THAT(x.elements<int>().subspan(2 * i, 2),
                testing::ElementsAre(2 * i + 1100, 2 * i + 100));
  }
}

TEST(Addressing, PointersMayBeChosenSwappedAndKeptInMemory) {
  const Array a = iota<int>({70});
  const Array b = Array::full({70}, 1000, Dtype::int32);
  metal_function(R"(
    kernel void walk(device int* a, device int* b, constant int& steps,
                     uint i [[thread_position_in_grid]]) {
      device int* from = a + i;
      device int* to = b + i;
      for (int step = 0; step < steps + int(i % 2); ++step) {
        *to += *from;
        device int* other = from;
        from = to;
        to = other;
      }
      int own[3] = {1, 2, 3}, spare[3] = {4, 5, 6};
      thread int* tables[2] = {own, spare};
      tables[i % 2][steps % 3] += 10;
      a[i] += own[i % 3] * spare[i % 3];
    })")({a, b, 3}, {.total_threads = 70});
  for (int i = 0; i < 70; ++i) {
    std::array values{i, 1000};
    for (int step = 0; step < 3 + i % 2; ++step) values[(step + 1) % 2] += values[step % 2];
    std::array<std::array<int, 3>, 2> tables{{{1, 2, 3}, {4, 5, 6}}};
    tables[i % 2][0] += 10;
    EXPECT_EQ(a.elements<int>()[i], values[0] + tables[0][i % 3] * tables[1][i % 3]);
    EXPECT_EQ(b.elements<int>()[i], values[1]);
  }
}

TEST(Addressing, PrivateArraysOfStructsWithMixedFieldsSurviveBarriers) {
  const Array out = Array::zeros({96}, Dtype::int64);
  metal_function(R"(
    struct Item { uchar small; short middle; long large; };
    kernel void items(device long* out, constant uint& n, uint i [[thread_position_in_grid]]) {
      Item items[40] = {};
      for (uint k = 0; k < n; ++k) items[k] = {uchar(k), short(-int(i)), long(i + k) << 33};
      threadgroup_barrier(mem_flags::mem_none);
      Item item = items[i % 40];
      out[i] = item.small + item.middle + item.large;
    })")({out, 30}, {.total_threads = 96, .group_size = 96});
  for (std::int64_t i = 0; i < 96; ++i) {
    const std::int64_t k = i % 40;
    EXPECT_EQ(out.elements<std::int64_t>()[i], k < 30 ? k - i + ((i + k) << 33) : 0);
  }
}

TEST(Addressing, ConstantTablesMayHoldPointers) {
  const Array out = Array::zeros({6}, Dtype::int32);
  metal_function(R"(
    constant int odd[] = {1, 3, 5}, even[] = {2, 4, 6};
    constant int* constant tables[] = {odd, even};
    kernel void look_up(device int* out, uint i [[thread_position_in_grid]]) {
      out[i] = tables[i % 2][i / 2];
    })")({out}, {.total_threads = 6});
  EXPECT_THAT(values_of<int>(out), testing::ElementsAre(1, 2, 3, 4, 5, 6));
}

TEST(Addressing, AnIndexThatWrapsWithinAWarpOfALargeBufferIsFollowed) {
  constexpr std::size_t size = std::size_t{1} << 32;
  void* memory = mmap(nullptr, size, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED) GTEST_SKIP() << "this process may not map 4 GiB";
  const std::span bytes(static_cast<std::uint8_t*>(memory), size);
  metal_function(R"(
    kernel void around(device uchar* y, constant uint& first, uint i [[thread_position_in_grid]]) {
      y[first + i] = i + 1;
    })")({Array::view(bytes), size - 10}, {.total_threads = 64});
  for (std::size_t i = 0; i < 64; ++i) EXPECT_EQ(bytes[(size - 10 + i) % size], i + 1);
  munmap(memory, size);
}

}  // namespace
}  // namespace crosswarp::test
