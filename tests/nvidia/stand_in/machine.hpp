// A stand-in for NVIDIA's driver, for machines with no card. It never counts as having run on a
// GPU.
//
// It is stricter than the real one. Work runs as late as the rules allow, so a missing wait gives a
// wrong answer. The host cannot read device addresses, and none is ever used twice. A call that a
// correct program never makes ends the process.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "nvidia/simulator/simulator.hpp"
#include "runtime/cuda/driver_api.hpp"

namespace crosswarp::stand_in {

using namespace cuda;

inline constexpr Result error_invalid_value = 1;

struct Card;

struct Stream {
  /// All that a stream had been given at some time.
  struct Mark {
    Stream* stream;
    std::uint64_t count;
  };

  struct Work {
    std::vector<Mark> after;
    std::function<void()> run;
  };

  Mark mark() { return {this, done + queue.size()}; }

  /// Keeps the implicit order between the legacy default stream and the blocking ones.
  void add(std::function<void()> run, std::vector<Mark> after = {});

  /// Runs the marked work, with what that depends on and nothing else.
  static void finish(Mark mark);

  Card* card = nullptr;
  bool is_blocking = false;
  std::deque<Work> queue{};
  std::uint64_t done = 0;
};

/// A card is its own primary context, and its own pool.
struct Card {
  int attribute(int which) const;
  int resident_blocks(int registers, int threads, std::uint64_t shared_bytes) const;
  void finish();

  int ordinal = 0;
  int architecture = 0;
  std::uint64_t memory_bytes = 0;
  std::uint64_t used_bytes = 0;
  std::uint64_t idle_pool_bytes = 0;
  bool is_retained = false;
  Result fault = success;
  std::deque<Stream> streams{};  ///< The legacy default stream is the first.
};

struct Block {
  std::shared_ptr<std::byte> data;
  std::uint64_t bytes = 0;
  Card* card = nullptr;
  bool is_pooled = false;
  bool exists = false;    ///< Its stream has come to its allocation.
  bool is_freed = false;  ///< As far as the host's calls go.
};

struct Machine {
  Machine();

  /// The block that holds the address, or the end.
  std::map<Address, Block>::iterator find(Address address);

  /// For work on that card: what it may reach at the address, now.
  simulator::Allocation reachable(const Card& card, Address address);

  std::recursive_mutex mutex;
  bool is_initialised = false;
  bool is_forked = false;
  std::deque<Card> cards;
  std::map<Address, Block> blocks;
  int registers = 32;
  std::int64_t live_modules = 0;
  std::map<std::string, std::int64_t, std::less<>> calls;
  std::map<std::string, std::pair<Result, int>, std::less<>> failures;
};

Machine& machine();
int setting(const char* variable, int otherwise);

/// Ends the process unless the rule holds.
void require(bool holds, std::string_view rule);

/// This thread's contexts, the current one last.
std::vector<Card*>& context_stack();
Card& current_card();

/// It must belong to the current context.
Stream& stream_of(StreamHandle handle);

/// What a function needs to have happened before it is called.
enum class Needs : std::uint8_t { nothing, init, context };

/// Counts and checks a call, and gives an injected failure or the card's fault in place of `body`.
Result call(std::string_view symbol, Needs needs, const std::function<Result()>& body);

}  // namespace crosswarp::stand_in

#define DRIVER_FUNCTION extern "C" __attribute__((visibility("default"))) crosswarp::cuda::Result
