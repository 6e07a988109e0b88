#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <cstring>
#include <new>
#include <span>

#include "cli/errors.hpp"
#include "cli/fence.hpp"

namespace crosswarp::cli {
namespace {

constexpr std::size_t fence_bytes = 16 << 20;  // On each side. It takes addresses, not memory.
constexpr std::size_t alignment = 32;          // Of the widest type that a kernel can cast to.
constexpr char filler = '\xa5';
constexpr std::string_view hint =
    "  hint: check the launch size and any length parameters against the arrays, or guard the\n"
    "  access with `if (i < n)`";

std::size_t round_up(std::size_t size, std::size_t step) { return (size + step - 1) / step * step; }

std::size_t page_bytes() { return sysconf(_SC_PAGESIZE); }

std::size_t usable_bytes(const Array& array) { return round_up(array.nbytes(), page_bytes()); }

// The array ends as near to the fence as its alignment allows.
std::span<char> gap_after(const Array& array) {
  return {static_cast<char*>(array.data()) + array.nbytes(),
          round_up(array.nbytes(), alignment) - array.nbytes()};
}

std::span<char> gap_before(const Array& array) {
  const std::size_t size = usable_bytes(array) - round_up(array.nbytes(), alignment);
  return {static_cast<char*>(array.data()) - size, size};
}

bool is_untouched(std::span<const char> gap) {
  return std::ranges::all_of(gap, [](char byte) { return byte == filler; });
}

// The memory is the library's, so that a kernel is timed on the kind of pages that it usually gets.
class FencedPages {
 public:
  explicit FencedPages(std::size_t bytes)
      : bytes_(bytes),
        block_(Array::empty({static_cast<std::int64_t>(bytes + 2 * fence_bytes + page_bytes())},
                            Dtype::uint8)) {
    if (set_fences(PROT_NONE)) return;
    set_fences(PROT_READ | PROT_WRITE);
    throw std::bad_alloc();
  }
  FencedPages(const FencedPages&) = delete;
  FencedPages& operator=(const FencedPages&) = delete;
  ~FencedPages() { set_fences(PROT_READ | PROT_WRITE); }

  char* begin() const {
    return reinterpret_cast<char*>(
               round_up(reinterpret_cast<std::uintptr_t>(block_.data()), page_bytes())) +
           fence_bytes;
  }

 private:
  bool set_fences(int access) const {
    return mprotect(begin() - fence_bytes, fence_bytes, access) == 0 &&
           mprotect(begin() + bytes_, fence_bytes, access) == 0;
  }

  std::size_t bytes_;
  Array block_;
};

// While one exists, a crash on any thread prints a message and exits.
class CrashHandler {
 public:
  CrashHandler(std::span<const Fence::Enclosure> enclosures, std::string elsewhere)
      : enclosures_(enclosures), elsewhere_(std::move(elsewhere)) {
    current = this;
    struct sigaction action{};
    action.sa_sigaction = handle;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK;
    for (std::size_t i = 0; i < signals.size(); ++i) sigaction(signals[i], &action, &previous_[i]);
  }
  CrashHandler(const CrashHandler&) = delete;
  CrashHandler& operator=(const CrashHandler&) = delete;
  ~CrashHandler() {
    for (std::size_t i = 0; i < signals.size(); ++i) sigaction(signals[i], &previous_[i], nullptr);
    current = nullptr;
  }

 private:
  std::string_view message_for(const void* address) const {
    for (const Fence::Enclosure& enclosure : enclosures_) {
      const auto offset =
          static_cast<std::int64_t>(reinterpret_cast<std::uintptr_t>(address) -
                                    reinterpret_cast<std::uintptr_t>(enclosure.array.data()));
      const auto start =
          -static_cast<std::int64_t>(gap_before(enclosure.array).size() + fence_bytes);
      const auto end =
          static_cast<std::int64_t>(round_up(enclosure.array.nbytes(), alignment) + fence_bytes);
      if (offset >= start && offset < end)
        return offset < 0 ? enclosure.before_start : enclosure.past_end;
    }
    return elsewhere_;
  }

  static void handle(int /*number*/, siginfo_t* info, void* /*context*/) {
    static std::atomic_flag reported;
    while (reported.test_and_set()) pause();
    for (const std::string_view text :
         {std::string_view("crosswarp: "), current->message_for(info->si_addr),
          std::string_view("\n")}) {
      if (write(STDERR_FILENO, text.data(), text.size()) < 0) break;
    }
    _exit(exit_failure);
  }

  static constexpr std::array signals = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP};
  static inline const CrashHandler* current = nullptr;
  std::span<const Fence::Enclosure> enclosures_;
  std::string elsewhere_;
  std::array<struct sigaction, signals.size()> previous_{};
};

}  // namespace

Array Fence::enclose(const Array& array, const std::string& description) {
  const std::size_t usable = usable_bytes(array);
  const auto pages = std::make_shared<FencedPages>(usable);
  Array fenced = Array::view(pages->begin() + usable - round_up(array.nbytes(), alignment),
                             array.shape(), array.dtype(), {.owner = pages});
  if (array.size() != 0) std::memcpy(fenced.data(), array.data(), array.nbytes());
  std::ranges::fill(gap_before(fenced), filler);
  std::ranges::fill(gap_after(fenced), filler);
  const auto message = [&](std::string_view where) {
    return fmt::format("kernel '{}' went {} of {}\n{}", kernel_name_, where, description, hint);
  };
  enclosures_.push_back({fenced, message("before the start"), message("past the end")});
  return fenced;
}

void Fence::run(const std::function<void()>& launch) const {
  {
    const CrashHandler handler(
        enclosures_,
        fmt::format("kernel '{}' crashed, most likely on an index far outside an array\n{}",
                    kernel_name_, hint));
    launch();
  }
  for (const Enclosure& enclosure : enclosures_) {
    if (!is_untouched(gap_after(enclosure.array))) throw KernelFault(enclosure.past_end);
    if (!is_untouched(gap_before(enclosure.array))) throw KernelFault(enclosure.before_start);
  }
}

}  // namespace crosswarp::cli
