#include "compiler/translate/document.hpp"

#include <clang/AST/Attr.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>

#include "compiler/cuda/signature.hpp"
#include "compiler/translate/analysis/types.hpp"
#include "compiler/translate/library/helpers.hpp"
#include "compiler/translate/program.hpp"
#include "compiler/translate/rewrite/rewriter.hpp"
#include "compiler/translate/spelling.hpp"
#include "compiler/translate/text/printer.hpp"

namespace crosswarp::translation {
namespace {

constexpr std::size_t line_width = 100;

std::string comment(llvm::StringRef text) {
  std::string lines = "//";
  std::size_t start = 0;
  for (const llvm::StringRef word : llvm::split(text, ' ')) {
    if (lines.size() - start + word.size() >= line_width) {
      start = lines.size() + 1;
      lines += "\n//  ";
    }
    lines += ' ';
    for (const char each : word) lines += llvm::isPrint(each) || !llvm::isASCII(each) ? each : '?';
  }
  return lines + '\n';
}

std::string name_in_metal(const Kernel& kernel) {
  const std::size_t end = kernel.name.find_first_of("<(");
  if (end == std::string::npos) return kernel.name;
  if (kernel.function->isTemplateInstantiation()) return identifier_for(kernel.name);
  const std::size_t start = kernel.name.find(kernel.function->getName());
  return kernel.name.substr(0, start) + identifier_for(llvm::StringRef(kernel.name).substr(start));
}

// What the host must do beyond binding the arguments.
std::vector<std::string> duties_for(const Context& context, const Rewriting& kernel) {
  std::vector<std::string> duties;
  for (const Supply& supply : kernel.needs) {
    if (supply.kind == Supply::Kind::dynamic_shared) {
      duties.emplace_back(
          "give the launch's shared bytes to setThreadgroupMemoryLength, at index 0");
    } else if (supply.kind == Supply::Kind::variable) {
      const clang::VarDecl* variable = supply.variable->getDefinition();
      const auto* value = variable ? variable->getInit() : nullptr;
      const bool has_value = value && !llvm::isa<clang::CXXConstructExpr>(value);
      duties.push_back(
          fmt::format("`{}` is a buffer{}", name_of(context, supply),
                      has_value ? ", which the host must fill with its initial value" : ""));
    }
  }
  return duties;
}

std::string warning(const Context& context, Loss loss, const char* effect) {
  std::map<std::string, std::set<unsigned>> lines;
  for (const auto& [where, its_loss] : context.lost_doubles) {
    const clang::PresumedLoc place = context.words.sources.getPresumedLoc(where);
    if (its_loss == loss)
      lines[llvm::sys::path::filename(place.getFilename()).str()].insert(place.getLine());
  }
  std::vector<std::string> places;
  places.reserve(lines.size());
  for (const auto& [file, numbers] : lines)
    places.push_back(fmt::format("{}:{}", file, fmt::join(numbers, ", ")));
  return places.empty()
             ? ""
             : comment(fmt::format("Warning: CUDA computes in double, and this in float, "
                                   "so {}, at {}.",
                                   effect, fmt::join(places, "; ")));
}

std::string instructions(const Context& context, const Program& program,
                         const std::string& source_name, const std::vector<Kernel>& kernels,
                         llvm::StringRef code) {
  std::string text =
      comment(fmt::format("Translated from {} by Crosswarp. Compile it with fast maths off.",
                          llvm::sys::path::filename(source_name).str())) +
      comment(
          "For <<<blocks, threads>>>, call dispatchThreadgroups(blocks, threadsPerThreadgroup: "
          "threads).") +
      comment("Arguments keep their order: bind arrays with setBuffer, and values with setBytes.");
  std::set<const clang::FunctionDecl*> described;
  for (const Kernel& kernel : kernels) {
    const std::vector<std::string> duties = duties_for(context, program.rewriting_of(kernel));
    if (duties.empty() || !described.insert(&pattern_of(*kernel.function)).second) continue;
    text += comment(
        fmt::format("{}: {}.", kernel.function->getNameAsString(), fmt::join(duties, "; ")));
  }
  if (context.has_narrowed) text += comment("Each double is now a float, in buffers too.");
  if (!context.has_narrowed) {
    text += warning(context, Loss::digits, "the last digits may differ");
    text += warning(context, Loss::decision, "an integer or a comparison may differ");
  }
  if (context.has_log)
    text += comment("printf is os_log, which needs Metal 3.2 and -fmetal-enable-logging.");
  if (code.contains("sync_simdgroups") || code.contains("cuda::barrier")) {
    text += comment(
        "Warning: tiles of over 32 threads and cuda::barrier wait by polling, and Metal does not "
        "promise that the other SIMD-groups then run. __syncthreads() is safer.");
  }
  if (code.contains("atomic_thread_fence(") && code.contains("thread_scope_device")) {
    text += comment(
        "Device fences need Metal 3.2. Mark buffers that threadgroups share during a dispatch "
        "coherent(device).");
  }
  return text;
}

std::string instantiations(Context& context, const std::vector<Kernel>& kernels,
                           std::vector<std::string>& names) {
  std::string text;
  std::map<std::string, std::string> written;
  for (const Kernel& kernel : kernels) {
    names.push_back(name_in_metal(kernel));
    if (!kernel.function->isTemplateInstantiation()) continue;
    const std::string name = resolve_marks(context, metal_name_of(context, *kernel.function));
    const auto [earlier, is_new] = written.try_emplace(name, names.back());
    names.back() = earlier->second;
    if (!is_new) continue;
    text += fmt::format(
        "\n{0}template [[host_name(\"{1}\")]]\nkernel decltype({2}) {3};\n",
        kernel.is_example
            ? "// An example: the source does not show which arguments it is used with.\n"
            : "",
        names.back(), name, name.starts_with("::") ? name.substr(2) : name);
  }
  return text;
}

// A helper that has one of the user's names gets another, as `Context::metal_name` expects.
std::string helpers_in(const Context& context, llvm::StringRef code) {
  llvm::StringSet<> names;
  add_names(code, names);
  llvm::StringMap<std::string> new_names;
  for (const llvm::StringRef name : context.declared.keys()) {
    names.erase(name);
    if (is_global_helper(name)) new_names[name] = context.unused_name(name.str());
  }
  names.insert_range(context.helpers.keys());
  return renamed(helpers_for(names, context.tuple_sizes), new_names);
}

}  // namespace

Document write_document(Context& context, const std::string& source_name,
                        const std::vector<Kernel>& kernels) {
  for (const Kernel& kernel : kernels) metal_name_of(context, *kernel.function);
  Program program(context, kernels);
  const ParsedSource& source = context.source;
  const std::vector<Item> items =
      lay_out(context.words, source.clang().preprocessor(), source.skipped);
  const Printed code = print(context.words, items, program.entries());

  Document document;
  const std::string ending = instantiations(context, kernels, document.translation.functions);
  const std::string helpers = helpers_in(context, code.text + ending);
  const std::string start =
      fmt::format("#include <metal_stdlib>\n{}using namespace metal;\n\n{}",
                  context.request.for_device && code.text.find("crosswarp::") != std::string::npos
                      ? "#include <crosswarp/launch.h>\n"
                  : context.has_log ? "#include <metal_logging>\n"
                                    : "",
                  helpers.empty() ? "" : "// What Metal lacks of CUDA's library.\n" + helpers);
  document.numbered = start + code.numbered + ending;
  document.translation.text =
      context.request.for_device
          ? document.numbered
          : (code.heading.empty() ? "" : code.heading + "\n\n") +
                instructions(context, program, source_name, kernels, helpers + code.text) + '\n' +
                start + code.text + ending;
  for (const Supply& supply : program.rewriting_of(kernels.front()).needs) {
    if (supply.kind != Supply::Kind::variable) continue;
    const clang::VarDecl* defined = supply.variable->getDefinition();
    document.translation.variables.push_back(
        cuda::variable_for(defined ? *defined : *supply.variable).parameter.name);
  }
  return document;
}

}  // namespace crosswarp::translation
