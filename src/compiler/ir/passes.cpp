#include "compiler/ir/passes.hpp"

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Transforms/Scalar/LICM.h>

#include "compiler/ir/refusal.hpp"

namespace crosswarp::ir {

struct Passes::State {
  explicit State(llvm::TargetMachine* target) : builder(target) {
    // Kernels have no C library, so no pass may introduce a call of one of its functions.
    llvm::TargetLibraryInfoImpl library{llvm::Triple()};
    library.disableAllFunctions();
    functions.registerPass([&] { return llvm::TargetLibraryAnalysis(library); });
    // "hoist" is LICM without promotion, which it gives up above a number of accesses: here none.
    builder.registerPipelineParsingCallback(
        [](llvm::StringRef name, llvm::LoopPassManager& passes, auto) {
          if (name == "hoist") passes.addPass(llvm::LICMPass(llvm::SetLicmMssaOptCap, 0, true));
          return name == "hoist";
        });
    builder.registerModuleAnalyses(modules);
    builder.registerCGSCCAnalyses(components);
    builder.registerFunctionAnalyses(functions);
    builder.registerLoopAnalyses(loops);
    builder.crossRegisterProxies(loops, functions, components, modules);
  }

  template <class Unit>
  void run(Unit& unit, std::string_view pipeline, llvm::AnalysisManager<Unit>& analyses) {
    llvm::PassManager<Unit> manager;
    if (llvm::Error error = builder.parsePassPipeline(manager, pipeline)) {
      internal_error(llvm::toString(std::move(error)));
    }
    manager.run(unit, analyses);
    loops.clear();
    functions.clear();
    modules.clear();
  }

  llvm::PassBuilder builder;
  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager components;
  llvm::ModuleAnalysisManager modules;
};

Passes::Passes(llvm::TargetMachine* target) : state_(std::make_unique<State>(target)) {}

Passes::~Passes() = default;

void Passes::run(llvm::Function& function, std::string_view pipeline) {
  state_->run(function, pipeline, state_->functions);
}

void Passes::run(llvm::Module& module, std::string_view pipeline) {
  state_->run(module, pipeline, state_->modules);
}

}  // namespace crosswarp::ir
