#include "compiler/cpu/schedule/orders.hpp"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/Sequence.h>

#include <list>

#include "compiler/cpu/schedule/cost.hpp"

namespace crosswarp::cpu {
namespace {

class Placer {
 public:
  explicit Placer(const Graph& graph)
      : graph_(graph), is_placed_(graph.nodes.size()), uses_left_(graph.nodes.size()) {
    for (const auto& [number, node] : llvm::enumerate(graph.nodes)) {
      uses_left_[number] = node.vector_uses;
      depths_.push_back(depth_of(node));
      if (node.is_given) place(number);
    }
  }

  /// As written, but a value that needs no vector is made only when it is wanted.
  Order as_written() && {
    for (const auto& [number, node] : llvm::enumerate(graph_.nodes)) {
      const bool reads_vector = llvm::any_of(node.needs, [](auto& need) { return need.is_vector; });
      if (reads_vector || !node.makes_vector || node.users.empty()) place_with_needs(number);
    }
    return std::move(order_);
  }

  /// One result after another. Each register's worth of lanes is then finished before the next.
  Order by_results() && {
    for (const auto& [number, node] : llvm::enumerate(graph_.nodes)) {
      if (!node.users.empty()) continue;
      for (unsigned result = number; !is_placed_[result];) {
        const std::size_t first = order_.size();
        place_with_needs(result);
        result = result_that_frees(first).value_or(result);
      }
    }
    return std::move(order_);
  }

 private:
  // The registers that its tree takes.
  unsigned depth_of(const Graph::Node& node) const {
    llvm::SmallVector<unsigned, 4> depths;
    for (const Graph::Need& need : node.needs) {
      if (need.is_vector && !graph_.nodes[need.node].is_given) depths.push_back(depths_[need.node]);
    }
    llvm::sort(depths, std::greater());
    unsigned depth = node.makes_vector ? 1 : 0;
    for (const auto& [held, each] : llvm::enumerate(depths))
      depth = std::max<unsigned>(depth, held + each);
    return depth;
  }

  void place(unsigned node) {
    is_placed_[node] = true;
    order_.push_back(node);
    for (const Graph::Need& need : graph_.nodes[node].needs)
      uses_left_[need.node] -= need.is_vector ? 1 : 0;
  }

  void place_with_needs(unsigned last) {
    llvm::SmallVector<unsigned, 32> wanted{last};
    while (!wanted.empty()) {
      const unsigned node = wanted.back();
      std::optional<unsigned> deepest;
      for (const Graph::Need& need : graph_.nodes[node].needs) {
        if (is_placed_[need.node]) continue;
        if (!deepest || rank(need.node) > rank(*deepest)) deepest = need.node;
      }
      if (deepest) {
        wanted.push_back(*deepest);
        continue;
      }
      if (!is_placed_[node]) place(node);
      wanted.pop_back();
    }
  }

  // Of equal trees, the earlier is more likely the start of a chain.
  std::pair<unsigned, int> rank(unsigned node) const {
    return {depths_[node], -static_cast<int>(node)};
  }

  /// A result that uses the vector, of those made from `first` on, that is nearest to its end.
  std::optional<unsigned> result_that_frees(std::size_t first) const {
    std::optional<unsigned> node;
    for (const unsigned each : llvm::drop_begin(order_, first)) {
      if (uses_left_[each] != 0 && (!node || uses_left_[each] <= uses_left_[*node])) node = each;
    }
    while (node && !graph_.nodes[*node].users.empty()) {
      node = *llvm::find_if(graph_.nodes[*node].users,
                            [&](unsigned user) { return !is_placed_[user]; });
    }
    return node;
  }

  const Graph& graph_;
  std::vector<bool> is_placed_;
  std::vector<unsigned> uses_left_;
  std::vector<unsigned> depths_;
  Order order_;
};

// While the next instruction would wait long for a result, this takes later ones that can run, as
// long as they hold no more than `spare` registers.
Order overlapped(const Graph& graph, const Order& order, unsigned spare) {
  constexpr unsigned reach = 96;
  constexpr double patience = 8;  // Cycles that a core hides by itself.
  std::list<unsigned> left(order.begin(), order.end());
  std::vector<double> starts(order.size(), -1);
  std::vector<unsigned> places(order.size());
  std::vector<unsigned> uses_left(order.size());
  for (const auto& [place, node] : llvm::enumerate(order)) {
    places[node] = place;
    uses_left[node] = graph.nodes[node].vector_uses;
  }
  llvm::SmallVector<unsigned> early;
  Order result;
  double now = 0;
  const auto start_of = [&](unsigned node) {
    double start = now;
    for (const Graph::Need& need : graph.nodes[node].needs) {
      start = std::max(start, starts[need.node] < 0 ? INFINITY : starts[need.node] + need.latency);
    }
    return start;
  };
  const auto fits = [&](unsigned node) {
    return early.size() < spare || !graph.nodes[node].makes_vector ||
           llvm::any_of(
               graph.nodes[node].needs,
               [&](const Graph::Need& need) {
                 return need.is_vector && uses_left[need.node] == 1 &&
                        !graph.nodes[need.node].is_kept && llvm::is_contained(early, need.node);
               });
  };
  while (!left.empty()) {
    auto chosen = left.begin();
    double soonest = start_of(*chosen);
    unsigned tried = 0;
    for (auto next = chosen; soonest > now + patience && ++next != left.end() && ++tried < reach;) {
      if (const double start = start_of(*next); start < soonest && fits(*next)) {
        soonest = start;
        chosen = next;
      }
    }
    const unsigned node = *chosen;
    left.erase(chosen);
    result.push_back(node);
    starts[node] = soonest;
    if (!graph.nodes[node].is_free)
      now = std::max(now + cycles_per_instruction, soonest - patience);
    for (const Graph::Need& need : graph.nodes[node].needs)
      uses_left[need.node] -= need.is_vector ? 1 : 0;
    if (graph.nodes[node].makes_vector) early.push_back(node);
    llvm::erase_if(early, [&](unsigned each) {
      return left.empty() || places[each] < places[left.front()] ||
             (uses_left[each] == 0 && !graph.nodes[each].is_kept);
    });
  }
  return result;
}

}  // namespace

Order best_order(const Graph& graph) {
  const Order by_results = Placer(graph).by_results();
  const Order orders[] = {Placer(graph).as_written(), by_results,
                          overlapped(graph, by_results, graph.registers / 4),
                          overlapped(graph, by_results, graph.registers / 2)};
  double costs[std::size(orders)];
  llvm::transform(orders, costs, [&](const Order& order) { return cost_of(graph, order); });
  return orders[std::ranges::min_element(costs) - costs];
}

}  // namespace crosswarp::cpu
