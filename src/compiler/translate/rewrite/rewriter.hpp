#pragma once

#include <clang/AST/TypeLoc.h>

#include "compiler/translate/analysis/classes.hpp"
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

  /// The same for a copy of a split class, whose pointers are in these spaces.
  void rewrite_copy(const clang::CXXRecordDecl& record, const Levels& levels, Span span);

 private:
  using Expr = clang::Expr;
  using Need = Edits::Need;

  // declarations.cpp
  void rewrite_variable(const clang::VarDecl& variable);
  void erase_statement(clang::SourceRange range);
  void erase_within(Span span, tok::TokenKind kind);

  // heads.cpp
  void rewrite_template_parameters(const clang::TemplateParameterList& parameters);
  void rewrite_head(const clang::FunctionDecl& written);
  void rewrite_parameter(const clang::FunctionDecl& owner, const clang::ParmVarDecl& written,
                         const clang::ParmVarDecl& actual);
  bool has_several_spaces(const clang::ParmVarDecl& written,
                          const clang::ParmVarDecl& actual) const;
  void deduce_parameter(const clang::FunctionDecl& owner, const clang::ParmVarDecl& written);

  // classes.cpp
  void rewrite_class(const clang::CXXRecordDecl& record);
  std::string inherited_names(const clang::CXXRecordDecl& record, unsigned index,
                              const std::string& base);
  void rewrite_base_initialiser(const clang::CXXCtorInitializer& initialiser);
  void visit_class_cast(const clang::CastExpr& cast);
  void visit_inherited_member(const clang::MemberExpr& member);
  void check_layout(const clang::CXXRecordDecl& record, clang::SourceLocation where);
  std::string copy_name(const clang::CXXRecordDecl& record, const Levels& levels);
  void rename_class(Span span, const clang::CXXRecordDecl& record, const Levels& levels);

  // lambdas.cpp
  void rewrite_lambda(const clang::LambdaExpr& lambda);

  // declarators.cpp
  void rewrite_type(const clang::TypeSourceInfo* type, const Levels& levels, unsigned name,
                    std::string own_space = "", bool is_parameter = false);
  void qualify(clang::TypeLoc base, const Levels& levels, const std::string& space, unsigned name);
  void rewrite_pointer_arguments(clang::TypeLoc base, const Levels& object);
  void check_type(clang::QualType type, clang::SourceLocation where, bool is_in_memory);

  // kernels.cpp
  void rewrite_kernel_head(const clang::FunctionDecl& written);
  void rewrite_kernel_parameter(const clang::ParmVarDecl& written, const clang::ParmVarDecl& actual,
                                bool is_definition);
  void rewrite_kernel_pack(const clang::ParmVarDecl& written);
  std::string buffer_attribute();
  void copy_changed_parameters();

  // expressions.cpp
  void visit(const clang::Stmt* statement);
  bool visit_statement(const clang::Stmt& statement);
  void visit_result(const Expr& result);
  bool visit_expression(const Expr& expression);
  bool visit_choice(const clang::ConditionalOperator& choice);
  void visit_new(const clang::CXXNewExpr& made);

  // names.cpp
  void visit_name(const clang::DeclRefExpr& name);
  void visit_member(const clang::MemberExpr& member);
  void fold_constant(const clang::DeclRefExpr& name, const clang::VarDecl& variable);
  void note_read(const Expr* place);

  // conversions.cpp
  void visit_cast(const clang::CastExpr& cast);
  bool visit_shift(const clang::BinaryOperator& shift);
  bool visit_update(const clang::CompoundAssignOperator& update);
  void spell_out(const clang::CompoundAssignOperator& update, const std::string& opening,
                 const std::string& sign, const std::string& closing, Need need);
  void take_address(const Expr& place);
  void bind_reference(const Expr& value);
  void note_operand(const Expr& value) { operands_.insert(value.IgnoreImplicit()); }
  void convert_to(const Expr& value, clang::QualType type);
  void convert(const Expr& value, const std::string& type, Need need = Need::essential);

  // initialisers.cpp
  void convert_in_braces(const Expr& value);
  void visit_list(const clang::InitListExpr& list);
  void complete_vector(const clang::InitListExpr& list);
  void visit_parentheses(const clang::CXXParenListInitExpr& list);
  void keep_a_variable(unsigned name);
  void rewrite_initialiser(const clang::FieldDecl& field);

  // calls.cpp
  void visit_call(const clang::CallExpr& call);
  void rewrite_template_arguments(const clang::CallExpr& call, const Instance& callee);
  void visit_construction(const clang::CXXConstructExpr& construction);
  void construct_library_type(const clang::CXXConstructExpr& construction);
  void call_vector_operator(const clang::CXXOperatorCallExpr& call, Instance& callee);
  void pass_function(const Expr& argument);
  void visit_arguments(const clang::FunctionDecl& callee, llvm::ArrayRef<const Expr*> arguments);

  // library_calls.cpp
  void call_library(const clang::CallExpr& call, const clang::FunctionDecl& callee);
  void call_helper(const clang::CallExpr& call, const std::string& name, llvm::StringRef extra);
  void call_library_method(const clang::CallExpr& call, const clang::CXXMethodDecl& method);
  std::string key_of(const clang::CallExpr& call, const clang::FunctionDecl& callee);
  void match_parameter(const clang::CallExpr& call, unsigned index);
  bool depends_on_template(const clang::CallExpr& call);

  // rules.cpp
  std::string fill_in(llvm::StringRef text, const clang::CallExpr& call);
  void apply(llvm::StringRef pattern, const clang::CallExpr& call);

  // services.cpp
  bool call_service(const clang::CallExpr& call, llvm::StringRef name);
  void print(const clang::CallExpr& call);
  bool write_strings_into_format(const clang::CallExpr& call, const clang::StringLiteral& format);
  void launch(const clang::CUDAKernelCallExpr& call);
  void name_kernel(const Expr& name);

  std::string need(Supply supply);
  Span span_of(const clang::Stmt& code) const { return words_.of(code.getSourceRange()); }
  const clang::Stmt* body() const;  ///< With the function around a lambda. Null outside functions.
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
    std::string latest;  ///< As the last declarator needed them.
    Edits unqualified;
  };
  std::map<unsigned, Specifiers> specifiers_;  ///< By their first word, for lists of declarators.
  Levels copy_;                                ///< Of the split class that is being rewritten.
  llvm::DenseSet<const Expr*> member_casts_;   ///< To the base that has a member.
  llvm::DenseSet<const Expr*> reads_;
  llvm::DenseSet<const Expr*> decays_;
  llvm::DenseSet<const Expr*> written_casts_;  ///< Their operands.
  llvm::DenseSet<const Expr*> operands_;   ///< Values that Metal would not convert to half unasked.
  llvm::DenseSet<const Expr*> converted_;  ///< Numbers that become another type at once.
  std::map<const clang::ValueDecl*, std::vector<unsigned>> parameter_uses_;
  std::set<const clang::ValueDecl*> changed_parameters_;
  std::optional<llvm::DenseSet<clang::SourceLocation>> dependent_calls_;
};

/// How many of a call's arguments are not defaults.
unsigned written_arguments(const clang::CallExpr& call);

/// The name that an operator on vectors has in Metal, where it is a function.
std::string operator_name(const Context& context, const clang::FunctionDecl& function);

/// A kernel's name as an identifier: "scale_float_4".
std::string identifier_for(llvm::StringRef name);

}  // namespace crosswarp::translation
