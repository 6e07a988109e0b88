#pragma once

#include <map>
#include <string>
#include <string_view>

#include "crosswarp/compile_options.hpp"

namespace crosswarp {

/// A letter, a digit, an underscore, or part of a character beyond ASCII.
bool is_identifier_character(char character);

/// Those of C++ count too.
bool is_keyword(const std::string& name, Language language = Language::metal);

inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

/// The names that a body kernel's signature declares.
class DeclaredNames {
 public:
  DeclaredNames(std::string_view kernel, Language language)
      : kernel_(kernel), language_(language) {}

  /// Throws LaunchError for a keyword, a name that is no identifier, or a repeated one.
  /// `role` is a literal such as "an input".
  void add(const std::string& name, std::string_view role);

 private:
  std::string_view kernel_;
  Language language_;
  std::map<std::string, std::string_view> roles_;
};

}  // namespace crosswarp
