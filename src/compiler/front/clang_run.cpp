// The one file that needs Clang's largest headers.
#include "compiler/front/clang_run.hpp"

#include <clang/AST/GlobalDecl.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <clang/Parse/Parser.h>
#include <clang/Sema/EnterExpressionEvaluationContext.h>
#include <clang/Sema/SemaCUDA.h>
#include <clang/Sema/TemplateInstCallback.h>
#include <clang/Serialization/ASTWriter.h>
#include <fmt/core.h>
#include <llvm/Support/SaveAndRestore.h>

#include <utility>

#include "compiler/front/clang_hooks.hpp"
#include "compiler/front/clang_options.hpp"
#include "compiler/ir/refusal.hpp"

#include "compiler/front/target.hpp"
#include "crosswarp/error.hpp"

namespace crosswarp::front {
namespace {

const clang::ParsedAttrInfoRegistry::Add<EntryAttribute> entry_attribute("cw_entry", "");

// The parser looks a few tokens ahead, even at the end.
constexpr std::size_t end_tokens = 8;

}  // namespace

struct ClangRun::State {
  explicit State(Dialect chosen) : dialect(std::move(chosen)), collector(dialect.wording) {}

  Dialect dialect;
  ProblemCollector collector;
  std::vector<std::string> missing_includes;
  std::vector<Remark> library_includes;
  std::shared_ptr<clang::PCHBuffer> precompiled = std::make_shared<clang::PCHBuffer>();
  clang::CompilerInstance clang;
  std::optional<TokenWriter> writer;
  std::optional<clang::Parser> parser;
  Token end;

  DeclarationCollector& declarations() {
    return static_cast<DeclarationCollector&>(clang.getASTConsumer());
  }

  void enter_source() {
    clang.getPreprocessor().EnterMainSourceFile();
    if (auto* headers = clang.getASTContext().getExternalSource()) {
      headers->StartTranslationUnit(&clang.getASTConsumer());
    }
  }

  std::vector<Token> lex_to_the_end() {
    clang::Preprocessor& preprocessor = clang.getPreprocessor();
    // Sema judges some comments and pragmas at once, and needs a scope before the parser gives it
    // one.
    const llvm::SaveAndRestore<clang::DeclContext*> scope(
        clang.getSema().CurContext, clang.getASTContext().getTranslationUnitDecl());
    std::vector<Token> tokens;
    for (preprocessor.Lex(end); end.isNot(tok::eof); preprocessor.Lex(end)) {
      // The literals of precompiled macros come without their text.
      if (end.isLiteral() && !end.getLiteralData()) {
        end.setLiteralData(clang.getSourceManager().getCharacterData(end.getLocation()));
      }
      tokens.push_back(end);
    }
    return tokens;
  }

  void parse() {
    clang.getPreprocessor().setTokenWatcher(nullptr);
    // Initialising reads the precompiled header's count, and would forget the source's own pragmas.
    clang::SemaCUDA& cuda = clang.getSema().CUDA();
    bool forces_host_device = false;
    while (cuda.PopForceHostDevice()) forces_host_device = true;
    parser->Initialize();
    if (forces_host_device) cuda.PushForceHostDevice();
    const clang::EnterExpressionEvaluationContext evaluated(
        clang.getSema(), clang::Sema::ExpressionEvaluationContext::PotentiallyEvaluated);
    clang::Parser::DeclGroupPtrTy group;
    clang::Sema::ModuleImportState imports{};
    for (bool at_end = parser->ParseFirstTopLevelDecl(group, imports); !at_end;
         at_end = parser->ParseTopLevelDecl(group, imports)) {
      if (group) clang.getASTConsumer().HandleTopLevelDecl(group.get());
    }
    // A precompiled header would make every later run load all its functions, to check them again.
    clang.getSema().DeclsToCheckForDeferredDiags.clear();
    clang.getASTConsumer().HandleTranslationUnit(clang.getASTContext());
  }

  void set_options(const Source& source, Purpose purpose) {
    const std::vector<std::string> arguments =
        clang_arguments(source, dialect, purpose == Purpose::kernels);
    std::vector<const char*> pointers;
    pointers.reserve(arguments.size());
    for (const std::string& argument : arguments) pointers.push_back(argument.c_str());
    clang::DiagnosticOptions options;
    clang::DiagnosticsEngine engine(clang::DiagnosticIDs::create(), options, &collector, false);
    if (!clang::CompilerInvocation::CreateFromArgs(clang.getInvocation(), pointers, engine)) {
      ir::internal_error(collector.problems.front().error.text);
    }
    clang.getLangOpts().CPlusPlusModules = false;
    clang.getLangOpts().Coroutines = false;
    clang.getLangOpts().GPUAllowDeviceInit = true;  // The CUDA front end has its own rule.
  }

  void open(const Source& source) {
    clang::SourceManager& sources = clang.getSourceManager();
    sources.setMainFileID(sources.createFileID(
        llvm::MemoryBuffer::getMemBuffer(without_byte_order_mark(source.text), source.name)));
    limit_preprocessing(clang.getPreprocessor());
    clang.getPreprocessor().addPPCallbacks(
        std::make_unique<LibraryIncludes>(sources, library_includes));
    if (dialect.skips_missing_includes) {
      clang.getPreprocessor().addPPCallbacks(std::make_unique<MissingIncludes>(missing_includes));
    }
  }

  void load_standard_headers(const Source& source) {
    clang.createPCHExternalASTSource(
        ir::library_root + precompiled_header_name(dialect.name, source.options.math_mode),
        clang::DisableValidationForModuleKind::All, false, nullptr, false);
    if (!clang.getASTContext().getExternalSource()) {
      ir::internal_error("the precompiled headers did not load");
    }
    clang.getPreprocessor().setPredefines(macro_definitions(source));
    clang.setASTConsumer(std::make_unique<DeclarationCollector>(dialect.skips_body));
  }

  void record_standard_headers() {
    auto generator = std::make_unique<clang::PCHGenerator>(
        clang.getPreprocessor(), clang.getModuleCache(), "", "", precompiled,
        clang.getCodeGenOpts(), llvm::ArrayRef<std::shared_ptr<clang::ModuleFileExtension>>(),
        /*AllowASTWithErrors=*/false, /*IncludeTimestamps=*/false);
    clang.setASTConsumer(std::move(generator));
  }
};

ClangRun::ClangRun(const Source& source, Dialect dialect, FilesRead& files, Purpose purpose)
    : state_(std::make_unique<State>(std::move(dialect))) {
  clang::CompilerInstance& clang = state_->clang;

  state_->set_options(source, purpose);
  clang.setVirtualFileSystem(make_file_system(source, files));
  clang.createDiagnostics(&state_->collector, /*ShouldOwnClient=*/false);
  clang.setTarget(new_kernel_target(clang.getTargetOpts()));
  clang.createFileManager();
  clang.createSourceManager();
  const auto kind = purpose == Purpose::kernels ? clang::TU_Complete : clang::TU_Prefix;
  clang.createPreprocessor(kind);
  state_->open(source);
  clang.createASTContext();
  clang::Preprocessor& preprocessor = clang.getPreprocessor();
  preprocessor.getBuiltinInfo().initializeBuiltins(preprocessor.getIdentifierTable(),
                                                   clang.getLangOpts());
  if (purpose == Purpose::kernels) {
    state_->load_standard_headers(source);
  } else {
    state_->record_standard_headers();
  }
  clang.getASTContext().setASTMutationListener(clang.getASTConsumer().GetASTMutationListener());
  clang.createSema(kind, nullptr);
  clang.getSema().TemplateInstCallbacks.push_back(std::make_unique<TemplateLimits>());
  state_->collector.requests = [&sema = clang.getSema()] {
    std::vector<clang::SourceLocation> places;
    for (const auto& step : sema.CodeSynthesisContexts) places.push_back(step.PointOfInstantiation);
    return places;
  };
  state_->parser.emplace(
      preprocessor, clang.getSema(),
      /*SkipFunctionBodies=*/purpose == Purpose::kernels && state_->dialect.skips_body);
  state_->writer.emplace(preprocessor.getIdentifierTable(), clang.getLangOpts());
}

ClangRun::~ClangRun() = default;

std::vector<Token> ClangRun::preprocess() {
  state_->enter_source();
  return state_->lex_to_the_end();
}

std::vector<Token> ClangRun::expand_macros(TokenSpan tokens) {
  auto stream = std::make_unique<Token[]>(tokens.size() + 1);
  *llvm::copy(tokens, stream.get()) = state_->end;
  state_->clang.getPreprocessor().EnterTokenStream(std::move(stream), tokens.size() + 1,
                                                   /*DisableMacroExpansion=*/false,
                                                   /*IsReinject=*/false);
  return state_->lex_to_the_end();
}

std::vector<Token> ClangRun::tokens_of(const std::string& text, const std::string& name) {
  clang::SourceManager& sources = state_->clang.getSourceManager();
  const clang::FileID file =
      sources.createFileID(llvm::MemoryBuffer::getMemBufferCopy(text, name), clang::SrcMgr::C_User,
                           0, 0, state_->end.getLocation());
  TokenWriter lexer(state_->clang.getPreprocessor().getIdentifierTable(),
                    state_->clang.getLangOpts());
  lexer.write_buffer(sources.getBufferData(file), sources.getLocForStartOfFile(file));
  return std::move(lexer.tokens);
}

void ClangRun::parse() {
  clang::CompilerInstance& clang = state_->clang;

  std::vector<Token>& tokens = state_->writer->tokens;
  tokens.insert(tokens.end(), end_tokens, state_->end);
  clang.getPreprocessor().EnterTokenStream(tokens, /*DisableMacroExpansion=*/true,
                                           /*IsReinject=*/false);
  state_->parse();
}

void ClangRun::parse_as_written() {
  state_->enter_source();
  state_->parse();
}

clang::FunctionDecl* ClangRun::entry_at(clang::SourceLocation start) const {
  clang::Decl* entry = state_->declarations().entries.lookup(start);
  // A kernel template is asked for through a variable that points to it.
  if (auto* pointer = llvm::dyn_cast_or_null<clang::VarDecl>(entry)) {
    auto* address = llvm::dyn_cast<clang::UnaryOperator>(pointer->getInit()->IgnoreParenCasts());
    entry = address ? address->getSubExpr()->getReferencedDeclOfCallee() : nullptr;
  }
  auto* function = llvm::dyn_cast_or_null<clang::FunctionDecl>(entry);
  return function ? function->getDefinition() : nullptr;
}

void ClangRun::complete_parameters(const clang::FunctionDecl& kernel) {
  for (const clang::ParmVarDecl* parameter : kernel.parameters()) {
    const clang::QualType pointee = parameter->getType()->getPointeeType();
    if (pointee.isNull()) continue;
    (void)state_->clang.getSema().isCompleteType(parameter->getLocation(), pointee);
  }
}

std::unique_ptr<clang::CodeGenerator> ClangRun::generate(
    llvm::ArrayRef<clang::DeclaratorDecl*> roots, llvm::LLVMContext& llvm_context) {
  // Errors that were tolerated, or that other roots had, would stop the generator.
  state_->clang.getDiagnostics().Reset(/*soft=*/true);
  auto generator = clang::CreateLLVMCodeGen(state_->clang, "kernel", llvm_context);
  context().CUDAExternalDeviceDeclODRUsedByHost.clear();
  generator->Initialize(context());
  for (clang::DeclaratorDecl* root : roots) {
    auto* function = llvm::dyn_cast<clang::FunctionDecl>(root);
    generator->GetAddrOfGlobal(function ? clang::GlobalDecl(function)
                                        : clang::GlobalDecl(llvm::cast<clang::VarDecl>(root)),
                               /*isForDefinition=*/false);
  }
  state_->declarations().generate(*generator, roots, context());

  const std::vector<Problem> found = std::exchange(problems(), {});
  if (!found.empty()) throw CompileError(describe(sources(), found));
  return generator;
}

void ClangRun::throw_any_problems() const {
  if (state_->collector.problems.empty()) return;
  throw CompileError(describe(sources(), state_->collector.problems));
}

clang::ASTContext& ClangRun::context() const { return state_->clang.getASTContext(); }
clang::Preprocessor& ClangRun::preprocessor() const { return state_->clang.getPreprocessor(); }
const std::vector<std::string>& ClangRun::missing_includes() const {
  return state_->missing_includes;
}
const std::vector<Warning>& ClangRun::warnings() const { return state_->collector.warnings; }
const std::vector<Remark>& ClangRun::library_includes() const { return state_->library_includes; }
TokenWriter& ClangRun::writer() { return *state_->writer; }
std::vector<Problem>& ClangRun::problems() { return state_->collector.problems; }
const clang::SourceManager& ClangRun::sources() const { return state_->clang.getSourceManager(); }

std::string ClangRun::precompiled_header() const {
  throw_any_problems();
  return {state_->precompiled->Data.begin(), state_->precompiled->Data.end()};
}

std::string precompiled_header_name(std::string_view dialect, MathMode mode) {
  return fmt::format("{}_{}.pch", dialect, mode == MathMode::safe ? "safe" : "fast");
}

}  // namespace crosswarp::front
