// A function's template parameters, result, name and parameters.
#include <clang/AST/DeclTemplate.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "compiler/translate/analysis/idioms.hpp"
#include "compiler/translate/analysis/types.hpp"
#include "compiler/translate/rewrite/rewriter.hpp"

namespace crosswarp::translation {

using llvm::dyn_cast;
using llvm::isa;

// A function's type differs with its address spaces, and with the supplies that it takes.
void Rewriter::rewrite_template_parameters(const clang::TemplateParameterList& parameters) {
  for (const clang::NamedDecl* each : parameters) {
    const auto* value = dyn_cast<clang::NonTypeTemplateParmDecl>(each);
    if (!value || !value->getType()->isFunctionPointerType() || !value->getIdentifier()) continue;
    const unsigned name = words_.at(value->getLocation());
    const Span type = words_.of(value->getTypeSourceInfo()->getTypeLoc().getSourceRange());
    edits_.replace({type.first, name - 1}, "auto");
    if (type.last > name) edits_.replace({name + 1, type.last}, "");
  }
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
    rewrite_parameter(written, *parameter, *actual);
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
  if (method) {
    const clang::NestedNameSpecifierLoc owner = written.getQualifierLoc();
    const unsigned first = owner ? words_.at(owner.getBeginLoc()) : name;
    rename_class({first, name + isa<clang::CXXDestructorDecl>(method)}, *method->getParent(),
                 instance_.self);
  }
  if (method && method->isInstance() && !instance_.creator &&
      spaces_[instance_.self.front()] != Space::thread) {
    unsigned last = parameters_of(context_, written).last;
    while (words_[last + 1].is(tok::kw_const, tok::kw_volatile)) ++last;
    edits_.append(last, fmt::format(" {}", name_of(spaces_[instance_.self.front()])));
  }
}

void Rewriter::rewrite_parameter(const clang::FunctionDecl& owner,
                                 const clang::ParmVarDecl& written,
                                 const clang::ParmVarDecl& actual) {
  const clang::QualType type = written.getType().getNonPackExpansionType();
  if (type->isFunctionPointerType()) return deduce_parameter(owner, written);
  clang::TypeLoc place = written.getTypeSourceInfo()->getTypeLoc().getUnqualifiedLoc();
  if (const auto pack = place.getAs<clang::PackExpansionTypeLoc>()) place = pack.getPatternLoc();
  const auto reference = place.getAs<clang::ReferenceTypeLoc>();
  // One parameter cannot name several address spaces, but it can be deduced, or be a copy.
  if (has_several_spaces(written, actual)) {
    if (reference && type->getPointeeType().isConstQualified())
      return edits_.replace(words_.at(reference.getSigilLoc()), "");
    if (type->isPointerType() && instance_.creator && written.getIdentifier())
      return edits_.replace(
          {words_.at(written.getBeginLoc()), words_.at(written.getLocation()) - 1}, "auto");
  }
  const Levels levels = instance_.levels.lookup(&actual);
  rewrite_type(written.getTypeSourceInfo(), levels, words_.at(owner.getLocation()), "", true);
  if (reference && type->isRValueReferenceType() && spaces_[levels.front()] != Space::thread)
    edits_.replace(words_.at(reference.getSigilLoc()), "&");
}

// A pack's members share their text, and so do all calls of a lambda.
bool Rewriter::has_several_spaces(const clang::ParmVarDecl& written,
                                  const clang::ParmVarDecl& actual) const {
  std::set<Space> found;
  const auto add = [&](const Instance& instance, const clang::ParmVarDecl* parameter) {
    const Levels levels = instance.levels.lookup(parameter);
    if (!levels.empty())
      found.insert(spaces_[actual.getType()->isReferenceType() ? levels.front() : levels.back()]);
  };
  if (written.isParameterPack()) {
    for (const auto* each : function_->parameters().drop_front(written.getFunctionScopeIndex()))
      add(instance_, each);
  } else if (instance_.creator) {
    for (const Instance* each : instance_.creator->lambdas) add(*each, &actual);
  }
  return found.size() > 1;
}

// The argument will be a lambda.
void Rewriter::deduce_parameter(const clang::FunctionDecl& owner,
                                const clang::ParmVarDecl& written) {
  const std::string type =
      context_.unused_name(fmt::format("Function{}", written.getFunctionScopeIndex()));
  edits_.replace(words_.of(written.getSourceRange()), type + " " + allowed_name(written.getName()));
  if (const auto* generic = owner.getDescribedFunctionTemplate())
    return edits_.prepend(words_.at(generic->getTemplateParameters()->getRAngleLoc()),
                          ", class " + type);
  std::vector<std::string> all;
  for (const clang::ParmVarDecl* each : owner.parameters()) {
    if (!each->getType()->isFunctionPointerType()) continue;
    if (all.empty() && each != &written) return;
    all.push_back("class " +
                  context_.unused_name(fmt::format("Function{}", each->getFunctionScopeIndex())));
  }
  edits_.prepend(translation::span_of(context_, owner).first,
                 fmt::format("template <{}> ", fmt::join(all, ", ")));
}

}  // namespace crosswarp::translation
