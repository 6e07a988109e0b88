// Some errors do not end a compilation: they say how to change the tokens and parse again.
#pragma once

#include <llvm/ADT/StringMap.h>

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "compiler/front/diagnostics.hpp"
#include "compiler/metal/declarations.hpp"

namespace crosswarp::metal {

/// The message for a name, or an attribute, of a part of Metal that we refuse.
std::optional<std::string> refusal_for_word(llvm::StringRef word);
std::optional<std::string> refusal_for_attribute(llvm::StringRef name);

/// What earlier passes over a source have shown. Locations are the same in every pass.
class Repairs {
 public:
  /// Returns whether another pass can get further.
  ///
  /// A declaration that fails on a refused name is left out, and so is one that fails for want of
  /// such a declaration. Only an error does this, so `tensor` remains a good name for a variable.
  /// A problem's own remedies are applied.
  bool learn(const std::vector<Problem>& problems, const std::vector<Declaration>& declarations,
             const clang::SourceManager& sources);

  /// Why the declaration is left out; null if it is not.
  const std::string* refusal_of(const Declaration& declaration) const;

  llvm::ArrayRef<Wrapping> wrappings() const { return wrappings_; }

 private:
  std::optional<std::string> refusal_at(TokenSpan tokens, std::size_t at,
                                        const clang::SourceManager& sources) const;

  std::map<clang::SourceLocation, std::string> left_out_;
  llvm::StringMap<std::string> missing_names_;
  std::vector<Wrapping> wrappings_;
};

}  // namespace crosswarp::metal
