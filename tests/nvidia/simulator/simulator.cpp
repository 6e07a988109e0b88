// Runs a grid's blocks one after another, and a block's threads in a random order.
#include "nvidia/simulator/simulator.hpp"

#include <algorithm>
#include <mutex>
#include <random>

#include "nvidia/simulator/thread.hpp"

namespace crosswarp::simulator {
namespace {

constexpr std::uint32_t warp_size = 32;

[[noreturn]] void undefined(const std::string& what) {
  throw Error(Error::Kind::undefined_behaviour, what);
}

void check_launch(const Attributes& attributes, const Launch& launch) {
  const auto require = [](bool condition, const char* what) {
    if (!condition) throw Error(Error::Kind::invalid_launch, what);
  };
  constexpr std::array<std::uint32_t, 3> max_grid = {0x7fff'ffff, 65535, 65535};
  constexpr std::array<std::uint32_t, 3> max_block = {1024, 1024, 64};
  for (int axis = 0; axis < 3; ++axis) {
    require(launch.grid[axis] - 1 < max_grid[axis], "the grid's size is out of range");
    require(launch.block[axis] - 1 < max_block[axis], "the block's size is out of range");
  }
  require(launch.block[0] * launch.block[1] * launch.block[2] <=
              std::min(attributes.max_threads, 1024U),
          "the block has too many threads");
  require(Bits{attributes.static_shared_bytes} + launch.dynamic_shared_bytes <= 227 << 10,
          "the block has too much shared memory");
  require(launch.parameters.size() == attributes.parameter_bytes, "the parameter's size is wrong");
}

class Block {
 public:
  Block(const Program& program, const Launch& launch)
      : program_(program),
        launch_(launch),
        threads_(std::size_t{launch.block[0]} * launch.block[1] * launch.block[2]),
        warps_((threads_.size() + warp_size - 1) / warp_size),
        registers_(threads_.size() * program.registers.size()),
        memory_(program, launch, threads_.size()),
        random_(launch.seed) {}

  void run(const std::array<std::uint32_t, 3>& position) {
    start(position);
    // The thread that was woken last runs next, so one warp can get far ahead of the others.
    const unsigned longest_turn = std::array{1, 4, 1000}[random_() % 3];
    while (!ready_.empty()) {
      Thread& thread = *ready_.back();
      ready_.pop_back();
      at_fault(thread, [&] { take_turn(thread, 1 + random_() % longest_turn); });
    }
    for (const Thread& thread : threads_) {
      if (warp_of(thread).waiting >> thread.index % warp_size & 1) {
        at_fault(thread,
                 [] { undefined("a lane of its member mask never arrives with that mask"); });
      }
    }
  }

 private:
  struct Warp {
    std::uint32_t existing = 0;
    std::uint32_t running = 0;
    std::uint32_t waiting = 0;
  };

  void start(const std::array<std::uint32_t, 3>& position) {
    memory_.reset();
    running_ = threads_.size();
    for (std::uint32_t index = 0; index < threads_.size(); ++index) {
      Bits* registers = &registers_[index * program_.registers.size()];
      std::ranges::copy(program_.registers, registers);
      for (std::uint32_t axis = 0, rest = index; axis < 3; rest /= launch_.block[axis++]) {
        registers[tid + axis] = rest % launch_.block[axis];
        registers[ntid + axis] = launch_.block[axis];
        registers[ctaid + axis] = position[axis];
        registers[nctaid + axis] = launch_.grid[axis];
      }
      registers[laneid] = index % warp_size;
      threads_[index] = {registers, program_.code.data(), index};
      Warp& warp = warp_of(threads_[index]);
      warp.running = warp.existing |= 1U << index % warp_size;
      make_ready(threads_[index], threads_.size());
    }
  }

  template <class Work>
  static void at_fault(const Thread& thread, Work work) {
    try {
      work();
    } catch (const Error& error) {
      throw Error(error.kind, "PTX line " + std::to_string(thread.next->line) + ", '" +
                                  thread.next->opcode + "' in thread " +
                                  std::to_string(thread.index) + " of block " +
                                  std::to_string(thread.registers[ctaid]) + ": " + error.what());
    }
  }

  Warp& warp_of(const Thread& thread) { return warps_[thread.index / warp_size]; }

  std::span<Thread> lanes_of(const Thread& thread) {
    return std::span(threads_).subspan(thread.index - thread.index % warp_size);
  }

  // At a random place among the `depth` threads that would run next.
  void make_ready(Thread& thread, std::size_t depth) {
    ready_.push_back(&thread);
    std::swap(ready_.back(),
              ready_[ready_.size() - 1 - random_() % std::min(depth, ready_.size())]);
  }

  void take_turn(Thread& thread, unsigned accesses) {
    if (!advance(thread, program_, memory_, accesses)) {
      make_ready(thread, threads_.size());
      return;
    }
    Warp& warp = warp_of(thread);
    const std::uint32_t own = 1U << thread.index % warp_size;
    if (thread.next->action == Action::warp) {
      if ((thread.member_mask() & own) == 0) undefined("the lane is not in its own member mask");
      if (thread.member_mask() & ~warp.existing)
        undefined("the mask names a lane beyond the block");
      warp.waiting |= own;
      release_if_complete(thread);
      return;
    }
    if (thread.next->action == Action::barrier) {
      if (thread.registers[thread.next->in[0]] != 0 || thread.next->in[1] != zero) {
        undefined("only barrier 0, for the whole block, is simulated");
      }
      at_barrier_.push_back(&thread);
    } else {
      warp.running &= ~own;
      --running_;
      for_each_lane(warp.waiting,
                    [&](unsigned lane) { release_if_complete(lanes_of(thread)[lane]); });
    }
    if (at_barrier_.size() == running_) release_barrier();
  }

  // A warp instruction waits for the members that have not exited, and they may reach it by
  // different copies, if these have the same qualifiers and mask.
  void release_if_complete(const Thread& thread) {
    Warp& warp = warp_of(thread);
    if ((warp.waiting >> thread.index % warp_size & 1) == 0) return;
    const std::uint32_t members = thread.member_mask() & warp.running;
    bool is_complete = (members & ~warp.waiting) == 0;
    const std::span<Thread> lanes = lanes_of(thread);
    for_each_lane(is_complete ? members : 0, [&](unsigned lane) {
      const Thread& other = lanes[lane];
      is_complete &= other.member_mask() == thread.member_mask() &&
                     (other.next == thread.next || other.next->opcode == thread.next->opcode);
    });
    if (!is_complete) return;
    run_together(lanes, members);
    warp.waiting &= ~members;
    std::size_t woken = 0;
    for_each_lane(members, [&](unsigned lane) {
      ++lanes[lane].next;
      // Now and then it goes further back, or a warp that spins would starve the others.
      make_ready(lanes[lane], random_() % 256 == 0 ? threads_.size() : ++woken);
    });
  }

  void release_barrier() {
    const auto is_aligned = [](const Thread* each) { return each->next->is_aligned; };
    const auto is_at_first = [&](const Thread* each) { return each->next == at_barrier_[0]->next; };
    if (std::ranges::any_of(at_barrier_, is_aligned) &&
        (running_ != threads_.size() || !std::ranges::all_of(at_barrier_, is_at_first))) {
      undefined("not all of the block's threads reach the same aligned barrier");
    }
    for (Thread* thread : at_barrier_) {
      ++thread->next;
      make_ready(*thread, threads_.size());
    }
    at_barrier_.clear();
  }

  const Program& program_;
  const Launch& launch_;
  std::vector<Thread> threads_;
  std::vector<Warp> warps_;
  std::vector<Bits> registers_;
  Memory memory_;
  std::mt19937 random_;
  std::vector<Thread*> ready_;
  std::vector<Thread*> at_barrier_;
  std::size_t running_ = 0;
};

}  // namespace

Module::Module(std::string_view ptx) : program_(std::make_shared<Program>(parse(ptx))) {}

const Attributes& Module::attributes() const { return program_->attributes; }

void Module::run(const Launch& launch) const {
  check_launch(program_->attributes, launch);
  // Atomics are plain reads and writes here.
  static std::mutex one_at_a_time;
  const std::scoped_lock lock(one_at_a_time);
  Block block(*program_, launch);
  for (std::uint32_t z = 0; z < launch.grid[2]; ++z) {
    for (std::uint32_t y = 0; y < launch.grid[1]; ++y) {
      for (std::uint32_t x = 0; x < launch.grid[0]; ++x) block.run({x, y, z});
    }
  }
}

}  // namespace crosswarp::simulator
