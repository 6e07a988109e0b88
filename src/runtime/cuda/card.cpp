#include "runtime/cuda/card.hpp"

#include <array>
#include <chrono>
#include <thread>

#include "runtime/fail.hpp"

namespace crosswarp::cuda {
namespace {

using Clock = std::chrono::steady_clock;

constexpr auto poll_interval = std::chrono::milliseconds(20);
constexpr auto nap = std::chrono::microseconds(100);

/// 0 is the legacy default stream to the driver, and 1 is that stream to DLPack too.
bool is_legacy(std::uintptr_t stream) { return stream <= 1; }

/// Spins, as the driver does, until the first poll is due.
Result wait_polling(StreamHandle stream, const std::function<void()>& poll) {
  bool is_long = false;
  for (auto next_poll = Clock::now() + poll_interval;;) {
    const Result result = driver().query_stream(stream);
    if (result != error_not_ready) return result;
    if (Clock::now() >= next_poll) {
      poll();
      is_long = true;
      next_poll = Clock::now() + poll_interval;
    }
    if (is_long) std::this_thread::sleep_for(nap);
  }
}

}  // namespace

Card::Scope::Scope(Card& card) {
  if (is_forked()) fail("{} cannot be used: {}", card.facts_.name, fork_advice);
  if (!card.is_started_.load(std::memory_order_acquire)) card.start();
  Context current = nullptr;
  card.check(driver().get_context(&current), "read the current context");
  if (current == card.context_) return;
  card.check(driver().push_context(card.context_), "make its context current");
  pushed_ = true;
}

Card::Scope::~Scope() {
  Context popped = nullptr;
  if (pushed_) driver().pop_context(&popped);
}

Card::Card(int ordinal) {
  constexpr std::string_view action = "be described";
  facts_.ordinal = ordinal;
  facts_.name = fmt::format("cuda:{}", ordinal);
  check(driver().get_card(&facts_.handle, ordinal), action);
  std::array<char, 256> model{};
  check(driver().get_card_name(model.data(), model.size() - 1, facts_.handle), action);
  facts_.model = model.data();
  std::size_t bytes = 0;
  check(driver().get_card_memory(&bytes, facts_.handle), action);
  facts_.memory_bytes = bytes;
  const auto attribute = [&](int which) {
    int value = 0;
    check(driver().get_card_attribute(&value, which, facts_.handle), action);
    return static_cast<std::uint32_t>(value);
  };
  facts_.architecture = 10 * attribute(card_major) + attribute(card_minor);
  facts_.units = attribute(card_units);
  facts_.threads_per_unit = attribute(card_threads_per_unit);
  facts_.shared_bytes_per_unit = attribute(card_shared_per_unit);
  facts_.shared_bytes_per_group = attribute(card_shared_per_block);
  facts_.reserved_shared_bytes = attribute(card_reserved_shared);
  facts_.has_pools = attribute(card_has_pools) != 0;
}

/// What it makes is kept until the process ends. After a failure, the next use tries again.
void Card::start() {
  Result result = success;
  {
    const std::lock_guard lock(mutex_);
    if (!context_) result = driver().retain_primary_context(&context_, facts_.handle);
    if (result != success) context_ = nullptr;
    if (result == success) result = driver().push_context(context_);
    if (result == success) {
      if (!stream_) result = driver().create_stream(&stream_, stream_is_blocking);
      if (result == success && !event_) result = driver().create_event(&event_, event_is_untimed);
      Context popped = nullptr;
      driver().pop_context(&popped);
    }
  }
  check(result, "be started");
  is_started_.store(true, std::memory_order_release);
}

void Card::note_launch(const std::string& kernel) {
  const std::lock_guard lock(mutex_);
  last_kernel_ = kernel;
  ++launches_;
}

void Card::wait(const std::function<void()>& poll) {
  if (!is_started_) return;
  const Scope scope(*this);
  const std::uint64_t launches = launches_;
  check(poll ? wait_polling(stream_, poll) : driver().wait_for_stream(stream_), "finish its work");
  good_launches_ = launches;
}

void Card::follow(std::optional<std::uintptr_t> other) {
  const Scope scope(*this);
  if (!other) return check(driver().wait_for_context(), "finish its work");
  if (is_legacy(*other)) return;
  const auto theirs = as_pointer<StreamHandle>(*other);
  int capture = stream_not_capturing;
  check(driver().query_capture(theirs, &capture), "use the caller's stream");
  if (capture != stream_not_capturing) {
    fail("the current stream on {} is being captured into a CUDA graph, which is not supported",
         facts_.name);
  }
  order(theirs, stream_);
}

void Card::lead(std::uintptr_t other) {
  const Scope scope(*this);
  if (!is_legacy(other)) order(stream_, as_pointer<StreamHandle>(other));
}

/// One event will do, as a wait holds to what had been recorded when it was asked for.
void Card::order(StreamHandle first, StreamHandle second) {
  std::unique_lock lock(mutex_);
  Result result = driver().record_event(event_, first);
  if (result == success) result = driver().stream_wait_event(second, event_, 0);
  lock.unlock();
  check(result, "order its work with the caller's stream");
}

void Card::report(Result result, std::string_view action) const {
  if (result == error_out_of_memory) {
    fail<Error>("out of memory: {} could not {}", facts_.name, action);
  }
  if (!is_fault(result)) fail<Error>("{} could not {}: {}", facts_.name, action, describe(result));
  const std::lock_guard lock(mutex_);
  const std::uint64_t suspects = launches_ - good_launches_;
  std::string culprit =
      suspects == 0 ? "another library's kernel" : "kernel '" + last_kernel_ + "'";
  if (suspects > 1) culprit += ", or an earlier one that was not waited for,";
  const char* hint =
      result == error_misaligned_address
          ? "unlike the CPU, a card needs each access aligned to its type, such as a float4 to 16 "
            "bytes; look for pointer casts"
          : "on the CPU, a write out of range is reported with its line and its thread";
  fail<KernelFault>(
      "{} failed on {}: {}\n"
      "  the driver lets this process use the card no more\n"
      "  hint: {}",
      culprit, facts_.name, describe(result), hint);
}

}  // namespace crosswarp::cuda
