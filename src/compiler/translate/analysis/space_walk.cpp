#include "compiler/translate/analysis/space_walk.hpp"

#include "compiler/translate/analysis/classes.hpp"
#include "compiler/translate/analysis/idioms.hpp"

namespace crosswarp::translation {

using clang::Expr;
using llvm::dyn_cast;
using llvm::isa;

void SpaceWalk::visit_function() {
  const clang::FunctionDecl& function = *instance_.function;
  if (const auto* constructor = dyn_cast<clang::CXXConstructorDecl>(&function)) {
    for (const clang::CXXCtorInitializer* each : constructor->inits()) {
      if (const clang::FieldDecl* field = each->getAnyMember()) {
        bind(spaces_.of_field(instance_.self, *field), field->getType(), *each->getInit());
      } else {
        visit(each->getInit());
      }
    }
  } else if (const auto* destructor = dyn_cast<clang::CXXDestructorDecl>(&function)) {
    for (const clang::QualType part : parts_of(*destructor->getParent()))
      destroy(part, {own}, function.getLocation());
  }
  visit(function.getBody());
}

void SpaceWalk::put_in_device_memory(const Levels& levels, const clang::ValueDecl& declaration) {
  for (const Unknown level : llvm::drop_begin(levels)) {
    spaces_.join(level, spaces_.add(Space::device), declaration.getLocation());
  }
  const auto* record = context_.ast.getBaseElementType(declaration.getType())->getAsCXXRecordDecl();
  if (!record || !record->hasDefinition()) return;
  const auto put_fields = [&](const clang::CXXRecordDecl* part) {
    for (const clang::FieldDecl* field : part->fields())
      put_in_device_memory(spaces_.of_field(levels, *field), *field);
    return true;
  };
  put_fields(record);
  record->forallBases(put_fields);
}

Levels SpaceWalk::visit(const clang::Stmt* statement) {
  if (!statement) return {own};
  if (const auto* expression = dyn_cast<Expr>(statement)) {
    Levels levels = levels_of(*expression);
    instance_.levels[expression] = levels;
    return levels;
  }
  if (const auto* declarations = dyn_cast<clang::DeclStmt>(statement)) {
    for (const clang::Decl* each : declarations->decls()) {
      if (const auto* variable = dyn_cast<clang::VarDecl>(each)) declare(*variable);
    }
  } else if (const auto* exit = dyn_cast<clang::ReturnStmt>(statement);
             exit && exit->getRetValue()) {
    bind(instance_.result, instance_.function->getReturnType(), *exit->getRetValue());
  } else {
    const auto* choice = dyn_cast<clang::IfStmt>(statement);
    const std::optional<bool> known = known_condition(context_, *statement);
    for (const clang::Stmt* child : statement->children()) {
      if (!known || child != (*known ? choice->getElse() : choice->getThen())) {
        visit(child);
      }
    }
  }
  return {own};
}

void SpaceWalk::declare(const clang::VarDecl& variable) {
  const Levels levels = of_variable(variable);
  if (context_.storage_of(variable) != Storage::local) return;
  if (variable.getType()->isFunctionPointerType()) return;
  if (variable.hasInit()) bind(levels, variable.getType(), *variable.getInit());
  destroy(variable.getType(), levels, variable.getLocation());
}

void SpaceWalk::bind(const Levels& target, clang::QualType type, const Expr& value) {
  const Levels source = visit(&value);
  if (type->isReferenceType()) spaces_.join(target.front(), source.front(), value.getExprLoc());
  spaces_.join_pointers(target, source, value.getExprLoc());
}

Levels SpaceWalk::of_variable(const clang::ValueDecl& named) {
  for (const Instance* scope = &instance_; scope; scope = scope->creator) {
    if (const auto found = scope->levels.find(&named); found != scope->levels.end())
      return found->second;
  }
  if (const auto* binding = dyn_cast<clang::BindingDecl>(&named))
    return visit(binding->getBinding());
  const auto* variable = dyn_cast<clang::VarDecl>(&named);
  Levels levels = variable && context_.storage_of(*variable) != Storage::local
                      ? spaces_.of_global(named, named.getType())
                      : spaces_.fresh(named.getType(), Space::thread);
  instance_.levels[&named] = levels;
  return levels;
}

Levels SpaceWalk::levels_of(const Expr& expression) {
  if (const auto* name = dyn_cast<clang::DeclRefExpr>(&expression))
    return of_variable(*name->getDecl());
  if (const auto* cast = dyn_cast<clang::CastExpr>(&expression)) return of_cast(*cast);
  if (const auto* both = dyn_cast<clang::BinaryOperator>(&expression)) return of_operator(*both);
  if (const auto* called = dyn_cast<clang::CallExpr>(&expression)) return of_call(*called);
  if (const auto* list = dyn_cast<clang::InitListExpr>(&expression)) return of_list(*list);
  if (const auto* made = dyn_cast<clang::CXXConstructExpr>(&expression)) {
    Levels object = spaces_.fresh(made->getType(), Space::thread);
    call(*made, *made->getConstructor(), object, {made->getArgs(), made->getNumArgs()});
    return object;
  }
  if (const auto* made = dyn_cast<clang::CXXNewExpr>(&expression);
      made && made->getNumPlacementArgs() == 1) {
    visit(made->getInitializer());
    return visit(made->getPlacementArg(0));
  }
  if (const auto* unary = dyn_cast<clang::UnaryOperator>(&expression)) {
    const Levels operand = visit(unary->getSubExpr());
    if (unary->getOpcode() == clang::UO_Deref) return target_of(operand);
    if (unary->getOpcode() == clang::UO_AddrOf) return address_of(operand);
    return unary->isGLValue() ? operand : value_of(operand);
  }
  if (const auto* element = dyn_cast<clang::ArraySubscriptExpr>(&expression)) {
    visit(element->getIdx());
    return target_of(visit(element->getBase()));
  }
  if (const auto* member = dyn_cast<clang::MemberExpr>(&expression)) {
    const Levels base = visit(member->getBase());
    const clang::ValueDecl& named = *member->getMemberDecl();
    if (isa<clang::VarDecl>(named)) return of_variable(named);
    const Levels object = member->isArrow() ? target_of(base) : base;
    const auto* field = dyn_cast<clang::FieldDecl>(&named);
    Levels levels = field ? spaces_.of_field(object, *field) : object;
    if (!named.getType()->isReferenceType()) levels.front() = object.front();
    return levels;
  }
  if (const auto* choice = dyn_cast<clang::ConditionalOperator>(&expression)) {
    if (const std::optional<bool> known = known_condition(context_, *choice))
      return visit(*known ? choice->getTrueExpr() : choice->getFalseExpr());
    visit(choice->getCond());
    const Levels first = visit(choice->getTrueExpr());
    const Levels second = visit(choice->getFalseExpr());
    spaces_.join_pointers(first, second, choice->getExprLoc());
    // Between two spaces it can only give a value.
    return spaces_[first.front()] == spaces_[second.front()] ? first : value_of(first);
  }
  if (isa<clang::CXXThisExpr>(expression)) {
    const Instance* scope = &instance_;
    while (scope->creator) scope = scope->creator;
    return address_of(scope->self);
  }
  if (const auto* lambda = dyn_cast<clang::LambdaExpr>(&expression)) {
    spaces_.creators_[lambda->getLambdaClass()] = &instance_;
    for (const clang::LambdaCapture& capture : lambda->captures()) {
      if (lambda->isInitCapture(&capture))
        declare(*llvm::cast<clang::VarDecl>(capture.getCapturedVar()));
    }
    return {own};
  }
  if (isa<clang::StringLiteral, clang::PredefinedExpr>(expression))
    return {spaces_.add(Space::constant)};
  if (const auto* given = dyn_cast<clang::CXXDefaultArgExpr>(&expression))
    return visit(given->getExpr());
  if (const auto* given = dyn_cast<clang::CXXDefaultInitExpr>(&expression))
    return visit(given->getExpr());
  Levels last;
  for (const clang::Stmt* child : expression.children()) last = visit(child);
  if (isa<clang::CXXBindTemporaryExpr>(expression))
    destroy(expression.getType(), last, expression.getExprLoc());
  if (isa<clang::MaterializeTemporaryExpr>(expression)) return value_of(last);
  const bool passes_on =
      isa<clang::ParenExpr, clang::FullExpr, clang::CXXBindTemporaryExpr>(expression);
  return passes_on ? last : spaces_.fresh(expression.getType(), Space::thread);
}

// The pointer that a number was made from.
std::optional<Unknown> SpaceWalk::pointer_within(const clang::Stmt* number) {
  if (!number) return std::nullopt;
  if (const auto* cast = dyn_cast<clang::CastExpr>(number);
      cast && cast->getCastKind() == clang::CK_PointerToIntegral) {
    return target_of(visit(cast->getSubExpr())).front();
  }
  if (const auto* name = dyn_cast<clang::DeclRefExpr>(number)) {
    const auto* variable = dyn_cast<clang::VarDecl>(name->getDecl());
    const bool is_earlier = variable && variable->isLocalVarDecl() &&
                            context_.words.sources.isBeforeInTranslationUnit(variable->getEndLoc(),
                                                                             name->getLocation());
    return is_earlier ? pointer_within(variable->getInit()) : std::nullopt;
  }
  for (const clang::Stmt* child : number->children()) {
    if (const auto found = pointer_within(child)) return found;
  }
  return std::nullopt;
}

Levels SpaceWalk::of_cast(const clang::CastExpr& cast) {
  const Levels operand = visit(cast.getSubExpr());
  const clang::CastKind kind = cast.getCastKind();
  if (kind == clang::CK_ArrayToPointerDecay) return address_of(operand);
  Levels levels = spaces_.fresh(cast.getType(), Space::thread);
  if (cast.isGLValue()) levels.front() = operand.front();
  if (kind == clang::CK_IntegralToPointer && levels.size() > 1) {
    const std::optional<Unknown> origin = pointer_within(cast.getSubExpr());
    if (!origin) {
      context_.refuse(cast.getExprLoc(),
                      "Metal needs this pointer's address space, and it is made from a number; "
                      "add an offset to a pointer instead");
    }
    spaces_.join(levels[1], *origin, cast.getExprLoc());
  }
  // Memory that is read as another class has none of that class's pointers.
  const auto class_in = [&](clang::QualType type) {
    while (type->isPointerType() || type->isArrayType())
      type = {type->getPointeeOrArrayElementType(), 0};
    return split_class(context_, type);
  };
  Levels shared = levels;
  if (class_in(cast.getType()) != class_in(cast.getSubExpr()->getType()))
    shared.resize(cast.getType()->isPointerType() ? std::min<std::size_t>(2, shared.size()) : 1);
  spaces_.join_pointers(shared, operand, cast.getExprLoc());
  return levels;
}

Levels SpaceWalk::of_operator(const clang::BinaryOperator& operation) {
  Levels left = visit(operation.getLHS());
  Levels right = visit(operation.getRHS());
  if (operation.isCommaOp()) return right;
  if (!operation.isLogicalOp()) spaces_.join_pointers(left, right, operation.getExprLoc());
  if (operation.isAssignmentOp()) return left;
  if (!operation.getType()->isPointerType()) return {own};
  return value_of(left.size() > 1 ? left : right);
}

Levels SpaceWalk::of_list(const clang::InitListExpr& list) {
  if (list.isTransparent()) return visit(list.getInit(0));
  const Levels levels = spaces_.fresh(list.getType(), Space::thread);
  const auto* record = list.getType()->getAsCXXRecordDecl();
  llvm::SmallVector<const clang::FieldDecl*> fields(record ? record->getNumBases() : 0);
  if (record && record->isUnion()) fields = {list.getInitializedFieldInUnion()};
  if (record && !record->isUnion()) llvm::append_range(fields, record->fields());
  fields.resize(list.getNumInits());
  for (const auto [field, value] : llvm::zip(fields, list.inits())) {
    if (!value) continue;
    if (field) {
      bind(spaces_.of_field(levels, *field), field->getType(), *value);
    } else {
      bind(levels, list.getType(), *value);
    }
  }
  return levels;
}

}  // namespace crosswarp::translation
