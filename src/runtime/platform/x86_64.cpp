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

}  // namespace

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
  basic[1] = 0;
  if ((basic[2] & bit_OSXSAVE) != 0) asm("xgetbv" : "=a"(basic[1]) : "c"(0) : "edx");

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
