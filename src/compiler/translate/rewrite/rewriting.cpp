#include "compiler/translate/rewrite/rewriting.hpp"

#include <clang/AST/Attr.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/TypeLoc.h>

#include "compiler/translate/analysis/types.hpp"
#include "compiler/translate/library/library.hpp"

namespace crosswarp::translation {
namespace {

using Kind = Supply::Kind;

constexpr std::pair<Kind, const char*> names[] = {{Kind::thread_index, "threadIdx"},
                                                  {Kind::block_index, "blockIdx"},
                                                  {Kind::block_size, "blockDim"},
                                                  {Kind::grid_size, "gridDim"},
                                                  {Kind::lane, "simd_lane"},
                                                  {Kind::dynamic_shared, "shared_memory"},
                                                  {Kind::votes, "votes"},
                                                  {Kind::tile_memory, "tiles"}};

}  // namespace

Kind supply_named(llvm::StringRef name) {
  return llvm::find_if(names, [&](auto& each) { return each.second == name; })->first;
}

bool is_kernel(const clang::FunctionDecl& function) {
  return function.hasAttr<clang::CUDAGlobalAttr>();
}

std::string name_of(const Context& context, const Supply& supply) {
  if (!supply.variable) {
    const char* name =
        llvm::find_if(names, [&](auto& each) { return each.first == supply.kind; })->second;
    const bool is_cudas = supply.kind >= Kind::thread_index && supply.kind <= Kind::grid_size;
    return is_cudas && !context.declared.contains(name) ? name : context.unused_name(name);
  }
  const std::string name = supply.variable->getNameAsString();
  const auto declarations = std::ranges::distance(supply.variable->redecls());
  if (context.declared.lookup(name) <= declarations && !is_metal_type(name))
    return allowed_name(name);
  const auto* scope = llvm::dyn_cast<clang::NamedDecl>(supply.variable->getDeclContext());
  return context.unused_name((scope && scope->getIdentifier() ? scope->getName().str() : "global") +
                             "_" + name);
}

std::vector<const clang::FunctionDecl*> declarations_of(const Context& context,
                                                        const clang::FunctionDecl& instance) {
  const clang::FunctionDecl& pattern = pattern_of(instance);
  std::vector<const clang::FunctionDecl*> all(pattern.redecls_begin(), pattern.redecls_end());
  if (&pattern == &instance && !is_kernel(instance)) {
    const auto* generic = instance.getPrimaryTemplate();
    const auto* primary =
        generic ? generic->getTemplatedDecl() : instance.getInstantiatedFromMemberFunction();
    if (primary) llvm::append_range(all, primary->redecls());
  }
  // Clang declares a specialisation once more, with its template's parameters.
  std::erase_if(all, [&](const clang::FunctionDecl* each) {
    const std::optional<unsigned> name = context.words.find(each->getLocation());
    const clang::FunctionTypeLoc type = each->getFunctionTypeLoc();
    return !name || (type && context.words.find(type.getLParenLoc()).value_or(*name) < *name);
  });
  return all;
}

Span span_of_declaration(const Context& context, const clang::Decl& declaration) {
  const auto* token = &*llvm::find_if(context.source.tokens, [&](const front::Token& each) {
    return each.getLocation() == declaration.getLocation();
  });
  return *context.words.of(llvm::partition_point(context.source.declarations, [&](auto& each) {
                             return each.tokens.end() <= token;
                           })->tokens);
}

Span span_of(const Context& context, const clang::FunctionDecl& function) {
  const Words& words = context.words;
  const unsigned name = words.at(function.getLocation());
  if (function.getLexicalDeclContext()->getRedeclContext()->isFileContext())
    return span_of_declaration(context, function);
  const auto* generic = function.getDescribedFunctionTemplate();
  Span span{words.find(generic ? generic->getBeginLoc() : function.getBeginLoc()).value_or(name),
            parameters_of(context, function).last};
  while (!words[span.first - 1].is(tok::semi, tok::l_brace, tok::r_brace, tok::colon)) --span.first;
  if (function.doesThisDeclarationHaveABody() && !function.isDefaulted()) {
    span.last = words.at(function.getEndLoc());
  } else {
    while (span.last < words.size() && !words[span.last].is(tok::semi)) ++span.last;
  }
  return span;
}

Span parameters_of(const Context& context, const clang::FunctionDecl& function) {
  const clang::FunctionTypeLoc type = function.getFunctionTypeLoc();
  if (!type)
    context.refuse(function.getLocation(), "to be translated, a function must list its parameters");
  return context.words.of(type.getParensRange());
}

}  // namespace crosswarp::translation
