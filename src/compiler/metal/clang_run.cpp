// The one file that needs Clang's largest headers.
#include "compiler/metal/clang_run.hpp"

#include <clang/AST/GlobalDecl.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <clang/Parse/Parser.h>
#include <clang/Sema/EnterExpressionEvaluationContext.h>
#include <clang/Sema/TemplateInstCallback.h>
#include <clang/Serialization/ASTWriter.h>
#include <fmt/core.h>
#include <llvm/IR/Module.h>

#include "compiler/ir/finish.hpp"
#include "compiler/ir/refusal.hpp"
#include "compiler/metal/clang_hooks.hpp"
#include "compiler/metal/clang_options.hpp"
#include "compiler/metal/initialisers.hpp"
#include "compiler/metal/kernel_code.hpp"
#include "compiler/metal/signature.hpp"
#include "compiler/metal/target.hpp"
#include "crosswarp/error.hpp"

namespace crosswarp::metal {
namespace {

const clang::ParsedAttrInfoRegistry::Add<GroupAttribute> group_attribute("cw_group", "");
const clang::ParsedAttrInfoRegistry::Add<MethodSpaceAttribute> method_attribute("cw_method", "");
const clang::ParsedAttrInfoRegistry::Add<EntryAttribute> entry_attribute("cw_entry", "");

// The parser looks a few tokens ahead, even at the end.
constexpr std::size_t end_tokens = 8;

// A kernel template is asked for through a variable that points to it.
clang::FunctionDecl* kernel_of(clang::Decl* entry) {
  if (auto* pointer = llvm::dyn_cast_or_null<clang::VarDecl>(entry)) {
    auto* address = llvm::cast<clang::UnaryOperator>(pointer->getInit()->IgnoreParenImpCasts());
    entry = address->getSubExpr()->getReferencedDeclOfCallee();
  }
  auto* function = llvm::dyn_cast_or_null<clang::FunctionDecl>(entry);
  return function ? function->getDefinition() : nullptr;
}

}  // namespace

struct ClangRun::State {
  ProblemCollector collector;
  std::shared_ptr<clang::PCHBuffer> precompiled = std::make_shared<clang::PCHBuffer>();
  clang::CompilerInstance clang;
  std::optional<TokenWriter> writer;
  std::optional<clang::Parser> parser;
  Token end;
  bool allows_double = false;

  void throw_any_problems() const {
    if (collector.problems.empty()) return;
    throw CompileError(describe(clang.getSourceManager(), collector.problems));
  }

  void set_options(const Source& source, Purpose purpose) {
    const std::vector<std::string> arguments = clang_arguments(source, purpose == Purpose::kernels);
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
  }

  void open(const Source& source) {
    clang::SourceManager& sources = clang.getSourceManager();
    sources.setMainFileID(sources.createFileID(
        llvm::MemoryBuffer::getMemBuffer(without_byte_order_mark(source.text), source.name)));
    limit_preprocessing(clang.getPreprocessor());
  }

  void load_standard_headers(const Source& source) {
    clang.createPCHExternalASTSource(
        std::string(ir::library_root) + precompiled_header_name(source.options.math_mode),
        clang::DisableValidationForModuleKind::All, false, nullptr, false);
    if (!clang.getASTContext().getExternalSource()) {
      ir::internal_error("the precompiled headers did not load");
    }
    clang.getPreprocessor().setPredefines(macro_definitions(source));
    clang.setASTConsumer(std::make_unique<DeclarationCollector>());
  }

  void record_standard_headers() {
    auto generator = std::make_unique<clang::PCHGenerator>(
        clang.getPreprocessor(), clang.getModuleCache(), "", "", precompiled,
        clang.getCodeGenOpts(), llvm::ArrayRef<std::shared_ptr<clang::ModuleFileExtension>>(),
        /*AllowASTWithErrors=*/false, /*IncludeTimestamps=*/false);
    clang.setASTConsumer(std::move(generator));
  }
};

ClangRun::ClangRun(const Source& source, FilesRead& files, Purpose purpose)
    : state_(std::make_unique<State>()) {
  clang::CompilerInstance& clang = state_->clang;
  state_->allows_double = source.allows_double;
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
  state_->parser.emplace(preprocessor, clang.getSema(), /*SkipFunctionBodies=*/false);
  state_->writer.emplace(preprocessor.getIdentifierTable(), clang.getLangOpts());
}

ClangRun::~ClangRun() = default;

std::vector<Token> ClangRun::preprocess() {
  clang::Preprocessor& preprocessor = state_->clang.getPreprocessor();
  preprocessor.EnterMainSourceFile();
  if (auto* headers = state_->clang.getASTContext().getExternalSource()) {
    headers->StartTranslationUnit(&state_->clang.getASTConsumer());
  }
  std::vector<Token> tokens;
  Token& token = state_->end;
  for (preprocessor.Lex(token); token.isNot(tok::eof); preprocessor.Lex(token)) {
    // The literals of precompiled macros come without their text.
    if (token.isLiteral() && !token.getLiteralData()) {
      token.setLiteralData(sources().getCharacterData(token.getLocation()));
    }
    tokens.push_back(token);
  }
  preprocessor.setTokenWatcher(nullptr);
  state_->throw_any_problems();
  return tokens;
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

bool ClangRun::is_library_template(const Token& identifier) const {
  if (!identifier.getIdentifierInfo()->isFromAST()) return false;
  clang::ASTContext& context = state_->clang.getASTContext();
  const auto* library = context.getTranslationUnitDecl()
                            ->lookup(&context.Idents.get("metal"))
                            .find_first<clang::NamespaceDecl>();
  return llvm::any_of(library->lookup(identifier.getIdentifierInfo()),
                      llvm::IsaPred<clang::ClassTemplateDecl, clang::TypeAliasTemplateDecl,
                                    clang::VarTemplateDecl>);
}

void ClangRun::parse() {
  clang::CompilerInstance& clang = state_->clang;
  std::vector<Token>& tokens = state_->writer->tokens;
  tokens.insert(tokens.end(), end_tokens, state_->end);
  clang.getPreprocessor().EnterTokenStream(tokens, /*DisableMacroExpansion=*/true,
                                           /*IsReinject=*/false);
  clang::Parser& parser = *state_->parser;
  parser.Initialize();
  const clang::EnterExpressionEvaluationContext evaluated(
      clang.getSema(), clang::Sema::ExpressionEvaluationContext::PotentiallyEvaluated);
  clang::Parser::DeclGroupPtrTy group;
  clang::Sema::ModuleImportState imports{};
  for (bool at_end = parser.ParseFirstTopLevelDecl(group, imports); !at_end;
       at_end = parser.ParseTopLevelDecl(group, imports)) {
    if (group) clang.getASTConsumer().HandleTopLevelDecl(group.get());
  }
  clang.getASTConsumer().HandleTranslationUnit(clang.getASTContext());
}

LoweredKernel ClangRun::lower(clang::SourceLocation start, const std::string& name) {
  clang::CompilerInstance& clang = state_->clang;
  auto& declarations = static_cast<DeclarationCollector&>(clang.getASTConsumer());
  clang::FunctionDecl* kernel = kernel_of(declarations.entries.lookup(start));
  if (!kernel) fail_at(sources(), start, fmt::format("kernel '{}' has no definition", name));
  for (const clang::ParmVarDecl* parameter : kernel->parameters()) {
    const clang::QualType pointee = parameter->getType()->getPointeeType();
    if (!pointee.isNull()) (void)clang.getSema().isCompleteType(parameter->getLocation(), pointee);
  }
  prepare_kernel_code(*kernel, state_->allows_double);
  KernelInterface interface = interface_of(*kernel, name, state_->allows_double);

  llvm::LLVMContext context;
  const auto generator = clang::CreateLLVMCodeGen(clang, "kernel", context);
  generator->Initialize(clang.getASTContext());
  const std::string symbol = generator->GetMangledName(kernel).str();
  generator->GetAddrOfGlobal(kernel, /*isForDefinition=*/false);
  declarations.generate(*generator, *kernel);
  state_->throw_any_problems();

  llvm::Module& module = *generator->GetModule();
  add_entry_point(*module.getFunction(symbol), interface);
  for (llvm::GlobalVariable& global : module.globals()) {
    if (!global.isDeclaration()) continue;
    const auto* variable =
        llvm::dyn_cast_or_null<clang::VarDecl>(generator->GetDeclForMangledName(global.getName()));
    if (const auto position = variable ? position_of(*variable) : std::nullopt) {
      localise_position(global, *position);
    }
  }
  ir::set_kernel_location(*module.getFunction(symbol), interface.signature.location);
  finish_initialisers(module);
  return ir::finish_kernel(module, std::move(interface.signature));
}

TokenWriter& ClangRun::writer() { return *state_->writer; }
std::vector<Problem>& ClangRun::problems() { return state_->collector.problems; }
const clang::SourceManager& ClangRun::sources() const { return state_->clang.getSourceManager(); }

std::string ClangRun::precompiled_header() const {
  state_->throw_any_problems();
  return {state_->precompiled->Data.begin(), state_->precompiled->Data.end()};
}

const char* precompiled_header_name(MathMode mode) {
  return mode == MathMode::safe ? "safe.pch" : "fast.pch";
}

}  // namespace crosswarp::metal
