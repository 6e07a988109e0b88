#include "compiler/translate/analysis/spaces.hpp"

#include <clang/AST/Attr.h>
#include <clang/AST/DeclCXX.h>
#include <fmt/core.h>
#include <llvm/Support/SaveAndRestore.h>

#include "compiler/translate/analysis/space_walk.hpp"

namespace crosswarp::translation {
namespace {

constexpr std::size_t max_instances = 100'000;

}  // namespace

const char* name_of(Space space) {
  constexpr const char* names[] = {"device", "thread", "device", "constant", "threadgroup"};
  return names[static_cast<int>(space)];
}

// Each space's own unknown has that space's number.
Spaces::Spaces(Context& context) : context_(context) {
  for (const Space space :
       {Space::unknown, Space::thread, Space::device, Space::constant, Space::threadgroup}) {
    parents_.push_back(parents_.size());
    spaces_.push_back(space);
  }
}

Unknown Spaces::add(Space space) {
  if (space != Space::unknown) return static_cast<Unknown>(space);
  parents_.push_back(parents_.size());
  spaces_.push_back(space);
  return parents_.back();
}

Unknown Spaces::root_of(Unknown unknown) const {
  while (parents_[unknown] != unknown) unknown = parents_[unknown] = parents_[parents_[unknown]];
  return unknown;
}

Space Spaces::operator[](Unknown unknown) const {
  const Space space = spaces_[root_of(unknown)];
  return space == Space::unknown ? Space::device : space;
}

Levels Spaces::fresh(clang::QualType type, Space place) {
  Levels levels{add(type->isReferenceType() ? Space::unknown : place)};
  type = type.getNonReferenceType();
  std::vector<std::pair<std::size_t, const clang::TypedefNameDecl*>> aliases;
  for (;; type = type->getPointeeType()) {
    while (const auto* array = type->getAsArrayTypeUnsafe()) type = array->getElementType();
    if (!type->isPointerType() || type->isFunctionPointerType()) break;
    if (const auto* alias = type->getAs<clang::TypedefType>()) {
      if (context_.is_library(*alias->getDecl())) break;
      aliases.emplace_back(levels.size() - 1, alias->getDecl());
    }
    levels.push_back(add(Space::unknown));
  }
  for (const auto& [level, alias] : aliases) {
    join_pointers(Levels(llvm::drop_begin(levels, level)),
                  of_global(*alias, alias->getUnderlyingType()), alias->getLocation());
  }
  return levels;
}

Levels Spaces::of_global(const clang::NamedDecl& declaration, clang::QualType type) {
  const clang::SourceLocation where = declaration.getCanonicalDecl()->getLocation();
  const auto* variable = llvm::dyn_cast<clang::VarDecl>(&declaration);
  const Storage storage = variable ? context_.storage_of(*variable) : Storage::position;
  Space place = Space::thread;
  if (storage == Storage::constant) place = Space::constant;
  if (storage == Storage::shared || storage == Storage::dynamic_shared) place = Space::threadgroup;
  if (storage == Storage::buffer) {
    const bool is_constant =
        context_.prefers_constants && variable->hasAttr<clang::CUDAConstantAttr>();
    place = is_constant ? Space::constant : Space::device;
  }
  Levels levels = fresh(type, place);
  if (context_.is_library(declaration)) return levels;
  // The instantiations of a template may differ in their levels.
  Levels& known = globals_[where];
  for (std::size_t at = 0; at < levels.size(); ++at) {
    if (at == known.size()) known.push_back(levels[at]);
    join(levels[at], known[at], where);
  }
  return levels;
}

void Spaces::join(Unknown first, Unknown second, clang::SourceLocation where) {
  first = root_of(first);
  second = root_of(second);
  if (first == second) return;
  if (spaces_[first] != Space::unknown) std::swap(first, second);
  if (spaces_[first] != Space::unknown) {
    context_.refuse(
        where,
        fmt::format("here one pointer must reach both {} and {} memory, and in Metal each has "
                    "one address space; use a variable or a type for each, or move the code "
                    "that uses it into a function and call that with each",
                    name_of(spaces_[second]), name_of(spaces_[first])));
  }
  parents_[first] = second;
}

void Spaces::join_pointers(const Levels& first, const Levels& second, clang::SourceLocation where) {
  for (const auto [one, other] : llvm::drop_begin(llvm::zip(first, second)))
    join(one, other, where);
}

Instance& Spaces::new_instance(const clang::FunctionDecl& function, clang::SourceLocation where) {
  if (llvm::is_contained(stack_, &function)) {
    context_.refuse(where, fmt::format("Metal has no recursion, and here '{}' is called within "
                                       "itself; use a loop",
                                       function.getNameAsString()));
  }
  if (instances_.size() == max_instances) {
    context_.refuse(where, fmt::format("the kernels make more than {} calls with pointers; "
                                       "translate fewer kernels at once",
                                       max_instances));
  }
  Instance& instance = instances_.emplace_back(Instance{.function = &function});
  instance.self = add(Space::unknown);
  instance.result = fresh(function.getReturnType(), Space::thread);
  for (const clang::ParmVarDecl* parameter : function.parameters()) {
    instance.levels[parameter] = fresh(parameter->getType(), Space::thread);
  }
  if (const auto* method = llvm::dyn_cast<clang::CXXMethodDecl>(&function)) {
    instance.creator = creators_.lookup(method->getParent());
    if (instance.creator) instance.creator->lambdas.push_back(&instance);
  }
  return instance;
}

void Spaces::analyse(Instance& instance) {
  stack_.push_back(instance.function);
  SpaceWalk(*this, instance).visit_function();
  stack_.pop_back();
}

void Spaces::analyse(Instance& scope, const clang::Expr& expression) {
  SpaceWalk(*this, scope).visit(&expression);
}

Instance& Spaces::of_kernel(const clang::FunctionDecl& kernel) {
  if (Instance* known = shared_instances_.lookup(&kernel)) return *known;
  const llvm::SaveAndRestore launched(stack_, {});
  Instance& instance = new_instance(kernel, kernel.getLocation());
  shared_instances_[&kernel] = &instance;
  for (const clang::ParmVarDecl* parameter : kernel.parameters()) {
    SpaceWalk(*this, instance).put_in_device_memory(instance.levels[parameter], *parameter);
  }
  analyse(instance);
  return instance;
}

void Spaces::call_lambda(Instance& creator, const clang::FunctionDecl& lambda) {
  creators_[llvm::cast<clang::CXXMethodDecl>(lambda).getParent()] = &creator;
  Instance& instance = new_instance(lambda, lambda.getLocation());
  for (const clang::ParmVarDecl* parameter : lambda.parameters()) {
    join(instance.levels[parameter].front(), add(Space::thread), lambda.getLocation());
  }
  analyse(instance);
}

}  // namespace crosswarp::translation
