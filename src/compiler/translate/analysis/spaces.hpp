// Infers address spaces. Each pointer, reference and object has an unknown, and the unknowns of
// things that meet are joined. A function is analysed afresh for each call, so that it can take
// device memory from one caller and group memory from another.
#pragma once

#include <deque>

#include "compiler/translate/context.hpp"

namespace crosswarp::translation {

enum class Space : std::uint8_t { unknown, thread, device, constant, threadgroup };

const char* name_of(Space space);

using Unknown = unsigned;

/// Where an object is, and then where each level of pointer in it points. A reference stands for
/// the object that it refers to. The levels of a split class's members follow, in their order.
using Levels = llvm::SmallVector<Unknown, 3>;

/// A function, as one chain of calls reaches it.
struct Instance {
  const clang::FunctionDecl* function = nullptr;
  Instance* creator = nullptr;  ///< Of a lambda.
  Levels self{};
  Levels result{};
  llvm::DenseMap<const void*, Levels> levels{};      ///< By declaration or expression.
  llvm::DenseMap<const void*, Instance*> callees{};  ///< By the expression that calls.
  std::vector<Instance*> unwritten_calls{};          ///< Destructors, and what the library calls.
  llvm::DenseMap<const void*, const clang::FunctionDecl*> targets{};  ///< Of function parameters.
  std::vector<Instance*> lambdas{};
};

/// The function that an expression stands for in that instance, if that is known when compiling.
const clang::FunctionDecl* function_in(const Instance& instance, const clang::Expr& value);

class Spaces {
 public:
  explicit Spaces(Context& context);

  /// Each kernel has one instance. These throw a CompileError where spaces conflict.
  Instance& of_kernel(const clang::FunctionDecl& kernel);

  /// For a lambda that the library calls.
  void call_lambda(Instance& creator, const clang::FunctionDecl& lambda);

  /// Analyses an initialiser, or the like, that is in no function.
  void analyse(Instance& scope, const clang::Expr& expression);

  /// What nothing decides is device memory.
  Space operator[](Unknown unknown) const;

  /// The levels of a member, a type's alias or a variable at program scope.
  Levels of_global(const clang::NamedDecl& declaration, clang::QualType type);

  /// The levels of a member of that object. With no object, a split class has device pointers.
  Levels of_field(const Levels& object, const clang::FieldDecl& field);

  /// What tells a split class's copies apart: the object's levels, decided. Empty for the original.
  Levels copy_for(const clang::DeclContext& scope, const Levels& object) const;

 private:
  friend class SpaceWalk;

  Unknown add(Space space);
  Unknown root_of(Unknown unknown) const;
  Levels fresh(clang::QualType type, Space place);
  void note_shared(clang::QualType type);
  void join(Unknown first, Unknown second, clang::SourceLocation where);
  void join_pointers(const Levels& first, const Levels& second, clang::SourceLocation where);
  Instance* under_way(const clang::FunctionDecl& function) const;
  Instance& new_instance(const clang::FunctionDecl& function, clang::SourceLocation where);
  void analyse(Instance& instance);

  Context& context_;
  mutable std::vector<Unknown> parents_;
  std::vector<Space> spaces_;
  std::deque<Instance> instances_;
  llvm::DenseMap<const void*, Instance*> shared_instances_;
  llvm::DenseMap<const void*, Instance*> creators_;
  llvm::DenseMap<clang::SourceLocation, Levels> globals_;
  std::vector<Instance*> stack_;
};

}  // namespace crosswarp::translation
