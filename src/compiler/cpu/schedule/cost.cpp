#include "compiler/cpu/schedule/cost.hpp"

#include <llvm/ADT/STLExtras.h>

#include <queue>

namespace crosswarp::cpu {
namespace {

constexpr std::size_t waiting_instructions = 48;  // That a core can choose among.
constexpr double cycles_per_spill = 0.8;
constexpr double cycles_per_reload = 0.2;
constexpr double exposed_tail = 0.25;  // The rest overlaps the next block.
constexpr unsigned never = ~0U;

double running_time(const Graph& graph, const Order& order) {
  std::vector<double> starts(order.size());
  std::priority_queue<double, std::vector<double>, std::greater<>> waiting;
  double now = 0;
  double end = 0;
  for (const unsigned node : order) {
    const bool is_free = graph.nodes[node].is_free;
    if (!is_free) now += cycles_per_instruction;
    if (waiting.size() == waiting_instructions) {
      now = std::max(now, waiting.top());
      waiting.pop();
    }
    double start = now;
    for (const Graph::Need& need : graph.nodes[node].needs) {
      start = std::max(start, starts[need.node] + need.latency);
    }
    starts[node] = start;
    if (!is_free) waiting.push(start);
    end = std::max(end, start);
  }
  return now + (end - now) * exposed_tail;
}

// Gives up the value whose next use is farthest.
class Registers {
 public:
  Registers(const Graph& graph, const Order& order) : graph_(graph), uses_(order.size()) {
    for (unsigned place = order.size(); place-- > 0;) {
      for (const Graph::Need& need : graph.nodes[order[place]].needs) {
        if (need.is_vector) uses_[need.node].push_back(place);
      }
    }
    for (const Graph::Node& node : graph.nodes) is_in_memory_.push_back(node.is_given);
  }

  void run(unsigned node) {
    const Graph::Node& own = graph_.nodes[node];
    if (own.is_given) return;
    for (const Graph::Need& need : own.needs) {
      if (!need.is_vector) continue;
      uses_[need.node].pop_back();
      if (llvm::is_contained(held_, need.node)) continue;
      cycles += cycles_per_reload;
      held_.push_back(need.node);
    }
    if (own.makes_vector) held_.push_back(node);
    llvm::erase_if(held_, [&](unsigned each) {
      return next_use(each) == never && !graph_.nodes[each].is_kept;
    });
    while (held_.size() >= graph_.registers) {
      auto* farthest =
          std::ranges::max_element(held_, {}, [&](unsigned each) { return next_use(each); });
      if (!is_in_memory_[*farthest]) cycles += cycles_per_spill;
      is_in_memory_[*farthest] = true;
      held_.erase(farthest);
    }
  }

  double cycles = 0;

 private:
  unsigned next_use(unsigned node) const {
    return uses_[node].empty() ? never : uses_[node].back();
  }

  const Graph& graph_;
  std::vector<llvm::SmallVector<unsigned, 2>> uses_;  ///< Places in the order, the last first.
  std::vector<bool> is_in_memory_;
  llvm::SmallVector<unsigned, 40> held_;
};

}  // namespace

double cost_of(const Graph& graph, const Order& order) {
  Registers registers(graph, order);
  for (const unsigned node : order) registers.run(node);
  return running_time(graph, order) + registers.cycles;
}

}  // namespace crosswarp::cpu
