#include "runtime/platform/os.hpp"
#include "runtime/platform/processor.hpp"

namespace crosswarp::platform {
namespace {

constexpr os::ArmFeature features[] = {
    {"pmull", 4, "FEAT_PMULL"},        {"atomics", 8, "FEAT_LSE"},
    {"fphp", 9, "FEAT_FP16"},          {"asimdhp", 10, "FEAT_FP16"},
    {"asimdrdm", 12, "FEAT_RDM"},      {"fcma", 14, "FEAT_FCMA"},
    {"lrcpc", 15, "FEAT_LRCPC"},       {"sha3", 17, "FEAT_SHA3"},
    {"asimddp", 20, "FEAT_DotProd"},   {"sve", 22, "FEAT_SVE"},
    {"asimdfhm", 23, "FEAT_FHM"},      {"uscat", 25, "FEAT_LSE2"},
    {"ilrcpc", 26, "FEAT_LRCPC2"},     {"sve2", 64 + 1, "FEAT_SVE2"},
    {"frint", 64 + 8, "FEAT_FRINTTS"}, {"i8mm", 64 + 13, "FEAT_I8MM"},
    {"bf16", 64 + 14, "FEAT_BF16"},    {"cssc", 64 + 34, "FEAT_CSSC"},
    {"mops", 64 + 43, "FEAT_MOPS"},    {"lrcpc3", 64 + 46, "FEAT_LRCPC3"},
    {"lse128", 64 + 47, "FEAT_LSE128"}};

std::uint64_t float_control() {
  std::uint64_t control = 0;
  asm volatile("mrs %0, fpcr" : "=r"(control));
  return control;
}

void set_float_control(std::uint64_t control) { asm volatile("msr fpcr, %0" : : "r"(control)); }

}  // namespace

std::string processor_model() {
  const std::string model = os::arm_model();
  return model.empty() ? "AArch64" : model;
}

std::string processor_fingerprint() { return os::arm_model() + " " + os::arm_capabilities(); }

std::vector<std::string_view> processor_features() {
  std::vector<std::string_view> names = {"aarch64"};
  for (const os::ArmFeature& feature : features) {
    if (os::has(feature)) names.push_back(feature.name);
  }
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
