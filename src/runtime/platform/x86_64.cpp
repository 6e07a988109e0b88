#include <cpuid.h>
#include <xmmintrin.h>

#include <array>
#include <cstring>

#include "runtime/platform/processor.hpp"

namespace crosswarp::platform {
namespace {

using Registers = std::array<unsigned, 4>;  // eax, ebx, ecx, edx

constexpr unsigned default_control = 0x1f80;
constexpr unsigned status_flags = 0x3f;

Registers cpuid(unsigned leaf, unsigned subleaf = 0) {
  Registers r{};
  __get_cpuid_count(leaf, subleaf, r.data(), &r[1], &r[2], &r[3]);
  return r;
}

void append(std::string& text, const Registers& registers) {
  text.append(reinterpret_cast<const char*>(registers.data()), sizeof registers);
}

/// The register sets that the system saves.
unsigned saved_state() {
  unsigned state = 0;
  if ((cpuid(1)[2] & bit_OSXSAVE) != 0) asm("xgetbv" : "=a"(state) : "c"(0) : "edx");
  return state;
}

}  // namespace

std::vector<std::string_view> processor_features() {
  constexpr unsigned avx_state = 0x6;
  constexpr unsigned avx512_state = 0xe6;
  constexpr unsigned apx_state = 1U << 19;
  std::vector<std::string_view> names = {"x86-64"};
  const unsigned saved = saved_state();
  const auto add = [&](unsigned bits, std::initializer_list<std::pair<int, const char*>> features,
                       unsigned state = 0) {
    for (const auto& [bit, name] : features) {
      if ((bits >> bit & 1) != 0 && (saved & state) == state) names.emplace_back(name);
    }
  };
  const unsigned basic = cpuid(1)[2];
  const unsigned extended = cpuid(0x8000'0001)[2];
  const Registers first = cpuid(7);
  const Registers second = cpuid(7, 1);
  add(basic, {{0, "sse3"},
              {1, "pclmul"},
              {9, "ssse3"},
              {13, "cx16"},
              {19, "sse4.1"},
              {20, "sse4.2"},
              {22, "movbe"},
              {23, "popcnt"}});
  add(basic, {{12, "fma"}, {28, "avx"}, {29, "f16c"}}, avx_state);
  add(extended, {{0, "sahf"}, {5, "lzcnt"}, {6, "sse4a"}, {8, "prfchw"}, {21, "tbm"}});
  add(extended, {{11, "xop"}, {16, "fma4"}}, avx_state);
  add(first[1], {{3, "bmi"}, {8, "bmi2"}, {19, "adx"}});
  add(first[1], {{5, "avx2"}}, avx_state);
  add(first[1],
      {{16, "avx512f"},
       {17, "avx512dq"},
       {21, "avx512ifma"},
       {28, "avx512cd"},
       {30, "avx512bw"},
       {31, "avx512vl"}},
      avx512_state);
  add(first[2], {{8, "gfni"}});
  add(first[2],
      {{1, "avx512vbmi"},
       {6, "avx512vbmi2"},
       {11, "avx512vnni"},
       {12, "avx512bitalg"},
       {14, "avx512vpopcntdq"}},
      avx512_state);
  add(first[3], {{23, "avx512fp16"}}, avx512_state);
  add(second[0], {{3, "raoint"}});
  add(second[0], {{4, "avxvnni"}, {23, "avxifma"}}, avx_state);
  add(second[0], {{5, "avx512bf16"}}, avx512_state);
  add(second[3], {{4, "avxvnniint8"}, {5, "avxneconvert"}, {10, "avxvnniint16"}}, avx_state);
  add(second[3], {{21, "apxf"}}, apx_state);
  if ((second[3] >> 19 & 1) != 0 && (cpuid(0x24)[1] & 0xff) >= 2)
    add(1, {{0, "avx10.2"}}, avx512_state);
  return names;
}

std::string processor_model() {
  std::string brand;
  for (const unsigned leaf : {0x8000'0002, 0x8000'0003, 0x8000'0004}) append(brand, cpuid(leaf));
  brand.resize(std::strlen(brand.c_str()));
  brand.erase(brand.find_last_not_of(' ') + 1);
  brand.erase(0, brand.find_first_not_of(' '));
  return brand.empty() ? "x86-64" : brand;
}

std::string processor_fingerprint() {
  // In leaf 1, ebx names the core that asks. The register sets that the system saves replace it.
  Registers basic = cpuid(1);
  basic[1] = saved_state();

  std::string fingerprint;
  for (const Registers& registers :
       {cpuid(0), basic, cpuid(7), cpuid(7, 1), cpuid(0x24), cpuid(0x8000'0001)}) {
    append(fingerprint, registers);
  }
  return fingerprint;
}

void pause() { _mm_pause(); }

DefaultFloatMode::DefaultFloatMode() : saved_(_mm_getcsr()) {
  if ((saved_ & ~status_flags) != default_control) _mm_setcsr(default_control);
}

DefaultFloatMode::~DefaultFloatMode() { _mm_setcsr(saved_); }

}  // namespace crosswarp::platform
