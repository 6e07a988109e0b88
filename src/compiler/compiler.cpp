// The compiler library's entry point.
#include "compiler/apple/program.hpp"
#include "compiler/containment/contain.hpp"
#include "compiler/cpu/backend.hpp"
#include "compiler/cuda/front_end.hpp"
#include "compiler/metal/front_end.hpp"
#include "compiler/ptx/backend.hpp"
#include "compiler/translate/translate.hpp"
#include "core/compiler_interface.hpp"
#include "crosswarp/error.hpp"

namespace crosswarp {
namespace {

template <class Work>
auto contained(const std::string& location, Work work) {
  decltype(work()) result;
  contain(location, [&] { result = work(); });
  return result;
}

class ContainedCompiler final : public Compiler {
 public:
  FrontEndResult lower(const Source& source, const std::string& wanted) const override {
    if (source.options.strict && source.options.language == Language::cuda) {
      throw CompileError(source.name +
                         ": error: `strict` is for Metal sources; translate this one first");
    }
    const auto front_end = source.options.language == Language::cuda ? cuda::lower : metal::lower;
    return contained(source.name, [&] { return front_end(source, wanted); });
  }

  Translation translate(const Source& source, const TranslationRequest& request) const override {
    return contained(source.name, [&] { return translation::translate(source, request); });
  }

  cpu::Image cpu_image(const LoweredKernel& kernel, const cpu::Variant& variant) const override {
    return contained(kernel.signature.location,
                     [&] { return cpu::compile_image(kernel, variant); });
  }

  std::string cpu_listing(const LoweredKernel& kernel, const cpu::Variant& variant,
                          CodeFormat format) const override {
    return contained(kernel.signature.location,
                     [&] { return cpu::compile_listing(kernel, variant, format); });
  }

  std::vector<SlowSpot> cpu_slow_spots(const LoweredKernel& kernel,
                                       const cpu::Variant& variant) const override {
    return contained(kernel.signature.location,
                     [&] { return cpu::find_slow_spots(kernel, variant); });
  }

  ptx::Image ptx_image(const LoweredKernel& kernel, const ptx::Variant& variant) const override {
    return contained(kernel.signature.location,
                     [&] { return ptx::compile_image(kernel, variant); });
  }

  std::string ptx_listing(const LoweredKernel& kernel, const ptx::Variant& variant,
                          CodeFormat format) const override {
    return contained(kernel.signature.location,
                     [&] { return ptx::compile_listing(kernel, variant, format); });
  }

  apple::Program apple_program(const Source& source, const std::string& kernel) const override {
    return contained(source.name, [&] { return apple::make_program(source, kernel); });
  }
};

}  // namespace
}  // namespace crosswarp

const crosswarp::Compiler* crosswarp_compiler() {
  static constexpr crosswarp::ContainedCompiler compiler;
  return &compiler;
}
