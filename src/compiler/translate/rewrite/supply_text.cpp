#include "compiler/translate/rewrite/supply_text.hpp"

#include <clang/AST/Attr.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/TypeLoc.h>
#include <fmt/core.h>

#include "compiler/translate/analysis/types.hpp"

namespace crosswarp::translation {
namespace {

using Kind = Supply::Kind;

const char* attribute_of(Kind kind) {
  switch (kind) {
    case Kind::thread_index:
      return "thread_position_in_threadgroup";
    case Kind::block_index:
      return "threadgroup_position_in_grid";
    case Kind::block_size:
      return "threads_per_threadgroup";
    case Kind::grid_size:
      return "threadgroups_per_grid";
    case Kind::lane:
      return "thread_index_in_simdgroup";
    default:
      return "threadgroup(0)";
  }
}

}  // namespace

SupplyText::SupplyText(Context& context, Spaces& spaces, const Rewriting& owner,
                       const std::vector<const clang::VarDecl*>& whole_arrays)
    : context_(context),
      spaces_(spaces),
      owner_(owner),
      function_(*owner.instance->function),
      whole_arrays_(whole_arrays) {
  llvm::StringSet<> taken;
  for (const Supply& supply : owner.needs) {
    if (supply.kind != Kind::shared || !supply.variable->isLocalVarDecl()) continue;
    if (taken.empty()) {
      const Span span = span_of(context, pattern_of(function_));
      for (unsigned at = span.first; at <= span.last; ++at) taken.insert(context.words[at].text);
    }
    const std::string own = allowed_name(supply.variable->getName());
    std::string name = own;
    for (unsigned number = 2; !is_own(*supply.variable) && !taken.insert(name).second; ++number) {
      name = fmt::format("{}_{}", own, number);
    }
    shared_names_[supply] = name;
  }
}

bool SupplyText::is_own(const clang::VarDecl& variable) const {
  return function_.Encloses(variable.getLexicalDeclContext());
}

std::string SupplyText::name(const Supply& supply) const {
  if (supply.kind == Kind::dynamic_shared && sole_dynamic_array())
    return allowed_name(sole_dynamic_array()->getName());
  const auto found = shared_names_.find(supply);
  return found != shared_names_.end() ? found->second : name_of(context_, supply);
}

bool SupplyText::is_value(const Supply& supply) const {
  if (supply.kind != Kind::variable) return supply.kind < Kind::shared;
  return supply.variable->getType()->isArrayType() &&
         !llvm::is_contained(whole_arrays_, supply.variable);
}

const clang::VarDecl* SupplyText::sole_dynamic_array() const {
  if (!is_kernel(function_) || owner_.dynamic_arrays.size() != 1) return nullptr;
  const clang::VarDecl* array = owner_.dynamic_arrays.front();
  const clang::QualType element = context_.ast.getBaseElementType(array->getType());
  const auto* alias = element->getAs<clang::TypedefType>();
  const clang::TagDecl* tag = element->getAsTagDecl();
  const bool has_local_type = (alias && alias->getDecl()->getParentFunctionOrMethod()) ||
                              (tag && tag->getParentFunctionOrMethod());
  return array->getType()->isArrayType() && !has_local_type && !element->isPointerType() &&
                 !owner_.passes_dynamic_memory
             ? array
             : nullptr;
}

// With its address space.
std::string SupplyText::element_of(const clang::VarDecl& variable) const {
  const clang::QualType type = context_.ast.getBaseElementType(variable.getType());
  const Levels levels = spaces_.of_global(variable, variable.getType());
  const char* space = translation::name_of(spaces_[levels.front()]);
  if (type->isPointerType()) {
    if (levels.size() != 2 || context_.storage_of(variable) == Storage::buffer) {
      context_.refuse(variable.getLocation(),
                      "Metal cannot pass this variable's pointers to a kernel's functions; store "
                      "offsets, or make each a parameter");
    }
    return fmt::format("{}{} {}* {}", type->getPointeeType().isConstQualified() ? "const " : "",
                       translation::name_of(spaces_[levels.back()]),
                       metal_type(context_, type->getPointeeType()), space);
  }
  const std::string qualifier =
      fmt::format("{}{} ", type.isVolatileQualified() ? "volatile " : "", space);
  clang::TypeLoc part = variable.getTypeSourceInfo()->getTypeLoc();
  while (const auto array = part.getUnqualifiedLoc().getAs<clang::ArrayTypeLoc>())
    part = array.getElementLoc();
  if (const auto written = as_written(variable, part.getSourceRange())) return qualifier + *written;
  const bool may_vary =
      (variable.isLocalVarDecl() || llvm::isa<clang::VarTemplateSpecializationDecl>(variable)) &&
      type->getAs<clang::SubstTemplateTypeParmType>();
  return qualifier +
         metal_type(context_, type,
                    may_vary || is_own(variable) || type->isRecordType() ? &function_ : nullptr);
}

// Part of the declaration of a function's own variable, if it means the same among the parameters.
std::optional<std::string> SupplyText::as_written(const clang::VarDecl& variable,
                                                  clang::SourceRange part) const {
  const Words& words = context_.words;
  if (!is_own(variable) || !words.find(part.getBegin()) || !words.find(part.getEnd()))
    return std::nullopt;
  const Span span = words.of(part);
  for (unsigned at = span.first; at <= span.last; ++at) {
    const auto is_named = [&](const clang::Decl* each) {
      const auto* local = llvm::dyn_cast<clang::NamedDecl>(each);
      return local && local->getIdentifier() && local->getName() == words[at].text;
    };
    if (words[at].is(tok::l_brace, tok::kw_struct, tok::kw_union, tok::kw_class) ||
        (words[at].is(tok::identifier) &&
         (words[at + 1].is(tok::l_paren) || llvm::any_of(function_.decls(), is_named)))) {
      return std::nullopt;
    }
  }
  return Edits().copy(words, span);
}

std::string SupplyText::sizes_of(const clang::VarDecl& variable, unsigned first) const {
  if (is_own(variable) && variable.getTypeSourceInfo()->getType()->isArrayType() &&
      function_.isTemplateInstantiation()) {
    std::string sizes;
    clang::TypeLoc part = variable.getTypeSourceInfo()->getTypeLoc();
    for (unsigned at = 0; const auto array = part.getUnqualifiedLoc().getAs<clang::ArrayTypeLoc>();
         ++at) {
      const auto* sized = llvm::dyn_cast<clang::ConstantArrayType>(array.getTypePtr());
      if (at >= first && sized) {
        sizes += as_written(variable, array.getBracketsRange())
                     .value_or(fmt::format("[{}]", sized->getZExtSize()));
      }
      part = array.getElementLoc();
    }
    if (!part.getType()->isArrayType()) return sizes;
  }
  const auto* owner = llvm::dyn_cast<clang::FunctionDecl>(variable.getDeclContext());
  bool may_vary = false;
  if (owner && owner->isTemplateInstantiation()) {
    for (const clang::Decl* each : pattern_of(*owner).decls()) {
      const auto* written = llvm::dyn_cast<clang::VarDecl>(each);
      may_vary |= written && written->getLocation() == variable.getLocation() &&
                  written->getType()->isDependentSizedArrayType();
    }
  }
  return dimensions_of(context_, variable.getType(), first, may_vary ? &function_ : nullptr);
}

std::string SupplyText::pointer_to_elements(const clang::VarDecl& array,
                                            const std::string& name) const {
  const std::string rows = sizes_of(array, 1);
  return element_of(array) + (rows.empty() ? "*" + (name.empty() ? "" : " " + name)
                                           : fmt::format(" (*{}){}", name, rows));
}

std::string SupplyText::dynamic_array(const clang::VarDecl& array) const {
  const std::string own = allowed_name(array.getName());
  const std::string memory = name({Kind::dynamic_shared});
  if (!array.getType()->isArrayType()) {
    return fmt::format("{0}& {1} = *({0}*){2};", element_of(array), own, memory);
  }
  return fmt::format("{} = ({}){};", pointer_to_elements(array, own),
                     pointer_to_elements(array, ""), memory);
}

std::string SupplyText::declaration(const Supply& supply, unsigned& buffers) const {
  const bool in_kernel = is_kernel(function_);
  const std::string own = name(supply);
  if (supply.kind == Kind::votes)
    return fmt::format("threadgroup atomic_uint{} {}", in_kernel ? "" : "&", own);
  if (supply.kind == Kind::tile_memory)
    return fmt::format("threadgroup cooperative_groups::tile_memory{} {}", in_kernel ? "" : "&",
                       own);
  if (!supply.variable) {
    const std::string text = supply.kind == Kind::lane             ? "uint " + own
                             : supply.kind != Kind::dynamic_shared ? "uint3 " + own
                             : sole_dynamic_array()
                                 ? pointer_to_elements(*sole_dynamic_array(), own)
                                 : "threadgroup uchar* " + own;
    return in_kernel ? fmt::format("{} [[{}]]", text, attribute_of(supply.kind)) : text;
  }
  const clang::VarDecl& variable =
      supply.variable->getDefinition() ? *supply.variable->getDefinition() : *supply.variable;
  const std::string sizes = sizes_of(variable, 0);
  std::string reference =
      element_of(variable) + (sizes.empty() ? "& " + own : fmt::format(" (&{}){}", own, sizes));
  if (supply.kind == Kind::shared) {
    if (!in_kernel) return reference;
    const auto alignment = variable.getMaxAlignment() / 8;
    return fmt::format("{}{} {}{}", alignment != 0 ? fmt::format("alignas({}) ", alignment) : "",
                       element_of(variable), own, sizes);
  }
  return fmt::format("{}{}", is_value(supply) ? pointer_to_elements(variable, own) : reference,
                     in_kernel ? fmt::format(" [[buffer({})]]", buffers++) : "");
}

}  // namespace crosswarp::translation
