#include "nvidia/stand_in/machine.hpp"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <sstream>

#include "nvidia/stand_in/control.hpp"

namespace crosswarp::stand_in {
namespace {

thread_local std::string_view current_function;

constexpr std::uint64_t round_up(std::uint64_t count, std::uint64_t step) {
  return (count + step - 1) / step * step;
}

}  // namespace

void Stream::add(std::function<void()> run, std::vector<Mark> after) {
  Stream& legacy = card->streams.front();
  for (Stream& other : card->streams) {
    if (this == &legacy ? other.is_blocking : is_blocking && &other == &legacy) {
      after.push_back(other.mark());
    }
  }
  queue.push_back({std::move(after), std::move(run)});
}

void Stream::finish(Mark mark) {
  Stream& stream = *mark.stream;
  while (stream.done < mark.count) {
    for (const Mark& before : stream.queue.front().after) finish(before);
    if (stream.card->fault == success) stream.queue.front().run();
    stream.queue.pop_front();
    ++stream.done;
  }
}

/// The figures of a T4, an A100 and an H100, but with few multiprocessors.
int Card::attribute(int which) const {
  const int shared_kib = architecture >= 90 ? 228 : architecture >= 80 ? 164 : 64;
  const int reserved = architecture >= 80 ? 1024 : 0;
  // clang-format off
  switch (which) {
    case card_units: return 4;
    case card_threads_per_unit: return architecture >= 80 ? 2048 : 1024;
    case card_major: return architecture / 10;
    case card_minor: return architecture % 10;
    case card_shared_per_unit: return shared_kib << 10;
    case card_shared_per_block: return (shared_kib << 10) - reserved;
    case card_reserved_shared: return reserved;
    case card_has_pools: return setting("STAND_IN_NO_POOLS", 0) == 0;
    default: require(false, "the stand-in knows the attribute"); return 0;
  }
  // clang-format on
}

int Card::resident_blocks(int registers, int threads, std::uint64_t shared_bytes) const {
  const std::uint64_t warps = (threads + 31) / 32;
  const std::uint64_t max_warps = attribute(card_threads_per_unit) / 32;
  const std::uint64_t warps_by_registers = 16384 / round_up(registers * 32ULL, 256) * 4;
  const std::uint64_t shared =
      round_up(shared_bytes + attribute(card_reserved_shared), architecture >= 80 ? 128 : 256);
  return static_cast<int>(
      std::min({max_warps / 2, max_warps / warps, warps_by_registers / warps,
                attribute(card_shared_per_unit) / std::max<std::uint64_t>(shared, 1)}));
}

void Card::finish() {
  for (Stream& stream : streams) Stream::finish(stream.mark());
}

Machine::Machine() {
  const char* listed = std::getenv("STAND_IN_CARDS");
  std::istringstream architectures(listed ? listed : "90,80");
  for (std::string text; std::getline(architectures, text, ',');) {
    const auto ordinal = static_cast<int>(cards.size());
    cards.push_back({.ordinal = ordinal,
                     .architecture = std::stoi(text),
                     .memory_bytes = ordinal == 1 ? 64ULL << 20 : 16ULL << 30});
    cards.back().streams.push_back({.card = &cards.back()});
  }
}

std::map<Address, Block>::iterator Machine::find(Address address) {
  auto found = blocks.upper_bound(address);
  if (found == blocks.begin()) return blocks.end();
  --found;
  return address - found->first < found->second.bytes ? found : blocks.end();
}

simulator::Allocation Machine::reachable(const Card& card, Address address) {
  const auto found = find(address);
  if (found == blocks.end() || found->second.card != &card || !found->second.exists) return {};
  return {found->first, found->second.bytes, found->second.data.get()};
}

Machine& machine() {
  static auto* instance = new Machine;  // Programs call the driver while they exit.
  return *instance;
}

int setting(const char* variable, int otherwise) {
  const char* text = std::getenv(variable);
  return text ? std::stoi(text) : otherwise;
}

void require(bool holds, std::string_view rule) {
  if (holds) return;
  std::fprintf(stderr, "stand-in driver: %s needs that %s\n", std::string(current_function).c_str(),
               std::string(rule).c_str());
  std::abort();
}

std::vector<Card*>& context_stack() {
  thread_local auto* stack = new std::vector<Card*>;  // Destructors of statics still use it.
  return *stack;
}

Card& current_card() {
  require(!context_stack().empty(), "a context is current");
  return *context_stack().back();
}

Stream& stream_of(StreamHandle handle) {
  std::deque<Stream>& streams = current_card().streams;
  if (reinterpret_cast<std::uintptr_t>(handle) <= 1) return streams.front();
  const auto found = std::ranges::find(streams, static_cast<void*>(handle),
                                       [](Stream& stream) -> void* { return &stream; });
  require(found != streams.end(), "the stream belongs to the current context");
  return *found;
}

Result call(std::string_view symbol, Needs needs, const std::function<Result()>& body) {
  Machine& state = machine();
  current_function = symbol.substr(0, symbol.find('_'));
  require(!state.is_forked, "the process was not forked after cuInit");
  const std::lock_guard lock(state.mutex);
  ++state.calls[std::string(current_function)];
  require(needs == Needs::nothing || state.is_initialised, "cuInit has succeeded");
  if (needs == Needs::context && current_card().fault != success) return current_card().fault;
  const auto failure = state.failures.find(current_function);
  if (failure == state.failures.end() || failure->second.second == 0) return body();
  --failure->second.second;
  return failure->second.first;
}

}  // namespace crosswarp::stand_in

using namespace crosswarp::stand_in;

void stand_in_fail(const char* function, int result, int times) {
  const std::lock_guard lock(machine().mutex);
  machine().failures[function] = {result, times};
}

std::int64_t stand_in_calls(const char* function) {
  const std::lock_guard lock(machine().mutex);
  return machine().calls[function];
}

std::int64_t stand_in_live_allocations() {
  const std::lock_guard lock(machine().mutex);
  return std::ranges::count_if(machine().blocks,
                               [](const auto& entry) { return !entry.second.is_freed; });
}

std::int64_t stand_in_live_modules() { return machine().live_modules; }

std::int64_t stand_in_pending_work() {
  const std::lock_guard lock(machine().mutex);
  std::int64_t count = 0;
  for (const Card& card : machine().cards) {
    for (const Stream& stream : card.streams) count += std::ssize(stream.queue);
  }
  return count;
}

void stand_in_set_registers(int registers) { machine().registers = registers; }
