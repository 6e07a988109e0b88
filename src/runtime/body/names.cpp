#include "runtime/body/names.hpp"

#include <algorithm>

#include "runtime/fail.hpp"

namespace crosswarp {
namespace {

constexpr std::string_view keywords =
    " alignas alignof and and_eq asm auto bitand bitor bool break case catch char class compl const"
    " const_cast constexpr continue decltype default delete do double dynamic_cast else enum"
    " explicit extern false float for friend goto if inline int long mutable namespace new noexcept"
    " not not_eq nullptr operator or or_eq private protected public register reinterpret_cast"
    " return short signed sizeof static static_assert static_cast struct switch template this"
    " thread_local throw true try typedef typeid typename union unsigned using virtual void"
    " volatile while xor xor_eq ";
constexpr std::string_view metal_keywords = " constant device half kernel thread threadgroup ";

bool is_digit(char character) { return character >= '0' && character <= '9'; }

}  // namespace

bool is_identifier_character(char character) {
  const auto lower = static_cast<unsigned char>(character | 0x20);
  return (lower >= 'a' && lower <= 'z') || lower >= 0x80 || is_digit(character) || character == '_';
}

bool is_keyword(const std::string& name, Language language) {
  const std::string word = ' ' + name + ' ';
  return contains(keywords, word) ||
         (language == Language::metal && contains(metal_keywords, word));
}

void DeclaredNames::add(const std::string& name, std::string_view role) {
  if (name.empty() || is_digit(name[0]) || !std::ranges::all_of(name, is_identifier_character)) {
    fail("kernel '{}': the name of {} must be an identifier, but is '{}'", kernel_, role, name);
  }
  if (is_keyword(name, language_)) {
    fail("kernel '{}': the name of {} must be an identifier, but '{}' is a keyword", kernel_, role,
         name);
  }
  const auto [earlier, is_new] = roles_.emplace(name, role);
  if (!is_new) {
    fail("kernel '{}': the name '{}' is repeated, for {} and for {}", kernel_, name,
         earlier->second, role);
  }
}

}  // namespace crosswarp
