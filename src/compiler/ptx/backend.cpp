#include "compiler/ptx/backend.hpp"

#include "crosswarp/error.hpp"

namespace crosswarp::ptx {

Image compile_image(const LoweredKernel& kernel, const Variant&) {
  throw CompileError(kernel.signature.location + ": this build cannot generate PTX");
}

std::string compile_listing(const LoweredKernel& kernel, const Variant& variant, CodeFormat) {
  return compile_image(kernel, variant).text;
}

}  // namespace crosswarp::ptx
