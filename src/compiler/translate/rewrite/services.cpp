// printf, assert and launches from kernels.
#include <fmt/core.h>
#include <llvm/Support/raw_ostream.h>

#include "compiler/translate/analysis/types.hpp"
#include "compiler/translate/library/library.hpp"
#include "compiler/translate/rewrite/rewriter.hpp"
#include "crosswarp/error.hpp"

namespace crosswarp::translation {
namespace {

using llvm::dyn_cast;

std::string literal_for(llvm::StringRef text) {
  std::string literal;
  llvm::raw_string_ostream(literal).write_escaped(text);
  return '"' + literal + '"';
}

const clang::StringLiteral* string_in(const clang::Expr& argument) {
  const clang::Expr* bare = argument.IgnoreImpCasts();
  const auto* name = dyn_cast<clang::PredefinedExpr>(bare);
  return name ? name->getFunctionName() : dyn_cast<clang::StringLiteral>(bare->IgnoreParens());
}

}  // namespace

bool Rewriter::call_service(const clang::CallExpr& call, llvm::StringRef name) {
  const bool for_device = context_.request.for_device;
  const Span span = span_of(call);
  if (name == "printf") {
    print(call);
  } else if (name == "assert") {
    const Span condition = span_of(*call.getArg(0));
    std::string text;
    for (unsigned at = condition.first; at <= condition.last; ++at) {
      text += (words_[at].has_space_before && !text.empty() ? " " : "") + words_[at].text;
    }
    if (for_device) {
      edits_.replace(span.first, "(bool");
      edits_.append(span.last, fmt::format(" ? void(0) : __cw_fail({}))",
                                           literal_for("failed the assertion `" + text + "`")));
    } else if (call.getArg(0)->HasSideEffects(context_.ast, false)) {
      edits_.replace(span.first, "(void)");  // Metal's `assert` may drop its argument.
    }
    visit(call.getArg(0));
  } else if (name == "__cw_empty_assembly") {
    unsigned open = span.first;
    while (!words_[open].is(tok::l_paren)) ++open;
    edits_.replace({span.first, words_.partner(open)},
                   rule_for_call("__threadfence_block()")->text);
  } else if (name == "__trap" || name == "abort" || name == "__brkpt") {
    edits_.replace(
        span, for_device ? fmt::format("__cw_fail(\"called {}()\")", name.str()) : "assert(false)");
  } else if (name == cuda::failed_body_function) {
    const auto number = call.getArg(0)->EvaluateKnownConstInt(context_.ast).getZExtValue();
    throw CompileError(context_.source.omissions.failure_numbered(number)->message());
  } else if (name.starts_with("cuda") && !for_device) {
    context_.refuse(
        call.getBeginLoc(),
        fmt::format("a Metal kernel cannot call '{}', or launch kernels; do that from the host",
                    name.str()));
  } else {
    return false;
  }
  return true;
}

// A message of Metal's log is a line, and cannot hold a string.
void Rewriter::print(const clang::CallExpr& call) {
  const Span callee = span_of(*call.getCallee());
  edits_.replace(callee, context_.request.for_device ? "printf" : "os_log_default.log");
  if (!context_.request.for_device) {
    const auto* format = dyn_cast<clang::StringLiteral>(call.getArg(0)->IgnoreParenImpCasts());
    if (!format || !write_strings_into_format(call, *format)) {
      context_.refuse(call.getBeginLoc(),
                      "Metal's log takes a literal format, and no %s but of a literal; put the "
                      "text into the format");
    }
    context_.has_log = true;
  }
  for (const Expr* argument : call.arguments()) {
    if (!edits_.find(span_of(*argument).first - 1) || !string_in(*argument)) visit(argument);
  }
}

// Also drops the new line at its end.
bool Rewriter::write_strings_into_format(const clang::CallExpr& call,
                                         const clang::StringLiteral& format) {
  std::string text = format.getString().str();
  unsigned index = 1;
  bool has_strings = false;
  for (std::size_t at = 0; (at = text.find('%', at)) != std::string::npos;) {
    const std::size_t end = text.find_first_not_of("-+ #0123456789.*hljztL", at + 1);
    if (end == std::string::npos) break;
    index += llvm::StringRef(text).slice(at, end).count('*') + (text[end] != '%');
    if (text[end] != 's') {
      at = end + 1;
      continue;
    }
    const Expr* argument = index <= call.getNumArgs() ? call.getArg(index - 1) : nullptr;
    if (end != at + 1 || !argument || !string_in(*argument)) return false;
    std::string given;
    for (const char each : string_in(*argument)->getString())
      given.append(each == '%' ? 2 : 1, each);
    text.replace(at, 2, given);
    at += given.size();
    edits_.replace({span_of(*argument).first - 1, span_of(*argument).last}, "");
    has_strings = true;
  }
  const unsigned last = span_of(format).last;
  llvm::StringRef ending = words_[last].text;
  if (has_strings) {
    edits_.replace(span_of(format),
                   literal_for(text.ends_with('\n') ? text.substr(0, text.size() - 1) : text));
  } else if (text.ends_with('\n') && ending.consume_back("\\n\"")) {
    edits_.replace(last, ending.str() + '"');
  }
  return true;
}

// The kernel gets its template arguments written out, as Metal's launch cannot deduce them.
void Rewriter::name_kernel(const Expr& name) {
  const Expr* bare = name.IgnoreParenCasts();
  if (const auto* address = dyn_cast<clang::UnaryOperator>(bare)) bare = address->getSubExpr();
  const auto* named = dyn_cast<clang::DeclRefExpr>(bare);
  const auto* kernel = named ? dyn_cast<clang::FunctionDecl>(named->getDecl()) : nullptr;
  if (!kernel || !kernel->getDefinition()) {
    context_.refuse(name.getExprLoc(), "this must name a kernel that is defined in the file");
  }
  out_.calls.push_back({nullptr, &spaces_.of_kernel(*kernel->getDefinition())});
  edits_.replace(span_of(name), metal_name_of(context_, *kernel, function_));
}

void Rewriter::launch(const clang::CUDAKernelCallExpr& call) {
  if (!context_.request.for_device) {
    context_.refuse(call.getBeginLoc(),
                    "a Metal kernel cannot launch another; write the work to a buffer and dispatch "
                    "it from the host, or run the CUDA source on Crosswarp's `metal` device");
  }
  const Span whole = span_of(call);
  edits_.prepend(whole.first, "crosswarp::__cw_launch_checked(");
  name_kernel(*call.getCallee());
  out_.calls.back().expression = &call;

  std::vector<const Expr*> sizes;
  for (const Expr* each : call.getConfig()->arguments()) {
    if (!sizes.empty() || components_of(context_, each->getType()) != 0) sizes.push_back(each);
  }
  Span last{};
  for (const auto [index, size] : llvm::enumerate(sizes)) {
    const std::optional<unsigned> start = words_.find(size->getBeginLoc());
    if (size->isDefaultArgument() || !start || *start <= last.last) break;
    last = span_of(*size);
    if (index == 0)
      edits_.replace({span_of(*call.getCallee()).last + 1, last.first - 1}, ", crosswarp::groups(");
    if (index < 2) edits_.wrap(last, "uint3(", ")");
    const bool is_null_stream = index == 3 && size->IgnoreParenCasts()->isNullPointerConstant(
                                                  context_.ast, Expr::NPC_NeverValueDependent);
    if (is_null_stream) {
      edits_.replace(last, "crosswarp::group_stream");
    } else {
      visit(size);
    }
  }
  const unsigned open = words_.partner(whole.last);
  edits_.replace({last.last + 1, open}, ")");

  // The child's parameters are its members, if it has pointers in a struct.
  unsigned comma = open;
  for (const Expr* argument : call.arguments()) {
    if (argument->isDefaultArgument())
      context_.refuse(call.getBeginLoc(), "on Metal a launch must give every argument");
    const Span span = span_of(*argument);
    const std::vector<Member> members = members_of(context_, argument->getType());
    if (comma != open) edits_.replace(comma, "");
    comma = span.last + 1;
    const bool is_braced = words_[span.first].is(tok::l_brace);
    const bool is_null =
        argument->getType()->isPointerType() &&
        argument->isNullPointerConstant(context_.ast, Expr::NPC_NeverValueDependent);
    const std::string type = metal_type(context_, argument->getType(), function_);
    if (is_whole(members)) {
      edits_.prepend(span.first, is_braced ? ", " + type : is_null ? ", (" + type + ")" : ", ");
      visit(argument);
      continue;
    }
    if (members.size() > 1 && argument->HasSideEffects(context_.ast)) {
      context_.refuse(
          argument->getExprLoc(),
          "on Metal this argument must have no side effect; put it into a variable first");
    }
    visit(argument);
    const std::string value = (is_braced ? type : "") + edits_.copy(words_, span);
    std::string text;
    for (const Member& member : members) text += fmt::format(", ({}){}", value, member.path);
    edits_.overwrite(span, text);
  }
}

}  // namespace crosswarp::translation
