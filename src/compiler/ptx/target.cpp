#include "compiler/ptx/target.hpp"

#include <fmt/core.h>
#include <llvm/IR/DiagnosticHandler.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/TargetSelect.h>

#include "compiler/ir/refusal.hpp"
#include "core/ptx_launch.hpp"

namespace crosswarp::ptx {
namespace {

constexpr const char* triple = "nvptx64-nvidia-cuda";

const llvm::Target& registered_target() {
  LLVMInitializeNVPTXTargetInfo();
  LLVMInitializeNVPTXTarget();
  LLVMInitializeNVPTXTargetMC();
  LLVMInitializeNVPTXAsmPrinter();
  std::string error;
  const llvm::Target* target = llvm::TargetRegistry::lookupTarget(llvm::Triple(triple), error);
  if (!target) ir::internal_error(error);
  return *target;
}

// LLVM would print an error and exit.
struct FirstError : llvm::DiagnosticHandler {
  bool handleDiagnostics(const llvm::DiagnosticInfo& info) override {
    if (info.getSeverity() != llvm::DS_Error || !text.empty()) return true;
    llvm::raw_string_ostream stream(text);
    llvm::DiagnosticPrinterRawOStream printer(stream);
    info.print(printer);
    return true;
  }

  std::string text;
};

}  // namespace

Target::Target(std::uint32_t architecture) {
  static const llvm::Target& target = registered_target();
  architecture = architecture_for(architecture);
  const unsigned version = architecture >= 90 ? 78 : architecture >= 80 ? 70 : 63;
  machine_.reset(target.createTargetMachine(
      llvm::Triple(triple), fmt::format("sm_{}", architecture), fmt::format("+ptx{}", version), {},
      std::nullopt, std::nullopt, llvm::CodeGenOptLevel::Aggressive));
}

void Target::adopt(llvm::Module& module) const {
  module.setTargetTriple(machine_->getTargetTriple());
  module.setDataLayout(machine_->createDataLayout());
  module.getContext().setDiagnosticHandler(std::make_unique<FirstError>());
}

std::string Target::emit(llvm::Module& module) const {
  llvm::SmallString<0> text;
  llvm::raw_svector_ostream stream(text);
  llvm::legacy::PassManager passes;
  if (machine_->addPassesToEmitFile(passes, stream, nullptr, llvm::CodeGenFileType::AssemblyFile)) {
    ir::internal_error("LLVM cannot emit PTX");
  }
  passes.run(module);
  const auto& error = static_cast<const FirstError&>(*module.getContext().getDiagHandlerPtr());
  if (!error.text.empty()) ir::internal_error(error.text);
  return std::string(text);
}

}  // namespace crosswarp::ptx
