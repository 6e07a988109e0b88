#include "compiler/metal/front_end.hpp"

#include <fmt/core.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/StringSet.h>

#include <utility>

#include "compiler/metal/lowering.hpp"
#include "compiler/metal/parsed_kernel.hpp"
#include "compiler/metal/repairs.hpp"
#include "compiler/metal/rewrite.hpp"
#include "compiler/metal/shadowing.hpp"
#include "compiler/metal/strict/strict.hpp"
#include "crosswarp/error.hpp"

namespace crosswarp::metal {
namespace {

// Listing a file lowers its kernels if it has this few, and else checks them if it has this few.
constexpr std::size_t max_kernels_lowered = 2;
constexpr std::size_t max_kernels_checked = 32;

// One attempt at a source, with the repairs that earlier ones have found.
class Pass {
 public:
  Pass(const Source& source, const std::string& wanted, FilesRead& files, Repairs& repairs)
      : source_(source),
        wanted_(wanted),
        files_(files),
        repairs_(repairs),
        clang_(source, dialect(), files),
        tokens_(clang_.preprocess()),
        declarations_(split_declarations(tokens_)) {
    clang_.throw_any_problems();
    if (source.options.strict) strict::check_words(clang_, tokens_);
  }

  /// None if the source needs another pass. With `visit`, it lowers nothing itself.
  std::optional<FrontEndResult> run(llvm::function_ref<void(const ParsedKernel&)> visit = {}) {
    FrontEndResult result;
    result.kernel_names = kernel_names();
    if (!wanted_.empty() && !llvm::is_contained(result.kernel_names, wanted_) &&
        !add_template_request()) {
      if (!visit) return result;
      throw CompileError(
          fmt::format("{}:1:1: error: there is no kernel '{}'", source_.name, wanted_));
    }
    kernel_count_ = result.kernel_names.size();
    shadow_library_templates(
        tokens_, declarations_,
        [&](const Token& token) { return is_library_template(clang_, token); },
        clang_.writer().spare_words);
    write_tokens();
    clang_.parse();
    if (!clang_.problems().empty()) {
      if (repairs_.learn(clang_.problems(), declarations_, clang_.sources())) return std::nullopt;
      throw CompileError(describe(clang_.sources(), clang_.problems()));
    }
    if (source_.options.strict) strict::check_syntax_tree(clang_, tokens_, declarations_);
    for (const Declaration& declaration : declarations_) {
      if (!is_lowered(declaration)) continue;
      if (visit) {
        visit({clang_, files_,
               std::span(declarations_).first(declarations_.size() - !request_.empty()),
               declaration, [&](const Declaration& other) { return is_parsed(other); },
               [&] { return lower(declaration); }});
      } else {
        result.kernels.push_back(lower(declaration));
      }
    }
    return result;
  }

 private:
  std::vector<std::string> kernel_names() const {
    std::vector<std::string> names;
    llvm::StringSet<> seen;
    for (const Declaration& declaration : declarations_) {
      if (!declaration.is_kernel()) continue;
      if (!seen.insert(declaration.name).second) {
        fail_at(clang_.sources(), declaration.start(),
                fmt::format("two kernels are named '{}'; rename one, or give it a [[host_name]]",
                            declaration.name));
      }
      names.push_back(declaration.name);
    }
    return names;
  }

  // Declares a pointer to the kernel, if `wanted_` names a kernel template with arguments.
  bool add_template_request() {
    const llvm::StringRef name = llvm::StringRef(wanted_).trim();
    const llvm::StringRef function = name.split('<').first.rtrim();
    const bool is_known = llvm::any_of(declarations_, [&](const Declaration& declaration) {
      return declaration.kind == DeclarationKind::kernel_template && declaration.name == function;
    });
    if (!is_known || !name.ends_with(">") || name.find_first_of(";{}#\"\r\n") != name.npos) {
      return false;
    }
    // The declaration's own tokens take the place of the name's first, for the sake of messages.
    const std::vector<Token> name_tokens = clang_.tokens_of(wanted_, "<kernel name>");
    TokenWriter& scratch = clang_.writer();
    scratch.write("auto* __cw_kernel = &", name_tokens.front().getLocation());
    for (const Token& token : name_tokens) scratch.write(token);
    scratch.write(";", name_tokens.back().getLocation());
    request_ = std::exchange(scratch.tokens, {});
    declarations_.push_back({{request_}, DeclarationKind::kernel, wanted_});
    return true;
  }

  bool is_lowered(const Declaration& declaration) const {
    return declaration.is_kernel() &&
           (wanted_.empty() ? kernel_count_ <= max_kernels_lowered : declaration.name == wanted_);
  }

  bool is_first_instantiation(const Declaration& declaration) const {
    return &declaration == &*llvm::find_if(declarations_, [&](const Declaration& other) {
      return other.kind == DeclarationKind::instantiation && other.function == declaration.function;
    });
  }

  // Another kernel is skipped unless something else could depend on it.
  bool is_parsed(const Declaration& declaration) const {
    if (repairs_.refusal_of(declaration)) return false;
    if (!declaration.is_kernel() || is_lowered(declaration)) return true;
    const bool has_few = kernel_count_ <= max_kernels_checked;
    const bool checks_all = wanted_.empty() && source_.options.strict;
    if (declaration.kind == DeclarationKind::instantiation)
      return checks_all && (has_few || is_first_instantiation(declaration));
    return checks_all || (wanted_.empty() && has_few) || mentions_.lookup(declaration.function) > 1;
  }

  void write_tokens() {
    for (const Token& token : tokens_) {
      if (token.is(tok::identifier)) ++mentions_[word_of(token)];
    }
    FunctionConstants constants(source_.options.constants, tokens_);
    // Library headers that are not precompiled may serve CUDA too, and are written as C++.
    const auto keeps_double = [&](clang::SourceLocation where) {
      return source_.allows_double || is_in_library(clang_.sources(), where);
    };
    Rewriter rewriter(clang_.writer(), constants, clang_.problems(), repairs_.wrappings(),
                      keeps_double);
    for (const Declaration& declaration : declarations_) {
      if (is_parsed(declaration)) rewriter.write(declaration, is_lowered(declaration));
    }
    constants.check_names(source_.name);
  }

  LoweredKernel lower(const Declaration& declaration) {
    LoweredKernel refused;
    refused.signature.name = declaration.name;
    refused.signature.location = location_text(clang_.sources(), declaration.start());
    if (const std::string* refusal = repairs_.refusal_of(declaration)) {
      refused.error = *refusal;
      return refused;
    }
    try {
      LoweredKernel kernel =
          lower_kernel(clang_, declaration, declarations_, source_.allows_double);
      if (source_.options.strict) strict::check_limits(clang_, declaration, kernel);
      return kernel;
    } catch (const CompileError& error) {
      // The first line may quote a function's signature; the others quote the source.
      const std::string_view message = error.what();
      const std::size_t end = std::min(message.find('\n'), message.size());
      refused.error =
          in_metal_words(std::string(message.substr(0, end))).append(message.substr(end));
      return refused;
    }
  }

  const Source& source_;
  const std::string& wanted_;
  const FilesRead& files_;
  Repairs& repairs_;
  ClangRun clang_;
  std::vector<Token> tokens_;
  std::vector<Token> request_;
  std::vector<Declaration> declarations_;
  llvm::DenseMap<llvm::StringRef, unsigned> mentions_;
  std::size_t kernel_count_ = 0;
};

}  // namespace

FrontEndResult lower(const Source& source, const std::string& wanted) {
  FilesRead files;
  Repairs repairs;
  std::optional<FrontEndResult> result;
  while (!result) result = Pass(source, wanted, files, repairs).run();
  result->dependencies = dependencies_of(files);
  return std::move(*result);
}

std::vector<Dependency> inspect(const Source& source, const std::string& wanted,
                                llvm::function_ref<void(const ParsedKernel&)> visit) {
  FilesRead files;
  Repairs repairs;
  while (!Pass(source, wanted, files, repairs).run(visit)) continue;
  return dependencies_of(files);
}

std::string precompile_standard_headers(MathMode mode) {
  const Source source{"#include <crosswarp/precompiled.h>\n", "<headers>", "", {.math_mode = mode}};
  FilesRead files;
  ClangRun clang(source, dialect(), files, ClangRun::Purpose::precompiled_header);
  const std::vector<Token> tokens = clang.preprocess();
  FunctionConstants constants(source.options.constants, tokens);
  Rewriter(clang.writer(), constants, clang.problems()).write(Declaration{{tokens}});
  clang.parse();
  return clang.precompiled_header();
}

}  // namespace crosswarp::metal
