#include "image/jpeg/scans.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "image/files/format.hpp"

namespace crosswarp::image::jpeg {
namespace {

constexpr std::size_t max_scans = 256;
constexpr int max_blocks_in_unit = 10;

int divided_up(int count, int step) { return (count + step - 1) / step; }

class Parser {
 public:
  explicit Parser(const FileRange& file) : bytes_(file, 2) {}

  std::optional<Progression> parse() {
    for (int marker = 0; (marker = bytes_.next_marker()) != end_of_image;) {
      if (stands_alone(marker)) continue;
      contents_ = bytes_.next_segment();
      rest_ = contents_;
      if (!read_segment(marker)) return std::nullopt;
      // Stray bytes between later segments are a scan that has lost its marker.
      const bool needs_marker = !result_.scans.empty() && marker != start_of_scan;
      if (needs_marker && Bytes(bytes_).next() != 0xff) bytes_.report("a scan has no header");
    }
    require(!result_.scans.empty());
    return std::move(result_);
  }

 private:
  bool read_segment(int marker) {
    switch (marker) {
      case progressive_frame:
        result_.header += segment(sequential_frame, contents_);
        return read_frame();
      case huffman_tables:
        while (!rest_.empty()) read_table();
        return true;
      case restart_interval:
        restart_interval_ = word();
        return true;
      case start_of_scan:
        read_scan();
        return result_.scans.size() <= max_scans;
      case quantisation_tables:
      case jfif:
      case colour_profile:
      case adobe:
        if (result_.scans.empty()) result_.header += segment(marker, contents_);
        return result_.scans.empty() || marker != quantisation_tables;
      default:
        return marker > jfif;  // The others are metadata, or other kinds of coding.
    }
  }

  bool read_frame() {
    require(result_.components.empty());
    const int bits = byte(), height = word(), width = word();
    std::vector<Component>& components = result_.components;
    components.resize(byte());
    int across = 1, down = 1, blocks = 0;
    std::set<int> ids;
    for (Component& component : components) {
      component.id = byte();
      const int sampling = byte();
      byte();
      if (components.size() > 1) component = {component.id, sampling >> 4, sampling & 15};
      if (!ids.insert(component.id).second) return false;
      across = std::max(across, component.across);
      down = std::max(down, component.down);
      blocks += component.across * component.down;
    }
    for (Component& component : components) {
      component.columns = divided_up(width * component.across, 8 * across);
      component.rows = divided_up(height * component.down, 8 * down);
    }
    result_.unit_columns = divided_up(width, 8 * across);
    result_.unit_rows = divided_up(height, 8 * down);
    return bits == 8 && components.size() <= 4 && blocks <= max_blocks_in_unit;
  }

  void read_table() {
    const int slot = byte();
    const std::string_view counts = take(16);
    std::size_t total = 0;
    for (const unsigned char count : counts) total += count;
    require((slot & ~0x13) == 0);
    tables_[slot >> 4][slot & 3] = std::make_shared<HuffmanTable>(counts, take(total));
  }

  void read_scan() {
    Scan scan;
    std::string_view selectors = take(2 * byte());
    scan.first = byte();
    scan.last = byte();
    const int bits = byte();
    scan.refines = bits >> 4 != 0;
    scan.shift = bits & 15;
    scan.restart_interval = restart_interval_;
    scan.data = bytes_.offset();
    const bool is_dc = scan.first == 0;
    for (; !selectors.empty(); selectors.remove_prefix(2)) {
      const auto found = std::ranges::find(result_.components, selectors[0] & 0xff, &Component::id);
      const auto& table = is_dc ? tables_[0][selectors[1] >> 4 & 3] : tables_[1][selectors[1] & 3];
      require(found != result_.components.end() && (table || (is_dc && scan.refines)));
      scan.parts.push_back({static_cast<std::size_t>(found - result_.components.begin()), table});
    }
    require(!scan.parts.empty() && scan.parts.size() <= (is_dc ? 4 : 1) && scan.shift <= 13);
    require(is_dc ? scan.last == 0 : scan.first <= scan.last && scan.last < 64);
    check_order(scan, bits >> 4);
    result_.scans.push_back(std::move(scan));
  }

  // Each scan of a coefficient goes on from the bit where the one before it stopped.
  void check_order(const Scan& scan, int previous_shift) {
    require(!scan.refines || scan.shift == previous_shift - 1);
    for (const Scan::Part& part : scan.parts) {
      for (int index = scan.first; index <= scan.last; ++index) {
        if (std::exchange(shifts_[part.component][index], scan.shift) != previous_shift) {
          bytes_.report("a scan is missing or out of order");
        }
      }
    }
  }

  void require(bool condition) const {
    if (!condition) bytes_.report("a segment is malformed");
  }

  std::string_view take(std::size_t count) {
    require(count <= rest_.size());
    rest_.remove_prefix(count);
    return {rest_.data() - count, count};
  }

  int byte() { return take(1)[0] & 0xff; }

  int word() {
    const int high = byte();
    return high << 8 | byte();
  }

  Bytes bytes_;
  std::string contents_;
  std::string_view rest_;
  std::array<std::array<std::shared_ptr<const HuffmanTable>, 4>, 2> tables_;
  std::array<std::array<int, 64>, 4> shifts_{};
  int restart_interval_ = 0;
  Progression result_;
};

}  // namespace

int Bytes::next_marker() {
  for (bool follows_escape = false;;) {
    const int byte = next();
    if (follows_escape && byte != 0 && byte != 0xff) return byte;
    follows_escape = byte == 0xff;
  }
}

std::string Bytes::next_segment() {
  const int high = next();
  std::string contents(std::max(high * 256 + next() - 2, 0), '\0');
  for (char& byte : contents) byte = static_cast<char>(next());
  return contents;
}

void Bytes::report(std::string_view damage) const {
  report_damage(file_->description(), Format::jpeg, damage);
}

void Bytes::refill() {
  start_ += used_;
  used_ = 0;
  buffer_ = file_->read(start_, 1 << 14);
  if (buffer_.empty()) report("it ends too soon");
}

HuffmanTable::HuffmanTable(std::string_view counts, std::string_view symbols)
    : counts(counts), symbols(symbols) {
  for (unsigned bits = 0; bits < quick.size(); ++bits) {
    const Code code = search(bits << (16 - quick_bits));
    if (code.length <= quick_bits) quick[bits] = code;
  }
}

HuffmanTable::Code HuffmanTable::search(unsigned bits) const {
  unsigned first_code = 0;
  std::size_t first_symbol = 0;
  for (std::uint8_t length = 1; length <= 16; ++length) {
    const unsigned count = counts[length - 1] & 0xff;
    const unsigned index = (bits >> (16 - length)) - first_code;
    if (index < count) return {length, static_cast<std::uint8_t>(symbols[first_symbol + index])};
    first_code = (first_code + count) * 2;
    first_symbol += count;
  }
  return {};
}

std::string segment(int marker, std::string_view contents) {
  const std::size_t size = contents.size() + 2;
  return std::string{'\xff', char(marker), char(size >> 8), char(size)} + std::string(contents);
}

std::optional<Progression> read_progression(const FileRange& file) { return Parser(file).parse(); }

}  // namespace crosswarp::image::jpeg
