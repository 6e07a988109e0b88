#pragma once

#include "compiler/translate/rewrite/rewriting.hpp"

namespace crosswarp::translation {

/// How one function names and declares its supplies.
class SupplyText {
 public:
  /// `whole_arrays` are passed by reference, and other variables' arrays as pointers.
  SupplyText(Context& context, Spaces& spaces, const Rewriting& owner,
             const std::vector<const clang::VarDecl*>& whole_arrays);

  std::string name(const Supply& supply) const;

  /// Whether it is passed as a number or a pointer, and not by reference.
  bool is_value(const Supply& supply) const;

  /// In a kernel, a variable takes the next of the `buffers`.
  std::string declaration(const Supply& supply, unsigned& buffers) const;

  /// The statement that makes an `extern __shared__` array a pointer to the launch's memory.
  std::string dynamic_array(const clang::VarDecl& array) const;

  /// A kernel's only such array, which can be the parameter itself.
  const clang::VarDecl* sole_dynamic_array() const;

 private:
  std::string element_of(const clang::VarDecl& variable) const;
  std::string pointer_to_elements(const clang::VarDecl& array, const std::string& name) const;
  std::string sizes_of(const clang::VarDecl& variable, unsigned first) const;
  std::optional<std::string> as_written(const clang::VarDecl& variable,
                                        clang::SourceRange part) const;
  bool is_own(const clang::VarDecl& variable) const;

  Context& context_;
  Spaces& spaces_;
  const Rewriting& owner_;
  const clang::FunctionDecl& function_;
  const std::vector<const clang::VarDecl*>& whole_arrays_;
  std::map<Supply, std::string> shared_names_;
};

}  // namespace crosswarp::translation
