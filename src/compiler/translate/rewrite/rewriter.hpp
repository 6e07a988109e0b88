#pragma once

#include <clang/AST/TypeLoc.h>

#include "compiler/translate/rewrite/rewriting.hpp"

namespace crosswarp::translation {

/// Makes the edits that need Clang's tree, for one instance of a function or for a declaration
/// outside functions. What a function must be given is left to `pass_supplies`, and words that
/// always translate alike to `spell`. Each group of methods has a file.
class Rewriter {
 public:
  Rewriter(Context& context, Spaces& spaces, Rewriting& out);

  void rewrite_function();

  /// Of a class, it leaves the methods alone.
  void rewrite_declaration(const clang::Decl& declaration);

 private:
  using Expr = clang::Expr;
  using Need = Edits::Need;

  // declarations.cpp
  void rewrite_head(const clang::FunctionDecl& written);
  void rewrite_lambda(const clang::LambdaExpr& lambda);
  void rewrite_variable(const clang::VarDecl& variable);
  void erase_within(Span span, tok::TokenKind kind);

  // declarators.cpp
  void rewrite_type(const clang::TypeSourceInfo* type, const Levels& levels, unsigned name,
                    std::string own_space = "", bool is_parameter = false);
  void qualify(clang::TypeLoc base, const std::string& space, unsigned name);
  void check_type(clang::QualType type, clang::SourceLocation where, bool is_in_memory);

  // kernels.cpp
  void rewrite_kernel_head(const clang::FunctionDecl& written);
  void rewrite_kernel_parameter(const clang::ParmVarDecl& written, const clang::ParmVarDecl& actual,
                                bool is_definition);
  std::string buffer_attribute();
  void copy_changed_parameters();

  // expressions.cpp
  void visit(const clang::Stmt* statement);
  bool visit_statement(const clang::Stmt& statement);
  bool visit_expression(const Expr& expression);
  void visit_name(const clang::DeclRefExpr& name);
  void visit_member(const clang::MemberExpr& member);
  void note_read(const Expr* place);

  // conversions.cpp
  void visit_cast(const clang::CastExpr& cast);
  void visit_list(const clang::InitListExpr& list);
  bool visit_shift(const clang::BinaryOperator& shift);
  void take_address(const Expr& place);
  void convert(const Expr& value, const std::string& type, Need need = Need::essential);

  // calls.cpp
  void visit_call(const clang::CallExpr& call);
  void rewrite_template_arguments(const clang::CallExpr& call, const Instance& callee);
  void visit_construction(const clang::CXXConstructExpr& construction);
  void construct_library_type(const clang::CXXConstructExpr& construction);
  void call_vector_operator(const clang::CXXOperatorCallExpr& call, Instance& callee);
  void visit_arguments(const clang::FunctionDecl& callee, llvm::ArrayRef<const Expr*> arguments);

  // library_calls.cpp
  void call_library(const clang::CallExpr& call, const clang::FunctionDecl& callee);
  void call_library_method(const clang::CallExpr& call, const clang::CXXMethodDecl& method);
  std::string key_of(const clang::CallExpr& call, const clang::FunctionDecl& callee);
  std::string fill_in(llvm::StringRef text, const clang::CallExpr& call);
  void apply(llvm::StringRef pattern, const clang::CallExpr& call);
  void match_parameter(const clang::CallExpr& call, unsigned index);
  bool depends_on_template(const clang::CallExpr& call);

  // services.cpp
  bool call_service(const clang::CallExpr& call, llvm::StringRef name);
  void print(const clang::CallExpr& call);
  void launch(const clang::CUDAKernelCallExpr& call);
  void name_kernel(const Expr& name);

  std::string need(Supply supply);
  Span span_of(const clang::Stmt& code) const { return words_.of(code.getSourceRange()); }
  const char* space_of(const Expr& expression, unsigned level) const;

  Context& context_;
  Spaces& spaces_;
  Rewriting& out_;
  const Words& words_;
  Edits& edits_;
  Instance& instance_;
  const clang::FunctionDecl* function_;  ///< Null outside functions.
  Rewriter* outermost_ = this;           ///< Another, in a lambda.

  struct Specifiers {
    std::string space;
    std::string text;
  };
  std::map<unsigned, Specifiers> specifiers_;  ///< By their first word, for lists of declarators.
  llvm::DenseSet<const Expr*> reads_;
  llvm::DenseSet<const Expr*> decays_;
  llvm::DenseSet<const Expr*> written_casts_;  ///< Their operands.
  std::map<const clang::ValueDecl*, std::vector<unsigned>> parameter_uses_;
  std::set<const clang::ValueDecl*> changed_parameters_;
  std::optional<llvm::DenseSet<clang::SourceLocation>> dependent_calls_;
};

/// A kernel's parameter as the values and pointers that a launch gives it, by their paths.
struct Member {
  std::string path;  ///< ".rows[1]"
  clang::QualType type;
};
std::vector<Member> members_of(const Context& context, clang::QualType parameter);

/// The name that an operator on vectors has in Metal, where it is a function.
std::string operator_name(const Context& context, const clang::FunctionDecl& function);

/// A kernel's name as an identifier: "scale_float_4".
std::string identifier_for(llvm::StringRef name);

}  // namespace crosswarp::translation
