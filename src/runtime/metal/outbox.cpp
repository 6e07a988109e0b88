#include "runtime/metal/outbox.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <map>
#include <set>

#include "runtime/fail.hpp"
#include "runtime/messages/print_text.hpp"

namespace crosswarp::apple {
namespace {

using Words = std::span<const std::uint64_t>;
using Type = SentArgument::Type;

std::string_view text_in(Words words) {
  return {reinterpret_cast<const char*>(words.data()), words.size_bytes()};
}

/// Reads the messages of one launch.
class Reader {
 public:
  Reader(ChildLaunch& sender, LaunchTree& tree, Mailbox& mailbox)
      : sender_(sender), sites_(sender.kernel().sites), tree_(tree), mailbox_(mailbox) {}

  /// False if the message is damaged.
  bool read(Message kind, std::uint64_t thread, Words words) {
    // A thread that has failed an assertion runs on, but is not heard any more.
    if (failed_.contains(thread)) return true;
    switch (kind) {
      case Message::print:
        return print(words);
      case Message::failure:
        return failure(thread, text_in(words));
      case Message::launch:
      case Message::bad_launch:
        return launch(thread, words, kind == Message::bad_launch);
      case Message::error_read:
        unread_.erase(thread);
        return true;
      default:
        return false;
    }
  }

  void report_unread_errors() {
    for (const auto& [thread, launch] : unread_) {
      const std::uint32_t child = sites_[launch.origin].child;
      tree_.problems().add_bad_launch(sender_, thread, launch,
                                      member_of(tree_.root().kernel(), child).signature,
                                      tree_.residency()[child]);
    }
  }

 private:
  /// The compiler's site for the same text knows the line.
  MessageSite site_for(MessageKind kind, std::string_view text) const {
    text = text.substr(0, text.find('\0'));
    const auto site_with = [&](std::string_view wanted) {
      return std::ranges::find_if(sites_, [&](const MessageSite& site) {
        return site.kind == kind && site.text == wanted;
      });
    };
    auto known = site_with(text);
    if (known == sites_.end()) known = site_with("");  // Its format is chosen at run time.
    return {
        .kind = kind,
        .location = known == sites_.end() ? sender_.kernel().signature.location : known->location,
        .text = kind == MessageKind::print ? "" : std::string(text)};
  }

  bool print(Words words) {
    if (words.empty() || words[0] > (words.size() - 1) / 2) return false;
    const std::string_view text = text_in(words.subspan(1 + 2 * words[0]));
    MessageSite site = site_for(MessageKind::print, text);
    std::vector<std::uint64_t> values;
    for (std::size_t i = 0; i < words[0]; ++i) {
      const auto type = static_cast<Type>(words[1 + 2 * i]);
      const std::uint64_t value = words[2 + 2 * i];
      const double real = std::bit_cast<float>(static_cast<std::uint32_t>(value));
      site.arguments.push_back({.type = type});
      values.push_back(type == Type::real ? std::bit_cast<std::uint64_t>(real) : value);
    }
    tree_.printer().add(printed_text(sender_.kernel().signature.name, site, values.data(), text));
    return true;
  }

  bool failure(std::uint64_t thread, std::string_view text) {
    failed_.insert(thread);
    tree_.problems().add_failure(sender_, site_for(MessageKind::failure, text), thread);
    return true;
  }

  std::optional<std::uint32_t> launch_site(std::uint64_t word) {
    if (const auto known = launch_sites_.find(word); known != launch_sites_.end()) {
      return known->second;
    }
    const auto target = std::bit_cast<Target>(word);
    std::optional<std::uint32_t> best;
    int best_score = -1;
    for (std::uint32_t number = 0; number < sites_.size(); ++number) {
      const MessageSite& site = sites_[number];
      if (site.kind != MessageKind::launch || site.child != target.member) continue;
      const int score = 2 * ((site.text == "groups") == (target.counts_groups != 0)) +
                        (site.location.find(fmt::format(":{}:", target.line)) != std::string::npos);
      if (score > best_score) best = number;
      best_score = std::max(best_score, score);
    }
    return launch_sites_[word] = best;
  }

  bool launch(std::uint64_t thread, Words words, bool is_bad) {
    const std::optional<std::uint32_t> site =
        words.size() > launch_words ? launch_site(words[0]) : std::nullopt;
    if (!site) return false;
    if (is_bad) {
      LaunchWords& given = unread_[thread];
      std::memcpy(&given, &words[1], sizeof given);
      given.origin = *site;
      return true;
    }
    if (words.size() != 1 + sites_[*site].words) return false;
    if (!mailbox_.receive(sender_, *site, &words[1])) tree_.problems().throw_if_any();
    return true;
  }

  ChildLaunch& sender_;
  const std::vector<MessageSite>& sites_;
  LaunchTree& tree_;
  Mailbox& mailbox_;
  std::set<std::uint64_t> failed_;
  std::map<std::uint64_t, LaunchWords> unread_;
  std::map<std::uint64_t, std::optional<std::uint32_t>> launch_sites_;
};

void adapt_launch_sites(LoweredKernel& kernel, const Program& program) {
  for (MessageSite& site : kernel.sites) {
    if (site.kind != MessageKind::launch) continue;
    const std::span<const Parameter> parameters =
        member_of(program.kernel, site.child).signature.callers_parameters();
    site.arguments.clear();
    site.words = launch_words;
    for (std::size_t i = 0; i < parameters.size(); ++i) {
      if (parameters[i].kind == ParameterKind::group_memory) continue;
      SentArgument argument{.type = Type::pointer};
      if (parameters[i].kind == ParameterKind::value &&
          program.functions[site.child].slots[i].is_constant) {
        argument = {Type::bytes,
                    static_cast<std::uint32_t>(ceil_div(parameters[i].element_bytes, 8))};
      }
      site.words += argument.words;
      site.arguments.push_back(argument);
    }
  }
}

}  // namespace

OutboxLoan::OutboxLoan(Gpu& gpu) : gpu_(gpu) {
  {
    const std::lock_guard lock(gpu.outbox_mutex);
    if (!gpu.idle_outboxes.empty()) {
      buffer_ = std::move(gpu.idle_outboxes.back());
      gpu.idle_outboxes.pop_back();
    }
  }
  if (buffer_) {
    gpu.queue.finish(buffer_->last_use);
  } else {
    buffer_ = gpu.memory.take(sizeof(Outbox));
    contents().header.has_errors = 1;  // It may have been an array.
  }
  clear();
}

OutboxLoan::~OutboxLoan() {
  const std::lock_guard lock(gpu_.outbox_mutex);
  gpu_.idle_outboxes.push_back(std::move(buffer_));
}

void OutboxLoan::clear() const {
  if (contents().header.has_errors != 0) contents().errors.fill(0);
  contents().header = {};
}

void adapt_launch_sites(Program& program) {
  adapt_launch_sites(program.kernel, program);
  for (LoweredKernel& descendant : program.kernel.descendants) {
    adapt_launch_sites(descendant, program);
  }
}

void deliver(const Outbox& outbox, std::span<ChildLaunch* const> senders, LaunchTree& tree) {
  const std::string& root = tree.root().kernel().signature.name;
  const auto refuse_damage = [&] {
    fail<KernelFault>("kernel '{}' wrote out of range on metal, over its own messages", root);
  };
  const Outbox::Header& header = outbox.header;
  const std::uint32_t used = header.dropped == 0 ? header.reserved : header.kept;
  if (used > Outbox::capacity) refuse_damage();
  Words rest = Words(outbox.words).first(used);
  Mailbox& mailbox = tree.take_mailbox();
  for (ChildLaunch* sender : senders) {
    Reader reader(*sender, tree, mailbox);
    while (!rest.empty()) {
      const auto kind = static_cast<Message>(rest[0]);
      const std::uint64_t count = rest[0] >> 32;
      if (count < 2 || count > rest.size()) refuse_damage();
      const Words message = std::exchange(rest, rest.subspan(count)).first(count);
      if (kind == Message::next_sender) break;
      if (!reader.read(kind, message[1], message.subspan(2))) refuse_damage();
    }
    if (header.dropped == 0 && header.lost_errors == 0) reader.report_unread_errors();
  }
  tree.return_mailbox(mailbox);
  tree.problems().throw_if_any();
  if (header.lost_errors != 0) {
    fail<KernelFault>(
        "in kernel '{}', more threads had a launch fail than metal keeps errors for, which is "
        "about {}\n  hint: test the sizes before the launch",
        root, Outbox::error_slots);
  }
  if (header.dropped == 0) return;
  fail<KernelFault>(
      "kernel '{}' printed or launched more than the limit of {} MiB of messages at a time on "
      "metal; {} were lost\n  hint: print less, launch fewer and larger children, or split the "
      "launch",
      root, sizeof outbox.words >> 20, header.dropped);
}

}  // namespace crosswarp::apple
