#include "compiler/containment/signals.hpp"

#include <pthread.h>
#include <sys/mman.h>

#include <array>
#include <atomic>
#include <condition_variable>
#include <csetjmp>
#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <mutex>
#include <system_error>

#include "compiler/containment/os.hpp"

namespace crosswarp {
namespace {

constexpr std::array fatal_signals = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGABRT};
constexpr int interrupt_signal = SIGTRAP;
constexpr std::size_t signal_stack_bytes = 256 << 10;
constexpr std::size_t guard_bytes = 1 << 20;
constexpr std::size_t stack_bytes = 256 << 20;

// One mapping: the stack for signal handlers, a guard, and the thread's stack.
class Stacks {
 public:
  Stacks()
      : start_(static_cast<char*>(
            mmap(nullptr, total_bytes, PROT_READ | PROT_WRITE, os::stack_mapping_flags, -1, 0))) {
    if (start_ == MAP_FAILED) throw std::system_error(errno, std::generic_category());
    mprotect(guard(), guard_bytes, PROT_NONE);
  }
  Stacks(const Stacks&) = delete;
  ~Stacks() { munmap(start_, total_bytes); }

  char* for_signals() const { return start_; }
  char* for_thread() const { return guard() + guard_bytes; }
  bool is_guard(const void* address) const { return address >= guard() && address < for_thread(); }

 private:
  static constexpr std::size_t total_bytes = signal_stack_bytes + guard_bytes + stack_bytes;
  char* guard() const { return start_ + signal_stack_bytes; }

  char* start_;
};

struct Job {
  explicit Job(const std::function<void()>& to_run) : work(to_run) {}

  const std::function<void()>& work;
  Stacks stacks;
  sigjmp_buf exit{};
  std::atomic<bool> is_running = false;
  std::atomic<bool> is_overdue = false;
  Ending ending = Ending::returned;
  std::mutex mutex;
  std::condition_variable end;
  bool has_ended = false;
};

// A key, not a thread_local: in a loaded library, the first use of one of those calls malloc.
pthread_key_t current_job;
std::array<struct sigaction, NSIG> host_actions;

[[noreturn]] void leave(Job& job, Ending ending) {
  job.is_running = false;
  job.ending = ending;
  siglongjmp(job.exit, 1);
}

void pass_to_host(int signal, siginfo_t* info, void* context) {
  const struct sigaction& action = host_actions[signal];
  if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN) {
    sigaction(signal, &action, nullptr);
    raise(signal);
  } else if (action.sa_flags & SA_SIGINFO) {
    action.sa_sigaction(signal, info, context);
  } else {
    action.sa_handler(signal);
  }
}

void on_signal(int signal, siginfo_t* info, void* context) {
  auto* job = static_cast<Job*>(pthread_getspecific(current_job));
  if (job && signal == interrupt_signal && job->is_overdue) {
    // Elsewhere, as in malloc, the thread may hold a lock that the rest of the process needs.
    if (job->is_running && os::was_in_our_code(context)) {
      leave(*job, Ending::timed_out);
    }
  } else if (job && job->is_running && info->si_code != SI_USER) {
    leave(*job, job->stacks.is_guard(info->si_addr) ? Ending::overflowed_stack : Ending::crashed);
  } else {
    pass_to_host(signal, info, context);
  }
}

// Our handlers are in place only while a job runs.
class ActiveJob {
 public:
  ActiveJob() {
    const std::lock_guard lock(state.mutex);
    if (state.jobs++ > 0) return;
    struct sigaction ours{};
    ours.sa_sigaction = on_signal;
    ours.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART;
    for (const int signal : fatal_signals) {
      struct sigaction replaced{};
      sigaction(signal, nullptr, &replaced);
      if (replaced.sa_sigaction == on_signal) continue;
      host_actions[signal] = replaced;
      sigaction(signal, &ours, nullptr);
    }
  }
  ActiveJob(const ActiveJob&) = delete;

  ~ActiveJob() {
    const std::lock_guard lock(state.mutex);
    if (--state.jobs > 0) return;
    for (const int signal : fatal_signals) {
      struct sigaction current{};
      sigaction(signal, nullptr, &current);
      if (current.sa_sigaction == on_signal) sigaction(signal, &host_actions[signal], nullptr);
    }
  }

 private:
  struct State {
    State() { pthread_key_create(&current_job, nullptr); }
    std::mutex mutex;
    int jobs = 0;
  };

  static inline State& state = *new State;  // Never destroyed: a job may outlive `main`.
};

void* run_job(void* argument) {
  Job& job = *static_cast<Job*>(argument);
  stack_t stack{};
  stack.ss_sp = job.stacks.for_signals();
  stack.ss_size = signal_stack_bytes;
  sigaltstack(&stack, nullptr);
  pthread_setspecific(current_job, &job);

  // Signals meant for the process go to the host's own threads.
  sigset_t blocked;
  sigfillset(&blocked);
  for (const int signal : fatal_signals) sigdelset(&blocked, signal);
  pthread_sigmask(SIG_SETMASK, &blocked, nullptr);

  if (sigsetjmp(job.exit, 1) == 0) {
    job.is_running = true;
    job.work();
    job.is_running = false;
  }
  sigfillset(&blocked);
  pthread_sigmask(SIG_SETMASK, &blocked, nullptr);
  const std::lock_guard lock(job.mutex);
  job.has_ended = true;
  job.end.notify_one();
  return nullptr;
}

bool ends_within(Job& job, std::chrono::milliseconds wait) {
  std::unique_lock lock(job.mutex);
  return job.end.wait_for(lock, wait, [&] { return job.has_ended; });
}

}  // namespace

Ending run_guarded(const std::function<void()>& work, std::chrono::milliseconds processor_time) {
  const ActiveJob active;
  Job job(work);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstack(&attributes, job.stacks.for_thread(), stack_bytes);
  pthread_t thread{};
  const int error = pthread_create(&thread, &attributes, run_job, &job);
  pthread_attr_destroy(&attributes);
  if (error != 0) throw std::system_error(error, std::generic_category());

  while (!ends_within(job, std::chrono::milliseconds(job.is_overdue ? 1 : 100))) {
    if (os::processor_time_of(thread) > processor_time) {
      job.is_overdue = true;
      pthread_kill(thread, interrupt_signal);
    }
  }
  pthread_join(thread, nullptr);
  return job.ending;
}

void abandon_guarded_work() {
  auto* job = static_cast<Job*>(pthread_getspecific(current_job));
  if (!job) std::abort();
  leave(*job, Ending::abandoned);
}

}  // namespace crosswarp
