#include <fmt/format.h>
#include <sys/auxv.h>

#include <fstream>

#include "runtime/platform/processor.hpp"

namespace crosswarp::platform {
namespace {

/// The main ID register, which names the maker and the core's design.
std::string main_id() {
  std::string id;
  std::ifstream("/sys/devices/system/cpu/cpu0/regs/identification/midr_el1") >> id;
  return id;
}

std::uint64_t float_control() {
  std::uint64_t control = 0;
  asm volatile("mrs %0, fpcr" : "=r"(control));
  return control;
}

void set_float_control(std::uint64_t control) { asm volatile("msr fpcr, %0" : : "r"(control)); }

}  // namespace

std::string processor_model() {
  const std::string id = main_id();
  return id.empty() ? "AArch64" : fmt::format("AArch64 (MIDR {})", id);
}

std::string processor_fingerprint() {
  return fmt::format("{} {:x} {:x}", main_id(), getauxval(AT_HWCAP), getauxval(AT_HWCAP2));
}

std::vector<std::string_view> processor_features() {
  std::vector<std::string_view> names = {"aarch64"};
  const auto add = [&](std::uint64_t bits,
                       std::initializer_list<std::pair<int, const char*>> features) {
    for (const auto& [bit, name] : features) {
      if ((bits >> bit & 1) != 0) names.emplace_back(name);
    }
  };
  add(getauxval(AT_HWCAP), {{4, "pmull"},
                            {8, "atomics"},
                            {9, "fphp"},
                            {10, "asimdhp"},
                            {12, "asimdrdm"},
                            {14, "fcma"},
                            {15, "lrcpc"},
                            {17, "sha3"},
                            {20, "asimddp"},
                            {22, "sve"},
                            {23, "asimdfhm"},
                            {25, "uscat"},
                            {26, "ilrcpc"}});
  add(getauxval(AT_HWCAP2), {{1, "sve2"},
                             {8, "frint"},
                             {13, "i8mm"},
                             {14, "bf16"},
                             {34, "cssc"},
                             {43, "mops"},
                             {46, "lrcpc3"},
                             {47, "lse128"}});
  return names;
}

void pause() { asm volatile("isb"); }

DefaultFloatMode::DefaultFloatMode() : saved_(float_control()) {
  if (saved_ != 0) set_float_control(0);
}

DefaultFloatMode::~DefaultFloatMode() {
  if (saved_ != 0) set_float_control(saved_);
}

}  // namespace crosswarp::platform
