#include "compiler/translate/document.hpp"

#include <clang/AST/Attr.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>

#include "compiler/cuda/signature.hpp"
#include "compiler/translate/analysis/types.hpp"
#include "compiler/translate/library/library.hpp"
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

std::string instructions(const Context& context, const Program& program,
                         const std::string& source_name, const std::vector<Kernel>& kernels,
                         bool has_fence) {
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
  if (!context.has_narrowed && context.double_literal.isValid()) {
    text += comment(fmt::format(
        "Literals such as {} are doubles in CUDA, and floats here, as is the arithmetic on them.",
        context.words[context.words.at(context.double_literal)].text));
  }
  if (context.has_log)
    text += comment("printf is os_log, which needs Metal 3.2 and -fmetal-enable-logging.");
  if (has_fence) {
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
        "\n{0}template [[host_name(\"{1}\")]]\nkernel decltype({2}) {2};\n",
        kernel.is_example
            ? "// An example: the source does not show which arguments it is used with.\n"
            : "",
        names.back(), name);
  }
  return text;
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
  llvm::StringSet<> names = context.helpers;
  for_each_name(code.text, [&](llvm::StringRef name) {
    if (!context.declared.contains(name)) names.insert(name);
  });
  const std::string helpers = helpers_for(names);
  const std::string start =
      fmt::format("#include <metal_stdlib>\n{}using namespace metal;\n\n{}",
                  names.contains("crosswarp") ? "#include <crosswarp/launch.h>\n"
                  : context.has_log           ? "#include <metal_logging>\n"
                                              : "",
                  helpers.empty() ? "" : "// What Metal lacks of CUDA's library.\n" + helpers);
  document.numbered = start + code.numbered + ending;
  const bool has_fence = (helpers + code.text).find("thread_scope_device") != std::string::npos;
  document.translation.text =
      context.request.for_device
          ? document.numbered
          : (code.heading.empty() ? "" : code.heading + "\n\n") +
                instructions(context, program, source_name, kernels, has_fence) + '\n' + start +
                code.text + ending;
  for (const Supply& supply : program.rewriting_of(kernels.front()).needs) {
    if (supply.kind != Supply::Kind::variable) continue;
    const clang::VarDecl* defined = supply.variable->getDefinition();
    document.translation.variables.push_back(
        cuda::variable_for(defined ? *defined : *supply.variable).parameter.name);
  }
  return document;
}

}  // namespace crosswarp::translation
