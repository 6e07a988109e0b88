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

#include "compiler/front/aggregates.hpp"
#include "compiler/front/diagnostics.hpp"
#include "compiler/front/limits.hpp"
#include "compiler/ir/refusal.hpp"

namespace crosswarp::front {

/// Remembers the source's definitions, so that code can be generated once for each kernel.
class DeclarationCollector final : public clang::ASTConsumer {
 public:
  explicit DeclarationCollector(bool (*skips_body)(clang::Decl&)) : skips_body_(skips_body) {}

  bool shouldSkipFunctionBody(clang::Decl* function) override { return skips_body_(*function); }

  bool HandleTopLevelDecl(clang::DeclGroupRef group) override {
    for (clang::Decl* declaration : group) add(declaration);
    return true;
  }
  void HandleCXXStaticMemberVarInstantiation(clang::VarDecl* member) override { add(member); }

  void HandleTagDeclDefinition(clang::TagDecl* type) override {
    if (auto* record = llvm::dyn_cast<clang::CXXRecordDecl>(type)) restore_aggregate(*record);
  }

  /// Generates `roots` and what they use.
  void generate(clang::CodeGenerator& generator, llvm::ArrayRef<clang::DeclaratorDecl*> roots,
                clang::ASTContext& context) {
    // Generating code loads more of the precompiled headers, which `add` then passes on.
    const llvm::SaveAndRestore generating(generator_, &generator);
    for (std::size_t index = 0, count = definitions_.size(); index < count; ++index) {
      clang::Decl* definition = definitions_[index];
      if (definition->isReferenced() && !llvm::is_contained(roots, definition)) pass_on(definition);
    }
    for (clang::Decl* root : roots) pass_on(root);
    generator.HandleTranslationUnit(context);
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

  bool (*skips_body_)(clang::Decl&);
  std::vector<clang::Decl*> definitions_;
  clang::CodeGenerator* generator_ = nullptr;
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

class MissingIncludes final : public clang::PPCallbacks {
 public:
  explicit MissingIncludes(std::vector<std::string>& names) : names_(names) {}

  bool FileNotFound(llvm::StringRef name) override {
    if (!llvm::is_contained(names_, name)) names_.push_back(name.str());
    return true;
  }

 private:
  std::vector<std::string>& names_;
};

class LibraryIncludes final : public clang::PPCallbacks {
 public:
  LibraryIncludes(const clang::SourceManager& sources, std::vector<Remark>& includes)
      : sources_(sources), includes_(includes) {}

  void InclusionDirective(clang::SourceLocation where, const clang::Token&, llvm::StringRef name,
                          bool, clang::CharSourceRange, clang::OptionalFileEntryRef file,
                          llvm::StringRef, llvm::StringRef, const clang::Module*, bool,
                          clang::SrcMgr::CharacteristicKind) override {
    if (file && file->getName().starts_with(ir::library_root) && !is_in_library(sources_, where)) {
      includes_.push_back({where, name.str()});
    }
  }

 private:
  const clang::SourceManager& sources_;
  std::vector<Remark>& includes_;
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

}  // namespace crosswarp::front
