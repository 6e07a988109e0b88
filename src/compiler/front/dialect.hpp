#pragma once

#include <string>
#include <vector>

#include "compiler/front/diagnostics.hpp"

namespace clang {
class Decl;
}

namespace crosswarp::front {

/// What a language asks of Clang, beyond what all of ours do.
struct Dialect {
  const char* name = "";
  std::vector<std::string> arguments{};
  std::vector<const char*> include_folders{};  ///< Of the library.
  Wording wording{};
  bool skips_missing_includes = false;
  bool (*skips_body)(clang::Decl& function) = nullptr;
};

}  // namespace crosswarp::front
