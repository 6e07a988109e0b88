#include "runtime/body/body_source.hpp"

#include <algorithm>

#include "runtime/body/names.hpp"
#include "runtime/fail.hpp"

namespace crosswarp {
namespace {

void drop_byte_order_mark(std::string& text) {
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
}

}  // namespace

BodySource::BodySource(BodyKernelOptions options, Language language)
    : options_(std::move(options)), language_(language) {
  if (!std::ranges::all_of(options_.name, is_identifier_character)) {
    fail("a kernel's name must be an identifier, but is '{}'", options_.name);
  }
  if (options_.output_names.empty()) {
    fail("kernel '{}' needs at least one output, but output_names is empty", options_.name);
  }
  DeclaredNames names(options_.name, language);
  for (const std::string& name : options_.input_names) names.add(name, "an input");
  for (const std::string& name : options_.output_names) names.add(name, "an output");

  drop_byte_order_mark(options_.source);
  drop_byte_order_mark(options_.header);
  for (const std::string& name : options_.input_names) {
    layout_uses_.push_back({.shape = contains(options_.source, name + "_shape"),
                            .strides = contains(options_.source, name + "_strides"),
                            .ndim = contains(options_.source, name + "_ndim")});
  }
}

std::string BodySource::assemble(std::string_view prelude, std::string_view opening,
                                 std::string_view ending) const {
  // The empty lines keep a backslash at the end of the user's text from swallowing ours. The
  // closing brace counts as the body's, because that is where an unfinished statement is reported.
  return fmt::format(
      "#include <{5}>\n"
      "#line 1 \"<header of {0}>\"\n{1}\n\n"
      "#line 1 \"<signature of {0}>\"\n{2}\n"
      "#line 1 \"<body of {0}>\"\n{3}\n\n}}\n"
      "#line 1 \"<instance of {0}>\"\n{4}",
      options_.name, options_.header, opening, options_.source, ending, prelude);
}

bool blames_layout(std::string_view message, const std::string& input) {
  return contains(message, "'" + input + "_shape'") ||
         contains(message, "'" + input + "_strides'") || contains(message, "'" + input + "_ndim'");
}

}  // namespace crosswarp
