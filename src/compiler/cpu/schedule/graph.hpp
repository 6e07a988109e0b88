// A block's instructions, as far as their order matters.
#pragma once

#include <llvm/ADT/SmallVector.h>

#include <vector>

namespace crosswarp::cpu {

/// Nodes are numbered in their first order, in which each comes after all that it needs.
struct Graph {
  struct Need {
    unsigned node;
    unsigned latency;
    bool is_vector;  ///< Whether it is that node's vector that is needed.
  };

  struct Node {
    llvm::SmallVector<Need, 3> needs;
    llvm::SmallVector<unsigned, 2> users;  ///< Once for each of their needs.
    unsigned vector_uses = 0;
    bool makes_vector = false;
    bool is_given = false;  ///< It stands for a value from before the block.
    bool is_free = false;   ///< It becomes no instruction.
    bool is_kept = false;   ///< Its value is used after the block.
  };

  void add_need(unsigned user, Need need) {
    nodes[user].needs.push_back(need);
    nodes[need.node].users.push_back(user);
    nodes[need.node].vector_uses += need.is_vector ? 1 : 0;
  }

  std::vector<Node> nodes;
  unsigned registers = 0;  ///< For vectors.
};

using Order = std::vector<unsigned>;

}  // namespace crosswarp::cpu
