// What the runtime asks of the compiler library, which it loads on the first cache miss.
#pragma once

#include <string>

#include "core/apple_abi.hpp"
#include "core/cpu_abi.hpp"
#include "core/lowered_kernel.hpp"
#include "core/ptx_abi.hpp"
#include "core/source.hpp"
#include "core/translation.hpp"
#include "crosswarp/export.hpp"
#include "crosswarp/slow_spots.hpp"

namespace crosswarp {

/// Safe to call from many threads. Every failure, our own bugs included, is a CompileError.
class Compiler {
 public:
  /// Lowers the kernel `wanted`, giving it that name, unless the file has no such kernel. With an
  /// empty `wanted` it lists the kernels, and lowers them too where that is cheap.
  virtual FrontEndResult lower(const Source& source, const std::string& wanted) const = 0;

  /// From CUDA to Metal. The result has been compiled, in strict mode unless it is for the device.
  virtual Translation translate(const Source& source, const TranslationRequest& request) const = 0;

  virtual cpu::Image cpu_image(const LoweredKernel& kernel, const cpu::Variant& variant) const = 0;
  virtual std::string cpu_listing(const LoweredKernel& kernel, const cpu::Variant& variant,
                                  CodeFormat format) const = 0;
  virtual std::vector<SlowSpot> cpu_slow_spots(const LoweredKernel& kernel,
                                               const cpu::Variant& variant) const = 0;

  virtual ptx::Image ptx_image(const LoweredKernel& kernel, const ptx::Variant& variant) const = 0;
  /// Its assembly is PTX.
  virtual std::string ptx_listing(const LoweredKernel& kernel, const ptx::Variant& variant,
                                  CodeFormat format) const = 0;

  /// For a kernel of a Metal source.
  virtual apple::Program apple_program(const Source& source, const std::string& kernel) const = 0;

 protected:
  ~Compiler() = default;
};

}  // namespace crosswarp

/// The compiler library's entry point.
extern "C" CROSSWARP_API const crosswarp::Compiler* crosswarp_compiler();
