// A CUDA source as Clang's tree, with the kernels that are to be translated.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "compiler/cuda/omissions.hpp"

namespace crosswarp::translation {

struct Kernel {
  std::string name;                         ///< As the CUDA front end knows it.
  clang::FunctionDecl* function = nullptr;  ///< Null if it does not compile.
  std::string error{};
  bool is_example = false;  ///< Its template arguments are our guess.
};

/// `assert` is a function here, so that its argument is ordinary code.
class ParsedSource {
 public:
  /// With no `wanted` kernels it takes all. A template is then instantiated as the file does it, or
  /// as its host code launches it, or else with arguments that compile.
  ParsedSource(const Source& source, const std::vector<std::string>& wanted);

  front::ClangRun& clang() const { return *clang_; }

  cuda::Omissions omissions;
  std::vector<front::Token> tokens;
  std::vector<cuda::Declaration> declarations;
  std::vector<clang::SourceRange> skipped;  ///< By `#if` and its kin.
  std::vector<Kernel> kernels;

 private:
  bool try_to_parse(const Source& source, const std::vector<std::string>& wanted);
  Kernel kernel_at(const cuda::Declaration& declaration, std::string name) const;

  bool has_no_assertions_ = false;
  front::FilesRead files_;
  std::unique_ptr<front::ClangRun> clang_;
};

}  // namespace crosswarp::translation
