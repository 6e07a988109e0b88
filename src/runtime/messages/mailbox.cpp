#include "runtime/messages/mailbox.hpp"

#include <cstring>
#include <new>

#include "runtime/fail.hpp"
#include "runtime/launch/find_buffer.hpp"
#include "runtime/messages/launch_tree.hpp"
#include "runtime/messages/print_text.hpp"

namespace crosswarp {
namespace {

using Holds = RecordLayout::Slot::Holds;

LaunchWords header_at(const std::uint64_t* words) {
  LaunchWords header{};
  std::memcpy(&header, words, sizeof header);
  return header;
}

// Code reads a reference without a guard.
bool holds_referent(const Binding& buffer, std::uint64_t address, const Parameter& parameter) {
  return parameter.kind != ParameterKind::value ||
         address + parameter.element_bytes <=
             reinterpret_cast<std::uintptr_t>(buffer.data) + buffer.extent.after;
}

template <class... Arguments>
[[noreturn, gnu::cold]] void refuse(const ChildLaunch& sender, const MessageSite& site,
                                    fmt::format_string<Arguments...> format,
                                    Arguments&&... arguments) {
  fail<KernelFault>("{}: kernel '{}' {}", site.location, sender.kernel().signature.name,
                    fmt::vformat(format, fmt::make_format_args(arguments...)));
}

}  // namespace

bool Mailbox::receive(ChildLaunch& sender, std::uint32_t site,
                      const std::uint64_t* words) noexcept {
  Problems& problems = tree_.problems_;
  if (problems.has_stopped()) return false;
  try {
    const std::vector<MessageSite>& sites = sender.kernel().sites;
    switch (sites.at(site).kind) {
      case MessageKind::launch:
        launch(sender, site, words);
        break;
      case MessageKind::print:
        print(sender, sites[site], words);
        break;
      case MessageKind::text: {
        const auto* characters = reinterpret_cast<const char*>(&words[1]);
        sent_text_[{&sender, words[0]}].append(
            characters, std::min(strnlen(characters, sizeof *words) + 1, sizeof *words));
        break;
      }
      case MessageKind::failure:
        problems.add_failure(sender, sites[site], words[0]);
        break;
      case MessageKind::bad_launch: {
        const LaunchWords given = header_at(words + 1);
        const std::uint32_t child = sites.at(given.origin).child;
        problems.add_bad_launch(sender, words[0], given,
                                member_of(tree_.root_.kernel(), child).signature,
                                tree_.residency_[child]);
        break;
      }
    }
    return true;
  } catch (...) {
    problems.stop();
    return false;
  }
}

void Mailbox::print(const ChildLaunch& sender, const MessageSite& site,
                    const std::uint64_t* words) {
  const auto sent = sent_text_.extract({&sender, words[0]});
  tree_.printer_.add(printed_text(sender.kernel().signature.name, site, words + 1,
                                  sent ? std::string_view(sent.mapped()) : ""));
}

void Mailbox::launch(ChildLaunch& sender, std::uint32_t site_number, const std::uint64_t* words) {
  const MessageSite& site = sender.kernel().sites[site_number];
  const RecordLayout& layout = tree_.layouts_[sender.layout->member][site_number];
  const LaunchWords header = header_at(words);
  ChildLaunch& child = new_record(sender, site, layout);
  child.layout = &layout;
  child.sizes = {header.count, header.group_size};
  child.shared_bytes = static_cast<std::uint32_t>(header.shared_bytes);
  child.depth = sender.depth + 1;
  child.parent = &sender;
  if (volume(header.count) > max_threads) {
    refuse(sender, site, "launched more than the limit of 2^62 threads");
  }

  words += launch_words;
  const SentArgument* argument = site.arguments.data();
  const Parameter* parameter = layout.kernel->signature.parameters.data();
  for (const RecordLayout::Slot& slot : layout.slots) {
    if (slot.holds == Holds::pointer) {
      new (child.at(slot.place))
          RecordedPointer(trace(sender, site, argument++->source, *words++, *parameter));
    } else if (slot.holds == Holds::bytes) {
      for (std::uint32_t word = 0; word < argument->words; ++word) {
        std::memcpy(child.at(slot.place + word * sizeof *words), words + word, sizeof *words);
      }
      words += argument++->words;
    }
    ++parameter;
  }
  add_to_stream(child, header.stream, header.origin);
}

ChildLaunch& Mailbox::new_record(const ChildLaunch& sender, const MessageSite& site,
                                 const RecordLayout& layout) {
  if (sender.depth >= max_launch_depth) {
    refuse(sender, site,
           "launched '{}' beyond the limit of {} nested launches\n"
           "  hint: give the recursion a case that ends it, or a loop for its last levels",
           layout.kernel->signature.name, max_launch_depth);
  }
  std::byte* place = memory_.take(layout.bytes, layout.alignment);
  if (!place) {
    const std::size_t added = memory_.grow(layout.bytes + layout.alignment);
    if (tree_.pending_bytes_.fetch_add(added) + added > max_pending_launch_bytes) {
      refuse(sender, site,
             "launched '{}' beyond the limit of {} MiB of pending launches, at {} bytes each\n"
             "  hint: launch fewer and larger children",
             layout.kernel->signature.name, max_pending_launch_bytes >> 20, layout.bytes);
    }
    place = memory_.take(layout.bytes, layout.alignment);
  }
  return *new (place) ChildLaunch;
}

RecordedPointer Mailbox::trace(const ChildLaunch& sender, const MessageSite& site,
                               std::uint32_t source, std::uint64_t address,
                               const Parameter& parameter) const {
  const Signature& root = tree_.root_.kernel().signature;
  if (parameter.kind == ParameterKind::value) source = SentArgument::unknown_source;
  if (address == 0 && parameter.kind == ParameterKind::array)
    return {0, RecordedPointer::no_buffer};
  RecordedPointer pointer{address, RecordedPointer::no_buffer};
  if (source == SentArgument::unknown_source) {
    const std::optional<std::size_t> found =
        buffer_near(root, tree_.root_bindings(), address, parameter.written, 0);
    if (!found || !holds_referent(tree_.root_bindings()[*found], address, parameter)) {
      refuse(sender, site,
             "gave its child's '{}' a pointer that is into none of the launch's {}arrays\n"
             "  hint: a child cannot reach shared or local memory; pass device memory",
             parameter.name, parameter.written ? "writable " : "");
    }
    pointer.buffer = *found;
  } else if (const RecordLayout::Slot& slot = sender.layout->slots[source];
             slot.holds == Holds::roots_buffer) {
    pointer.buffer = slot.place;
  } else {
    pointer.buffer = reinterpret_cast<const RecordedPointer*>(sender.at(slot.place))->buffer;
  }
  if (parameter.written && pointer.buffer != RecordedPointer::no_buffer) {
    const Parameter& origin = root.parameters[pointer.buffer];
    if (!origin.written) {
      refuse(sender, site, "gave '{}', which is const, to its child's '{}', which may be written",
             origin.name, parameter.name);
    }
  }
  return pointer;
}

void Mailbox::add_to_stream(ChildLaunch& child, std::uint64_t stream, std::uint64_t group) {
  using enum StreamPart::Stream;
  StreamPart part{child.parent, of_group, group, parts_.size(), &child, &child};
  if (stream == fresh_stream) {
    part.stream = fresh;
    part.number = 0;
  }
  if (stream == tail_stream || stream >= first_named_stream) {
    // Groups on other threads may share these.
    part.stream = stream == tail_stream ? tail : named;
    part.number = stream;
    part.order = tree_.shared_stream_order_.fetch_add(1, std::memory_order_relaxed);
  } else if (!parts_.empty() && parts_.back().key() == part.key()) {
    std::exchange(parts_.back().last, &child)->next = &child;
    return;
  }
  parts_.push_back(part);
}

}  // namespace crosswarp
