// The meaning of frame.inc's kernel.
#include <algorithm>
#include <numeric>

#include "cpu/random/random_kernel.hpp"

namespace crosswarp::test {
namespace {

using Point = std::array<Word, 3>;

template <class Visit>
void for_each_point(const Point& size, Visit visit) {
  for (Word z = 0; z < size[2]; ++z) {
    for (Word y = 0; y < size[1]; ++y) {
      for (Word x = 0; x < size[0]; ++x) visit(Point{x, y, z});
    }
  }
}

std::vector<Thread> threads_of(const Size3& total, const Size3& whole, const Point& group,
                               const Memory& memory) {
  Point size{};
  for (int axis = 0; axis < 3; ++axis) {
    size[axis] = std::min(whole[axis], total[axis] - group[axis] * whole[axis]);
  }
  std::vector<Thread> threads;
  for_each_point(size, [&](const Point& local) {
    Thread& t = threads.emplace_back();
    t.local = local;
    t.group = group;
    t.size = size;
    for (int axis = 0; axis < 3; ++axis) t.global[axis] = group[axis] * whole[axis] + local[axis];
    t.id = (t.global[2] * total.y + t.global[1]) * total.x + t.global[0];
    t.index = threads.size() - 1;
    t.variables = {t.id, t.global[0], memory.parameter, memory.other[t.id], 0, 1};
    std::iota(t.own.begin(), t.own.end(), t.id);
    t.spare = {3, 1, 4};
    t.wide = t.id;
    t.narrow = 65500 + t.id;
    t.real = 1;
    t.quad = {t.id, 1, memory.parameter, 2};
    t.cursor = std::span(memory.other).subspan(t.id);
  });
  return threads;
}

Word result_of(const Thread& t) {
  Word result = 0;
  for (const Word variable : t.variables) result = result * 33 + variable;
  Word quad = 0;
  for (const Word part : t.quad) quad = quad * 3 + part;
  return result + t.wide + (t.wide >> 32) * 5 + t.narrow + Word(t.real * 64) + quad;
}

}  // namespace

Memory run_reference(const Statement& body, const Plan& plan, const Size3& total,
                     const Size3& group, Memory memory) {
  Point groups{};
  for (int axis = 0; axis < 3; ++axis) groups[axis] = (total[axis] + group[axis] - 1) / group[axis];
  for_each_point(groups, [&](const Point& position) {
    std::vector<Thread> threads = threads_of(total, group, position, memory);
    memory.group_threads = threads.size();
    memory.shared.resize(threads.size() * plan.shared_stride * plan.shared->bytes());
    memory.tile.assign(tile_words, 0);
    memory.counts.assign(bin_count, 0);
    Flow flow;
    for (Thread& thread : threads) {
      plan.shared->store(memory.shared, thread.index * plan.shared_stride, thread.id);
      flow.active.push_back(&thread);
    }
    body.run(flow, memory);
    for (const Thread* thread : flow.active) memory.results[thread->id] += result_of(*thread);
    ++memory.group_number;
  });
  return memory;
}

}  // namespace crosswarp::test
