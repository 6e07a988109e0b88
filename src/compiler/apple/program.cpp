#include "compiler/apple/program.hpp"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/Basic/SourceManager.h>
#include <fmt/core.h>
#include <llvm/Support/JSON.h>

#include "compiler/apple/edits.hpp"
#include "compiler/front/clang_options.hpp"
#include "compiler/front/parameters.hpp"
#include "compiler/metal/parsed_kernel.hpp"
#include "compiler/metal/signature.hpp"
#include "crosswarp/error.hpp"

namespace crosswarp::apple {
namespace {

using clang::LangAS;
using metal::attribute_value;
using metal::Declaration;
using metal::ParsedKernel;

/// A parameter with no index of its own takes the first that is free.
std::vector<Slot> slots_of(const clang::FunctionDecl& kernel, const std::string& name) {
  const auto space_of = [](const clang::ParmVarDecl* parameter) {
    const clang::QualType pointee = parameter->getType()->getPointeeType();
    return pointee.isNull() ? LangAS::Default : pointee.getAddressSpace();
  };
  const auto table_of = [&](const clang::ParmVarDecl* parameter) -> llvm::StringRef {
    return space_of(parameter) == LangAS::opencl_local ? "threadgroup" : "buffer";
  };
  std::map<llvm::StringRef, std::set<std::int64_t>> taken;
  for (const clang::ParmVarDecl* parameter : kernel.parameters()) {
    const llvm::StringRef table = table_of(parameter);
    if (const auto index = attribute_value(*parameter, table)) taken[table].insert(*index);
  }
  std::vector<Slot> slots;
  const metal::KernelInterface interface = metal::interface_of(kernel, name, false);
  for (const auto& [input, parameter] : llvm::zip(interface.inputs, kernel.parameters())) {
    if (input.from == metal::Input::From::position) continue;
    const llvm::StringRef table = table_of(parameter);
    std::optional<std::int64_t> index = attribute_value(*parameter, table);
    for (std::int64_t next = 0; !index; ++next) {
      if (taken[table].insert(next).second) index = next;
    }
    if (*index < 0 || *index >= max_bindings) {
      front::fail(*parameter,
                  fmt::format("'{}' would be [[{}({})]], but Apple's GPUs have only the indices 0 "
                              "to {}; gather values in a struct, or join arrays",
                              parameter->getNameAsString(), table.str(), *index, max_bindings - 1));
    }
    if (input.from != metal::Input::From::caller) continue;
    slots.push_back({static_cast<std::uint32_t>(*index), input.is_constant,
                     parameter->getType()->getPointeeType().isConstQualified()});
  }
  return slots;
}

std::optional<front::Components> vector_parts(const clang::CXXRecordDecl& record) {
  const auto* vector = llvm::dyn_cast<clang::ClassTemplateSpecializationDecl>(&record);
  if (!vector || vector->getName() != "vec") return std::nullopt;
  const clang::TemplateArgumentList& arguments = vector->getTemplateArgs();
  return front::Components{arguments[0].getAsType(), arguments[1].getAsIntegral().getZExtValue()};
}

void find_constants(const clang::DeclContext& scope, std::vector<FunctionConstant>& found) {
  for (const clang::Decl* declaration : scope.noload_decls()) {
    if (const auto* inner = llvm::dyn_cast<clang::NamespaceDecl>(declaration)) {
      find_constants(*inner, found);
    }
    const auto* variable = llvm::dyn_cast<clang::VarDecl>(declaration);
    const auto index = variable ? attribute_value(*variable, "function_constant") : std::nullopt;
    if (!index) continue;
    Parameter element;
    front::describe_element(variable->getASTContext(), variable->getType(), vector_parts, element);
    if (!element.dtype) front::fail(*variable, "a function constant must be a scalar or a vector");
    found.push_back({variable->getNameAsString(), static_cast<std::uint32_t>(*index),
                     *element.dtype, element.components});
  }
}

/// One kernel of the family.
struct Member {
  Function function;
  std::string expression;  ///< What the code calls it.
  /// The declaration that makes it. None for an instance that the source gives no name.
  std::optional<std::size_t> declaration;
  bool needs_host_name = false;
};

Member member_of(const ParsedKernel& parsed, std::size_t number) {
  const clang::FunctionDecl* kernel = parsed.clang.entry_at(parsed.entry.start());
  if (!kernel) throw CompileError(parsed.lower().error);
  Member member{{parsed.entry.name, slots_of(*kernel, parsed.entry.name)},
                metal::in_metal_words(front::name_with_arguments(*kernel)),
                {}};
  for (const auto& [index, declaration] : llvm::enumerate(parsed.declarations)) {
    const bool is_named_instance =
        &declaration == &parsed.entry && declaration.attribute("host_name");
    const bool is_definition =
        declaration.kind == metal::DeclarationKind::kernel &&
        llvm::any_of(declaration.head(), [&, tokens = declaration.tokens](std::size_t at) {
          return tokens[at].getLocation() == kernel->getLocation();
        });
    if (!is_named_instance && !is_definition) continue;
    member.declaration = index;
    member.function.name = declaration.name;
    member.needs_host_name =
        kernel->isFunctionTemplateSpecialization() && !declaration.attribute("host_name");
  }
  if (!member.declaration || member.needs_host_name) {
    member.function.name = fmt::format("{}_instance_{}", kernel->getNameAsString(), number);
  }
  return member;
}

bool uses_service(const Declaration& declaration) {
  return llvm::any_of(declaration.tokens, [](const front::Token& token) {
    return llvm::is_contained({"printf", "__cw_fail", "__cw_last_error", "__cw_new_stream"},
                              front::word_of(token));
  });
}

std::string ending(const std::vector<Member>& family, bool launches) {
  std::string text = "#line 1 \"<instances>\"\n";
  for (const auto& [number, member] : llvm::enumerate(family)) {
    if (!member.declaration) {
      text += fmt::format("template [[host_name(\"{0}\")]] [[kernel]] decltype({1}) {1};\n",
                          member.function.name, member.expression);
    }
    if (!launches) continue;
    text += fmt::format(
        "namespace crosswarp {{ namespace apple {{\n"
        "inline uint member_of(Name<decltype(&::{0}), &::{0}>) {{ return {1}; }}\n}} }}\n",
        member.expression, number);
  }
  return text;
}

std::vector<std::string> files_found(const Source& source, const front::FilesRead& files) {
  std::vector<std::string> paths;
  if (source.headers) llvm::append_range(paths, llvm::make_first_range(*source.headers));
  for (const auto& [path, contents] : files) {
    if (contents) paths.push_back(path);
  }
  return paths;
}

void write_text(const Source& source, const ParsedKernel& parsed, const std::vector<Member>& family,
                Program& program) {
  const std::span<const Declaration> declarations = parsed.declarations;
  std::vector<bool> kept;
  for (const Declaration& declaration : declarations) {
    kept.push_back(declaration.kind != metal::DeclarationKind::instantiation &&
                   parsed.is_parsed(declaration));
  }
  Edits edits;
  for (const Member& member : family) {
    if (!member.declaration) continue;
    kept[*member.declaration] = true;
    if (!member.needs_host_name) continue;
    const front::Token& after_header = declarations[*member.declaration].tokens[3];
    edits.insertions[parsed.clang.sources().getSpellingLoc(after_header.getLocation())] =
        fmt::format("[[host_name(\"{}\")]] ", member.function.name);
  }
  remove_declarations(parsed.clang, declarations, kept, edits);

  Flattener flattener(parsed.clang, files_found(source, parsed.files));
  const bool launches = flattener.includes("crosswarp/launch.h");
  program.has_outbox = launches;
  for (std::size_t index = 0; index < declarations.size(); ++index) {
    program.has_outbox |= kept[index] && uses_service(declarations[index]);
  }
  flattener.text = "#include <metal_stdlib>\n";
  // Ours come first, where the source's macros cannot reach them.
  if (program.has_outbox) flattener.add_header(launches ? "apple/launch.h" : "apple/print.h");
  if (launches) mark_launched_kernels(parsed.clang, declarations, edits);
  Source defined = source;
  defined.options.strict = false;
  defined.options.math_mode = MathMode::safe;  // Apple's compiler has its own macro for the mode.
  flattener.text += front::macro_definitions(defined);
  flattener.add_source(edits);
  program.text = flattener.text + ending(family, launches);
  // Metal takes it as a C string in UTF-8.
  std::ranges::replace(program.text, '\0', ' ');
  if (!llvm::json::isUTF8(program.text)) program.text = llvm::json::fixUTF8(program.text);
}

}  // namespace

Program make_program(const Source& given, const std::string& kernel) {
  Source source = given;
  source.text = "#undef __CROSSWARP__\n#line 1\n";
  source.text += front::without_byte_order_mark(given.text);
  Program program;
  program.dependencies = metal::inspect(source, kernel, [&](const ParsedKernel& parsed) {
    program.kernel = parsed.lower();
    if (!program.kernel.error.empty()) throw CompileError(program.kernel.error);
    std::vector<Member> family{member_of(parsed, 0)};
    for (const LoweredKernel& descendant : program.kernel.descendants) {
      metal::inspect(source, descendant.signature.name, [&](const ParsedKernel& child) {
        family.push_back(member_of(child, family.size()));
      });
    }
    for (const Member& member : family) program.functions.push_back(member.function);
    find_constants(*parsed.clang.context().getTranslationUnitDecl(), program.constants);
    write_text(source, parsed, family, program);
  });
  return program;
}

}  // namespace crosswarp::apple
