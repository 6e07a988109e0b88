#include "compiler/translate/parsed_source.hpp"

#include <clang/AST/Attr.h>
#include <clang/AST/Decl.h>
#include <clang/Lex/Preprocessor.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "compiler/cuda/parsing.hpp"
#include "compiler/translate/instantiations.hpp"
#include "crosswarp/error.hpp"

namespace crosswarp::translation {
namespace {

using cuda::Declaration;
using Kind = Declaration::Kind;

constexpr const char* assert_as_a_function =
    "#undef assert\ntemplate <class T> __host__ __device__ constexpr void assert(T) {}\n";

class SkippedRanges final : public clang::PPCallbacks {
 public:
  explicit SkippedRanges(std::vector<clang::SourceRange>& ranges) : ranges_(ranges) {}

  void SourceRangeSkipped(clang::SourceRange range, clang::SourceLocation /*endif*/) override {
    ranges_.push_back(range);
  }

 private:
  std::vector<clang::SourceRange>& ranges_;
};

[[noreturn]] void refuse_name(const Source& source, const std::string& name,
                              const std::vector<Declaration>& declarations) {
  std::vector<std::string> names;
  for (const Declaration& each : declarations) {
    if (each.kind == Kind::kernel) names.push_back(each.name);
    if (each.kind == Kind::kernel_template) names.push_back(each.name + "<...>");
  }
  throw CompileError(fmt::format(
      "{}: error: there is no kernel{}{}{}", source.name, name.empty() ? "" : " '" + name + "'",
      names.empty() ? "; a CUDA kernel is a __global__ function" : "; the file has: ",
      fmt::join(names, ", ")));
}

std::vector<Instantiation> requests_for(const Source& source,
                                        const std::vector<std::string>& wanted,
                                        const std::vector<Declaration>& declarations) {
  if (wanted.empty()) return likely_instantiations(declarations);
  std::vector<Instantiation> requests;
  for (const std::string& name : wanted) {
    const llvm::StringRef function = llvm::StringRef(name).substr(0, name.find_first_of("<("));
    bool is_listed = false;
    bool is_known = false;
    for (const Declaration& each : declarations) {
      if (each.kind == Kind::other) continue;
      is_listed |= each.kind == Kind::kernel && each.name == name;
      is_known |= llvm::StringRef(each.name).split('(').first == function.trim();
    }
    if (is_listed) continue;
    if (!is_known || function == name) refuse_name(source, name, declarations);
    requests.push_back({.name = name});
  }
  return requests;
}

}  // namespace

ParsedSource::ParsedSource(const Source& source, const std::vector<std::string>& wanted) {
  while (!try_to_parse(source, wanted)) {
  }
  if (kernels.empty()) refuse_name(source, "", declarations);
}

bool ParsedSource::try_to_parse(const Source& source, const std::vector<std::string>& wanted) {
  clang_ = std::make_unique<front::ClangRun>(source, cuda::dialect(), files_);
  clang::Preprocessor& preprocessor = clang_->preprocessor();
  skipped.clear();
  preprocessor.addPPCallbacks(std::make_unique<SkippedRanges>(skipped));
  if (!has_no_assertions_)
    preprocessor.setPredefines(preprocessor.getPredefines() + assert_as_a_function);
  tokens = cuda::preprocess(*clang_);
  // The library's own `assert` then drops its argument, which need not compile.
  if (!has_no_assertions_ && preprocessor.isMacroDefined("NDEBUG")) {
    has_no_assertions_ = true;
    return false;
  }

  const std::vector<Instantiation> requests =
      requests_for(source, wanted, cuda::split_declarations(tokens, clang_->sources()));
  std::vector<std::size_t> starts;
  for (const Instantiation& request : requests) {
    starts.push_back(tokens.size());
    if (!cuda::add_request(*clang_, request.name, tokens)) {
      refuse_name(source, request.name, cuda::split_declarations(tokens, clang_->sources()));
    }
  }
  declarations = cuda::split_declarations(tokens, clang_->sources());
  std::vector<const Declaration*> requested;
  for (Declaration& each : declarations) {
    const bool is_request = llvm::is_contained(starts, each.tokens.begin() - tokens.data());
    if (is_request) requested.push_back(&each);
    each.is_lowered = is_request || (each.kind == Kind::kernel &&
                                     (wanted.empty() || llvm::is_contained(wanted, each.name)));
  }
  if (!cuda::parse(*clang_, tokens, declarations, false, omissions)) return false;

  for (const Declaration& each : declarations) {
    if (each.is_lowered && each.kind == Kind::kernel) kernels.push_back(kernel_at(each, each.name));
  }
  std::vector<Kernel> candidates;
  for (const auto [request, declaration] : llvm::zip(requests, requested)) {
    candidates.push_back(kernel_at(*declaration, request.name));
  }
  add_instantiations(requests, candidates, kernels);
  return true;
}

Kernel ParsedSource::kernel_at(const Declaration& declaration, std::string name) const {
  Kernel kernel{.name = std::move(name)};
  if (const auto* failure = omissions.failure_at(declaration.tokens.begin() - tokens.data())) {
    kernel.error = failure->message();
  } else if (clang::FunctionDecl* function = clang_->entry_at(declaration.start());
             function && function->hasAttr<clang::CUDAGlobalAttr>()) {
    clang_->complete_parameters(*function);
    kernel.function = function;
  } else {
    kernel.error =
        fmt::format("{}: error: kernel '{}' has no definition",
                    front::location_text(clang_->sources(), declaration.start()), kernel.name);
  }
  return kernel;
}

}  // namespace crosswarp::translation
