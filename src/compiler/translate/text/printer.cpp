#include "compiler/translate/text/printer.hpp"

#include <clang/Basic/CharInfo.h>
#include <clang/Basic/SourceManager.h>
#include <fmt/core.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Support/raw_ostream.h>

#include <set>
#include <utility>

namespace crosswarp::translation {
namespace {

using Kind = Aside::Kind;

bool would_join(llvm::StringRef left, llvm::StringRef right) {
  if (left.empty() || right.empty()) return false;
  const auto is_in_name = [](char each) { return clang::isAsciiIdentifierContinue(each); };
  return (is_in_name(left.back()) && is_in_name(right.front())) ||
         (left.back() == right.front() && llvm::StringRef("+-&:").contains(left.back()));
}

bool starts_paragraph(const Item& item) {
  return (item.asides.empty() ? item.space : item.asides.front().space).count('\n') > 1;
}

std::vector<Run> runs_of(const std::vector<Item>& items, std::vector<Entry> entries) {
  std::vector<Run> runs;
  for (Entry& entry : entries) {
    const std::size_t item =
        llvm::partition_point(items, [&](auto& each) { return each.words.last < entry.word; }) -
        items.begin();
    if (runs.empty() || runs.back().item != item || runs.back().entries.back().word >= entry.word) {
      runs.push_back({.item = item, .entries = {}});
    }
    runs.back().entries.push_back(std::move(entry));
  }
  return runs;
}

class Printer {
 public:
  Printer(const Words& words, const std::vector<Item>& items, std::vector<Entry> entries)
      : words_(words),
        items_(items),
        runs_(runs_of(items, std::move(entries))),
        macros_(words, items, runs_) {}

  Printed print() {
    std::vector<std::string> texts;
    for (const Run& run : runs_) {
      use_macros_in(texts.emplace_back(text_of(run)));
      files_.insert(words_.sources.getFileID(items_[run.item].start));
      for (const Aside& aside : items_[run.item].asides) {
        if (aside.kind == Kind::pragma) use_macros_in(aside.text);
      }
    }
    std::size_t next = 0;
    std::size_t previous = 0;
    for (const auto [run, text] : llvm::zip(runs_, texts)) {
      if (next < run.item && starts_paragraph(items_[next]) && text != "}") add_space("\n\n");
      for (; next < run.item; ++next) write_asides(items_[next], false);
      const Item& item = items_[run.item];
      if (run.item <= previous && next != 0) add_space(item.space.contains('\n') ? "\n" : " ");
      previous = run.item;
      write_asides(item, true, run.item < next, text.empty() || text.starts_with("{"));
      next = std::max(next, run.item + 1);
      const bool is_new_comma = text.starts_with(',') && !item.text.starts_with(",");
      if (space_ == " " && (text == ")" || text == "," || text == ";")) space_.reset();
      add_space(is_new_comma && !item.space.contains('\n') ? "" : item.space);
      write(text, item.start);
      if (!item.remark.empty()) write_remark(item.remark);
    }
    printed_.text += '\n';
    printed_.numbered = numbered();
    return std::move(printed_);
  }

 private:
  std::string text_of(const Run& run) const {
    const Item& item = items_[run.item];
    if (item.is_macro && !run.is_expanded) {
      return run.before + macros_.edited(item.text, item.start) + run.after;
    }
    std::string text = run.before;
    int depth = 0;
    bool has_space = false;
    for (const Entry& entry : run.entries) {
      const Word& word = words_[entry.word];
      const std::string whole = entry.whole();
      has_space |= word.has_space_before && !text.empty();
      if (whole.empty()) continue;
      if (depth == 0 && (text.ends_with(';') || text.ends_with('{')) && whole != "}") {
        text += mark::statement;
      } else if ((has_space && whole.front() != mark::new_line && whole.front() != ',' &&
                  !text.ends_with(' ')) ||
                 would_join(text, whole)) {
        text += ' ';
      }
      has_space = false;
      text += whole;
      depth += word.is(tok::l_paren) - word.is(tok::r_paren);
    }
    return text + run.after;
  }

  void use_macros_in(llvm::StringRef code) {
    if (definitions_.empty()) {
      for (const Item& item : items_) {
        for (const Aside& aside : item.asides) {
          if (aside.kind == Kind::macro && !repeats_metal(aside))
            definitions_[macros_.name_of(aside.macro)].push_back(&aside);
        }
      }
    }
    for_each_name(code, [&](llvm::StringRef name) {
      const auto found = definitions_.find(name);
      if (found == definitions_.end() || !used_.insert(name).second) return;
      for (const Aside* each : found->second)
        use_macros_in(macros_.edited(each->text, each->start));
    });
  }

  void write_asides(const Item& item, bool is_kept, bool is_repeated = false,
                    bool has_lost_loop = false) {
    for (const Aside& aside : item.asides) {
      const clang::FileID file = words_.sources.getFileID(aside.start);
      if (aside.kind == Kind::heading) {
        if (!is_repeated) write_heading(aside, file);
      } else if (!aside.macro.empty() ? used_.contains(macros_.name_of(aside.macro))
                                      : is_kept || aside.text.contains("pragma pack")) {
        const bool is_directive = aside.kind != Kind::comment;
        const std::string text = aside.kind == Kind::pragma
                                     ? pragma(aside, item)
                                     : macros_.edited(aside.text, aside.start);
        if (text.empty() || (has_lost_loop && text.find("unroll") != std::string::npos &&
                             aside.kind == Kind::pragma))
          continue;
        add_space(aside.space);
        must_break_ |= is_directive;
        write(text, aside.start);
        must_break_ = is_directive || aside.text.starts_with("//");
      }
    }
  }

  void write_heading(const Aside& aside, clang::FileID file) {
    if (file == words_.sources.getMainFileID()) {
      printed_.heading += (printed_.heading.empty() ? "" : aside.space.str()) + aside.text.str();
      std::erase(printed_.heading, '\r');
    } else if (files_.contains(file)) {
      add_space(aside.space);
      write(aside.text.str(), aside.start);
      must_break_ = true;
    }
  }

  // nvcc also takes a count that is no constant, several counts, and one with no loop.
  std::string pragma(const Aside& aside, const Item& item) const {
    const auto [head, count] = aside.text.split("unroll");
    if (head.size() == aside.text.size()) return aside.text.str();
    const bool is_last = &aside == &*llvm::find_if(llvm::reverse(item.asides), [](auto& each) {
      return each.kind == Kind::pragma;
    });
    if (!is_last || !words_[item.words.first].is(tok::kw_for, tok::kw_while, tok::kw_do)) return "";
    bool is_plain = true;
    for_each_name(count, [&](llvm::StringRef name) { is_plain &= used_.contains(name); });
    return is_plain ? aside.text.str() : head.str() + "unroll";
  }

  // Where words are erased, the space before the first remains, unless a new line follows.
  void add_space(llvm::StringRef space) {
    if (!space_) {
      space_ = space.str();
    } else if (space.contains('\n')) {
      const bool keeps_blank = llvm::count(*space_, '\n') > 1 && space.count('\n') == 1;
      space_ = (keeps_blank ? "\n" : "") + space.str();
    }
  }

  void write_remark(llvm::StringRef remark) {
    if (space_ && space_->find('\n') != std::string::npos) {
      write(remark.ltrim().rtrim('\r').str(), {});
    } else {
      printed_.text += remark.rtrim('\r');
    }
    must_break_ = remark.ltrim().starts_with("//");
  }

  void write(const std::string& text, clang::SourceLocation origin) {
    if (text.empty()) return;
    std::string& out = printed_.text;
    std::string space = std::exchange(space_, std::nullopt).value_or("");
    if (text.front() == mark::new_line || out.empty()) space.clear();
    const std::size_t breaks = llvm::count(space, '\n');
    if (breaks > 0)
      space =
          std::string(std::min<std::size_t>(breaks, 2), '\n') + space.substr(space.rfind('\n') + 1);
    if (std::exchange(must_break_, false) && breaks == 0 && !out.empty() &&
        text.front() != mark::new_line) {
      space = '\n';
    }
    if (space == " " && out.ends_with(' ')) space.clear();
    if (space.empty() && would_join(out, text)) space = ' ';
    out += space;
    if (origin.isValid() && (out.empty() || space.starts_with('\n'))) {
      origins_.emplace_back(out.rfind('\n') + 1, origin);
    }
    for (const char each : text) {
      if (each == mark::new_line || each == mark::statement) {
        const std::size_t indent = each == mark::new_line ? open_column() : block_indent();
        out.erase(out.find_last_not_of(' ') + 1);
        out += '\n';
        origins_.emplace_back(out.size(), origin);
        out.append(indent, ' ');
      } else if (each != '\r') {
        out += each;
      }
    }
  }

  std::size_t open_column() const {
    const std::string& out = printed_.text;
    int depth = 0;
    for (std::size_t at = out.size(); at-- > 0;) {
      depth += (out[at] == ')') - (out[at] == '(');
      if (depth < 0) return at - out.rfind('\n', at);
    }
    return 0;
  }

  std::size_t block_indent() const {
    const llvm::StringRef out = printed_.text;
    const llvm::StringRef line = out.substr(out.rfind('\n') + 1);
    if (!line.rtrim().ends_with("{")) return line.size() - line.ltrim().size();
    return line.ltrim().starts_with("for") ? line.size() - line.ltrim().size() + 2 : 2;
  }

  std::string numbered() const {
    std::string text;
    llvm::raw_string_ostream stream(text);
    std::size_t done = 0;
    for (const auto& [offset, origin] : origins_) {
      const clang::PresumedLoc place = words_.sources.getPresumedLoc(origin);
      stream << llvm::StringRef(printed_.text).slice(done, offset);
      stream << "#line " << place.getLine() << " \"";
      stream.write_escaped(place.getFilename()) << "\"\n";
      done = offset;
    }
    return text + printed_.text.substr(done);
  }

  const Words& words_;
  const std::vector<Item>& items_;
  std::vector<Run> runs_;
  Macros macros_;
  llvm::StringMap<std::vector<const Aside*>> definitions_;
  llvm::StringSet<> used_;
  std::set<clang::FileID> files_;
  Printed printed_;
  std::vector<std::pair<std::size_t, clang::SourceLocation>> origins_;  // Of the output's lines.
  std::optional<std::string> space_;
  bool must_break_ = false;
};

}  // namespace

Printed print(const Words& words, const std::vector<Item>& items, std::vector<Entry> entries) {
  return Printer(words, items, std::move(entries)).print();
}

}  // namespace crosswarp::translation
