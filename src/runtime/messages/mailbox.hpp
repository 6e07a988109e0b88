#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "runtime/messages/child_launch.hpp"
#include "runtime/messages/record_memory.hpp"

namespace crosswarp {

class LaunchTree;

/// Launches that one parent put into one stream, with no other launch between them. `next` links
/// them, for a start even those in `fresh` streams.
struct StreamPart {
  enum class Stream : std::uint8_t { of_group, named, tail, fresh };

  ChildLaunch* parent;
  Stream stream;
  std::uint64_t number;  ///< The group's, or the named stream's.
  std::uint64_t order;
  ChildLaunch* first;
  ChildLaunch* last;

  auto key() const { return std::tuple(reinterpret_cast<std::uintptr_t>(parent), stream, number); }
};

/// Takes running kernels' messages, on one thread at a time. All of a group's messages must go to
/// one mailbox, in the order in which they were sent.
class Mailbox {
 public:
  explicit Mailbox(LaunchTree& tree) : tree_(tree) {}

  /// `words` has as many as that site of the sender's kernel says. False once the tree takes no
  /// more; it throws the reason from `check` or `next_wave`.
  bool receive(ChildLaunch& sender, std::uint32_t site, const std::uint64_t* words) noexcept;

  /// Its `last` is the launch that was received last.
  const StreamPart& newest_part() const { return parts_.back(); }

 private:
  friend class LaunchTree;

  void print(const ChildLaunch& sender, const MessageSite& site, const std::uint64_t* words);
  void launch(ChildLaunch& sender, std::uint32_t site_number, const std::uint64_t* words);
  ChildLaunch& new_record(const ChildLaunch& sender, const MessageSite& site,
                          const RecordLayout& layout);
  RecordedPointer trace(const ChildLaunch& sender, const MessageSite& site, std::uint32_t source,
                        std::uint64_t address, const Parameter& parameter) const;
  void add_to_stream(ChildLaunch& child, std::uint64_t stream, std::uint64_t group);

  LaunchTree& tree_;
  RecordMemory memory_;
  std::vector<StreamPart> parts_;
  std::map<std::pair<const ChildLaunch*, std::uint64_t>, std::string> sent_text_;
};

}  // namespace crosswarp
