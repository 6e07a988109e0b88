#include "compiler/metal/repairs.hpp"

#include <clang/Basic/SourceManager.h>
#include <fmt/core.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/StringSwitch.h>

namespace crosswarp::metal {
namespace {

constexpr const char* use_buffers = "pass the data in a device buffer";
constexpr const char* use_kernels = "only kernel functions can be run";

struct Feature {
  const char* subject;
  const char* remedy;
};

constexpr Feature textures{"textures and samplers are", use_buffers};
constexpr Feature tensors{"tensors are", "use device buffers and simdgroup_matrix"};
constexpr Feature graphics{"graphics stages are", use_kernels};
constexpr Feature ray_tracing{"ray tracing is", use_buffers};

std::optional<std::string> message_for(std::optional<Feature> feature, const std::string& written) {
  if (!feature) return std::nullopt;
  return fmt::format("{} not supported ('{}'); {}", feature->subject, written, feature->remedy);
}

// The names that a declaration may introduce.
std::vector<llvm::StringRef> names_in_head(const Declaration& declaration) {
  std::vector<llvm::StringRef> names;
  for (const std::size_t at : declaration.head()) {
    if (declaration.tokens[at].is(tok::identifier))
      names.push_back(word_of(declaration.tokens[at]));
  }
  const Token& last = token_at(declaration.tokens, declaration.tokens.size() - 2);
  if (last.is(tok::identifier)) names.push_back(word_of(last));
  return names;
}

}  // namespace

std::optional<std::string> refusal_for_word(llvm::StringRef word) {
  return message_for(
      llvm::StringSwitch<std::optional<Feature>>(word)
          .StartsWith("texture1d", textures)
          .StartsWith("texture2d", textures)
          .StartsWith("texture3d", textures)
          .StartsWith("texturecube", textures)
          .StartsWith("depth2d", textures)
          .StartsWith("depthcube", textures)
          .Cases({"texture_buffer", "sampler", "imageblock", "threadgroup_imageblock"}, textures)
          .Cases({"tensor", "tensor_handle", "tensor_inline", "cooperative_tensor"}, tensors)
          .Cases({"mpp", "extents", "dextents", "execution_simdgroup", "execution_simdgroups"},
                 tensors)
          .Cases({"vertex", "fragment", "mesh", "object_data", "discard_fragment"}, graphics)
          .Cases({"raytracing", "ray_data", "intersector", "acceleration_structure"}, ray_tracing)
          .Cases({"visible_function_table", "command_buffer", "compute_command"},
                 Feature{"function tables and command buffers are", "call functions directly"})
          .Cases({"double2", "double3", "double4"}, Feature{"double is", "use float"})
          .Case("asm", Feature{"inline assembly is", "write the operation in Metal"})
          .Default(std::nullopt),
      word.str());
}

std::optional<std::string> refusal_for_attribute(llvm::StringRef name) {
  return message_for(
      llvm::StringSwitch<std::optional<Feature>>(name)
          .Cases({"texture", "sampler"}, textures)
          .Cases({"vertex", "fragment", "mesh", "object", "patch", "stage_in"}, graphics)
          .Case("intersection", ray_tracing)
          .Default(std::nullopt),
      fmt::format("[[{}]]", name.str()));
}

std::optional<std::string> Repairs::refusal_at(TokenSpan tokens, std::size_t at,
                                               const clang::SourceManager& sources) const {
  // An error in a qualified name may be reported at any part of it.
  while (at > 0 && (tokens[at].is(tok::coloncolon) || tokens[at - 1].is(tok::coloncolon))) --at;
  for (;; at += 2) {
    if (token_at(tokens, at).isOneOf(tok::kw_namespace, tok::kw_using)) ++at;
    const Token& token = token_at(tokens, at);
    const llvm::StringRef word = word_of(token);
    const bool is_attribute = at > 0 && tokens[at - 1].isOneOf(tok::l_square, tok::comma);
    auto refusal = refusal_for_word(word);
    if (!refusal && is_attribute) refusal = refusal_for_attribute(word);
    if (refusal) {
      const Problem problem{{token.getLocation(), std::move(*refusal)}};
      return describe(sources, {&problem, 1});
    }
    if (const auto found = missing_names_.find(word); found != missing_names_.end()) {
      return found->second;
    }
    if (token_at(tokens, at + 1).isNot(tok::coloncolon)) return std::nullopt;
  }
}

bool Repairs::learn(const std::vector<Problem>& problems,
                    const std::vector<Declaration>& declarations,
                    const clang::SourceManager& sources) {
  const std::size_t known = left_out_.size() + wrappings_.size();
  llvm::DenseSet<clang::SourceLocation> failures;
  for (const Problem& problem : problems) {
    if (problem.error.where.isValid()) failures.insert(problem.error.where);
    if (is_in_library(sources, problem.error.where)) continue;
    for (const Wrapping& remedy : problem.remedies) {
      if (!llvm::is_contained(wrappings_, remedy)) wrappings_.push_back(remedy);
    }
  }
  // Of two operands that start together, the longer is the outer one and must open first.
  llvm::sort(wrappings_, [&](const Wrapping& a, const Wrapping& b) {
    return sources.isBeforeInTranslationUnit(b.operand.getEnd(), a.operand.getEnd());
  });
  for (const Declaration& declaration : declarations) {
    for (std::size_t at = 0; at < declaration.tokens.size(); ++at) {
      if (!failures.contains(declaration.tokens[at].getLocation())) continue;
      const std::optional<std::string> refusal = refusal_at(declaration.tokens, at, sources);
      if (!refusal) continue;
      left_out_.emplace(declaration.start(), *refusal);
      for (const llvm::StringRef name : names_in_head(declaration)) {
        missing_names_.try_emplace(name, *refusal);
      }
      break;
    }
  }
  return left_out_.size() + wrappings_.size() > known;
}

const std::string* Repairs::refusal_of(const Declaration& declaration) const {
  const auto found = left_out_.find(declaration.start());
  return found == left_out_.end() ? nullptr : &found->second;
}

}  // namespace crosswarp::metal
