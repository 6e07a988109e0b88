#include <clang/AST/Attr.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/Basic/CharInfo.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "compiler/cuda/signature.hpp"
#include "compiler/front/parameters.hpp"
#include "compiler/translate/analysis/types.hpp"
#include "compiler/translate/library/library.hpp"
#include "compiler/translate/rewrite/rewriter.hpp"

namespace crosswarp::translation {
using clang::QualType;

std::string identifier_for(llvm::StringRef name) {
  std::string text;
  for (const char each : name) {
    if (clang::isAsciiIdentifierContinue(each)) {
      text += each;
    } else if (each == '-') {
      text += "minus";
    } else if (!text.empty() && !text.ends_with('_')) {
      text += '_';
    }
  }
  return text.ends_with('_') && !name.ends_with("_") ? text.substr(0, text.size() - 1) : text;
}

void Rewriter::rewrite_kernel_head(const clang::FunctionDecl& written) {
  cuda::interface_of(*function_, "");
  const Span parameters = parameters_of(context_, written);
  const Span head{translation::span_of(context_, written).first, parameters.first};
  unsigned start = head.first;
  if (const auto* generic = written.getDescribedFunctionTemplate()) {
    start = words_.at(generic->getTemplateParameters()->getRAngleLoc()) + 1;
  }
  erase_within({start, head.last}, tok::kw_static);
  erase_within({start, head.last}, tok::kw_inline);

  // Metal finds a kernel by its name alone.
  const auto kernel = llvm::find_if(context_.source.kernels,
                                    [&](auto& each) { return each.function == function_; });
  const bool is_special =
      function_->getTemplateSpecializationKind() == clang::TSK_ExplicitSpecialization;
  const bool is_listed =
      kernel != context_.source.kernels.end() && !function_->isTemplateInstantiation();
  std::string attributes;
  if (is_listed && (is_special || kernel->name.ends_with(')'))) {
    if (is_special) edits_.replace({start, start + 2}, "");
    edits_.replace(
        {words_.at(written.getLocation()), parameters.first - 1},
        identifier_for(
            llvm::StringRef(kernel->name).substr(kernel->name.find(function_->getName()))));
  } else if (is_listed && (is_metal_keyword(function_->getName()) || function_->getQualifier())) {
    attributes = fmt::format("[[host_name(\"{}\")]] ", kernel->name);
  }
  if (const auto* bounds = written.getAttr<clang::CUDALaunchBoundsAttr>();
      bounds && !bounds->isInherited()) {
    const Word& word = words_[words_.at(bounds->getLocation())];
    llvm::StringRef threads = llvm::StringRef(word.text).split('(').second.drop_back();
    const Expr& value = *function_->getAttr<clang::CUDALaunchBoundsAttr>()->getMaxThreads();
    const std::string number =
        std::to_string(value.EvaluateKnownConstInt(context_.ast).getExtValue());
    threads = threads.split(',').first;
    if (word.location.isMacroID() || threads.empty() || threads.count('(') != threads.count(')'))
      threads = number;
    for_each_name(threads, [&](llvm::StringRef name) { context_.mentioned.insert(name); });
    attributes += fmt::format("[[max_total_threads_per_threadgroup({})]] ", threads.str());
  }
  edits_.prepend(start, attributes + "kernel ");

  out_.buffers = out_.parameters = 0;
  for (const auto [index, parameter] : llvm::enumerate(written.parameters())) {
    if (parameter->isParameterPack()) return rewrite_kernel_pack(*parameter);
    rewrite_kernel_parameter(*parameter, *function_->getParamDecl(index),
                             written.isThisDeclarationADefinition());
  }
}

// Its members have no attributes, so they take the next free buffers.
void Rewriter::rewrite_kernel_pack(const clang::ParmVarDecl& written) {
  const auto members = function_->parameters().drop_front(written.getFunctionScopeIndex());
  for (const clang::ParmVarDecl* each : members) {
    check_type(each->getType(), written.getLocation(), true);
    if (!is_whole(members_of(context_, each->getType())) ||
        !llvm::cast<clang::FunctionDecl>(written.getDeclContext())
             ->parameters()
             .back()
             ->isParameterPack()) {
      context_.refuse(written.getLocation(),
                      "a Metal kernel's parameter pack must come last, and hold no empty struct "
                      "or struct with pointers; list the parameters");
    }
  }
  const auto pack = written.getTypeSourceInfo()->getTypeLoc().castAs<clang::PackExpansionTypeLoc>();
  const Span type{words_.at(written.getBeginLoc()), words_.at(pack.getEllipsisLoc()) - 1};
  if (out_.parameters++ != 0) edits_.prepend(type.first, {mark::new_line});
  if (pack.getPatternLoc().getType()->isPointerType()) {
    edits_.prepend(type.first, "device ");
  } else {
    edits_.wrap(type, context_.metal_name("cuda_argument") + "<", ">");
  }
  out_.buffers += members.size();
}

std::string Rewriter::buffer_attribute() {
  ++out_.parameters;
  return fmt::format(" [[buffer({})]]", out_.buffers++);
}

void Rewriter::rewrite_kernel_parameter(const clang::ParmVarDecl& written,
                                        const clang::ParmVarDecl& actual, bool is_definition) {
  const QualType type = actual.getType();
  check_type(type, written.getLocation(), true);
  const clang::TypeLoc place = written.getTypeSourceInfo()->getTypeLoc();
  const Span all =
      parameters_of(context_, *llvm::cast<clang::FunctionDecl>(written.getDeclContext()));
  Span span = words_.of(written.getSourceRange());
  while (span.first - 1 > all.first && !words_[span.first - 1].is(tok::comma)) --span.first;
  while (span.last + 1 < all.last && !words_[span.last + 1].is(tok::comma)) ++span.last;
  const bool is_named = written.getIdentifier() != nullptr;
  const unsigned name = is_named ? words_.at(written.getLocation()) : span.last + 1;
  const std::string own_name = allowed_name(front::name_of_parameter(written));
  const std::string start = out_.parameters == 0 ? "" : std::string{mark::new_line};

  const std::vector<Member> members = members_of(context_, type);
  for (const Member& member : members) {
    if (member.type->isPointerType() &&
        cuda::holds_pointers(context_.ast, member.type->getPointeeType())) {
      context_.refuse(written.getLocation(),
                      "this points to memory that holds pointers, which in Metal needs an argument "
                      "buffer; pass each array by itself, or store offsets");
    }
  }
  if (!is_whole(members)) {
    if (is_definition && (is_named || !members.empty())) {
      const std::string class_name = Edits().copy(words_, words_.of(place.getSourceRange()));
      out_.prologue.push_back(fmt::format("{} {}{{}};", class_name, own_name));
    }
    std::vector<std::string> parts;
    for (const Member& member : members) {
      check_type(member.type, written.getLocation(), true);
      const std::string part = context_.unused_name(identifier_for(own_name + member.name));
      const std::string element =
          metal_type(context_, context_.ast.getBaseElementType(member.type), function_);
      const std::string sizes = dimensions_of(context_, member.type);
      parts.push_back((member.type->isPointerType() ? fmt::format("{} {}", element, part)
                       : sizes.empty() ? fmt::format("constant {}& {}", element, part)
                                       : fmt::format("constant {} (&{}){}", element, part, sizes)) +
                      buffer_attribute());
      if (!is_definition) continue;
      out_.prologue.push_back(sizes.empty()
                                  ? fmt::format("{}{} = {};", own_name, member.path, part)
                                  : fmt::format("{3}({0}{1}, {2}, sizeof {2});", own_name,
                                                member.path, part, context_.metal_name("memcpy")));
    }
    // An empty class takes no argument, so a comma goes with it.
    if (parts.empty() && words_[span.last + 1].is(tok::comma)) {
      ++span.last;
    } else if (parts.empty()) {
      for (unsigned at = span.first - 1; at > all.first && span.first == at + 1; --at) {
        const Edit* edit = edits_.find(at);
        if (words_[at].is(tok::comma) || (edit && edit->text == "")) span.first = at;
        if (!edit || edit->text != "") break;
      }
    }
    edits_.replace(
        span, parts.empty()
                  ? ""
                  : start + fmt::format("{}", fmt::join(parts, std::string{',', mark::new_line})));
    return;
  }

  if (written.hasDefaultArg() && !written.hasInheritedDefaultArg()) {
    const unsigned equals = words_.at(written.getDefaultArgRange().getBegin()) - 1;
    edits_.replace({equals, span.last}, "");
    span.last = equals - 1;
  }
  edits_.wrap(span, start, (is_named ? "" : " " + own_name) + buffer_attribute());
  if (!type->isPointerType()) {
    for (unsigned at = span.first; at <= span.last; ++at) {
      if (words_[at].is(tok::kw_const) && !words_[at - 1].is(tok::less)) edits_.replace(at, "");
    }
    edits_.wrap({span.first, std::min(name - 1, span.last)}, "constant ", "&");
    return;
  }
  rewrite_type(written.getTypeSourceInfo(), instance_.levels.lookup(&actual), name, "", true);
  if (is_named && place.getUnqualifiedLoc().getAs<clang::ArrayTypeLoc>()) {
    const unsigned close = words_.partner(name + 1);
    const bool has_more = words_[close + 1].is(tok::l_square);
    edits_.replace({name + 1, close}, has_more ? ")" : "");
    edits_.prepend(name, has_more ? "(*" : "*");
  }
}

// The parameter keeps its name, which launches use.
void Rewriter::copy_changed_parameters() {
  const Span body = span_of(*function_->getBody());
  for (const clang::ParmVarDecl* parameter : function_->parameters()) {
    // Its own type is now a reference.
    for (unsigned at = body.first; at < body.last; ++at) {
      if (!words_[at].is(tok::kw_decltype, tok::kw_typeof) ||
          words_[at + 2].text != parameter->getName())
        continue;
      changed_parameters_.insert(parameter);
      parameter_uses_[parameter].push_back(at + 2);
    }
    const std::vector<Member> members = members_of(context_, parameter->getType());
    if (!changed_parameters_.contains(parameter) || parameter->getType()->isPointerType() ||
        !is_whole(members)) {
      continue;
    }
    const std::string copy = context_.unused_name("own_" + parameter->getNameAsString());
    const clang::TypeLoc type = parameter->getTypeSourceInfo()->getTypeLoc();
    out_.prologue.push_back(
        fmt::format("{} {} = {};", Edits().copy(words_, words_.of(type.getSourceRange())), copy,
                    Edits().copy(words_, words_.of(parameter->getLocation()))));
    for (const unsigned use : parameter_uses_[parameter]) edits_.replace(use, copy);
  }
}

}  // namespace crosswarp::translation
