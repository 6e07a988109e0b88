#pragma once

#include <map>
#include <string>
#include <string_view>

namespace crosswarp {

/// A letter, a digit, an underscore, or part of a character beyond ASCII.
bool is_identifier_character(char character);

/// Of C++ or of Metal.
bool is_keyword(const std::string& name);

/// The names that a body kernel's signature declares.
class DeclaredNames {
 public:
  explicit DeclaredNames(std::string_view kernel) : kernel_(kernel) {}

  /// Throws LaunchError for a keyword, a name that is no identifier, or a repeated one.
  /// `role` is a literal such as "an input".
  void add(const std::string& name, std::string_view role);

 private:
  std::string_view kernel_;
  std::map<std::string, std::string_view> roles_;
};

}  // namespace crosswarp
