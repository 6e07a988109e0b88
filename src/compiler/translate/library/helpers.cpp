#include "compiler/translate/library/helpers.hpp"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

#include <utility>
#include <vector>

#include "compiler/translate/library/library.hpp"
#include "compiler/translate/text/words.hpp"

namespace crosswarp::translation {
namespace {

using llvm::StringRef;

// Each with its namespace, and after those that it uses.
constexpr std::pair<const char*, const char*> files[] = {
    {"numbers.metal", ""},
    {"maths.metal", ""},
    {"rounding.metal", ""},
    {"memory.metal", ""},
    {"atomics.metal", ""},
    {"warps.metal", ""},
    {"runtime.metal", ""},
    {"standard.metal", "std"},
    {"algorithms.metal", "std"},
    {"complex.metal", "std"},
    {"atomic_types.metal", "cuda"},
    {"groups.metal", "cooperative_groups"},
    {"collectives.metal", "cooperative_groups"},
    {"copies.metal", "cuda"},
};

// A line "//: a b.c" starts a piece that is written if `a` is used, or both `b` and `c` are.
struct Piece {
  std::vector<StringRef> conditions;
  StringRef text;
  StringRef scope;
};

const std::vector<Piece>& pieces() {
  static const auto all = [] {
    std::vector<Piece> found;
    for (const auto& [file, scope] : files) {
      for (const StringRef part : llvm::drop_begin(llvm::split(library_file(file), "//: "))) {
        const auto [conditions, text] = part.split('\n');
        found.push_back({.conditions = {}, .text = text, .scope = scope});
        llvm::append_range(found.back().conditions, llvm::split(conditions, ' '));
      }
    }
    return found;
  }();
  return all;
}

// Its items are plain members, so that a structured binding takes it apart.
std::string tuple_of(unsigned size, bool has_tie) {
  const auto each = [&](const char* pattern, const char* between = ", ") {
    std::string text;
    for (unsigned at = 0; at < size; ++at)
      text += (at == 0 ? "" : between) + fmt::format(fmt::runtime(pattern), at);
    return text;
  };
  const std::string head = fmt::format("template <{}>\nstruct ", each("class T{}"));
  const std::string members =
      fmt::format("<{}> {{\n  {}\n", each("T{}"), each("T{0} item{0};", " "));
  std::string text = fmt::format(
      "{}tuple{}  constexpr tuple() : {} {{}}\n  tuple() threadgroup = default;\n"
      "  constexpr tuple({}) : {} {{}}\n}};\n\n",
      head, members, each("item{}()"), each("T{0} x{0}"), each("item{0}(x{0})"));
  if (!has_tie) return text;
  return text + fmt::format(
                    "{}tied{}  template <class Values>\n  void operator=(Values values) const {{\n"
                    "    const auto [{}] = values;\n    {}\n  }}\n}};\n\n",
                    head, members, each("x{}"), each("*item{0} = x{0};", " "));
}

}  // namespace

bool is_helper(StringRef name) {
  return llvm::any_of(pieces(), [&](const Piece& piece) {
    return llvm::any_of(piece.conditions, [&](StringRef condition) {
      return llvm::is_contained(llvm::split(condition, '.'), name);
    });
  });
}

bool is_global_helper(StringRef name) {
  return llvm::any_of(pieces(), [&](const Piece& piece) {
    return piece.scope.empty() && llvm::is_contained(piece.conditions, name);
  });
}

void add_names(StringRef code, llvm::StringSet<>& names, StringRef scope) {
  StringRef previous;
  for_each_name(code, [&](StringRef name) {
    const StringRef before = code.take_front(name.begin() - code.begin()).rtrim();
    const StringRef owner = before.ends_with("::") ? previous : scope;
    if (!owner.empty() && !before.ends_with(".") && !before.ends_with("->"))
      names.insert((owner + "::" + name).str());
    names.insert(name);
    previous = name;
  });
}

std::string helpers_for(llvm::StringSet<> names, const std::set<unsigned>& tuple_sizes) {
  if (!tuple_sizes.empty()) names.insert("std::tuple");
  std::vector<bool> is_used(pieces().size());
  const auto holds = [&](StringRef condition) {
    return llvm::all_of(llvm::split(condition, '.'),
                        [&](StringRef name) { return names.contains(name); });
  };
  for (bool has_grown = true; std::exchange(has_grown, false);) {
    for (const auto [index, piece] : llvm::enumerate(pieces())) {
      if (is_used[index] || llvm::none_of(piece.conditions, holds)) continue;
      is_used[index] = has_grown = true;
      add_names(piece.text, names, piece.scope);
    }
  }
  std::string text;
  StringRef open;
  const auto enter = [&](StringRef scope) {
    if (scope == open) return;
    if (open == "std") {
      for (const unsigned size : tuple_sizes) text += tuple_of(size, names.contains("std::tie"));
    }
    if (!open.empty()) text += fmt::format("}}  // namespace {}\n\n", open.str());
    if (!scope.empty()) text += fmt::format("namespace {} {{\n\n", scope.str());
    open = scope;
  };
  for (const auto [index, piece] : llvm::enumerate(pieces())) {
    if (!is_used[index]) continue;
    enter(piece.scope);
    text += piece.text;
  }
  enter("");
  return text;
}

}  // namespace crosswarp::translation
