// What the runtime needs of the processor. Each architecture has one file.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace crosswarp::platform {

std::string processor_model();

/// Differs between any two processors for which different code might be generated.
std::string processor_fingerprint();

/// The architecture, then those of its extensions that this processor has and that generated code
/// might use. Bundles store these names.
std::vector<std::string_view> processor_features();

/// One turn of a spinning wait.
void pause();

/// While it lives, this thread rounds to nearest, keeps subnormals and traps nothing.
class DefaultFloatMode {
 public:
  DefaultFloatMode();
  ~DefaultFloatMode();
  DefaultFloatMode(const DefaultFloatMode&) = delete;
  DefaultFloatMode& operator=(const DefaultFloatMode&) = delete;

 private:
  std::uint64_t saved_;
};

}  // namespace crosswarp::platform
