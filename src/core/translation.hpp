// What the CUDA translator takes and gives.
#pragma once

#include <string>
#include <vector>

namespace crosswarp {

struct TranslationRequest {
  std::vector<std::string> kernels{};  ///< As `Compiler::lower` takes them. Empty for all.
  bool narrow_double = false;
  /// For our own Metal front end, and not for a person: it may print, fail and launch as our Metal
  /// can, every variable that the host can reach is a buffer, and lines keep their numbers.
  bool for_device = false;
};

struct Translation {
  std::string text;
  std::vector<std::string> functions;  ///< Each kernel's name in the text.
  /// The first kernel's parameters are its caller's, then these of its `Signature::variables`, and
  /// then dynamic shared memory if it has any.
  std::vector<std::string> variables;
};

}  // namespace crosswarp
