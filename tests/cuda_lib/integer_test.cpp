#include <algorithm>
#include <bit>
#include <random>

#include "cuda_lib/kernels.hpp"

namespace crosswarp::cuda_lib {
namespace {

using Wide = std::uint64_t;
using std::int16_t, std::int64_t, std::int8_t, std::uint16_t, std::uint8_t;

struct Operands {
  Wide x, y;
  unsigned a = static_cast<unsigned>(x), b = static_cast<unsigned>(y);
  unsigned c = static_cast<unsigned>(x >> 32);
  int64_t signed_a = static_cast<int>(a), signed_b = static_cast<int>(b);
  Wide joined = Wide{b} << 32 | a;
};

struct Row {
  const char* expression;
  Wide (*expected)(const Operands& in);
};
#define OF(...) [](const Operands& in) { return static_cast<Wide>(__VA_ARGS__); }
#define WORD(...) OF(static_cast<unsigned>(__VA_ARGS__))

Wide reversed(Wide bits, int count) {
  Wide result = 0;
  for (int i = 0; i < count; ++i) result |= (bits >> i & 1) << (count - 1 - i);
  return result;
}

Wide permuted(Wide bytes, unsigned selector) {
  Wide result = 0;
  for (int i = 0; i < 4; ++i) result |= (bytes >> 8 * (selector >> 4 * i & 7) & 255) << 8 * i;
  return result;
}

int nth_set_bit(unsigned bits, int base, int offset) {
  if (offset == 0) return (bits >> base & 1) != 0 ? base : -1;
  const int step = offset > 0 ? 1 : -1;
  for (int at = base; at >= 0 && at < 32; at += step) {
    if ((bits >> at & 1) != 0) offset -= step;
    if (offset == 0) return at;
  }
  return -1;
}

template <class Part>
int64_t part(unsigned word, int index) {
  return static_cast<Part>(word >> 8 * sizeof(Part) * index);
}

template <class Part>
Wide by_parts(const Operands& in, int64_t (*operation)(int64_t, int64_t)) {
  constexpr int bits = 8 * sizeof(Part);
  Wide result = 0;
  for (int i = 0; i < 32 / bits; ++i) {
    result |= (operation(part<Part>(in.a, i), part<Part>(in.b, i)) & ((1 << bits) - 1)) << bits * i;
  }
  return result;
}
#define PARTS(Part, ...) \
  OF(by_parts<Part>(in,  \
                    [](int64_t p, [[maybe_unused]] int64_t q) -> int64_t { return __VA_ARGS__; }))

template <class Part>
int64_t summed(const Operands& in, int64_t (*operation)(int64_t, int64_t)) {
  int64_t sum = 0;
  for (int i = 0; i < 4; ++i) sum += operation(part<Part>(in.a, i), part<Part>(in.b, i));
  return sum;
}
int64_t product(int64_t p, int64_t q) { return p * q; }
int64_t distance(int64_t p, int64_t q) { return std::abs(p - q); }
int64_t low_24_bits(unsigned word) { return int64_t{word & 0x7fffff} - (word & 0x800000); }

constexpr Row rows[] = {
    {"__popc(a) + 64 * __popcll(x)", OF(std::popcount(in.a) + 64 * std::popcount(in.x))},
    {"__clz(a) + 64 * __clzll(x)", OF(std::countl_zero(in.a) + 64 * std::countl_zero(in.x))},
    {"__ffs(a)", OF(in.a == 0 ? 0 : std::countr_zero(in.a) + 1)},
    {"__ffsll(x)", OF(in.x == 0 ? 0 : std::countr_zero(in.x) + 1)},
    {"__brev(a)", OF(reversed(in.a, 32))},
    {"__brevll(x)", OF(reversed(in.x, 64))},
    {"__fns(a, b % 32, int(c % 21) - 10)",
     WORD(nth_set_bit(in.a, static_cast<int>(in.b % 32), static_cast<int>(in.c % 21) - 10))},
    {"__byte_perm(a, b, c)", OF(permuted(in.joined, in.c))},
    {"__funnelshift_l(a, b, c)", WORD(in.joined << in.c % 32 >> 32)},
    {"__funnelshift_r(a, b, c)", WORD(in.joined >> in.c % 32)},
    {"__funnelshift_lc(a, b, c % 40)", WORD(in.joined << std::min(in.c % 40, 32U) >> 32)},
    {"__funnelshift_rc(a, b, c % 40)", WORD(in.joined >> std::min(in.c % 40, 32U))},
    {"unsigned(__mul24(a, b))", WORD(low_24_bits(in.a) * low_24_bits(in.b))},
    {"__umul24(a, b)", WORD(Wide{in.a % 0x1000000} * (in.b % 0x1000000))},
    {"__mulhi(a, b)", OF(in.signed_a * in.signed_b >> 32)},
    {"__umulhi(a, b)", OF(Wide{in.a} * in.b >> 32)},
    {"__umul64hi(x, y)", OF(__uint128_t{in.x} * in.y >> 64)},
    {"__mul64hi(x, y)",
     OF(__int128_t{static_cast<int64_t>(in.x)} * static_cast<int64_t>(in.y) >> 64)},
    {"__hadd(a, b)", OF((in.signed_a + in.signed_b) >> 1)},
    {"__urhadd(a, b)", OF((Wide{in.a} + in.b + 1) >> 1)},
    {"__sad(a, b, c)", WORD(distance(in.signed_a, in.signed_b) + in.c)},
    {"__usad(a, b, c)", WORD(distance(in.a, in.b) + in.c)},
    {"min(int(a), b)", OF(std::min(in.a, in.b))},
    {"max(int(a), int(b))", OF(std::max(in.signed_a, in.signed_b))},
    {"unsigned(__dp4a(int(a), int(b), int(c)))", WORD(summed<int8_t>(in, product) + in.c)},
    {"__dp4a(a, b, c)", WORD(summed<uint8_t>(in, product) + in.c)},
    {"__dp2a_hi(int(a), int(b), 0)", OF(part<int16_t>(in.a, 0) * part<int8_t>(in.b, 2) +
                                        part<int16_t>(in.a, 1) * part<int8_t>(in.b, 3))},
    {"__vsub4(a, b)", PARTS(uint8_t, p - q)},
    {"__vsubss4(a, b)", PARTS(int8_t, std::clamp<int64_t>(p - q, -128, 127))},
    {"__vaddus2(a, b)", PARTS(uint16_t, std::min<int64_t>(p + q, 65535))},
    {"__vabsss2(a)", PARTS(int16_t, std::min<int64_t>(std::abs(p), 32767))},
    {"__vavgs4(a, b)", PARTS(int8_t, std::lround(static_cast<double>(p + q) / 2))},
    {"__vmaxs2(a, b)", PARTS(int16_t, std::max(p, q))},
    {"__vcmpgtu4(a, b)", PARTS(uint8_t, p > q ? 255 : 0)},
    {"__vsetles2(a, b)", PARTS(int16_t, p <= q)},
    {"__vsads4(a, b)", OF(summed<int8_t>(in, distance))},
    {"__viaddmax_s16x2_relu(a, b, a)",
     PARTS(int16_t, std::max<int64_t>({static_cast<int16_t>(p + q), p, 0}))},
    {"__vibmin_u16x2(a, b, &high, &low)", PARTS(uint16_t, std::min(p, q))},
    {"high * 0x10000 + low", PARTS(uint16_t, p <= q)},
    {"__ldg(xs + i) ^ __ldcv(ys + i) ^ __ldcs(reinterpret_cast<const uint2*>(xs) + i).y",
     OF(in.x ^ in.y ^ in.c)},
};

TEST(CudaIntegers, IntrinsicsMatchPlainArithmetic) {
  std::vector<Wide> x, y;
  const Wide edges[] = {0, 1, 0x7fffffff, 0x80000000, 0x80807f7f, ~Wide{0}, Wide{1} << 63};
  for (const Wide first : edges) {
    for (const Wide second : edges) {
      x.push_back(first);
      y.push_back(second);
    }
  }
  std::mt19937_64 random(1);
  for (int i = 0; i < 2000; ++i) {
    x.push_back(random() >> (i % 2 == 0 ? 0 : i % 64));
    y.push_back(random());
  }
  check_expressions<Wide>("integers.cu", rows, x, y, [&](const Row& row, std::size_t i, Wide got) {
    return unless_equal(got, row.expected({x[i], y[i]}));
  });
}

}  // namespace
}  // namespace crosswarp::cuda_lib
