#include "compiler/translate/analysis/types.hpp"

#include <clang/AST/DeclTemplate.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <llvm/ADT/StringExtras.h>

#include "compiler/translate/analysis/classes.hpp"
#include "compiler/translate/library/helpers.hpp"
#include "compiler/translate/library/library.hpp"

namespace crosswarp::translation {
namespace {

using clang::QualType;
using clang::TemplateArgument;
using llvm::dyn_cast;

// The named template parameters of the function and then of its class, with their arguments.
void for_each_argument(
    const clang::FunctionDecl& function,
    llvm::function_ref<void(const clang::NamedDecl&, const TemplateArgument&)> take) {
  if (!function.isTemplateInstantiation()) return;
  const auto list = [&](const clang::TemplateParameterList& parameters, const auto& arguments) {
    for (const auto [parameter, argument] : llvm::zip(parameters, arguments.asArray())) {
      if (parameter->getIdentifier()) take(*parameter, argument);
    }
  };
  if (const auto* generic = pattern_of(function).getDescribedFunctionTemplate())
    list(*generic->getTemplateParameters(), *function.getTemplateSpecializationArgs());
  const auto* owner = dyn_cast<clang::ClassTemplateSpecializationDecl>(function.getDeclContext());
  if (!owner || owner->isExplicitSpecialization()) return;
  const auto* partial = dyn_cast<clang::ClassTemplatePartialSpecializationDecl*>(
      owner->getSpecializedTemplateOrPartial());
  list(partial ? *partial->getTemplateParameters()
               : *owner->getSpecializedTemplate()->getTemplateParameters(),
       owner->getTemplateInstantiationArgs());
}

// The name of the first of those whose argument `fits`.
std::string parameter_for(const clang::FunctionDecl* function,
                          llvm::function_ref<bool(const TemplateArgument&)> fits) {
  std::string name;
  if (!function) return name;
  for_each_argument(*function,
                    [&](const clang::NamedDecl& parameter, const TemplateArgument& given) {
                      if (name.empty() && fits(given)) name = allowed_name(parameter.getName());
                    });
  return name;
}

std::string number_text(const llvm::APSInt& number, const clang::FunctionDecl* within) {
  const std::string name = parameter_for(within, [&](const TemplateArgument& argument) {
    return argument.getKind() == TemplateArgument::Integral &&
           !argument.getIntegralType()->isBooleanType() &&
           llvm::APSInt::isSameValue(argument.getAsIntegral(), number);
  });
  return name.empty() ? llvm::toString(number, 10) : name;
}

std::string name_in_scope(Context& context, const clang::NamedDecl& named,
                          const clang::FunctionDecl* within);

void add_arguments(Context& context, llvm::ArrayRef<TemplateArgument> arguments,
                   const clang::FunctionDecl* within, std::vector<std::string>& texts) {
  for (const TemplateArgument& argument : arguments) {
    if (argument.getKind() == TemplateArgument::Pack) {
      add_arguments(context, argument.getPackAsArray(), within, texts);
    } else if (argument.getKind() == TemplateArgument::Type) {
      const QualType type = argument.getAsType();
      texts.push_back((type.isConstQualified() ? "const " : "") +
                      metal_type(context, type, within));
    } else if (argument.getKind() == TemplateArgument::Declaration) {
      texts.push_back(name_in_scope(context, *argument.getAsDecl(), within));
    } else if (argument.getKind() == TemplateArgument::Template) {
      texts.push_back(
          name_in_scope(context, *argument.getAsTemplate().getAsTemplateDecl(), within));
    } else if (argument.getKind() != TemplateArgument::Integral) {
      texts.emplace_back("nullptr");
    } else if (const QualType type = argument.getIntegralType(); type->isBooleanType()) {
      texts.emplace_back(argument.getAsIntegral().isZero() ? "false" : "true");
    } else {
      const std::string number = number_text(argument.getAsIntegral(), within);
      texts.push_back(type->isEnumeralType()
                          ? fmt::format("({}){}", metal_type(context, type), number)
                          : number);
    }
  }
}

std::string name_in_scope(Context& context, const clang::NamedDecl& named,
                          const clang::FunctionDecl* within) {
  const auto* tag = dyn_cast<clang::TagDecl>(&named);
  std::string name = tag ? name_of(*tag).str() : named.getNameAsString();
  context.mentioned.insert(name);
  name = tag && context.renamed_types.contains(name) ? name + '_' : allowed_name(name);
  std::optional<llvm::ArrayRef<TemplateArgument>> arguments;
  if (const auto* record = dyn_cast<clang::ClassTemplateSpecializationDecl>(&named)) {
    arguments = record->getTemplateArgs().asArray();
  } else if (const auto* function = dyn_cast<clang::FunctionDecl>(&named);
             function && function->getTemplateSpecializationArgs()) {
    arguments = function->getTemplateSpecializationArgs()->asArray();
  }
  const clang::DeclContext* scope = scope_of(named);
  const bool is_std_helper = is_helper("std::" + name);
  if (scope->isTranslationUnit() && clashes_with_metal(name)) name.insert(0, "::");
  if (arguments) {
    std::vector<std::string> texts;
    add_arguments(context, *arguments, within, texts);
    name += fmt::format("<{}>", fmt::join(texts, ", "));
  }
  if (!scope->isNamespace() && !scope->isRecord()) return name;
  if (scope->isStdNamespace()) return (is_std_helper ? "std::" : "metal::") + name;
  return name_in_scope(context, *llvm::cast<clang::NamedDecl>(scope), within) + "::" + name;
}

const char* builtin_name(const clang::BuiltinType& type, const clang::ASTContext& ast) {
  if (type.isVoidType()) return "void";
  if (type.isBooleanType()) return "bool";
  if (type.isFloatingPoint()) return "float";
  if (!type.isInteger()) return "decltype(nullptr)";
  if (type.getKind() == clang::BuiltinType::SChar) return "int8_t";
  constexpr const char* names[][2] = {
      {"uchar", "char"}, {"ushort", "short"}, {"uint", "int"}, {"ulong", "long"}};
  const unsigned size = llvm::Log2_64(ast.getTypeSize(&type) / 8);
  return size < std::size(names) ? names[size][type.isSignedInteger()] : "__int128";
}

}  // namespace

const clang::DeclContext* scope_of(const clang::Decl& declaration) {
  const clang::DeclContext* scope = declaration.getDeclContext()->getRedeclContext();
  while (scope->isNamespace() && llvm::cast<clang::NamespaceDecl>(scope)->isAnonymousNamespace()) {
    scope = scope->getParent()->getRedeclContext();
  }
  return scope;
}

std::string scope_name_of(Context& context, const clang::Decl& declaration) {
  const auto* scope = dyn_cast<clang::NamedDecl>(scope_of(declaration));
  return (scope ? name_in_scope(context, *scope, nullptr) : "") + "::";
}

const clang::CXXRecordDecl* library_class(const Context& context, QualType type) {
  const clang::CXXRecordDecl* record = type.getNonReferenceType()->getAsCXXRecordDecl();
  return record && record->getIdentifier() && context.is_library(*record) ? record : nullptr;
}

unsigned components_of(const Context& context, QualType type) {
  const clang::CXXRecordDecl* record = library_class(context, type);
  if (!record || !record->hasDefinition() || record->field_empty() ||
      record->field_begin()->getName() != "x" || record->getName().ends_with("_raw")) {
    return 0;
  }
  return record->getNumFields() > 1 ? record->getNumFields() : 0;
}

bool is_number(const Context& context, QualType type) {
  const clang::CXXRecordDecl* record = library_class(context, type);
  return record ? record->getName() == "__half" || record->getName() == "__nv_bfloat16"
                : type.getNonReferenceType()->isArithmeticType();
}

std::string metal_type(Context& context, QualType type, const clang::FunctionDecl* within) {
  type = type.getNonReferenceType().getCanonicalType().getUnqualifiedType();
  std::string parameter = parameter_for(within, [&](const TemplateArgument& argument) {
    return argument.getKind() == TemplateArgument::Type &&
           context.ast.hasSameType(argument.getAsType(), type);
  });
  if (!parameter.empty()) return parameter;
  if (const auto* builtin = type->getAs<clang::BuiltinType>())
    return builtin_name(*builtin, context.ast);
  if (type->isPointerType()) {
    const QualType element = type->getPointeeType();
    return fmt::format("{}device {}*", element.isConstQualified() ? "const " : "",
                       metal_type(context, element, within));
  }
  if (type->isArrayType()) {
    return metal_type(context, context.ast.getBaseElementType(type), within) +
           dimensions_of(context, type);
  }
  if (const auto* record = library_class(context, type)) {
    if (const auto rule = rule_for_word(record->getName())) return rule->text;
  }
  const clang::TagDecl* tag = type->getAsTagDecl();
  return tag ? name_in_scope(context, *tag, within) : type.getAsString();
}

std::string parameter_named_by(QualType type, const clang::FunctionDecl* within) {
  const auto* replaced = type->getAs<clang::SubstTemplateTypeParmType>();
  if (!replaced || !within || replaced->getPackIndex()) return "";
  const clang::Decl* owner = replaced->getAssociatedDecl();
  if (owner != within && owner != within->getPrimaryTemplate() &&
      owner != dyn_cast<clang::Decl>(within->getDeclContext())) {
    return "";
  }
  return allowed_name(replaced->getReplacedParameter()->getName());
}

std::string dimensions_of(const Context& context, QualType type, unsigned first,
                          const clang::FunctionDecl* within) {
  std::string text;
  for (unsigned at = 0; const auto* array = context.ast.getAsArrayType(type); ++at) {
    const auto* sized = dyn_cast<clang::ConstantArrayType>(array);
    if (at >= first)
      text += "[" + (sized ? number_text(llvm::APSInt(sized->getSize()), within) : "") + "]";
    type = array->getElementType();
  }
  return text;
}

std::string metal_name_of(Context& context, const clang::FunctionDecl& function,
                          const clang::FunctionDecl* within) {
  return name_in_scope(context, function, within);
}

std::vector<std::string> tests_of_arguments(Context& context, const clang::FunctionDecl& function) {
  std::vector<std::string> tests;
  for_each_argument(function, [&](const clang::NamedDecl& parameter,
                                  const TemplateArgument& given) {
    const bool is_type = given.getKind() == TemplateArgument::Type;
    const clang::TagDecl* tag = is_type ? given.getAsType()->getAsTagDecl() : nullptr;
    const bool is_unseen =
        tag && (tag->getParentFunctionOrMethod() || context.words.find(tag->getLocation()) >
                                                        context.words.find(function.getLocation()));
    const bool has_name = is_type ? !given.getAsType()->isPointerOrReferenceType() && !is_unseen
                                  : given.getKind() == TemplateArgument::Integral;
    std::vector<std::string> value;
    if (has_name) add_arguments(context, given, nullptr, value);
    const std::string name = allowed_name(parameter.getName());
    tests.push_back(!has_name ? ""
                    : is_type
                        ? fmt::format("{}<{}, {}>", context.metal_name("is_same_v"), name, value[0])
                        : fmt::format("{} == {}", name, value[0]));
  });
  return tests;
}

std::string allowed_name(llvm::StringRef name) {
  return name.str() + (is_metal_keyword(name) ? "_" : "");
}

}  // namespace crosswarp::translation
