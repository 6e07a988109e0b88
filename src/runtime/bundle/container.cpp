#include "runtime/bundle/container.hpp"

#include "runtime/cache/digest.hpp"
#include "runtime/fail.hpp"

namespace crosswarp::bundle {
namespace {

// As in PNG, no text starts this way, and a transfer that changes line ends shows.
constexpr std::string_view mark =
    "\x89"
    "CWB\r\n\x1a\n";
constexpr std::uint64_t format_version = 1;
constexpr std::size_t number_bytes = 8;
constexpr std::size_t head_bytes = mark.size() + 2 * number_bytes;
constexpr std::size_t tail_bytes = 2 * number_bytes + mark.size();

std::string_view take(std::string_view& rest, std::uint64_t count) {
  if (count > rest.size()) fail<Unreadable>("is damaged: a record runs past its end");
  const std::string_view taken = rest.substr(0, count);
  rest.remove_prefix(count);
  return taken;
}

std::uint64_t take_number(std::string_view& rest) {
  const std::string_view bytes = take(rest, number_bytes);
  std::uint64_t number = 0;
  for (std::size_t i = number_bytes; i-- > 0;) {
    number = number << 8 | static_cast<unsigned char>(bytes[i]);
  }
  return number;
}

std::string tail_of(std::string_view contents) {
  const Digest checksum = digest_of(contents);
  return bytes_of_number(checksum[0]) + bytes_of_number(checksum[1]).append(mark);
}

}  // namespace

std::string bytes_of_number(std::uint64_t number) {
  std::string bytes;
  for (; bytes.size() < number_bytes; number >>= 8) bytes += static_cast<char>(number);
  return bytes;
}

RecordWriter& RecordWriter::add(std::string_view key, std::string_view value) {
  for (const std::string_view part : {key, value}) {
    bytes_.append(bytes_of_number(part.size())).append(part);
  }
  return *this;
}

Records::Records(std::string_view bytes) {
  while (!bytes.empty()) {
    const std::string_view key = take(bytes, take_number(bytes));
    records_.emplace_back(key, take(bytes, take_number(bytes)));
  }
}

std::vector<std::string_view> Records::all(std::string_view key) const {
  std::vector<std::string_view> values;
  for (const auto& [own_key, value] : records_) {
    if (own_key == key) values.push_back(value);
  }
  return values;
}

std::string_view Records::one(std::string_view key) const {
  const std::vector<std::string_view> values = all(key);
  if (values.size() != 1) {
    fail<Unreadable>("is damaged: it has {} records of '{}', not one", values.size(), key);
  }
  return values.front();
}

std::uint64_t Records::number(std::string_view key) const {
  std::string_view bytes = one(key);
  return take_number(bytes);
}

bool is_bundle(std::string_view file) {
  return (!file.empty() && mark.starts_with(file.substr(0, mark.size() / 2))) ||
         file.ends_with(mark);
}

std::string sealed(const RecordWriter& records) {
  std::string file(mark);
  file += bytes_of_number(format_version);
  file += bytes_of_number(head_bytes + records.bytes().size() + tail_bytes);
  file += records.bytes();
  return file.append(tail_of(file));
}

Records unsealed(std::string_view file) {
  if (file.size() < head_bytes + tail_bytes) {
    fail<Unreadable>("is cut short: it has only {} bytes", file.size());
  }
  if (!file.starts_with(mark)) fail<Unreadable>("is damaged: its first bytes are wrong");
  std::string_view head = file.substr(mark.size());
  const std::uint64_t version = take_number(head);
  const std::uint64_t size = take_number(head);
  if (file.size() < size && !file.ends_with(mark)) {
    fail<Unreadable>("is cut short: it has {} bytes of {}", file.size(), size);
  }
  const std::string_view contents = file.substr(0, file.size() - tail_bytes);
  if (!file.ends_with(tail_of(contents))) fail<Unreadable>("is damaged: its checksum is wrong");
  if (version != format_version) {
    fail<Unreadable>("has format {}, which needs a newer Crosswarp: this one reads format {}",
                     version, format_version);
  }
  return Records(contents.substr(head_bytes));
}

}  // namespace crosswarp::bundle
