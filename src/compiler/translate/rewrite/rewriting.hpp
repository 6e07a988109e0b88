// What rewriting finds out about one instance of a function.
#pragma once

#include <clang/AST/ExprCXX.h>
#include <llvm/ADT/SetVector.h>

#include <set>

#include "compiler/translate/analysis/spaces.hpp"

namespace crosswarp::translation {

/// Something that any CUDA function can name, and that in Metal only a kernel can declare. The
/// kernel passes it to the functions that need it.
struct Supply {
  enum class Kind : std::uint8_t {
    variable,
    dynamic_shared,
    thread_index,
    block_index,
    block_size,
    grid_size,
    lane,
    shared,
    votes,
    tile_memory,
  };

  Kind kind;
  unsigned order = 0;
  const clang::VarDecl* variable = nullptr;

  friend auto operator<=>(const Supply&, const Supply&) = default;
};

struct Call {
  const clang::Expr* expression;  ///< Null for a destructor, or where the source shows no call.
  Instance* callee;
};

struct Lambda {
  const clang::LambdaExpr* expression;
  std::set<Supply> needs{};
  std::vector<Call> calls{};
  llvm::SetVector<const clang::VarDecl*> tables{};  ///< Static in CUDA, and so not captured.
};

struct Rewriting {
  Instance* instance = nullptr;
  Edits edits{};
  std::set<Supply> needs{};
  std::vector<Call> calls{};
  std::vector<Lambda> lambdas{};
  std::vector<const clang::VarDecl*> dynamic_arrays{};  ///< The `extern __shared__` ones.
  std::vector<const clang::VarDecl*> whole_arrays{};    ///< Used other than as pointers.
  std::vector<const clang::VarDecl*> tables{};  ///< The functions' static constants that it uses.
  std::vector<std::string> prologue{};          ///< Statements to start the body with.
  bool passes_dynamic_memory = false;
  unsigned buffers = 0;     ///< That a kernel's own parameters take.
  unsigned parameters = 0;  ///< How many of those are left in Metal.
};

bool is_kernel(const clang::FunctionDecl& function);

/// For "threadIdx", "votes" and the others that are no variable of the user's.
Supply::Kind supply_named(llvm::StringRef name);

/// The name of a position, a variable or dynamic shared memory, wherever it is passed.
std::string name_of(const Context& context, const Supply& supply);

/// The declarations whose text an instance has. A specialisation's template is among them, as their
/// parameters must match.
std::vector<const clang::FunctionDecl*> declarations_of(const Context& context,
                                                        const clang::FunctionDecl& instance);

/// The words of a declaration at namespace scope.
Span span_of_declaration(const Context& context, const clang::Decl& declaration);

/// The words of one declaration of a function, from its `template` to its end.
Span span_of(const Context& context, const clang::FunctionDecl& function);

/// The parentheses around its parameters.
Span parameters_of(const Context& context, const clang::FunctionDecl& function);

}  // namespace crosswarp::translation
