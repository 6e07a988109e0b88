#include "compiler/cuda/parsing.hpp"

#include <clang/AST/Attr.h>
#include <clang/AST/Decl.h>
#include <clang/Basic/DiagnosticLex.h>
#include <clang/Basic/DiagnosticSema.h>
#include <clang/Basic/SourceManager.h>
#include <fmt/core.h>

#include <utility>

#include "compiler/cuda/remedies.hpp"

namespace crosswarp::cuda {
namespace {

namespace diag = clang::diag;

constexpr const char* request_file = "<kernel name>";

// Clang asks this before each body. The methods of a class inside device code are device code too.
bool is_host_function(clang::Decl& declaration) {
  clang::FunctionDecl* function = declaration.getAsFunction();
  if (function->getParentFunctionOrMethod() && !function->hasAttr<clang::CUDADeviceAttr>()) {
    function->addAttr(clang::CUDADeviceAttr::CreateImplicit(function->getASTContext()));
  }
  return !function->hasAttr<clang::CUDADeviceAttr>() && !function->hasAttr<clang::CUDAGlobalAttr>();
}

// Clang's own words would be about the pointer.
void explain_bad_requests(ClangRun& clang) {
  for (Problem& problem : clang.problems()) {
    if (problem.requests.empty() &&
        clang.sources().getBufferName(clang.sources().getFileLoc(problem.error.where)) ==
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

}  // namespace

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

// A header's tests of macros that a skipped header would have defined mean nothing.
std::vector<Token> preprocess(ClangRun& clang) {
  std::vector<Token> tokens = clang.preprocess();
  if (!clang.missing_includes().empty()) {
    std::erase_if(clang.problems(), [&](const Problem& problem) {
      return problem.id == diag::err_pp_expr_bad_token_lparen ||
             (problem.id == diag::err_pp_hash_error &&
              !clang.sources().isInMainFile(problem.error.where));
    });
  }
  clang.throw_any_problems();
  return tokens;
}

bool add_request(ClangRun& clang, const std::string& wanted, std::vector<Token>& tokens) {
  const llvm::StringRef name = llvm::StringRef(wanted).trim();
  if ((!name.ends_with(">") && !name.ends_with(")")) ||
      name.find_first_of(";{}#\"\r\n") != name.npos) {
    return false;
  }
  const std::vector<Token> written = clang.expand_macros(clang.tokens_of(wanted, request_file));
  clang.throw_any_problems();
  if (written.empty()) return false;
  std::size_t parameters = written.size();
  for (std::size_t at = 0; at < written.size(); at = after_group(written, at)) {
    if (written[at].is(tok::l_paren) && after_group(written, at) == written.size()) parameters = at;
  }
  const TokenSpan types = TokenSpan(written).drop_front(parameters);
  // Ours take the place of the name's first and last tokens, for the sake of messages.
  TokenWriter& scratch = clang.writer();
  const clang::SourceLocation start = written.front().getLocation();
  const std::string pointer = fmt::format("__cw_kernel{}", tokens.size());
  scratch.write(types.empty() ? "auto* " + pointer : "void (*" + pointer + ")", start);
  for (Token token : types) {
    token.setLocation(start);
    scratch.write(token);
  }
  scratch.write("= &", start);
  for (const Token& token : TokenSpan(written).take_front(parameters)) scratch.write(token);
  scratch.write(";", written.back().getLocation());
  llvm::append_range(tokens, std::exchange(scratch.tokens, {}));
  return true;
}

bool parse(ClangRun& clang, TokenSpan tokens, std::vector<Declaration>& declarations,
           bool skips_last, Omissions& omissions) {
  choose_what_to_parse(declarations);
  const Edits edits = omissions.edits();
  for (const Declaration& declaration : llvm::drop_end(declarations, skips_last)) {
    if (declaration.is_parsed) write_declaration(tokens, declaration, edits, clang.writer());
  }
  separate_names(omissions.users_names(), clang.sources(), clang.writer());
  clang.parse();
  std::erase_if(clang.problems(), is_harmless);
  explain_bad_requests(clang);
  if (clang.problems().empty()) return true;
  omissions.learn(clang, tokens, declarations);
  return false;
}

}  // namespace crosswarp::cuda
