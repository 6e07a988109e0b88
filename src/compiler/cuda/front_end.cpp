#include "compiler/cuda/front_end.hpp"

#include <clang/AST/Attr.h>
#include <clang/AST/Decl.h>
#include <clang/Basic/DiagnosticLex.h>
#include <clang/Basic/DiagnosticSema.h>
#include <clang/Basic/SourceManager.h>
#include <fmt/core.h>

#include <utility>

#include "compiler/cuda/kernel_code.hpp"
#include "compiler/cuda/lowering.hpp"
#include "compiler/cuda/remedies.hpp"
#include "crosswarp/error.hpp"

namespace crosswarp::cuda {
namespace {

namespace diag = clang::diag;
using Kind = Declaration::Kind;

constexpr const char* request_file = "<kernel name>";

// Listing a file lowers its kernels if it has this few.
constexpr std::size_t max_kernels_lowered = 2;

// Clang asks this before each body. The methods of a class inside device code are device code too.
bool is_host_function(clang::Decl& declaration) {
  clang::FunctionDecl* function = declaration.getAsFunction();
  if (function->getParentFunctionOrMethod() && !function->hasAttr<clang::CUDADeviceAttr>()) {
    function->addAttr(clang::CUDADeviceAttr::CreateImplicit(function->getASTContext()));
  }
  return !function->hasAttr<clang::CUDADeviceAttr>() && !function->hasAttr<clang::CUDAGlobalAttr>();
}

Dialect dialect() {
  return {.name = "cuda",
          .arguments = {"-xcuda", "-fcuda-is-device", "-fgpu-rdc", "-cuid=crosswarp",
                        "-fno-convergent-functions", "-fc++-static-destructors=none",
                        "-fgnuc-version=12", "-fgnu-keywords", "-Wno-return-mismatch",
                        "-Wno-increment-bool", "-fno-spell-checking", "-ferror-limit", "0"},
          .include_folders = {"cuda/include", stand_in_folder},
          .skips_missing_includes = true,
          .skips_body = is_host_function};
}

// One attempt at a source, without what earlier ones could not compile.
class Pass {
 public:
  Pass(const Source& source, const std::string& wanted, FilesRead& files, Omissions& omissions)
      : wanted_(wanted),
        omissions_(omissions),
        clang_(source, dialect(), files),
        tokens_(clang_.preprocess()) {
    check_preprocessing();
    const bool has_request = add_request();
    declarations_ = split_declarations(tokens_, clang_.sources());
    if (has_request) request_ = &declarations_.back();
  }

  /// None if the source needs another pass.
  std::optional<FrontEndResult> run() {
    FrontEndResult result;
    for (const Declaration& declaration : declarations_) {
      if (declaration.kind == Kind::kernel) result.kernel_names.push_back(declaration.name);
    }
    if (!choose_what_to_lower(result.kernel_names) && !wanted_.empty()) {
      refuse_bare_template();
      return result;
    }
    choose_what_to_parse(declarations_);
    const Edits edits = omissions_.edits();
    for (const Declaration& declaration : declarations_) {
      if (!declaration.is_parsed || (&declaration == request_ && !declaration.is_lowered)) continue;
      write_declaration(tokens_, declaration, edits, clang_.writer());
    }
    separate_names(omissions_.users_names(), clang_.sources(), clang_.writer());
    clang_.parse();
    std::erase_if(clang_.problems(), is_harmless);
    explain_bad_request();
    if (!clang_.problems().empty()) {
      omissions_.learn(clang_, tokens_, declarations_);
      return std::nullopt;
    }
    for (const Declaration& declaration : declarations_) {
      if (declaration.is_lowered) result.kernels.push_back(lower(declaration));
    }
    if (wanted_.empty()) {
      check_that_something_compiles(result);
      result.variables = list_variables(clang_, omissions_);
    }
    return result;
  }

 private:
  // A header's tests of macros that a skipped header would have defined mean nothing.
  void check_preprocessing() {
    if (!clang_.missing_includes().empty()) {
      std::erase_if(clang_.problems(), [&](const Problem& problem) {
        return problem.id == diag::err_pp_expr_bad_token_lparen ||
               (problem.id == diag::err_pp_hash_error &&
                !clang_.sources().isInMainFile(problem.error.where));
      });
    }
    clang_.throw_any_problems();
  }

  // Declares a pointer to the kernel, if `wanted_` has template arguments or parameters.
  bool add_request() {
    const llvm::StringRef name = llvm::StringRef(wanted_).trim();
    if ((!name.ends_with(">") && !name.ends_with(")")) ||
        name.find_first_of(";{}#\"\r\n") != name.npos) {
      return false;
    }
    const std::vector<Token> written =
        clang_.expand_macros(clang_.tokens_of(wanted_, request_file));
    clang_.throw_any_problems();
    if (written.empty()) return false;
    std::size_t parameters = written.size();
    for (std::size_t at = 0; at < written.size(); at = after_group(written, at)) {
      if (written[at].is(tok::l_paren) && after_group(written, at) == written.size())
        parameters = at;
    }
    const TokenSpan types = TokenSpan(written).drop_front(parameters);
    // Ours take the place of the name's first and last tokens, for the sake of messages.
    TokenWriter& scratch = clang_.writer();
    const clang::SourceLocation start = written.front().getLocation();
    scratch.write(types.empty() ? "auto* __cw_kernel" : "void (*__cw_kernel)", start);
    for (Token token : types) {
      token.setLocation(start);
      scratch.write(token);
    }
    scratch.write("= &", start);
    for (const Token& token : TokenSpan(written).take_front(parameters)) scratch.write(token);
    scratch.write(";", written.back().getLocation());
    llvm::append_range(tokens_, std::exchange(scratch.tokens, {}));
    return true;
  }

  // Clang's own words would be about the pointer.
  void explain_bad_request() {
    for (Problem& problem : clang_.problems()) {
      if (request_ && problem.requests.empty() &&
          clang_.sources().getBufferName(clang_.sources().getFileLoc(problem.error.where)) ==
              request_file &&
          llvm::is_contained({diag::err_auto_var_deduction_failure, diag::err_addr_ovl_no_viable,
                              diag::err_addr_ovl_ambiguous, diag::err_init_conversion_failed},
                             problem.id)) {
        problem.error.text =
            "this does not name one kernel; give all its template arguments, and if it "
            "is overloaded its parameters' types too, as in f<float>(float*, int)";
      }
    }
  }

  void refuse_bare_template() const {
    for (const Declaration& declaration : declarations_) {
      if (declaration.kind != Kind::kernel_template || declaration.name != wanted_) continue;
      fail_at(clang_.sources(), declaration.start(),
              fmt::format("'{0}' is a template; give its arguments, as in {0}<float>", wanted_));
    }
  }

  // Returns whether there is anything.
  bool choose_what_to_lower(const std::vector<std::string>& names) {
    const llvm::StringRef function =
        llvm::StringRef(wanted_).substr(0, wanted_.find_first_of("<(")).trim();
    bool is_requested = false;
    for (Declaration& declaration : declarations_) {
      if (declaration.kind == Kind::other) continue;
      declaration.is_lowered =
          declaration.kind == Kind::kernel &&
          (wanted_.empty() ? names.size() <= max_kernels_lowered : declaration.name == wanted_);
      if (declaration.is_lowered && !wanted_.empty()) return true;
      is_requested |= llvm::StringRef(declaration.name).split('(').first == function;
    }
    if (!request_ || !is_requested) return false;
    request_->is_lowered = true;
    request_->name = wanted_;
    return true;
  }

  LoweredKernel lower(const Declaration& declaration) {
    LoweredKernel refused;
    refused.signature.name = declaration.name;
    refused.signature.location = location_text(clang_.sources(), declaration.start());
    try {
      const Failure* failure = omissions_.failure_at(declaration.tokens.begin() - tokens_.data());
      if (!failure) {
        clang::FunctionDecl* kernel = clang_.entry_at(declaration.start());
        if (!kernel || !kernel->hasAttr<clang::CUDAGlobalAttr>()) {
          fail_at(clang_.sources(), declaration.start(),
                  fmt::format("kernel '{}' has no definition", declaration.name));
        }
        failure = prepare_kernel_code(*kernel, omissions_);
        if (!failure) return lower_kernel(clang_, *kernel, declaration.name);
      }
      wrong_kernels_ += !failure->is_refusal;
      refused.error = failure->message();
    } catch (const CompileError& error) {
      refused.error = error.what();
    }
    return refused;
  }

  // A file whose every kernel is wrong fails to load, so that the error comes early.
  void check_that_something_compiles(const FrontEndResult& result) const {
    const bool has_templates = llvm::any_of(
        declarations_, [](const Declaration& each) { return each.kind == Kind::kernel_template; });
    if (has_templates || wrong_kernels_ < result.kernel_names.size()) return;
    if (!result.kernels.empty()) throw CompileError(result.kernels.front().error);
    for (const Declaration& declaration : declarations_) {
      const Failure* failure = omissions_.failure_at(declaration.tokens.begin() - tokens_.data());
      if (failure && declaration.outline.has_qualifier("global")) {
        throw CompileError(failure->message());
      }
    }
  }

  const std::string& wanted_;
  Omissions& omissions_;
  ClangRun clang_;
  std::vector<Token> tokens_;
  std::vector<Declaration> declarations_;
  Declaration* request_ = nullptr;
  std::size_t wrong_kernels_ = 0;
};

}  // namespace

FrontEndResult lower(const Source& source, const std::string& wanted) {
  FilesRead files;
  Omissions omissions;
  std::optional<FrontEndResult> result;
  while (!result) result = Pass(source, wanted, files, omissions).run();
  result->dependencies = dependencies_of(files);
  return std::move(*result);
}

std::string precompile_standard_headers(MathMode mode) {
  const Source source{"#include <cuda/prelude.h>\n", "<headers>", "", {.math_mode = mode}};
  FilesRead files;
  Dialect strict = dialect();
  strict.skips_missing_includes = false;
  ClangRun clang(source, std::move(strict), files, ClangRun::Purpose::precompiled_header);
  clang.parse_as_written();
  return clang.precompiled_header();
}

}  // namespace crosswarp::cuda
