// Walks the user's code, and refuses the C++ that Metal lacks. The other files judge the rest.
#include <clang/AST/ASTContext.h>
#include <clang/AST/ASTLambda.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <clang/Basic/SourceManager.h>
#include <fmt/core.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Support/SaveAndRestore.h>

#include "compiler/front/parameters.hpp"
#include "compiler/metal/function_constants.hpp"
#include "compiler/metal/strict/address_spaces.hpp"
#include "compiler/metal/strict/constant_expressions.hpp"
#include "compiler/metal/strict/kernels.hpp"
#include "compiler/metal/strict/library.hpp"
#include "compiler/metal/strict/strict.hpp"

namespace crosswarp::metal::strict {
namespace {

using clang::Expr;
using clang::FunctionDecl;
using llvm::dyn_cast;
using llvm::dyn_cast_or_null;

// Where a function, class or variable was instantiated; invalid if it is as the user wrote it.
clang::SourceLocation point_of_instantiation(const clang::Decl& declaration) {
  if (const auto* function = dyn_cast<FunctionDecl>(&declaration)) {
    if (function->isTemplateInstantiation()) return function->getPointOfInstantiation();
  } else if (const auto* type = dyn_cast<clang::ClassTemplateSpecializationDecl>(&declaration)) {
    if (!type->isExplicitSpecialization()) return type->getPointOfInstantiation();
  } else if (const auto* variable = dyn_cast<clang::VarTemplateSpecializationDecl>(&declaration)) {
    if (!variable->isExplicitSpecialization()) return variable->getPointOfInstantiation();
  }
  return {};
}

bool is_from_the_rewriter(const clang::Decl& declaration) {
  const auto* variable = dyn_cast<clang::VarDecl>(&declaration);
  return variable && variable->getIdentifier() &&
         (variable->getName() == "__cw_kernel" || variable->getName().starts_with(defined_prefix));
}

// Clang names these functions.
// NOLINTBEGIN(readability-identifier-naming)
class Checker final : public clang::ConstDynamicRecursiveASTVisitor {
 public:
  Checker(Findings& findings, TokenSpan tokens, const std::vector<Declaration>& declarations)
      : findings_(findings), spaces_(findings, tokens), constants_(findings) {
    ShouldVisitTemplateInstantiations = ShouldVisitImplicitCode = true;
    ShouldWalkTypesOfTypeLocs = false;
    for (const Declaration& declaration : declarations) {
      if (declaration.kind != DeclarationKind::other) {
        kernels_.insert(declaration.scope + declaration.function.str());
      }
    }
  }

  bool TraverseDecl(const clang::Decl* declaration) override {
    if (!declaration || findings_.is_ours(*declaration)) return true;
    const auto* function = dyn_cast<FunctionDecl>(declaration);
    // Overloads that were considered and not chosen have no body.
    if (function && (function->isImplicit() || (function->isTemplateInstantiation() &&
                                                !function->doesThisDeclarationHaveABody()))) {
      return true;
    }
    if (is_from_the_rewriter(*declaration)) return true;
    const llvm::SaveAndRestore in_kernel(is_in_kernel_,
                                         function ? is_kernel(*function) : is_in_kernel_);
    const llvm::SaveAndRestore within(function_, function ? function : function_);
    const clang::SourceLocation request = point_of_instantiation(*declaration);
    if (request.isValid()) {
      const std::string name = name_with_arguments(llvm::cast<clang::NamedDecl>(*declaration));
      findings_.instances.push_back({request, in_metal_words("in '" + name + "', used here")});
    }
    clang::ConstDynamicRecursiveASTVisitor::TraverseDecl(declaration);
    if (request.isValid()) findings_.instances.pop_back();
    return true;
  }

  bool VisitFunctionDecl(const FunctionDecl* function) override {
    const clang::SourceLocation where = function->getLocation();
    if (function->isMain()) refuse(where, "a Metal function cannot be named 'main'; rename it");
    if (function->hasCXXExplicitFunctionObjectParameter()) {
      refuse(where, "Metal has no explicit `this` parameter; write an overload for each qualifier");
    }
    if (function->isVariadic() && function->doesThisDeclarationHaveABody()) {
      refuse(where, "Metal has no C variadic functions; use a parameter pack");
    }
    if (const auto* generic = function->getDescribedFunctionTemplate();
        generic && generic->isAbbreviated() && !clang::isLambdaCallOperator(function)) {
      refuse(where, "an `auto` parameter is C++20, and Metal is C++17; write a template");
    }
    if (is_in_kernel_ && !function->isTemplated()) check_kernel_parameters(findings_, *function);
    return true;
  }

  bool VisitCXXRecordDecl(const clang::CXXRecordDecl* record) override {
    if (record->isThisDeclarationADefinition() && record->getNumBases() != 0) {
      refuse(record->bases_begin()->getBeginLoc(),
             "Metal has no derived classes; make the base a member");
    }
    return true;
  }

  bool VisitNamedDecl(const clang::NamedDecl* named) override {
    if (named->getIdentifier() && llvm::is_contained({"vertex", "fragment"}, named->getName())) {
      refuse(named->getLocation(),
             fmt::format("'{}' is a keyword in Metal; rename it", named->getNameAsString()));
    }
    return true;
  }

  bool VisitFieldDecl(const clang::FieldDecl* field) override {
    if (field->getType()->isIncompleteArrayType()) {
      refuse(field->getLocation(), "Metal has no flexible array members; give it the length 1");
    }
    return true;
  }

  bool VisitVarDecl(const clang::VarDecl* variable) override {
    spaces_.check_variable(*variable, is_in_kernel_);
    constants_.check_variable(*variable);
    if (variable->hasInit()) check_binding(variable->getType(), *variable->getInit());
    if (variable->getInitStyle() != clang::VarDecl::CInit) allow_bfloat(variable->getInit());
    return true;
  }

  bool TraverseConstructorInitializer(const clang::CXXCtorInitializer* member) override {
    allow_bfloat(member->getInit());
    return clang::ConstDynamicRecursiveASTVisitor::TraverseConstructorInitializer(member);
  }

  bool VisitTypeLoc(clang::TypeLoc type) override {
    if (type.getAs<clang::PointerTypeLoc>() || type.getAs<clang::ReferenceTypeLoc>()) {
      spaces_.check_pointer(type);
    } else if (const auto array = type.getAs<clang::ArrayTypeLoc>()) {
      constants_.check_array_size(array.getSizeExpr());
    } else if (const auto alias = type.getAs<clang::TypedefTypeLoc>()) {
      check_name(*alias.getDecl(), alias.getNameLoc());
    } else if (const auto used = type.getAs<clang::UsingTypeLoc>()) {
      check_name(*used.getDecl(), used.getNameLoc());
    }
    return true;
  }

  bool TraverseTemplateArgumentLoc(const clang::TemplateArgumentLoc& argument) override {
    if (argument.getArgument().getKind() == clang::TemplateArgument::Expression) {
      constants_.check(argument.getSourceExpression(), "a template argument");
    }
    return clang::ConstDynamicRecursiveASTVisitor::TraverseTemplateArgumentLoc(argument);
  }

  bool VisitConstantExpr(const clang::ConstantExpr* value) override {
    constants_.check(value, "a constant expression");
    return true;
  }

  bool VisitStaticAssertDecl(const clang::StaticAssertDecl* assertion) override {
    constants_.check(assertion->getAssertExpr(), "a static_assert");
    return true;
  }

  // An attribute's index may be a function constant.
  bool TraverseAttr(const clang::Attr* /*attribute*/) override { return true; }

  bool VisitLabelStmt(const clang::LabelStmt* label) override {
    refuse(label->getIdentLoc(), "Metal has no labels; leave it out");
    return true;
  }

  bool VisitReturnStmt(const clang::ReturnStmt* exit) override {
    if (function_ && exit->getRetValue())
      check_binding(function_->getReturnType(), *exit->getRetValue());
    return true;
  }

  bool VisitDeclRefExpr(const clang::DeclRefExpr* name) override {
    check_name(*name->getDecl(), name->getLocation());
    return true;
  }

  bool VisitMemberExpr(const clang::MemberExpr* member) override {
    check_name(*member->getMemberDecl(), member->getMemberLoc());
    const auto* method = dyn_cast<clang::CXXMethodDecl>(member->getMemberDecl());
    if (method && method->isInstance() && !is_built_in(*method)) {
      spaces_.check_object(*member->getBase(), *method);
    }
    spaces_.allow_any_space(member->getBase());
    return true;
  }

  bool VisitCallExpr(const clang::CallExpr* call) override {
    const FunctionDecl* callee = call->getDirectCallee();
    if (!callee || call->isTypeDependent()) return true;
    if (is_kernel(*callee)) {
      refuse(call->getExprLoc(),
             fmt::format("kernel '{}' cannot be called; move its body to a function that both call",
                         callee->getNameAsString()));
    }
    llvm::ArrayRef<const Expr*> arguments(call->getArgs(), call->getNumArgs());
    const auto* method = dyn_cast<clang::CXXMethodDecl>(callee);
    const bool is_operator = llvm::isa<clang::CXXOperatorCallExpr>(call);
    if (is_operator && method && !method->isExplicitObjectMemberFunction()) {
      if (!is_built_in(*method)) spaces_.check_object(*arguments.front(), *method);
      spaces_.allow_any_space(arguments.front());
      arguments = arguments.drop_front();
    }
    check_arguments(*callee, arguments, call->getExprLoc());
    if (findings_.is_ours(*callee) && !call->isInstantiationDependent()) {
      check_library_call(findings_, *call);
    }
    return true;
  }

  bool VisitCXXConstructExpr(const clang::CXXConstructExpr* call) override {
    check_arguments(*call->getConstructor(), {call->getArgs(), call->getNumArgs()},
                    call->getExprLoc());
    return true;
  }

  bool VisitConditionalOperator(const clang::ConditionalOperator* choice) override {
    if (choice->isGLValue()) {
      spaces_.allow_any_space(choice->getTrueExpr());
      spaces_.allow_any_space(choice->getFalseExpr());
    }
    return true;
  }

  bool VisitCastExpr(const clang::CastExpr* cast) override {
    spaces_.check_cast(*cast);
    const auto* implicit = dyn_cast<clang::ImplicitCastExpr>(cast);
    if (!implicit) {
      allow_bfloat(cast->getSubExpr());
    } else if (cast->getCastKind() == clang::CK_FloatingCast && !implicit->isPartOfExplicitCast() &&
               !explicit_conversions_.contains(cast)) {
      check_conversion(cast->getSubExpr()->getType(), cast->getType(), cast->getExprLoc());
    }
    return true;
  }

  bool VisitUnaryOperator(const clang::UnaryOperator* operation) override {
    if (operation->getOpcode() == clang::UO_AddrOf && is_component(*operation->getSubExpr())) {
      refuse(
          operation->getOperatorLoc(),
          "a vector's component has no address; cast a pointer to the whole vector, and index it");
    }
    return true;
  }

  bool VisitCXXNoexceptExpr(const clang::CXXNoexceptExpr* test) override {
    refuse(test->getBeginLoc(), "Metal has no noexcept operator; nothing throws, so write `true`");
    return true;
  }

  bool VisitCXXParenListInitExpr(const clang::CXXParenListInitExpr* list) override {
    refuse(list->getExprLoc(), "Metal is C++17, where an aggregate takes its values in braces");
    return true;
  }

  bool VisitCXXRewrittenBinaryOperator(const clang::CXXRewrittenBinaryOperator* test) override {
    const std::string symbol = test->getOpcodeStr().str();
    // Our own operators may be tried in reverse where Apple's built-in ones just apply.
    const auto* call = dyn_cast<clang::CallExpr>(test->getDecomposedForm().InnerBinOp);
    if (call && call->getDirectCallee() && !findings_.is_ours(*call->getDirectCallee())) {
      refuse(test->getOperatorLoc(),
             fmt::format("only C++20 derives this '{0}' from another operator, and Metal is C++17; "
                         "define operator{0} for these operands",
                         symbol));
    }
    return true;
  }

 private:
  void refuse(clang::SourceLocation where, const std::string& message) {
    findings_.refuse(where, message);
  }

  bool is_kernel(const FunctionDecl& function) const {
    if (!function.getIdentifier() ||
        !function.getDeclContext()->getRedeclContext()->isFileContext() ||
        !function.getReturnType()->isVoidType()) {
      return false;
    }
    return kernels_.contains(function.getQualifiedNameAsString()) ||
           (function.isInAnonymousNamespace() && kernels_.contains(function.getName()));
  }

  // Apple's compiler supplies these for every address space.
  bool is_built_in(const FunctionDecl& function) const {
    return function.isImplicit() || findings_.is_ours(function);
  }

  void check_name(const clang::NamedDecl& named, clang::SourceLocation where) {
    if (findings_.is_ours(named)) check_library_name(findings_, named, where);
  }

  void check_arguments(const FunctionDecl& callee, llvm::ArrayRef<const Expr*> arguments,
                       clang::SourceLocation where) {
    const auto* method = dyn_cast<clang::CXXMethodDecl>(&callee);
    if (method && !arguments.empty() && method->isImplicit() &&
        findings_.library_class(arguments.front()->getType()) == "atomic") {
      refuse(where,
             "an atomic cannot be copied; use atomic_load_explicit or atomic_store_explicit");
    }
    const bool is_vector_operation =
        findings_.is_ours(callee) && (method || callee.isOverloadedOperator());
    for (const auto [parameter, argument] : llvm::zip(callee.parameters(), arguments)) {
      if (is_built_in(callee)) spaces_.allow_any_space(argument);
      if (is_vector_operation) {
        allow_bfloat(argument);
      } else {
        check_binding(parameter->getType(), *argument);
      }
    }
  }

  bool is_component(const Expr& expression) const {
    const Expr* bare = expression.IgnoreParenImpCasts();
    if (const auto* swizzle = dyn_cast<clang::PseudoObjectExpr>(bare)) {
      bare = swizzle->getSyntacticForm();
    }
    const Expr* vector = nullptr;
    if (const auto* member = dyn_cast<clang::MemberExpr>(bare)) {
      vector = member->getBase();
    } else if (const auto* property = dyn_cast<clang::MSPropertyRefExpr>(bare)) {
      vector = property->getBaseExpr();
    } else if (const auto* call = dyn_cast<clang::CXXOperatorCallExpr>(bare);
               call && call->getOperator() == clang::OO_Subscript) {
      vector = call->getArg(0);
    }
    if (!vector) return false;
    const clang::QualType type = vector->IgnoreParenImpCasts()->getType();
    return findings_.library_class(type->isPointerType() ? type->getPointeeType() : type) == "vec";
  }

  void check_binding(clang::QualType type, const Expr& value) {
    if (type->isLValueReferenceType() && !type->getPointeeType().isConstQualified() &&
        is_component(value)) {
      refuse(value.getExprLoc(),
             "a reference cannot bind to a vector's component; use a variable, and assign it back");
    }
  }

  // For the operand of a cast, a direct initialiser, or a scalar that is spread over a vector.
  void allow_bfloat(const Expr* value) {
    if (const auto* list = dyn_cast_or_null<clang::InitListExpr>(value);
        list && list->getNumInits() == 1 && list->getType()->isScalarType()) {
      value = list->getInit(0);
    }
    if (value) explicit_conversions_.insert(value);
  }

  void check_conversion(clang::QualType from, clang::QualType to, clang::SourceLocation where) {
    if (!to->isBFloat16Type() && !(from->isBFloat16Type() && to->isFloat16Type())) return;
    refuse(where, fmt::format("Metal does not convert {0} to {1} implicitly; write a cast to {1}",
                              findings_.quoted(from.getCanonicalType()),
                              findings_.quoted(to.getCanonicalType())));
  }

  Findings& findings_;
  AddressSpaces spaces_;
  ConstantExpressions constants_;
  llvm::StringSet<> kernels_;
  llvm::DenseSet<const Expr*> explicit_conversions_;
  const FunctionDecl* function_ = nullptr;
  bool is_in_kernel_ = false;
};
// NOLINTEND(readability-identifier-naming)

}  // namespace

void check_syntax_tree(const ClangRun& clang, TokenSpan tokens,
                       const std::vector<Declaration>& declarations) {
  Findings findings(clang);
  for (const Warning& warning : clang.warnings()) {
    const llvm::StringRef text = warning.remark.text;
    // It may be a function that was left out for its textures or tensors.
    if (text.starts_with("use of function template name with no prior declaration")) continue;
    if (warning.option.starts_with("c++11-narrowing")) {
      findings.refuse(warning.remark.where, text.str() + "; write a cast");
    } else if (warning.option.starts_with("pre-c++2") || warning.option.starts_with("c++26")) {
      findings.refuse(warning.remark.where, text.str() + "; Metal is C++17, so write it in that");
    }
  }
  Checker checker(findings, tokens, declarations);
  for (const clang::Decl* declaration : clang.context().getTranslationUnitDecl()->noload_decls()) {
    if (!declaration->isFromASTFile()) checker.TraverseDecl(declaration);
  }
  findings.throw_any();
}

}  // namespace crosswarp::metal::strict
