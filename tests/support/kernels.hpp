// Compiling kernels and expecting errors in tests.
#pragma once

#include <gmock/gmock.h>

#include <cstdlib>
#include <string>

#include "crosswarp/crosswarp.hpp"

namespace crosswarp::test {

/// Whether a conformance test is running its kernels on the CPU.
inline bool on_cpu() {
  const char* device = std::getenv("CROSSWARP_DEVICE");
  return !device || std::string_view(device) == "cpu";
}

/// Compiles with `metal_stdlib` included and `metal` in scope. Lines keep their numbers.
inline Module metal_module(const std::string& source, const CompileOptions& options = {}) {
  return compile("#include <metal_stdlib>\nusing namespace metal;\n#line 1\n" + source, options);
}

/// The first kernel of such a source.
inline Kernel metal_function(const std::string& source, const CompileOptions& options = {}) {
  const Module module = metal_module(source, options);
  return module[module.kernel_names().at(0)];
}

/// EXPECT_THAT([&] { ... }, throws<LaunchError>("'x'", "float32")): the message has every part.
template <class Exception, class... Parts>
auto throws(const Parts&... parts) {
  return testing::ThrowsMessage<Exception>(testing::AllOf(testing::HasSubstr(parts)...));
}

}  // namespace crosswarp::test
