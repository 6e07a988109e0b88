#include "compiler/metal/strict/kernels.hpp"

#include <clang/AST/ASTContext.h>
#include <fmt/core.h>

#include "compiler/metal/positions.hpp"
#include "compiler/metal/signature.hpp"
#include "compiler/metal/strict/strict.hpp"

namespace crosswarp::metal::strict {
namespace {

using clang::ParmVarDecl;

// From Apple's Metal feature set tables. They hold for every Mac.
constexpr std::int64_t max_bindings = 31;
constexpr std::uint64_t max_group_memory_bytes = 32 << 10;

void check_positions(Findings& findings, const clang::FunctionDecl& kernel) {
  const ParmVarDecl* first_with_axes = nullptr;
  for (const ParmVarDecl* parameter : kernel.parameters()) {
    const std::optional<PositionVariable> position = position_of(*parameter);
    if (!position) continue;
    if (!findings.scalar_of(parameter->getType())->isUnsignedIntegerType() ||
        position->component_bits > 32) {
      findings.refuse(
          parameter->getLocation(),
          fmt::format("[[{}]] cannot be {}; declare it with uint or ushort, and convert "
                      "it in the body",
                      position->attribute, findings.quoted(parameter->getType())));
    }
    if (axes_of_position(position->attribute) == 1) continue;
    if (!first_with_axes) first_with_axes = parameter;
    if (position_of(*first_with_axes)->components == position->components) continue;
    findings.refuse(parameter->getLocation(),
                    fmt::format("'{}' is {} but '{}' is {}; give all of a kernel's positions and "
                                "sizes the same number of components",
                                parameter->getNameAsString(), findings.quoted(parameter->getType()),
                                first_with_axes->getNameAsString(),
                                findings.quoted(first_with_axes->getType())));
  }
}

void check_repeated_positions(Findings& findings, const clang::FunctionDecl& kernel) {
  std::map<std::string, const ParmVarDecl*> taken;
  for (const ParmVarDecl* parameter : kernel.parameters()) {
    const std::optional<PositionVariable> position = position_of(*parameter);
    if (!position || attribute_value(*parameter, "function_constant")) continue;
    const std::string meaning = position->attribute == "thread_execution_width"
                                    ? "threads_per_simdgroup"
                                    : position->attribute;
    if (const auto [holder, is_new] = taken.emplace(meaning, parameter); !is_new) {
      findings.refuse(parameter->getLocation(),
                      fmt::format("'{}' has [[{}]], which '{}' already gives; keep only one",
                                  parameter->getNameAsString(), position->attribute,
                                  holder->second->getNameAsString()));
    }
  }
}

// Buffers and threadgroup arguments each have a table of their own.
void check_bindings(Findings& findings, const clang::FunctionDecl& kernel, bool of_group_memory) {
  const char* attribute = of_group_memory ? "threadgroup" : "buffer";
  const char* other_attribute = of_group_memory ? "buffer" : "threadgroup";
  std::map<std::int64_t, const ParmVarDecl*> taken;
  std::int64_t count = 0;
  for (const ParmVarDecl* parameter : kernel.parameters()) {
    const clang::QualType pointee = parameter->getType()->getPointeeType();
    if (pointee.isNull() ||
        (pointee.getAddressSpace() == clang::LangAS::opencl_local) != of_group_memory) {
      continue;
    }
    const auto refuse = [&](const std::string& why) {
      findings.refuse(parameter->getLocation(),
                      fmt::format("'{}' {}", parameter->getNameAsString(), why));
    };
    if (attribute_value(*parameter, other_attribute)) {
      refuse(fmt::format("cannot have [[{}]] in this address space; use [[{}(n)]]", other_attribute,
                         attribute));
    }
    const std::optional<std::int64_t> index = attribute_value(*parameter, attribute);
    if (index && (*index < 0 || *index >= max_bindings)) {
      refuse(
          fmt::format("has [[{}({})]], but Apple's GPUs have only the indices 0 to {}; use a "
                      "free one, or gather values in a struct",
                      attribute, *index, max_bindings - 1));
    }
    // Optional parameters may share an index.
    if (attribute_value(*parameter, "function_constant")) continue;
    if (++count == max_bindings + 1) {
      refuse(
          fmt::format("is {} argument {}, but Apple's GPUs take at most {}; gather values in a "
                      "struct, or join arrays",
                      attribute, count, max_bindings));
    }
    if (!index) continue;
    if (const auto [holder, is_new] = taken.emplace(*index, parameter); !is_new) {
      refuse(fmt::format("has [[{}({})]], as '{}' has; give each its own index", attribute, *index,
                         holder->second->getNameAsString()));
    }
  }
}

}  // namespace

void check_kernel_parameters(Findings& findings, const clang::FunctionDecl& kernel) {
  check_positions(findings, kernel);
  check_repeated_positions(findings, kernel);
  check_bindings(findings, kernel, /*of_group_memory=*/false);
  check_bindings(findings, kernel, /*of_group_memory=*/true);
}

void check_limits(const ClangRun& clang, const Declaration& entry, const LoweredKernel& kernel) {
  if (kernel.traits.shared_bytes <= max_group_memory_bytes) return;
  fail_at(
      clang.sources(), entry.start(),
      fmt::format("kernel '{}' has {} bytes of threadgroup variables, but Apple's GPUs have {}; "
                  "use smaller tiles, or half [strict]",
                  entry.name, kernel.traits.shared_bytes, max_group_memory_bytes));
}

}  // namespace crosswarp::metal::strict
