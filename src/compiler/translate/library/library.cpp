#include "compiler/translate/library/library.hpp"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

#include <algorithm>
#include <vector>

#include "compiler/embedded_files.hpp"
#include "compiler/ir/refusal.hpp"
#include "compiler/translate/text/words.hpp"

namespace crosswarp::translation {
namespace {

using llvm::StringRef;

// Without comments. An indented line continues the one before.
std::vector<std::string> lines_of(std::string_view file) {
  std::vector<std::string> lines;
  for (const StringRef line : llvm::split(library_file(file), '\n')) {
    if (line.empty() || line.starts_with("#")) continue;
    if (!line.starts_with(" ")) {
      lines.push_back(line.str());
    } else {
      lines.back() += (lines.back().ends_with('|') ? "" : " ") + line.ltrim().str();
    }
  }
  return lines;
}

class Rules {
 public:
  Rules(std::string_view file, const char* ending) {
    for (const std::string& line : lines_of(file)) {
      const auto [pattern, text] = StringRef(line).split(" =>");
      rules_.emplace_back(llvm::Regex("^" + pattern.rtrim().str() + ending), text.ltrim().str());
    }
  }

  std::optional<Rule> find(StringRef key) const {
    for (const auto& [pattern, text] : rules_) {
      if (!pattern.match(key)) continue;
      std::string result = pattern.sub(text, key);
      if (const std::size_t at = result.find('^');
          at != std::string::npos && llvm::isUpper(result[at + 1])) {
        result.replace(at, 2, 1, llvm::toLower(result[at + 1]));
      }
      for (std::size_t at = 0; (at = result.find('[', at)) != std::string::npos; ++at) {
        const std::size_t length = result.find(']', at) + 1 - at;
        if (const auto part = find(result.substr(at, length)))
          result.replace(at, length, part->text);
      }
      std::ranges::replace(result, '@', mark::packed);
      StringRef rest = result;
      const bool is_refusal = rest.consume_front("refuse ");
      return Rule{is_refusal, rest.str()};
    }
    return std::nullopt;
  }

 private:
  std::vector<std::pair<llvm::Regex, std::string>> rules_;
};

const llvm::StringMap<llvm::StringSet<>>& name_lists() {
  static const auto lists = [] {
    llvm::StringMap<llvm::StringSet<>> all;
    for (const std::string& line : lines_of("metal_names.txt")) {
      const auto [kind, names] = StringRef(line).split(": ");
      all[kind].insert_range(llvm::split(names, ' '));
    }
    return all;
  }();
  return lists;
}

}  // namespace

StringRef library_file(std::string_view name) {
  for (const EmbeddedFile& file : embedded_files()) {
    if (file.path == name) return file.contents;
  }
  ir::internal_error("a table of the translator is missing");
}

std::optional<Rule> rule_for_call(StringRef call) {
  static const Rules rules("calls.txt", ".*");
  return rules.find(call);
}

std::optional<Rule> rule_for_word(StringRef word) {
  static const Rules rules("words.txt", "$");
  return rules.find(word);
}

bool is_metal_name(StringRef name) { return name_lists().at("library").contains(name); }
bool clashes_with_metal(StringRef name) {
  return is_metal_name(name) || name_lists().at("others").contains(name);
}
bool is_metal_keyword(StringRef name) { return name_lists().at("keywords").contains(name); }

bool is_metal_type(StringRef name) {
  static const llvm::Regex matrix("^(half|float)[234]x[234]$");
  if (matrix.match(name)) return true;
  if (name.ends_with("2") || name.ends_with("3") || name.ends_with("4")) name = name.drop_back();
  return name_lists().at("numbers").contains(name);
}

}  // namespace crosswarp::translation
