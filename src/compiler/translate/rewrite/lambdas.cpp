#include <clang/AST/DeclTemplate.h>

#include "compiler/translate/rewrite/rewriter.hpp"

namespace crosswarp::translation {

// A lambda's text is part of its creator's, so all its calls must agree.
void Rewriter::rewrite_lambda(const clang::LambdaExpr& lambda) {
  for (const clang::LambdaCapture& capture : lambda.captures()) {
    if (!capture.capturesVariable()) continue;
    if (lambda.isInitCapture(&capture)) {
      visit(llvm::cast<clang::VarDecl>(capture.getCapturedVar())->getInit());
    } else if (capture.isExplicit()) {
      outermost_->parameter_uses_[capture.getCapturedVar()].push_back(
          words_.at(capture.getLocation()));
    }
  }
  const auto is_its = [&](const Instance* each) {
    return each->function->getParent() == lambda.getLambdaClass();
  };
  if (llvm::none_of(instance_.lambdas, is_its)) {
    if (const auto* generic = lambda.getDependentCallOperator()) {
      for (const clang::FunctionDecl* each : generic->specializations()) {
        if (each->hasBody()) spaces_.call_lambda(instance_, *each);
      }
    } else {
      spaces_.call_lambda(instance_, *lambda.getCallOperator());
    }
  }
  const Span span{words_.at(lambda.getIntroducerRange().getEnd()) + 1, span_of(lambda).last};
  Lambda found{&lambda};
  Edits merged;
  merged.discarded = {span};
  for (Instance* each : llvm::to_vector(llvm::make_filter_range(instance_.lambdas, is_its))) {
    Rewriting inner{each};
    Rewriter rewriter(context_, spaces_, inner);
    rewriter.outermost_ = outermost_;
    rewriter.rewrite_function();
    if (const auto word = merged.merge(inner.edits, span)) {
      context_.refuse(words_[*word].location,
                      "this lambda would differ in Metal from one call to another, as with "
                      "pointers to different address spaces; make it a function");
    }
    found.needs.merge(inner.needs);
    llvm::append_range(found.calls, inner.calls);
    for (const clang::VarDecl* table : inner.tables) {
      if (!span.holds(words_.at(table->getLocation()))) found.tables.insert(table);
    }
    llvm::append_range(out_.lambdas, inner.lambdas);
    llvm::append_range(out_.dynamic_arrays, inner.dynamic_arrays);
    llvm::append_range(out_.whole_arrays, inner.whole_arrays);
  }
  edits_.add(merged, span);
  for (const Span unseen : merged.discarded) {
    if (unseen.first != span.first) edits_.discarded.push_back(unseen);
  }
  out_.needs.insert(found.needs.begin(), found.needs.end());
  llvm::append_range(out_.calls, found.calls);
  llvm::append_range(out_.tables, found.tables);
  out_.lambdas.push_back(std::move(found));
}

}  // namespace crosswarp::translation
