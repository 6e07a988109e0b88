#include "runtime/messages/printer.hpp"

#include <cerrno>
#include <cstdio>
#include <system_error>
#include <utility>

#include "runtime/fail.hpp"
#include "runtime/platform/system.hpp"

namespace crosswarp {
namespace {

constexpr std::size_t batch_bytes = 64 << 10;
constexpr std::size_t max_held_bytes = 1 << 30;
constexpr std::size_t stack_for_callback = 256 << 10;

void write_to_standard_output(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    fail<Error>("cannot write a kernel's printf to standard output: {}",
                std::generic_category().message(errno));
  }
}

}  // namespace

bool Printer::may_deliver_here() const {
  return !print_ || (std::this_thread::get_id() == launching_thread_ &&
                     platform::free_stack_bytes() >= stack_for_callback);
}

void Printer::add(std::string_view text) {
  std::unique_lock lock(mutex_);
  if (held_.size() + text.size() > max_held_bytes) {
    fail<KernelFault>("a kernel printed more than the limit of {} MiB at once; print less",
                      max_held_bytes >> 20);
  }
  held_ += text;
  const bool ends_line = held_.ends_with('\n') || held_.size() >= 16 * batch_bytes;
  if (held_.size() < batch_bytes || !ends_line || !may_deliver_here()) return;
  lock.unlock();
  deliver();
}

void Printer::deliver() {
  std::unique_lock lock(mutex_);
  const std::string text = std::exchange(held_, {});
  if (text.empty()) return;
  if (!print_) return write_to_standard_output(text);
  lock.unlock();
  print_(text);
}

}  // namespace crosswarp
