#include "compiler/cuda/refusals.hpp"

#include <fmt/core.h>
#include <llvm/ADT/StringSwitch.h>

namespace crosswarp::cuda {
namespace {

using namespace front;

struct Feature {
  const char* subject;
  const char* remedy;
};

std::optional<Feature> feature_named(llvm::StringRef word) {
  constexpr const char* use_groups = "use cooperative groups' reduce and scans, or shuffles";
  constexpr const char* use_launches = "launch with <<<...>>>";
  return llvm::StringSwitch<std::optional<Feature>>(word)
      .Case("cub", Feature{"CUB is", use_groups})
      .Case("thrust", Feature{"Thrust is", use_groups})
      .Cases({"nvcuda", "wmma"}, Feature{"tensor cores are", "write the product as loops"})
      .Cases({"cutlass", "cute"}, Feature{"CUTLASS is", "write the product as loops"})
      .StartsWith("curand", Feature{"cuRAND is", "pass random numbers in an array"})
      .Cases({"texture", "surface"},
             Feature{"textures and surfaces are", "pass an array and index it"})
      .Cases({"ptx", "CUtensorMap"}, Feature{"inline PTX is", "write the operation in C++"})
      .StartsWith("__nv_fp",
                  Feature{"floats of 8 bits or fewer are", "use __half or __nv_bfloat16"})
      .StartsWith("cudaLaunchCooperative", Feature{"cooperative launches are", use_launches})
      .StartsWith("cudaGraph", Feature{"graphs are", use_launches})
      .Default(std::nullopt);
}

}  // namespace

std::optional<Problem> refusal_at(TokenSpan tokens, std::size_t at) {
  // An error in a qualified name may be reported at any part of it.
  while (at > 0 && (tokens[at].is(tok::coloncolon) || tokens[at - 1].is(tok::coloncolon))) --at;
  for (;; at += 2) {
    const Token& token = token_at(tokens, at);
    if (const auto feature = feature_named(word_of(token))) {
      return Problem{
          {token.getLocation(), fmt::format("{} not supported ('{}'); {}", feature->subject,
                                            word_of(token).str(), feature->remedy)}};
    }
    if (token_at(tokens, at + 1).isNot(tok::coloncolon)) return std::nullopt;
  }
}

}  // namespace crosswarp::cuda
