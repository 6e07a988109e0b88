#include "compiler/cuda/front_end.hpp"

#include <clang/AST/Attr.h>
#include <clang/AST/Decl.h>
#include <fmt/core.h>

#include <utility>

#include "compiler/cuda/kernel_code.hpp"
#include "compiler/cuda/lowering.hpp"
#include "compiler/cuda/parsing.hpp"
#include "crosswarp/error.hpp"

namespace crosswarp::cuda {
namespace {

using Kind = Declaration::Kind;

// Listing a file lowers its kernels if it has this few.
constexpr std::size_t max_kernels_lowered = 2;

// One attempt at a source, without what earlier ones could not compile.
class Pass {
 public:
  Pass(const Source& source, const std::string& wanted, FilesRead& files, Omissions& omissions)
      : wanted_(wanted),
        omissions_(omissions),
        clang_(source, dialect(), files),
        tokens_(preprocess(clang_)) {
    const bool has_request = add_request(clang_, wanted_, tokens_);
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
    const bool skips_request = request_ && !request_->is_lowered;
    if (!parse(clang_, tokens_, declarations_, skips_request, omissions_)) return std::nullopt;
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
