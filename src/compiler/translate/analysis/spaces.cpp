#include "compiler/translate/analysis/spaces.hpp"

#include <clang/AST/Attr.h>
#include <clang/AST/DeclCXX.h>
#include <fmt/core.h>
#include <llvm/Support/SaveAndRestore.h>

#include "compiler/translate/analysis/classes.hpp"
#include "compiler/translate/analysis/space_walk.hpp"

namespace crosswarp::translation {
namespace {

constexpr std::size_t max_instances = 100'000;

}  // namespace

const char* name_of(Space space) {
  constexpr const char* names[] = {"device", "thread", "device", "constant", "threadgroup"};
  return names[static_cast<int>(space)];
}

const clang::FunctionDecl* function_in(const Instance& instance, const clang::Expr& value) {
  const clang::Decl* named = value.getReferencedDeclOfCallee();
  if (const auto* function = llvm::dyn_cast_or_null<clang::FunctionDecl>(named)) return function;
  for (const Instance* scope = &instance; scope; scope = scope->creator) {
    if (const auto* target = scope->targets.lookup(named)) return target;
  }
  clang::Expr::EvalResult known;
  if (!instance.function || !value.getType()->isFunctionPointerType() || value.isValueDependent() ||
      !value.EvaluateAsRValue(known, instance.function->getASTContext()) || !known.Val.isLValue()) {
    return nullptr;
  }
  return llvm::dyn_cast_or_null<clang::FunctionDecl>(
      known.Val.getLValueBase().dyn_cast<const clang::ValueDecl*>());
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
  if (const clang::CXXRecordDecl* record = split_class(context_, type)) {
    for (const clang::FieldDecl* field : record->fields())
      llvm::append_range(levels, llvm::drop_begin(fresh(field->getType(), Space::thread)));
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
  if (place == Space::threadgroup) note_shared(type);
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

Levels Spaces::of_field(const Levels& object, const clang::FieldDecl& field) {
  if (!split_class(context_, context_.ast.getCanonicalTagType(field.getParent())))
    return of_global(field, field.getType());
  std::size_t next = 1;
  for (const clang::FieldDecl* each : field.getParent()->fields()) {
    if (each == &field) break;
    next += fresh(each->getType(), Space::thread).size() - 1;
  }
  Levels levels = fresh(field.getType(), Space::thread);
  if (next <= object.size())
    join_pointers(levels, Levels(llvm::drop_begin(object, next - 1)), field.getLocation());
  return levels;
}

Levels Spaces::copy_for(const clang::DeclContext& scope, const Levels& object) const {
  // A pointer that is a template's argument brings its own address space.
  const auto* record = llvm::dyn_cast<clang::CXXRecordDecl>(&scope);
  if (object.size() < 2 || !record ||
      llvm::all_of(pattern_of(*record).fields(), [&](const auto* each) {
        const clang::QualType type = context_.ast.getBaseElementType(each->getType());
        return type->isArithmeticType() || type->isTemplateTypeParmType();
      })) {
    return {};
  }
  Levels decided{static_cast<Unknown>(Space::thread)};
  bool is_original = true;
  for (const Unknown each : llvm::drop_begin(object)) {
    decided.push_back(static_cast<Unknown>((*this)[each]));
    is_original &= (*this)[each] == Space::device;
  }
  return is_original ? Levels() : decided;
}

void Spaces::note_shared(clang::QualType type) {
  const auto* record = context_.ast.getBaseElementType(type)->getAsCXXRecordDecl();
  if (!record) return;
  context_.shared_classes.insert(pattern_of(*record).getLocation());
  for (const clang::QualType part : parts_of(*record)) note_shared(part);
}

void Spaces::join(Unknown first, Unknown second, clang::SourceLocation where) {
  first = root_of(first);
  second = root_of(second);
  if (first == second) return;
  if (spaces_[first] != Space::unknown) std::swap(first, second);
  if (spaces_[first] != Space::unknown) {
    context_.has_met_conflict = true;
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

Instance* Spaces::under_way(const clang::FunctionDecl& function) const {
  const auto found = std::ranges::find(stack_, &function, &Instance::function);
  return found == stack_.end() ? nullptr : *found;
}

Instance& Spaces::new_instance(const clang::FunctionDecl& function, clang::SourceLocation where) {
  if (under_way(function)) {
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
  instance.self = {add(Space::unknown)};
  instance.result = fresh(function.getReturnType(), Space::thread);
  for (const clang::ParmVarDecl* parameter : function.parameters()) {
    instance.levels[parameter] = fresh(parameter->getType(), Space::thread);
  }
  if (const auto* method = llvm::dyn_cast<clang::CXXMethodDecl>(&function)) {
    if (method->isInstance())
      instance.self = fresh(method->getFunctionObjectParameterType(), Space::unknown);
    instance.creator = creators_.lookup(method->getParent());
    if (instance.creator) instance.creator->lambdas.push_back(&instance);
  }
  return instance;
}

void Spaces::analyse(Instance& instance) {
  stack_.push_back(&instance);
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
