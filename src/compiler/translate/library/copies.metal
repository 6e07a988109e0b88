// cuda::barrier and cuda::pipeline. A copy is done when memcpy_async returns.

//: cuda::aligned_size_t
template <size_t Alignment>
struct aligned_size_t {
  size_t value;
  explicit constexpr aligned_size_t(size_t count) : value(count) {}
  constexpr operator size_t() const { return value; }
};

//: cuda::barrier
struct no_completion {
  void operator()() const {}
};

// Threads wait by polling.
template <thread_scope Scope, class Completion = no_completion>
struct barrier {
  using arrival_token = uint;
  atomic<int, thread_scope_block> expected, pending;
  atomic<uint, thread_scope_block> phase;
  Completion completion;

  arrival_token arrive(int count = 1) threadgroup {
    const uint current = phase.load(memory_order::relaxed);
    if (pending.fetch_sub(count, memory_order::acq_rel) == count) {
      Completion complete = completion;
      complete();
      pending.store(expected.load(memory_order::relaxed), memory_order::relaxed);
      phase.store(current + 1, memory_order::release);
    }
    return current;
  }
  void wait(arrival_token token) const threadgroup {
    phase.wait(token, memory_order::relaxed);
    cuda::atomic_thread_fence(memory_order::acquire, thread_scope_block);
  }
  void arrive_and_wait() threadgroup { wait(arrive()); }
//: cuda::barrier.wait_parity
  void wait_parity(bool parity) const threadgroup {
    while (phase.load(memory_order::acquire) % 2 == parity) {
    }
  }
//: cuda::barrier.arrive_and_drop
  void arrive_and_drop() threadgroup {
    expected.fetch_sub(1, memory_order::relaxed);
    arrive();
  }
//: cuda::barrier
};

//: cuda::init
template <thread_scope Scope, class Completion>
void init(threadgroup barrier<Scope, Completion>* fresh, int count, Completion completion = {}) {
  fresh->expected.held = fresh->pending.held = count;
  fresh->phase.held = 0;
  fresh->completion = completion;
}

//: cuda::pipeline_shared_state
template <thread_scope Scope, uchar Stages>
struct pipeline_shared_state {};

//: cuda::pipeline
// Copies are done when they return, so a stage needs only barriers.
template <thread_scope Scope>
struct pipeline {
  cooperative_groups::thread_group group;

  void producer_acquire() const { consumer_wait(); }
  void producer_commit() const {}
  void consumer_release() const {}
  void consumer_wait() const {
    if (Scope != thread_scope_thread) group.sync();
  }
  bool quit() const { return group.thread_rank() == 0; }
};

//: cuda::make_pipeline
inline pipeline<thread_scope_thread> make_pipeline() { return {}; }
template <thread_scope Scope, uchar Stages>
pipeline<Scope> make_pipeline(cooperative_groups::thread_group group,
                              threadgroup pipeline_shared_state<Scope, Stages>*) {
  group.sync();
  return {group};
}

//: cuda::pipeline_consumer_wait_prior
template <uchar Prior>
void pipeline_consumer_wait_prior(pipeline<thread_scope_thread>) {}

