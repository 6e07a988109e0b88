// CUDA tells `long` from `long long`, and a narrowed `double` from a `float`. Metal does not, so
// two overloads or specialisations may become one, and then only one of them is written.
#pragma once

#include "compiler/translate/context.hpp"

namespace crosswarp::translation {

/// Whether `double` is among its template arguments, or its class's.
bool has_double_in_name(const clang::NamedDecl& named);

class Twins {
 public:
  explicit Twins(Context& context) : context_(context) {}

  /// Twins are alike in `rest` too.
  void add(const clang::FunctionDecl& function, Span span, const std::string& rest);
  void add(const clang::ClassTemplateSpecializationDecl& special, Span span);

  /// Refuses a specialisation that Metal would also use where CUDA instantiates the template.
  void check(const clang::ClassTemplateSpecializationDecl& special) const;

  std::vector<Span> redundant;

 private:
  struct Twin {
    Span span;
    bool has_double;
  };

  void add(const std::string& signature, Span span);
  void keep_apart(const std::string& signature, const clang::FunctionDecl& function, Span span);
  [[noreturn]] void refuse(const clang::NamedDecl& named) const;

  Context& context_;
  std::map<std::string, Twin> kept_;

  struct Candidate {
    std::string signature;
    const clang::FunctionDecl* function;
    Span span;
  };
  std::multimap<std::string, Candidate> candidates_;
};

}  // namespace crosswarp::translation
