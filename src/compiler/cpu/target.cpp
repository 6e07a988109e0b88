#include "compiler/cpu/target.hpp"

#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/CodeGen/MachineModuleInfo.h>
#include <llvm/CodeGen/Passes.h>
#include <llvm/CodeGen/TargetPassConfig.h>
#include <llvm/IR/DiagnosticHandler.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Target/TargetMachine.h>

#include "compiler/cpu/processor.hpp"
#include "compiler/cpu/schedule/reorder.hpp"
#include "compiler/ir/refusal.hpp"

namespace crosswarp::cpu {
namespace {

// We link and load the code ourselves, so it is ELF on a Mac too. Apple's calling convention
// differs only for variadic, narrow and stacked arguments, and no call to or from the host has any.
Processor for_elf(Processor processor) {
  const llvm::Triple triple(processor.triple);
  if (!triple.isOSDarwin()) return processor;
  processor.triple = triple.isAArch64() ? "aarch64-unknown-none-elf" : "x86_64-unknown-none-elf";
  if (triple.isAArch64()) {
    // macOS may change x18 at any time, and wants a frame record in x29.
    processor.features += processor.features.empty() ? "+reserve-x18" : ",+reserve-x18";
    processor.keeps_frame_pointer = true;
  }
  return processor;
}

// Guards give a kernel thousands of blocks, in whose number two of LLVM's passes are quadratic.
void bound_slow_passes() {
  for (const auto& [name, value] :
       {std::pair("cgpp-huge-func", "100"), std::pair("grow-region-complexity-budget", "200")}) {
    if (llvm::cl::Option* option = llvm::cl::getRegisteredOptions().lookup(name))
      option->addOccurrence(0, name, value);
  }
}

const Processor& processor() {
  static const Processor chosen = [] {
    bound_slow_passes();
    return for_elf(chosen_processor());
  }();
  return chosen;
}

// LLVM reports a frame's size only as a warning, and would print errors and exit.
struct Diagnostics : llvm::DiagnosticHandler {
  bool handleDiagnostics(const llvm::DiagnosticInfo& info) override {
    if (const auto* frame = llvm::dyn_cast<llvm::DiagnosticInfoStackSize>(&info)) {
      stack_bytes += frame->getStackSize();
    } else if (info.getSeverity() == llvm::DS_Error) {
      llvm::raw_string_ostream stream(errors);
      llvm::DiagnosticPrinterRawOStream printer(stream);
      info.print(printer);
    }
    return true;
  }

  std::uint64_t stack_bytes = 0;
  std::string errors;
};

// LLVM would end such a routine by clearing the upper halves of the registers that it has restored.
void keep_vectors_across_routines(const llvm::TargetMachine& machine, llvm::Module& module) {
  if (!machine.getTargetTriple().isX86()) return;
  for (llvm::Function& function : module) {
    if (function.getCallingConv() != llvm::CallingConv::PreserveAll) continue;
    function.addFnAttr("target-features",
                       (machine.getTargetFeatureString() + ",-vzeroupper").str());
  }
}

// What `addPassesToEmitFile` adds, with our own scheduler for LLVM's.
bool add_passes(llvm::TargetMachine& machine, llvm::legacy::PassManager& passes,
                llvm::raw_pwrite_stream& stream, llvm::CodeGenFileType type) {
  auto* code = new llvm::MachineModuleInfoWrapperPass(&machine);
  llvm::TargetPassConfig* config = machine.createPassConfig(passes);
  passes.add(config);
  passes.add(code);
  config->setDisableVerify(true);
  config->insertPass(&llvm::DetectDeadLanesID, create_reordering_pass());
  config->disablePass(&llvm::MachineSchedulerID);
  if (config->addISelPasses()) return false;
  config->addMachinePasses();
  config->setInitialized();
  if (machine.addAsmPrinter(passes, stream, nullptr, type, code->getMMI().getContext()))
    return false;
  passes.add(llvm::createFreeMachineFunctionPass());
  return true;
}

MachineCode emit(llvm::TargetMachine& machine, llvm::Module& module, llvm::CodeGenFileType type) {
  keep_vectors_across_routines(machine, module);
  auto handler = std::make_unique<Diagnostics>();
  const Diagnostics& diagnostics = *handler;
  module.getContext().setDiagnosticHandler(std::move(handler));
  llvm::SmallString<0> bytes;
  llvm::raw_svector_ostream stream(bytes);
  llvm::legacy::PassManager passes;
  if (!add_passes(machine, passes, stream, type)) {
    ir::internal_error("LLVM cannot emit code for this CPU");
  }
  passes.run(module);
  if (!diagnostics.errors.empty()) ir::internal_error(diagnostics.errors);
  return {std::string(bytes), diagnostics.stack_bytes};
}

}  // namespace

Target::Target() {
  const llvm::Triple triple(processor().triple);
  std::string error;
  const llvm::Target* target = llvm::TargetRegistry::lookupTarget(triple, error);
  if (!target) ir::internal_error(error);
  machine_.reset(target->createTargetMachine(triple, processor().name, processor().features, {},
                                             llvm::Reloc::PIC_, llvm::CodeModel::Small,
                                             llvm::CodeGenOptLevel::Default));
}

Target::~Target() = default;

VectorUnit Target::adopt(llvm::Function& function) const {
  function.getParent()->setTargetTriple(machine_->getTargetTriple());
  function.getParent()->setDataLayout(machine_->createDataLayout());
  function.setAttributes(function.getAttributes().removeFnAttributes(function.getContext()));
  function.setDoesNotThrow();
  function.addFnAttr("prefer-vector-width", "512");
  function.addFnAttr("probe-stack", "inline-asm");
  function.addFnAttr("warn-stack-size", "0");
  if (processor().keeps_frame_pointer) function.addFnAttr("frame-pointer", "non-leaf");
  if (processor().vectors) return *processor().vectors;

  const llvm::TargetTransformInfo costs = machine_->getTargetTransformInfo(function);
  const unsigned bytes = std::max<unsigned>(
      costs.getRegisterBitWidth(llvm::TargetTransformInfo::RGK_FixedWidthVector) / 8, 16);
  const auto vector_of = [&](unsigned bits) {
    return llvm::FixedVectorType::get(llvm::Type::getIntNTy(function.getContext(), bits),
                                      bytes / 4);
  };
  const llvm::Align word(4);
  return {.bytes = bytes,
          .has_mask_registers = costs.isTypeLegal(vector_of(1)),
          .has_masked_moves = costs.isLegalMaskedStore(vector_of(32), word, 0)};
}

MachineCode Target::emit_object(llvm::Module& module) const {
  return emit(*machine_, module, llvm::CodeGenFileType::ObjectFile);
}

std::string Target::emit_assembly(llvm::Module& module) const {
  return emit(*machine_, module, llvm::CodeGenFileType::AssemblyFile).bytes;
}

}  // namespace crosswarp::cpu
