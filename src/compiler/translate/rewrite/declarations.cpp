#include <clang/AST/DeclTemplate.h>
#include <fmt/core.h>

#include "compiler/translate/analysis/idioms.hpp"
#include "compiler/translate/analysis/types.hpp"
#include "compiler/translate/rewrite/rewriter.hpp"

namespace crosswarp::translation {

using llvm::dyn_cast;
using llvm::isa;

Rewriter::Rewriter(Context& context, Spaces& spaces, Rewriting& out)
    : context_(context),
      spaces_(spaces),
      out_(out),
      words_(context.words),
      edits_(out.edits),
      instance_(*out.instance),
      function_(out.instance->function) {}

void Rewriter::rewrite_function() {
  for (Instance* each : instance_.destructors) out_.calls.push_back({nullptr, each});
  if (function_->isDefaulted()) {
    for (const auto& [call, callee] : instance_.callees) out_.calls.push_back({nullptr, callee});
    return;
  }
  for (const clang::FunctionDecl* written : declarations_of(context_, *function_)) {
    if (is_kernel(*function_)) {
      rewrite_kernel_head(*written);
    } else {
      rewrite_head(*written);
    }
  }
  if (const auto* constructor = dyn_cast<clang::CXXConstructorDecl>(function_)) {
    for (const clang::CXXCtorInitializer* each : constructor->inits()) {
      if (each->isWritten() && each->isAnyMemberInitializer()) {
        context_.values.insert(words_.at(each->getMemberLocation()));
      }
      if (each->isWritten()) {
        visit(each->getInit());
      } else if (Instance* callee = instance_.callees.lookup(each->getInit())) {
        out_.calls.push_back({nullptr, callee});
      }
    }
  }
  visit(function_->getBody());
  if (is_kernel(*function_)) copy_changed_parameters();
}

void Rewriter::rewrite_head(const clang::FunctionDecl& written) {
  const unsigned name = words_.at(written.getLocation());
  const clang::FunctionTypeLoc type = written.getFunctionTypeLoc();
  check_type(function_->getReturnType(), written.getLocation(), false);
  if (isa<clang::CXXConversionDecl>(written)) {
    rewrite_type(written.getNameInfo().getNamedTypeInfo(), instance_.result, name);
  } else if (type && type.getReturnLoc().getBeginLoc().isValid()) {
    const clang::TypeLoc result = type.getReturnLoc();
    clang::TypeSourceInfo* copy = context_.ast.CreateTypeSourceInfo(result.getType());
    copy->getTypeLoc().initializeFullCopy(result);
    rewrite_type(copy, instance_.result, name);
  }
  for (const auto [parameter, actual] : llvm::zip(written.parameters(), function_->parameters())) {
    check_type(actual->getType(), parameter->getLocation(), false);
    const Levels levels = instance_.levels.lookup(actual);
    rewrite_type(parameter->getTypeSourceInfo(), levels, name, "", true);
    const auto reference =
        parameter->getTypeSourceInfo()->getTypeLoc().getAs<clang::RValueReferenceTypeLoc>();
    if (reference && spaces_[levels.front()] != Space::thread)
      edits_.replace(words_.at(reference.getSigilLoc()), "&");
    if (parameter->hasInit() && !parameter->hasInheritedDefaultArg() && actual->hasInit()) {
      spaces_.analyse(instance_, *actual->getInit());
      visit(actual->getInit());
    }
  }
  if (written.getLexicalDeclContext()->isRecord() && words_[name - 1].is(tok::coloncolon) &&
      written.getFriendObjectKind() == clang::Decl::FOK_None) {
    edits_.replace({name - 2, name - 1}, "");
  }
  if (is_vector_operator(context_, *function_)) {
    edits_.replace({name, parameters_of(context_, written).first - 1},
                   operator_name(context_, *function_));
  }
  const auto* method = dyn_cast<clang::CXXMethodDecl>(function_);
  if (method && method->isInstance() && !instance_.creator &&
      spaces_[instance_.self] != Space::thread) {
    unsigned last = parameters_of(context_, written).last;
    while (words_[last + 1].is(tok::kw_const, tok::kw_volatile)) ++last;
    edits_.append(last, fmt::format(" {}", name_of(spaces_[instance_.self])));
  }
}

// A lambda's text is part of its creator's, so all its calls must agree.
void Rewriter::rewrite_lambda(const clang::LambdaExpr& lambda) {
  for (const clang::LambdaCapture& capture : lambda.captures()) {
    if (!capture.capturesVariable()) continue;
    if (lambda.isInitCapture(&capture)) {
      visit(llvm::cast<clang::VarDecl>(capture.getCapturedVar())->getInit());
    } else if (capture.isExplicit()) {
      outermost_->parameter_uses_[capture.getCapturedVar()].push_back(
          words_.at(capture.getLocation()));
    }
  }
  const auto is_its = [&](const Instance* each) {
    return each->function->getParent() == lambda.getLambdaClass();
  };
  if (llvm::none_of(instance_.lambdas, is_its)) {
    if (const auto* generic = lambda.getDependentCallOperator()) {
      for (const clang::FunctionDecl* each : generic->specializations()) {
        if (each->hasBody()) spaces_.call_lambda(instance_, *each);
      }
    } else {
      spaces_.call_lambda(instance_, *lambda.getCallOperator());
    }
  }
  const Span span{words_.at(lambda.getIntroducerRange().getEnd()) + 1, span_of(lambda).last};
  Lambda found{&lambda};
  Edits merged;
  merged.discarded = {span};
  for (Instance* each : llvm::to_vector(llvm::make_filter_range(instance_.lambdas, is_its))) {
    Rewriting inner{each};
    Rewriter rewriter(context_, spaces_, inner);
    rewriter.outermost_ = outermost_;
    rewriter.rewrite_function();
    if (const auto word = merged.merge(inner.edits, span)) {
      context_.refuse(words_[*word].location,
                      "this lambda would differ in Metal from one call to another, as with "
                      "pointers to different address spaces; make it a function");
    }
    found.needs.merge(inner.needs);
    llvm::append_range(found.calls, inner.calls);
    llvm::append_range(out_.lambdas, inner.lambdas);
    llvm::append_range(out_.dynamic_arrays, inner.dynamic_arrays);
    llvm::append_range(out_.whole_arrays, inner.whole_arrays);
  }
  for (unsigned at = span.first; at <= span.last; ++at) {
    const Edit* edit = merged.find(at);
    if (!edit) continue;
    edits_.wrap({at, at}, edit->before, edit->after);
    if (edit->text) edits_.replace(at, *edit->text);
  }
  for (const Span unseen : merged.discarded) {
    if (unseen.first != span.first) edits_.discarded.push_back(unseen);
  }
  out_.needs.insert(found.needs.begin(), found.needs.end());
  llvm::append_range(out_.calls, found.calls);
  out_.lambdas.push_back(std::move(found));
}

void Rewriter::rewrite_declaration(const clang::Decl& declaration) {
  if (declaration.isImplicit()) return;
  const auto visit_value = [&](const Expr* value) {
    if (!value || value->isInstantiationDependent()) return;
    spaces_.analyse(instance_, *value);
    visit(value);
  };
  if (const auto* variable = dyn_cast<clang::VarDecl>(&declaration)) {
    rewrite_variable(*variable);
    if (!variable->isLocalVarDecl()) visit_value(variable->getInit());
  } else if (const auto* field = dyn_cast<clang::FieldDecl>(&declaration)) {
    check_type(field->getType(), field->getLocation(), true);
    rewrite_type(field->getTypeSourceInfo(), spaces_.of_global(*field, field->getType()),
                 words_.at(field->getLocation()));
    visit_value(field->getInClassInitializer());
  } else if (const auto* alias = dyn_cast<clang::TypedefNameDecl>(&declaration)) {
    rewrite_type(alias->getTypeSourceInfo(), spaces_.of_global(*alias, alias->getUnderlyingType()),
                 words_.at(alias->getLocation()));
  } else if (const auto* constant = dyn_cast<clang::EnumConstantDecl>(&declaration)) {
    visit_value(constant->getInitExpr());
  } else if (const auto* generic = dyn_cast<clang::TemplateDecl>(&declaration)) {
    if (generic->getTemplatedDecl()) rewrite_declaration(*generic->getTemplatedDecl());
  } else if (const auto* type = dyn_cast<clang::TagDecl>(&declaration)) {
    const auto* record = dyn_cast<clang::CXXRecordDecl>(type);
    if (record && record->isThisDeclarationADefinition() && record->getNumBases() != 0) {
      context_.refuse(record->getLocation(),
                      "Metal has no derived classes; make the base class a member");
    }
    for (const clang::Decl* member : type->decls()) rewrite_declaration(*member);
  } else if (const auto* use = dyn_cast<clang::UsingDirectiveDecl>(&declaration)) {
    if (function_ && use->getNominatedNamespace()->getName() == "std") {
      edits_.replace({words_.at(use->getUsingLoc()), words_.at(use->getIdentLocation()) + 1}, "");
    }
  }
}

void Rewriter::rewrite_variable(const clang::VarDecl& variable) {
  const Storage storage = context_.storage_of(variable);
  const unsigned name = words_.at(variable.getLocation());
  const Span specifiers{words_.at(variable.getBeginLoc()), name};
  check_type(variable.getType(), variable.getLocation(), storage != Storage::local);
  if (storage == Storage::dynamic_shared) {
    out_.dynamic_arrays.push_back(&variable);
    need({Supply::Kind::dynamic_shared});
    return;
  }
  if (storage == Storage::buffer) return;
  const Levels levels = instance_.levels.contains(&variable)
                            ? instance_.levels.lookup(&variable)
                            : spaces_.of_global(variable, variable.getType());
  if (variable.isLocalVarDecl()) erase_within(specifiers, tok::kw_static);
  // nvcc lets a constant expression read a `const float`.
  if (storage == Storage::constant && variable.hasInit() &&
      isa<clang::FloatingLiteral>(variable.getInit()->IgnoreImpCasts()) && name >= 2 &&
      words_[name - 2].is(tok::kw_const) && !words_[name - 3].is(tok::kw_constexpr)) {
    edits_.replace(name - 2, "constexpr");
  }
  if (storage == Storage::shared && !is_kernel(*function_)) {
    need({Supply::Kind::shared, name, &variable});
    return;
  }
  rewrite_type(variable.getTypeSourceInfo(), levels, name,
               storage == Storage::shared     ? "threadgroup"
               : storage == Storage::constant ? "constant"
                                              : "");
  if (storage == Storage::local && !variable.isCXXForRangeDecl() && variable.isLocalVarDecl())
    visit(variable.getInit());
}

void Rewriter::erase_within(Span span, tok::TokenKind kind) {
  for (unsigned at = span.first; at <= span.last; ++at) {
    if (words_[at].is(kind)) edits_.replace(at, "");
  }
}

}  // namespace crosswarp::translation
