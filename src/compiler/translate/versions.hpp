// The texts of one declaration of a function. Instances with one head are one function in Metal,
// and the others become its overloads. Where instantiations of a template agree on the head but not
// on the body, `if constexpr` chooses among the bodies.
#pragma once

#include "compiler/translate/rewrite/rewriting.hpp"

namespace crosswarp::translation {

class Versions {
 public:
  struct Stretch {
    Span span;
    Edits edits;
  };

  Versions(Context& context, const clang::FunctionDecl& written);

  /// Throws a CompileError if the instance fits no version, and can be none of its own.
  void add(const Rewriting& rewriting);

  /// What to write, in order.
  std::vector<Stretch> stretches() const;

  bool is_for_an_object() const;

  const Span span;

 private:
  struct Body {
    Edits edits;
    std::vector<const clang::FunctionDecl*> instances;
    unsigned conflict = 0;  ///< The word on which it differs from an earlier one.
  };
  using Overload = std::vector<Body>;

  struct Branch {
    const Body* body;
    std::string condition;
  };

  void add_stretches(const Overload& bodies, std::vector<Stretch>& out) const;
  std::vector<Branch> branches_for(const Overload& bodies) const;
  Edits with_untried_branches_closed(Edits edits) const;
  [[noreturn]] void refuse(unsigned word) const;

  Context& context_;
  const clang::FunctionDecl& written_;
  Span head_;
  std::optional<Span> body_;
  std::vector<Overload> overloads_;
};

}  // namespace crosswarp::translation
