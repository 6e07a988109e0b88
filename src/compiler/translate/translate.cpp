#include "compiler/translate/translate.hpp"

#include <clang/AST/Decl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <utility>

#include "compiler/cuda/front_end.hpp"
#include "compiler/cuda/kernel_code.hpp"
#include "compiler/metal/front_end.hpp"
#include "compiler/translate/document.hpp"
#include "crosswarp/error.hpp"

namespace crosswarp::translation {
namespace {

// The first line names the CUDA source's line, and the next quotes the Metal.
[[noreturn]] void reject(llvm::StringRef error) {
  const auto [place, rest] = error.split(": error: ");
  throw CompileError(fmt::format(
      "{}: error: Metal would reject the translation of this line: {}\n  hint: that is the line as "
      "translated; write the CUDA without this construct",
      place.rsplit(':').first.str(), rest.rtrim().str()));
}

void verify(const Document& document, const Source& original, const TranslationRequest& request) {
  Source source{.text = document.numbered, .name = original.name, .directory = "", .options = {}};
  source.options.math_mode = original.options.math_mode;
  source.options.strict = !request.for_device;
  source.headers.emplace();
  try {
    for (const std::string& name : document.translation.functions) {
      const FrontEndResult result = metal::lower(source, name);
      if (result.kernels.empty())
        throw CompileError(fmt::format("{}:1:1: error: it has no kernel '{}'", source.name, name));
      if (!result.kernels.front().error.empty()) throw CompileError(result.kernels.front().error);
    }
  } catch (const CompileError& error) {
    reject(error.what());
  }
}

Translation translate_kernels(const Source& source, const ParsedSource& parsed,
                              const TranslationRequest& request,
                              const std::vector<Kernel>& kernels) {
  for (const Kernel& kernel : kernels) {
    if (!kernel.function) throw CompileError(kernel.error);
  }
  // A table that is written, or that shares a pointer with an array, must be in device memory.
  // Classes are split only if some pointer cannot have one address space, and dead branches are
  // left out only if they may be what failed.
  bool prefers_constants = !request.for_device;
  for (bool splits_classes = false, skips_dead_code = false;;) {
    Context context(parsed, request);
    context.prefers_constants = prefers_constants;
    context.splits_classes = splits_classes;
    context.skips_dead_code = skips_dead_code;
    try {
      Document document = write_document(context, source.name, kernels);
      verify(document, source, request);
      return std::move(document.translation);
    } catch (const CompileError&) {
      if (context.has_chosen_constants) {
        prefers_constants = false;
      } else if (context.has_met_conflict && !splits_classes) {
        splits_classes = skips_dead_code = true;
      } else if (context.has_met_dead_code) {
        skips_dead_code = true;
        prefers_constants = !request.for_device;
      } else {
        throw;
      }
    }
  }
}

// What is wrong as CUDA is best said by the CUDA front end.
std::string error_of(const Source& source, const ParsedSource& parsed,
                     const TranslationRequest& request, const Kernel& kernel) {
  try {
    translate_kernels(source, parsed, request, {kernel});
    return "";
  } catch (const CompileError& error) {
    if (!kernel.function) return error.what();
    const FrontEndResult lowered = cuda::lower(source, kernel.name);
    for (const LoweredKernel& original : lowered.kernels) {
      if (!original.error.empty()) return original.error;
    }
    if (!kernel.is_example) return error.what();
    return fmt::format("{}\n  hint: the arguments of {} were a guess; name those that you need",
                       llvm::StringRef(error.what()).rtrim().str(), kernel.name);
  }
}

}  // namespace

Translation translate(const Source& source, const TranslationRequest& request) {
  const ParsedSource parsed(source, request.kernels);
  Translation translation;
  try {
    translation = translate_kernels(source, parsed, request, parsed.kernels);
  } catch (const CompileError&) {
    std::vector<std::string> errors;
    std::vector<std::string> good;
    for (const Kernel& kernel : parsed.kernels) {
      const std::string error =
          llvm::StringRef(error_of(source, parsed, request, kernel)).rtrim().str();
      if (error.empty()) {
        good.push_back("'" + kernel.name + "'");
      } else if (!llvm::is_contained(errors, error)) {
        errors.push_back(error);
      }
    }
    if (errors.empty()) throw;
    constexpr std::size_t max_shown = 5;
    errors.resize(std::min(errors.size(), max_shown));
    throw CompileError(
        fmt::format("{}{}{}", fmt::join(errors, "\n"),
                    good.empty() ? ""
                                 : "\n  hint: to translate only the kernels that can be, name "
                                   "them in `kernels` (--kernel for the command): ",
                    fmt::join(good, ", ")));
  }
  // This changes the tree, so it comes last. It knows of overloads that did not compile.
  for (const Kernel& kernel : parsed.kernels) {
    const cuda::Failure* failure = cuda::prepare_kernel_code(*kernel.function, parsed.omissions);
    if (failure) throw CompileError(failure->message());
  }
  return translation;
}

}  // namespace crosswarp::translation
