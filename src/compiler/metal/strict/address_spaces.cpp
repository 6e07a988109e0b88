#include "compiler/metal/strict/address_spaces.hpp"

#include <clang/AST/ASTContext.h>
#include <fmt/core.h>

#include "compiler/metal/signature.hpp"

namespace crosswarp::metal::strict {
namespace {

using clang::LangAS;
using clang::QualType;
using clang::TypeLoc;

// What is left under qualifiers, parentheses, attributes and array bounds.
TypeLoc element_of(TypeLoc type) {
  while (type.getAs<clang::QualifiedTypeLoc>() || type.getAs<clang::ParenTypeLoc>() ||
         type.getAs<clang::AttributedTypeLoc>() || type.getAs<clang::MacroQualifiedTypeLoc>() ||
         type.getAs<clang::ArrayTypeLoc>()) {
    type = type.getNextTypeLoc();
  }
  return type;
}

bool is_pointer_or_reference(TypeLoc type) {
  return type.getAs<clang::PointerTypeLoc>() || type.getAs<clang::ReferenceTypeLoc>();
}

// A computed type may bring its address space with it.
bool is_computed(TypeLoc type) {
  const auto alias = type.getAs<clang::TemplateSpecializationTypeLoc>();
  return type.getAs<clang::DependentNameTypeLoc>() || type.getAs<clang::DecltypeTypeLoc>() ||
         (alias && alias.getTypePtr()->isTypeAlias());
}

bool has_constructor_like(const clang::CXXConstructorDecl& used, LangAS space) {
  return llvm::any_of(used.getParent()->decls(), [&](const clang::Decl* member) {
    const auto* other = llvm::dyn_cast_or_null<clang::CXXConstructorDecl>(member->getAsFunction());
    return other && other->getMethodQualifiers().getAddressSpace() == space &&
           (used.isDefaultConstructor() ? other->isDefaultConstructor()
                                        : other->getNumParams() > 0);
  });
}

// The user's class that cannot be constructed in that space: `used`'s own, or that of a member.
const clang::CXXRecordDecl* class_unfit_for(LangAS space, const clang::CXXConstructorDecl& used,
                                            const Findings& findings) {
  const clang::CXXRecordDecl* record = used.getParent();
  if (!used.isImplicit() && !findings.is_ours(used)) {
    return has_constructor_like(used, space) ? nullptr : record;
  }
  if (!used.isDefaultConstructor()) return nullptr;
  for (const clang::FieldDecl* field : record->fields()) {
    const auto* member = field->getType()->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
    if (!member || field->hasInClassInitializer()) continue;
    for (const clang::CXXConstructorDecl* inner : member->ctors()) {
      if (!inner->isDefaultConstructor()) continue;
      if (const auto* unfit = class_unfit_for(space, *inner, findings)) return unfit;
    }
  }
  return nullptr;
}

}  // namespace

const char* name_of(LangAS space) {
  return space == LangAS::opencl_global     ? "device"
         : space == LangAS::opencl_constant ? "constant"
         : space == LangAS::opencl_local    ? "threadgroup"
                                            : "thread";
}

AddressSpaces::AddressSpaces(Findings& findings, TokenSpan tokens)
    : findings_(findings), tokens_(tokens) {
  token_indices_.reserve(tokens.size());
  for (std::size_t at = 0; at < tokens.size(); ++at) token_indices_[tokens[at].getLocation()] = at;
}

// The word `thread` never reaches Clang, so it is looked for in the source's own tokens.
bool AddressSpaces::is_among_words_before(clang::SourceLocation where) const {
  const auto found = token_indices_.find(where);
  if (found == token_indices_.end()) return false;
  for (std::size_t end = found->second; end > 0 && !word_of(tokens_[end - 1]).empty(); --end) {
    const std::size_t at = end - 1;
    if (word_of(tokens_[at]) == "thread") return true;
  }
  return false;
}

bool AddressSpaces::says_thread(TypeLoc pointee, clang::SourceLocation symbol) const {
  if (is_among_words_before(symbol)) return true;
  const TypeLoc element = element_of(pointee);
  if (is_pointer_or_reference(element)) return false;
  if (is_among_words_before(element.getBeginLoc())) return true;
  // In `float thread *a, *b` and `float thread (&a)[4]` it follows the type.
  const auto end = token_indices_.find(element.getEndLoc());
  for (std::size_t at = end == token_indices_.end() ? tokens_.size() : end->second + 1;
       at < tokens_.size() && !word_of(tokens_[at]).empty(); ++at) {
    if (word_of(tokens_[at]) == "thread") return true;
  }
  const auto alias = element.getAs<clang::TypedefTypeLoc>();
  return alias && says_thread(alias.getDecl()->getTypeSourceInfo()->getTypeLoc(), {});
}

// Shipped kernels show that `device T*&` needs no second space, and an array parameter none.
bool AddressSpaces::lacks_space(TypeLoc pointee, clang::SourceLocation symbol) const {
  const QualType type = pointee.getType();
  return type.getAddressSpace() == LangAS::Default && !type->isFunctionType() &&
         !type->isPointerType() && !is_computed(element_of(pointee)) &&
         !says_thread(pointee, symbol);
}

void AddressSpaces::check_pointer(TypeLoc pointer) {
  const clang::SourceLocation symbol = pointer.getLocalSourceRange().getBegin();
  const auto found = token_indices_.find(symbol);
  // Clang and the rewriter make up pointers of their own.
  if (found == token_indices_.end() ||
      !tokens_[found->second].isOneOf(tok::star, tok::amp, tok::ampamp) ||
      !findings_.instances.empty() || !lacks_space(pointer.getNextTypeLoc(), symbol)) {
    return;
  }
  findings_.refuse(symbol,
                   fmt::format("a {} must name an address space; write `thread`, `device`, "
                               "`constant` or `threadgroup` before its type",
                               pointer.getType()->isPointerType() ? "pointer" : "reference"));
}

void AddressSpaces::check_variable(const clang::VarDecl& variable, bool is_in_kernel) {
  if (variable.isImplicit() || !variable.getTypeSourceInfo()) return;
  check_storage(variable, is_in_kernel);
  check_construction(variable);
  const TypeLoc written = variable.getTypeSourceInfo()->getTypeLoc().getUnqualifiedLoc();
  // We deduce `device float` for the T of `thread T&`.
  if (!is_pointer_or_reference(written) || !variable.getType()->isPointerOrReferenceType()) return;
  const LangAS space = variable.getType()->getPointeeType().getAddressSpace();
  if (space != LangAS::Default &&
      says_thread(written.getNextTypeLoc(), written.getLocalSourceRange().getBegin())) {
    findings_.refuse(variable.getLocation(),
                     fmt::format("'{0}' is declared for thread memory, but is given {1} memory; "
                                 "declare it `{1}`, or copy the value first",
                                 variable.getNameAsString(), name_of(space)));
  }
}

void AddressSpaces::check_storage(const clang::VarDecl& variable, bool is_in_kernel) {
  const LangAS space = variable.getType().getAddressSpace();
  const auto refuse = [&](const std::string& why) {
    findings_.refuse(variable.getLocation(),
                     fmt::format("'{}' {}", variable.getNameAsString(), why));
  };
  if (variable.isFileVarDecl()) {
    if (space == LangAS::opencl_constant || variable.getType()->isReferenceType() ||
        (!variable.isTemplated() && position_of(variable))) {
      return;
    }
    refuse(fmt::format("is {}, so it must be in the constant address space; {}",
                       variable.isStaticDataMember() ? "a static member" : "at program scope",
                       variable.getType()->isPointerType() ? "write `constant` after the `*` too"
                       : variable.getType().isConstQualified()
                           ? "add `constant`"
                           : "add `constant`, or pass it in a buffer if it changes"));
  } else if (space == LangAS::opencl_local) {
    if (is_in_kernel) return;
    refuse(
        "is threadgroup memory outside a kernel function; declare it in the kernel, and pass a "
        "`threadgroup` pointer");
  } else if (space == LangAS::opencl_constant && !variable.isStaticLocal()) {
    refuse("cannot be `constant` in a function; make it `const`, or move it to program scope");
  } else if (variable.isStaticLocal() && !variable.isConstexpr() &&
             space != LangAS::opencl_constant) {
    refuse("cannot be static in a function; drop `static`, or make it a program-scope `constant`");
  }
}

void AddressSpaces::check_construction(const clang::VarDecl& variable) {
  const LangAS space = variable.getType().getAddressSpace();
  const clang::Expr* value = variable.getInit();
  if (const auto* full = llvm::dyn_cast_or_null<clang::FullExpr>(value)) value = full->getSubExpr();
  // `= T(...)` is made in thread memory, and then copied.
  if (space == LangAS::Default || !value ||
      value->getStmtClass() != clang::Stmt::CXXConstructExprClass) {
    return;
  }
  const clang::CXXRecordDecl* unfit = class_unfit_for(
      space, *llvm::cast<clang::CXXConstructExpr>(value)->getConstructor(), findings_);
  if (!unfit) return;
  findings_.refuse(
      variable.getLocation(),
      fmt::format("'{0}' is in {1} memory, for which '{2}' has no such constructor; add "
                  "one with `{1}` after its parameters",
                  variable.getNameAsString(), name_of(space), unfit->getNameAsString()));
}

void AddressSpaces::allow_any_space(const clang::Expr* operand) {
  while (const auto* cast = llvm::dyn_cast_or_null<clang::ImplicitCastExpr>(operand)) {
    allowed_.insert(cast);
    operand = cast->getSubExpr();
  }
}

void AddressSpaces::check_object(const clang::Expr& object, const clang::CXXMethodDecl& method) {
  allow_any_space(&object);
  const QualType type = object.IgnoreImpCasts()->getType();
  const QualType pointee = type->isArrayType()     ? QualType(type)
                           : type->isPointerType() ? type->getPointeeType()
                                                   : type;
  const LangAS space = pointee.getAddressSpace();
  if (space == method.getMethodQualifiers().getAddressSpace()) return;
  findings_.refuse(object.getExprLoc(),
                   fmt::format("'{0}' is called on an object in {1} memory; write `{1}` after its "
                               "parameters, or call it on a copy",
                               method.getNameAsString(), name_of(space)));
}

void AddressSpaces::check_cast(const clang::CastExpr& cast) {
  const clang::Expr& operand = *cast.getSubExpr();
  if (allowed_.contains(&cast) || cast.isInstantiationDependent() ||
      llvm::isa<clang::StringLiteral>(operand.IgnoreParenCasts())) {
    return;
  }
  QualType from = operand.getType();
  QualType to = cast.getType();
  if (!cast.isGLValue() || !operand.isGLValue()) {
    if (!from->isPointerType() || !to->isPointerType()) return;
    from = from->getPointeeType();
    to = to->getPointeeType();
  }
  if (from.getAddressSpace() == to.getAddressSpace()) return;
  findings_.refuse(
      operand.getExprLoc(),
      fmt::format("a {0} {1} cannot become a {2} one; declare it `{0}`, or copy the "
                  "value",
                  name_of(from.getAddressSpace()), cast.isGLValue() ? "reference" : "pointer",
                  name_of(to.getAddressSpace())));
}

}  // namespace crosswarp::metal::strict
