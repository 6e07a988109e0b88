#include "runtime/cuda/outbox.hpp"

#include <algorithm>
#include <cstring>

#include "runtime/fail.hpp"

namespace crosswarp::cuda {
namespace {

constexpr std::size_t word_bytes = sizeof(std::uint64_t);
constexpr std::uint64_t max_bytes = 256 << 20;
constexpr std::uint64_t share_of_card = 64;
constexpr std::size_t header_words = sizeof(ptx::Outbox) / word_bytes;
constexpr std::size_t first_words = 1024;  // Come with the header, to save most waves a copy.

}  // namespace

Outbox::Outbox(CardMemory& memory)
    : memory_(memory),
      capacity_(std::min(max_bytes, memory.card().facts().memory_bytes / share_of_card) /
                word_bytes) {}

Sender Outbox::add_sender(ChildLaunch& launch) {
  if (launch.kernel().sites.empty()) return {};
  if (!block_) block_ = memory_.allocate((header_words + capacity_) * word_bytes);
  if (senders_.empty()) {
    const ptx::Outbox empty{.reserved = 0, .capacity = capacity_, .dropped = 0, .kept = 0};
    memory_.upload(&empty, block_.get(), sizeof empty);
  }
  senders_.push_back(&launch);
  return {address_of(block_.get()), static_cast<std::uint32_t>(senders_.size() - 1)};
}

void Outbox::deliver(LaunchTree& tree) {
  if (senders_.empty()) return;
  const std::vector<ChildLaunch*> senders = std::exchange(senders_, {});
  const std::string& card = memory_.card().facts().name;
  const std::string& root = tree.root().kernel().signature.name;
  const auto refuse_damage = [&] {
    fail<KernelFault>("kernel '{}' wrote out of range on {}, over its own messages", root, card);
  };

  memory_.card().wait([&] { tree.check(); });
  words_.resize(first_words);
  memory_.download(block_.get(), words_.data(), first_words * word_bytes);
  ptx::Outbox header{};
  std::memcpy(&header, words_.data(), sizeof header);
  if (header.words() > capacity_) refuse_damage();
  words_.resize(header_words + header.words());
  if (words_.size() > first_words) {
    memory_.download(as_pointer(address_of(block_.get()) + first_words * word_bytes),
                     &words_[first_words], (words_.size() - first_words) * word_bytes);
  }

  Mailbox& mailbox = tree.take_mailbox();
  for (std::size_t next = header_words; next < words_.size();) {
    const auto site = static_cast<std::uint32_t>(words_[next]);
    const std::uint64_t tag = words_[next++] >> 32;
    if (tag >= senders.size() || site >= senders[tag]->kernel().sites.size()) refuse_damage();
    const std::uint64_t* message = words_.data() + next;
    next += senders[tag]->kernel().sites[site].words;
    if (next > words_.size()) refuse_damage();
    if (!mailbox.receive(*senders[tag], site, message)) break;
  }
  tree.return_mailbox(mailbox);
  tree.problems().throw_if_any();
  if (header.dropped == 0) return;
  fail<KernelFault>(
      "kernel '{}' printed or launched more than the limit of {} MiB of messages at a time on {}; "
      "{} were lost\n  hint: print less, launch fewer and larger children, or split the launch",
      root, capacity_ * word_bytes >> 20, card, header.dropped);
}

}  // namespace crosswarp::cuda
