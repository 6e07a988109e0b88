// A bundle's framing, as docs/bundles.md gives it. Bundles are stored data: every later release
// must read what this writes, so nothing here may depend on a struct's layout.
#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace crosswarp::bundle {

/// Eight bytes, the lowest first.
std::string bytes_of_number(std::uint64_t number);

/// Thrown with what is wrong with a file, in words that follow its name.
class Unreadable : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

class RecordWriter {
 public:
  RecordWriter& add(std::string_view key, std::string_view value);
  const std::string& bytes() const { return bytes_; }

 private:
  std::string bytes_;
};

/// Views of the bytes that it was given. All of it throws Unreadable.
class Records {
 public:
  explicit Records(std::string_view bytes);

  std::vector<std::string_view> all(std::string_view key) const;
  std::string_view one(std::string_view key) const;
  std::uint64_t number(std::string_view key) const;

 private:
  std::vector<std::pair<std::string_view, std::string_view>> records_;
};

/// Also true of a bundle that is cut short, or damaged at one end.
bool is_bundle(std::string_view file);

std::string sealed(const RecordWriter& records);

/// Checks the version, the size and the checksum.
Records unsealed(std::string_view file);

}  // namespace crosswarp::bundle
