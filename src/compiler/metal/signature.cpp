#include "compiler/metal/signature.hpp"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DeclTemplate.h>
#include <fmt/core.h>

#include "compiler/front/parameters.hpp"
#include "compiler/metal/dialect.hpp"
#include "compiler/metal/positions.hpp"
#include "core/limits.hpp"

namespace crosswarp::metal {
namespace {

using clang::LangAS;
using clang::QualType;

// The library's vectors, matrices, arrays and atomics are so many of their first argument.
std::optional<Components> parts_of(const clang::CXXRecordDecl& record) {
  const auto* instance = llvm::dyn_cast<clang::ClassTemplateSpecializationDecl>(&record);
  if (!instance ||
      !is_in_library(record.getASTContext().getSourceManager(),
                     instance->getSpecializedTemplate()->getLocation()) ||
      !llvm::is_contained({"vec", "packed_vec", "matrix", "array", "atomic", "_atomic"},
                          instance->getName())) {
    return std::nullopt;
  }
  std::uint64_t count = 1;
  for (const clang::TemplateArgument& argument : instance->getTemplateArgs().asArray()) {
    if (argument.getKind() == clang::TemplateArgument::Integral) {
      count *= argument.getAsIntegral().getZExtValue();
    }
  }
  return Components{instance->getTemplateArgs()[0].getAsType(), count};
}

bool contains(const clang::ASTContext& context, QualType type, bool (clang::Type::*is)() const) {
  type = components_of(context, context.getBaseElementType(type), parts_of).type;
  const clang::RecordDecl* record = type->getAsRecordDecl();
  if (!record) return ((*type).*is)();
  return llvm::any_of(record->fields(), [&](const clang::FieldDecl* field) {
    return contains(context, field->getType(), is);
  });
}

Parameter parameter_for(const clang::ParmVarDecl& declared, bool allows_double) {
  const clang::ASTContext& context = declared.getASTContext();
  const QualType type = declared.getType();
  const QualType pointee = type->getPointeeType();
  Parameter parameter;
  parameter.name = name_of_parameter(declared);
  parameter.type = in_metal_words(spelling_of(context, type.getUnqualifiedType()));
  const auto refuse = [&](const char* why) {
    fail(declared, fmt::format("parameter '{}' ({}) {}", parameter.name, parameter.type, why));
  };
  if (pointee.isNull()) {
    refuse(
        "is neither a buffer nor a position; declare it as `constant T&`, or give it an "
        "attribute such as [[thread_position_in_grid]]");
  }
  const LangAS space = pointee.getAddressSpace();
  if (space == LangAS::Default) {
    refuse("needs an address space: `device`, `constant` or `threadgroup`");
  }
  if (!allows_double && contains(context, pointee, &clang::Type::isDoubleType)) {
    refuse("holds a double, which is not supported; use float");
  }
  if (space != LangAS::opencl_local &&
      contains(context, pointee, &clang::Type::isPointerOrReferenceType)) {
    refuse("holds pointers, and argument buffers are not supported; pass each buffer by itself");
  }

  parameter.kind = space == LangAS::opencl_local ? ParameterKind::group_memory
                   : type->isReferenceType()     ? ParameterKind::value
                                                 : ParameterKind::array;
  describe_element(context, pointee, parts_of, parameter);
  return parameter;
}

}  // namespace

std::optional<std::int64_t> attribute_value(const clang::Decl& declaration, llvm::StringRef name) {
  for (const auto* annotation : declaration.specific_attrs<clang::AnnotateAttr>()) {
    if (annotation->getAnnotation() != name) continue;
    clang::Expr::EvalResult result;
    if (annotation->args_size() != 1 ||
        !(*annotation->args_begin())->EvaluateAsInt(result, declaration.getASTContext())) {
      fail(declaration, fmt::format("[[{}]] takes one integer", name.str()));
    }
    return result.Val.getInt().getExtValue();
  }
  return std::nullopt;
}

std::optional<PositionVariable> position_of(const clang::VarDecl& variable) {
  const clang::ASTContext& context = variable.getASTContext();
  for (const auto* annotation : variable.specific_attrs<clang::AnnotateAttr>()) {
    const std::string attribute = annotation->getAnnotation().str();
    if (!is_position(attribute)) continue;
    const auto [type, count] = components_of(context, variable.getType(), parts_of);
    const unsigned axes = axes_of_position(attribute);
    if (!type->isIntegerType() || context.getTypeSize(type) < 16 || count > axes) {
      fail(variable, fmt::format("[[{}]] must be {}, not {}", attribute,
                                 axes == 1 ? "a uint or ushort"
                                           : "a uint, uint2 or uint3, or the same of ushort",
                                 in_metal_words(spelling_of(context, variable.getType()))));
    }
    return PositionVariable{attribute, static_cast<unsigned>(count),
                            static_cast<unsigned>(context.getTypeSize(type))};
  }
  return std::nullopt;
}

KernelInterface interface_of(const clang::FunctionDecl& kernel, const std::string& name,
                             bool allows_double) {
  if (!kernel.getReturnType()->isVoidType() || kernel.isVariadic()) {
    fail(kernel, fmt::format("kernel '{}' must return void and have fixed parameters; write its "
                             "results to a device buffer",
                             name));
  }
  KernelInterface interface;
  Signature& signature = interface.signature;
  signature.name = name;
  signature.location =
      location_text(kernel.getASTContext().getSourceManager(), kernel.getLocation());
  if (const auto limit = attribute_value(kernel, "max_total_threads_per_threadgroup")) {
    if (*limit < 1) fail(kernel, "[[max_total_threads_per_threadgroup]] must be at least 1");
    signature.max_group_size = std::min<std::int64_t>(*limit, max_group_size);
  }
  for (const clang::ParmVarDecl* parameter : kernel.parameters()) {
    if (auto position = position_of(*parameter)) {
      interface.inputs.push_back({.from = Input::From::position, .position = std::move(*position)});
    } else if (attribute_value(*parameter, "function_constant") == 0 &&
               parameter->getType()->isPointerOrReferenceType()) {
      interface.inputs.push_back({.from = Input::From::nowhere});
    } else {
      signature.parameters.push_back(parameter_for(*parameter, allows_double));
      const LangAS space = parameter->getType()->getPointeeType().getAddressSpace();
      interface.inputs.push_back({.is_constant = space == LangAS::opencl_constant});
    }
  }
  return interface;
}

}  // namespace crosswarp::metal
