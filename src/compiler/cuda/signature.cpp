#include "compiler/cuda/signature.hpp"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DeclCXX.h>
#include <clang/AST/RecordLayout.h>
#include <fmt/core.h>

#include "compiler/front/diagnostics.hpp"
#include "compiler/front/parameters.hpp"
#include "core/limits.hpp"

namespace crosswarp::cuda {
namespace {

using namespace front;
using clang::QualType;

constexpr std::size_t max_parameters = 4096;

// A class of the library whose members are all of one type is a vector of that.
std::optional<Components> parts_of(const clang::CXXRecordDecl& record) {
  const clang::ASTContext& context = record.getASTContext();
  if (!is_in_library(context.getSourceManager(), record.getLocation())) return std::nullopt;
  if (record.getName() == "__half") return Components{context.Float16Ty};
  if (record.getName() == "__nv_bfloat16") return Components{context.BFloat16Ty};
  if (record.field_empty() || record.isUnion()) return std::nullopt;
  const QualType first = record.field_begin()->getType();
  const bool is_vector = llvm::all_of(record.fields(), [&](const clang::FieldDecl* field) {
    return context.hasSameType(field->getType(), first);
  });
  if (!is_vector) return std::nullopt;
  return Components{first, record.getNumFields()};
}

// Turns one declared parameter into those of the signature.
class Flattener {
 public:
  Flattener(const clang::ParmVarDecl& declared, KernelInterface& interface)
      : declared_(declared), context_(declared.getASTContext()), interface_(interface) {}

  void add(const std::string& name, QualType type, std::uint64_t offset) {
    const clang::CXXRecordDecl* record = type->getAsCXXRecordDecl();
    if (record && record->isEmpty()) return;
    if (type->isReferenceType()) refuse(name, "is a reference; pass a pointer or a value");
    if (type->isFunctionPointerType() || (record && record->isDynamicClass())) {
      refuse(name,
             "holds the address of a function, which is not supported; use a template or a switch");
    }
    if (type->isPointerType() || !holds_pointers(context_, type)) {
      add_whole(name, type, offset);
    } else if (record) {
      add_members(name, *record, offset);
    } else {
      const clang::ConstantArrayType* array = context_.getAsConstantArrayType(type);
      const QualType element = array->getElementType();
      for (std::uint64_t index = 0; index < array->getZExtSize(); ++index) {
        add(fmt::format("{}[{}]", name, index), element,
            offset + index * context_.getTypeSizeInChars(element).getQuantity());
      }
    }
  }

 private:
  [[noreturn]] void refuse(const std::string& name, const char* why) const {
    fail(declared_, fmt::format("parameter '{}' {}", name, why));
  }

  void add_whole(const std::string& name, QualType type, std::uint64_t offset) {
    std::vector<Parameter>& parameters = interface_.signature.parameters;
    if (parameters.size() == max_parameters) {
      fail(declared_, fmt::format("a kernel takes at most {} arguments, counting each member of a "
                                  "struct that holds pointers",
                                  max_parameters));
    }
    const bool is_array = type->isPointerType();
    Parameter parameter;
    parameter.name = name;
    parameter.type = spelling_of(context_, type.getUnqualifiedType());
    parameter.kind = is_array ? ParameterKind::array : ParameterKind::value;
    describe_element(context_, is_array ? type->getPointeeType() : type, parts_of, parameter);
    parameter.written &= is_array;
    // The elements of a pack have one name.
    if (llvm::any_of(parameters, [&](const Parameter& other) { return other.name == name; })) {
      parameter.name += std::to_string(parameters.size());
    }
    parameters.push_back(std::move(parameter));
    interface_.inputs.back().offsets.push_back(offset);
  }

  void add_members(const std::string& name, const clang::CXXRecordDecl& record,
                   std::uint64_t offset) {
    if (record.isUnion() ||
        llvm::any_of(record.fields(), [](const auto* field) { return field->isBitField(); })) {
      refuse(name, "holds pointers in a union or beside bit-fields; pass each pointer by itself");
    }
    const clang::ASTRecordLayout& layout = context_.getASTRecordLayout(&record);
    for (const clang::CXXBaseSpecifier& base : record.bases()) {
      const clang::CXXRecordDecl* part = base.getType()->getAsCXXRecordDecl();
      add_members(name, *part, offset + layout.getBaseClassOffset(part).getQuantity());
    }
    for (const clang::FieldDecl* field : record.fields()) {
      add(field->getName().empty() ? name : name + "." + field->getName().str(), field->getType(),
          offset + layout.getFieldOffset(field->getFieldIndex()) / 8);
    }
  }

  const clang::ParmVarDecl& declared_;
  const clang::ASTContext& context_;
  KernelInterface& interface_;
};

std::uint32_t bound_from(const clang::Expr* bound, const clang::ASTContext& context) {
  if (!bound) return 0;
  return std::clamp<std::int64_t>(bound->EvaluateKnownConstInt(context).getExtValue(), 0,
                                  max_group_size);
}

}  // namespace

bool holds_pointers(const clang::ASTContext& context, QualType type) {
  type = context.getBaseElementType(type);
  const clang::CXXRecordDecl* record = type->getAsCXXRecordDecl();
  if (!record) return type->isPointerOrReferenceType();
  return llvm::any_of(record->bases(),
                      [&](const auto& base) { return holds_pointers(context, base.getType()); }) ||
         llvm::any_of(record->fields(),
                      [&](const auto* field) { return holds_pointers(context, field->getType()); });
}

KernelInterface interface_of(const clang::FunctionDecl& kernel, const std::string& name) {
  const clang::ASTContext& context = kernel.getASTContext();
  KernelInterface interface;
  Signature& signature = interface.signature;
  signature.name = name;
  signature.location = location_text(context.getSourceManager(), kernel.getLocation());
  signature.whole_groups = true;
  if (const auto* bounds = kernel.getAttr<clang::CUDALaunchBoundsAttr>()) {
    signature.max_group_size = bound_from(bounds->getMaxThreads(), context);
    signature.min_resident_groups = bound_from(bounds->getMinBlocks(), context);
  }
  for (const clang::ParmVarDecl* declared : kernel.parameters()) {
    const QualType type = declared->getType();
    // An alignment given to a typedef is no part of a function's type.
    const clang::TypeInfoChars size = context.getTypeInfoInChars(type.getCanonicalType());
    interface.inputs.push_back({.bytes = static_cast<std::uint64_t>(size.Width.getQuantity()),
                                .alignment = static_cast<std::uint64_t>(size.Align.getQuantity()),
                                .is_aggregate = !type->isScalarType() && !type->isVectorType(),
                                .is_const = type.isConstQualified()});
    Flattener(*declared, interface).add(name_of_parameter(*declared), type, 0);
  }
  return interface;
}

Variable variable_for(const clang::VarDecl& declared) {
  const clang::ASTContext& context = declared.getASTContext();
  Variable variable;
  variable.parameter.name = name_with_arguments(declared);
  if (const auto* function = llvm::dyn_cast<clang::FunctionDecl>(declared.getDeclContext())) {
    const clang::PresumedLoc place =
        context.getSourceManager().getPresumedLoc(declared.getLocation());
    variable.parameter.name =
        fmt::format("{}::{}@{}:{}", name_with_arguments(*function), declared.getNameAsString(),
                    place.getLine(), place.getColumn());
  }
  QualType type = declared.getType();
  variable.parameter.type = spelling_of(context, type);
  variable.bytes = context.getTypeSizeInChars(type).getQuantity();
  while (const auto* array = context.getAsConstantArrayType(type)) {
    variable.shape.push_back(array->getSExtSize());
    type = array->getElementType();
  }
  describe_element(context, type, parts_of, variable.parameter);
  return variable;
}

}  // namespace crosswarp::cuda
