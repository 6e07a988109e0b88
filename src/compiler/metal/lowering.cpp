#include "compiler/metal/lowering.hpp"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/GlobalDecl.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <fmt/core.h>
#include <llvm/IR/Module.h>

#include "compiler/front/entry_point.hpp"
#include "compiler/front/initialisers.hpp"
#include "compiler/front/parameters.hpp"
#include "compiler/ir/finish.hpp"
#include "compiler/ir/refusal.hpp"
#include "compiler/metal/kernel_code.hpp"
#include "compiler/metal/signature.hpp"

namespace crosswarp::metal {
namespace {

// The word `kernel` never reaches Clang, so a kernel is known by where its name stands.
const Declaration* declaration_of(const clang::FunctionDecl& function,
                                  const std::vector<Declaration>& declarations) {
  const clang::FunctionDecl* pattern = function.getTemplateInstantiationPattern();
  const clang::SourceLocation name = (pattern ? pattern : &function)->getLocation();
  for (const Declaration& declaration : declarations) {
    if (declaration.kind == DeclarationKind::other || !function.getIdentifier() ||
        declaration.function != function.getName()) {
      continue;
    }
    for (const std::size_t at : declaration.head()) {
      if (declaration.tokens[at].getLocation() == name) return &declaration;
    }
  }
  return nullptr;
}

void localise_positions(clang::CodeGenerator& generator) {
  for (llvm::GlobalVariable& global : generator.GetModule()->globals()) {
    if (!global.isDeclaration()) continue;
    const auto* variable =
        llvm::dyn_cast_or_null<clang::VarDecl>(generator.GetDeclForMangledName(global.getName()));
    if (const auto position = variable ? position_of(*variable) : std::nullopt) {
      localise_position(global, *position);
    }
  }
}

// attributes.cpp makes these functions `restrict` for the sake of overloading alone.
void let_objects_alias(clang::CodeGenerator& generator) {
  for (llvm::Function& function : *generator.GetModule()) {
    const auto* method = llvm::dyn_cast_or_null<clang::CXXMethodDecl>(
        generator.GetDeclForMangledName(function.getName()));
    if (!method || !method->getMethodQualifiers().hasAddressSpace()) continue;
    for (llvm::Argument& argument : function.args()) argument.removeAttr(llvm::Attribute::NoAlias);
  }
}

}  // namespace

bool is_library_template(const ClangRun& clang, const Token& identifier) {
  if (!identifier.getIdentifierInfo()->isFromAST()) return false;
  clang::ASTContext& context = clang.context();
  const auto* library = context.getTranslationUnitDecl()
                            ->lookup(&context.Idents.get("metal"))
                            .find_first<clang::NamespaceDecl>();
  return llvm::any_of(library->lookup(identifier.getIdentifierInfo()),
                      llvm::IsaPred<clang::ClassTemplateDecl, clang::TypeAliasTemplateDecl,
                                    clang::VarTemplateDecl>);
}

LoweredKernel lower_kernel(ClangRun& clang, const Declaration& entry,
                           const std::vector<Declaration>& declarations, bool allows_double) {
  clang::FunctionDecl* kernel = clang.entry_at(entry.start());
  if (!kernel) {
    fail_at(clang.sources(), entry.start(),
            fmt::format("kernel '{}' has no definition", entry.name));
  }
  clang.complete_parameters(*kernel);
  prepare_kernel_code(*kernel, allows_double);
  const KernelInterface interface = interface_of(*kernel, entry.name, allows_double);

  llvm::LLVMContext context;
  const auto generator = clang.generate({kernel}, context);
  llvm::Module& module = *generator->GetModule();
  llvm::Function& root = *module.getFunction(generator->GetMangledName(kernel));
  llvm::Function& root_entry = add_entry_point(root, interface);
  localise_positions(*generator);
  let_objects_alias(*generator);
  ir::set_kernel_location(root, interface.signature.location);
  finish_initialisers(module);

  ir::Surroundings surroundings;
  for (llvm::GlobalObject* used : used_by(root)) {
    auto* function = llvm::dyn_cast<llvm::Function>(used);
    if (!function || function->isDeclaration()) continue;
    function->removeDeadConstantUsers();
    if (!function->hasAddressTaken()) continue;
    if (function == &root) {
      surroundings.kernels.push_back({function, &root_entry, interface.signature});
      continue;
    }
    const auto* child = llvm::dyn_cast_or_null<clang::FunctionDecl>(
        generator->GetDeclForMangledName(function->getName()));
    const Declaration* declared = child ? declaration_of(*child, declarations) : nullptr;
    if (!declared) continue;
    clang.complete_parameters(*child);
    const KernelInterface its =
        interface_of(*child, declared->is_kernel() ? declared->name : name_with_arguments(*child),
                     allows_double);
    surroundings.kernels.push_back({function, &add_entry_point(*function, its), its.signature});
  }
  return ir::finish_kernel(module, interface.signature, std::move(surroundings));
}

}  // namespace crosswarp::metal
