// Our code that Clang calls while it runs. It is a header, for clang_run.cpp alone, so that the
// build pays for Sema.h once.
#pragma once

#include <clang/AST/ASTConsumer.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Sema/ParsedAttr.h>
#include <clang/Sema/TemplateInstCallback.h>
#include <fmt/core.h>
#include <llvm/Support/SaveAndRestore.h>

#include "compiler/metal/aggregates.hpp"
#include "compiler/metal/diagnostics.hpp"
#include "compiler/metal/limits.hpp"

namespace crosswarp::metal {

/// Remembers the source's definitions, so that code can be generated once for each kernel.
class DeclarationCollector final : public clang::ASTConsumer {
 public:
  bool HandleTopLevelDecl(clang::DeclGroupRef group) override {
    for (clang::Decl* declaration : group) add(declaration);
    return true;
  }
  void HandleCXXStaticMemberVarInstantiation(clang::VarDecl* member) override { add(member); }

  void HandleTagDeclDefinition(clang::TagDecl* type) override {
    if (auto* record = llvm::dyn_cast<clang::CXXRecordDecl>(type)) restore_aggregate(*record);
  }

  /// Generates `kernel` and what it uses.
  void generate(clang::CodeGenerator& generator, clang::FunctionDecl& kernel) {
    // Generating code loads more of the precompiled headers, which `add` then passes on.
    const llvm::SaveAndRestore generating(generator_, &generator);
    for (std::size_t index = 0, count = definitions_.size(); index < count; ++index) {
      clang::Decl* definition = definitions_[index];
      if (definition->isReferenced() && definition != &kernel) pass_on(definition);
    }
    pass_on(&kernel);
    generator.HandleTranslationUnit(kernel.getASTContext());
  }

  /// The declarations with the `cw_entry` attribute, by its location.
  llvm::DenseMap<clang::SourceLocation, clang::Decl*> entries;

 private:
  void add(clang::Decl* declaration) {
    if (llvm::isa<clang::NamespaceDecl, clang::LinkageSpecDecl, clang::CXXRecordDecl>(
            declaration)) {
      for (clang::Decl* inner : llvm::cast<clang::DeclContext>(declaration)->decls()) add(inner);
    } else if (llvm::isa<clang::FunctionDecl, clang::VarDecl>(declaration) &&
               !declaration->isTemplated()) {
      definitions_.push_back(declaration);
      if (generator_) pass_on(declaration);
    }
  }

  void pass_on(clang::Decl* definition) {
    generator_->HandleTopLevelDecl(clang::DeclGroupRef(definition));
  }

  std::vector<clang::Decl*> definitions_;
  clang::CodeGenerator* generator_ = nullptr;
};

/// Follows each `threadgroup`, and makes a local variable in that space static: one for the group.
struct GroupAttribute final : clang::ParsedAttrInfo {
  GroupAttribute() {
    static constexpr Spelling spelling{clang::ParsedAttr::AS_GNU, "cw_group"};
    Spellings = spelling;
  }

  AttrHandling handleDeclAttribute(clang::Sema&, clang::Decl* declaration,
                                   const clang::ParsedAttr&) const override {
    auto* variable = llvm::dyn_cast<clang::VarDecl>(declaration);
    if (variable && variable->isLocalVarDecl() &&
        variable->getType().getAddressSpace() == clang::LangAS::opencl_local) {
      variable->setStorageClass(clang::SC_Static);
    }
    return AttributeApplied;
  }
};

/// Gives a member function's `this` an address space. Clang's OpenCL mode can too, but it also puts
/// temporaries in a space of their own, which then leaks into deduced types.
struct MethodSpaceAttribute final : clang::ParsedAttrInfo {
  MethodSpaceAttribute() {
    static constexpr Spelling spellings[] = {{clang::ParsedAttr::AS_GNU, "cw_device_method"},
                                             {clang::ParsedAttr::AS_GNU, "cw_constant_method"},
                                             {clang::ParsedAttr::AS_GNU, "cw_threadgroup_method"}};
    Spellings = spellings;
  }

  AttrHandling handleDeclAttribute(clang::Sema& sema, clang::Decl* declaration,
                                   const clang::ParsedAttr& attribute) const override {
    auto* method = llvm::dyn_cast<clang::CXXMethodDecl>(declaration);
    if (!method) return AttributeNotApplied;
    const llvm::StringRef name = attribute.getAttrName()->getName();
    const clang::LangAS space = name.contains("device")     ? clang::LangAS::opencl_global
                                : name.contains("constant") ? clang::LangAS::opencl_constant
                                                            : clang::LangAS::opencl_local;
    const auto in_space = [&](clang::QualType type) {
      const auto* function = type->castAs<clang::FunctionProtoType>();
      clang::FunctionProtoType::ExtProtoInfo details = function->getExtProtoInfo();
      details.TypeQuals.setAddressSpace(space);
      return sema.Context.getFunctionType(function->getReturnType(), function->getParamTypes(),
                                          details);
    };
    method->setType(in_space(method->getType()));
    clang::TypeSourceInfo* written = method->getTypeSourceInfo();
    if (llvm::isa<clang::FunctionProtoType>(written->getType())) {
      written->overrideType(in_space(written->getType()));
    }
    return AttributeApplied;
  }
};

/// Marks the declaration of a kernel that is to be lowered.
struct EntryAttribute final : clang::ParsedAttrInfo {
  EntryAttribute() {
    static constexpr Spelling spelling{clang::ParsedAttr::AS_GNU, "cw_entry"};
    Spellings = spelling;
  }

  AttrHandling handleDeclAttribute(clang::Sema& sema, clang::Decl* declaration,
                                   const clang::ParsedAttr& attribute) const override {
    static_cast<DeclarationCollector&>(sema.getASTConsumer()).entries[attribute.getLoc()] =
        declaration;
    return AttributeApplied;
  }
};

// The limits below throw through Clang's frames, which leaks only what those frames held.

/// Clang limits how deep templates go, but not how many there are.
class TemplateLimits final : public clang::TemplateInstantiationCallback {
 public:
  void atTemplateBegin(const clang::Sema& sema,
                       const clang::Sema::CodeSynthesisContext& step) override {
    instantiations_ += step.Kind == clang::Sema::CodeSynthesisContext::TemplateInstantiation;
    if (++steps_ <= max_template_steps && instantiations_ <= max_instantiations) return;
    clang::SourceLocation where = step.PointOfInstantiation;
    for (const auto& outer : llvm::reverse(sema.CodeSynthesisContexts)) {
      if (is_in_library(sema.getSourceManager(), where)) where = outer.PointOfInstantiation;
    }
    fail_at(sema.getSourceManager(), where,
            fmt::format("templates went past the limit of {} instantiations or {} deduction steps; "
                        "look for a recursion that branches",
                        max_instantiations, max_template_steps));
  }
  void atTemplateEnd(const clang::Sema&, const clang::Sema::CodeSynthesisContext&) override {}
  void initialize(const clang::Sema&) override {}
  void finalize(const clang::Sema&) override {}

 private:
  std::uint64_t instantiations_ = 0;
  std::uint64_t steps_ = 0;
};

class InclusionLimit final : public clang::PPCallbacks {
 public:
  explicit InclusionLimit(const clang::SourceManager& sources) : sources_(sources) {}

  void LexedFileChanged(clang::FileID, LexedFileChangeReason reason,
                        clang::SrcMgr::CharacteristicKind, clang::FileID,
                        clang::SourceLocation where) override {
    if (reason != LexedFileChangeReason::EnterFile || ++inclusions_ <= max_inclusions) return;
    fail_at(sources_, where,
            fmt::format("files were included more than the limit of {} times; add `#pragma once`",
                        max_inclusions));
  }

 private:
  const clang::SourceManager& sources_;
  std::uint64_t inclusions_ = 0;
};

inline void limit_preprocessing(clang::Preprocessor& preprocessor) {
  const clang::SourceManager& sources = preprocessor.getSourceManager();
  preprocessor.addPPCallbacks(std::make_unique<InclusionLimit>(sources));
  preprocessor.setPreprocessToken(true);  // Also watches the arguments of macros as they expand.
  preprocessor.setTokenWatcher([&sources, tokens = std::uint64_t{0},
                                bytes = std::uint64_t{0}](const clang::Token& token) mutable {
    if (!token.isAnnotation()) bytes += token.getLength();
    if (++tokens <= max_tokens && bytes <= max_expanded_bytes) return;
    fail_at(sources, sources.getExpansionLoc(token.getLocation()),
            fmt::format("macros and includes expanded past the limit of {} tokens or {} MiB; look "
                        "for a macro that multiplies itself",
                        max_tokens, max_expanded_bytes >> 20));
  });
}

}  // namespace crosswarp::metal
