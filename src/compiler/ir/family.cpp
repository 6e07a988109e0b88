#include "compiler/ir/family.hpp"

#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ValueHandle.h>

#include "compiler/ir/refusal.hpp"
#include "compiler/ir/simplify.hpp"

namespace crosswarp::ir {
namespace {

// Leaves nothing that could keep a function alive, or stop it being inlined or optimised.
void internalize(llvm::Module& module, const llvm::Function& kernel) {
  for (llvm::GlobalObject& object : module.global_objects()) {
    if (object.isDeclaration() || &object == &kernel || object.getName().starts_with("llvm.")) {
      continue;
    }
    object.setLinkage(llvm::GlobalValue::InternalLinkage);
    object.setComdat(nullptr);
  }
  for (llvm::Function& function : module) {
    function.removeFnAttr(llvm::Attribute::OptimizeNone);
    function.removeFnAttr(llvm::Attribute::NoInline);
    if (!function.isDeclaration()) forbid_speculative_reads(function);
  }
}

bool takes_address(llvm::Use& use) {
  const auto* call = llvm::dyn_cast<llvm::CallBase>(use.getUser());
  return !call || !call->isCallee(&use);
}

void add_kernel(Family& family, llvm::Function& entry, Signature signature) {
  Relative& kernel = family.kernels.emplace_back();
  for (const auto& [parameter, argument] : llvm::zip(signature.parameters, entry.args())) {
    kernel.is_copied.push_back(parameter.kind == ParameterKind::value &&
                               argument.onlyReadsMemory());
  }
  kernel.signature = std::move(signature);
  llvm::Type* word = llvm::Type::getInt64Ty(entry.getContext());
  entry.replaceAllUsesWith(llvm::ConstantExpr::getIntToPtr(
      llvm::ConstantInt::get(word, family.kernels.size()), entry.getType()));
  if (!entry.hasName()) entry.setName("cw.child");
  family.entry_symbols.push_back(entry.getName().str());
}

}  // namespace

Family gather_family(llvm::Module& module, Signature root, Surroundings surroundings) {
  llvm::Function& root_entry = *module.getFunction(kernel_function_name);
  set_kernel_location(root_entry, root.location);
  internalize(module, root_entry);
  llvm::SmallVector<llvm::WeakVH> entries;
  llvm::SmallVector<llvm::WeakVH> globals;
  for (const Launchable& kernel : surroundings.kernels) {
    if (kernel.source != kernel.entry)
      kernel.source->replaceUsesWithIf(kernel.entry, takes_address);
    entries.emplace_back(kernel.entry);
  }
  for (const ModuleVariable& variable : surroundings.variables) {
    variable.global->setConstant(false);
    variable.global->setExternallyInitialized(true);
    globals.emplace_back(variable.global);
  }
  if (!entries.empty() || !globals.empty() || needs_residency(module)) {
    Passes().run(module, "globaldce");
  }

  Family family;
  for (auto [global, each] : llvm::zip(globals, surroundings.variables)) {
    if (!global) continue;
    each.variable.initial_bytes = initial_bytes_of(*each.global, root.location);
    family.variables.push_back(std::move(each.variable));
    family.variable_symbols.push_back(each.global->getName().str());
  }
  add_kernel(family, root_entry, std::move(root));
  for (auto [entry, kernel] : llvm::zip(entries, surroundings.kernels)) {
    if (!entry || entry == &root_entry) continue;
    add_kernel(family, *kernel.entry, std::move(kernel.signature));
  }
  family.needs_residency = needs_residency(module);
  return family;
}

llvm::Function& keep_only(llvm::Module& module, const Family& family, std::size_t kernel,
                          Passes& passes) {
  llvm::Function& entry = *module.getFunction(family.entry_symbols[kernel]);
  if (kernel != 0) {
    module.getFunction(kernel_function_name)->eraseFromParent();
    entry.setName(kernel_function_name);
    entry.setLinkage(llvm::GlobalValue::ExternalLinkage);
    set_kernel_location(entry, family.kernels[kernel].signature.location);
  }
  if (family.kernels.size() > 1) passes.run(module, "globaldce");
  return entry;
}

}  // namespace crosswarp::ir
