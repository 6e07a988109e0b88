// Chooses the words that go into the output: the functions that the kernels reach, and the types,
// constants and namespaces that those mention. All host code is left behind.
#pragma once

#include <deque>

#include "compiler/translate/twins.hpp"

namespace crosswarp::translation {

class Selection {
 public:
  Selection(Context& context, Twins& twins);

  void keep_function(Span span);

  /// Returns the declarations that were not kept before.
  std::vector<const clang::Decl*> keep_what_is_mentioned();

  /// Whether each word is kept.
  std::vector<bool> finish();

 private:
  struct Part {
    Span span;
    const cuda::Declaration* declaration = nullptr;  ///< Null for a member function.
    std::vector<const clang::Decl*> contents{};
    bool serves_only_calls = false;  ///< A specialisation that has nothing but methods.
    bool is_kept = false;
  };

  void index(const clang::Decl& declaration, Part& part);
  void keep(Part& part, std::vector<const clang::Decl*>& added);
  void leave_out_methods(const cuda::Outline& outline, const clang::CXXRecordDecl& record);
  void keep_words(Span span);
  void keep_namespaces();

  Context& context_;
  Twins& twins_;
  std::deque<Part> parts_;
  llvm::StringMap<std::vector<Part*>> by_name_;
  std::vector<bool> is_kept_;
  std::vector<Span> left_out_;
  std::vector<Span> functions_;
  llvm::StringSet<> names_;
};

}  // namespace crosswarp::translation
