#pragma once

#include <cartwright/mapping/machine.hpp>

#include <vector>

namespace cartwright::detail {

/// A machine's ranks by site and node.
struct Hierarchy {
  using Node = std::vector<int>;
  struct Site {
    int label;  // in the machine
    int ranks = 0;
    std::vector<Node> nodes = {};
  };

  /// With `in_rank_order`, each run of consecutive ranks counts as a site or node of its own.
  Hierarchy(const Machine& machine, bool in_rank_order);

  std::vector<Site> sites;
  std::vector<int> site_of;  // by rank
  int most_nodes = 0;        // in a site
  int most_ranks = 0;        // on a node
};

struct TreeEdge {
  int parent;
  int child;
};

/// The edges of a tree, each after that to its parent; those from one parent in the order to send.
using TreeEdges = std::vector<TreeEdge>;

/// A tree over 0 to `count` - 1 with at most `degree` children to a parent. If it is `ordered`,
/// subtrees are ranges, and the root may have as many to either side.
TreeEdges fan_tree(int count, int root, int degree, bool ordered);

/// In each site a tree of nodes, and on each node one of ranks. A site's head is `root`, or else
/// its first rank.
class RankForest {
 public:
  /// `between_sites` joins the heads; with no edges they stay apart.
  RankForest(const Hierarchy& hierarchy, int root, const TreeEdges& between_sites, int node_degree,
             int rank_degree, bool ordered);

  static constexpr int none = -1;

  [[nodiscard]] const std::vector<int>& heads() const { return heads_; }
  [[nodiscard]] int parent(int rank) const { return parents_[rank]; }
  [[nodiscard]] const std::vector<int>& children(int rank) const { return children_[rank]; }
  [[nodiscard]] int depth(int rank) const { return depths_[rank]; }
  [[nodiscard]] int height() const { return height_; }

  /// A rank, and then the subtrees of its children in turn.
  [[nodiscard]] std::vector<int> subtree(int rank) const;

 private:
  void join(const std::vector<int>& members, const TreeEdges& edges);

  std::vector<int> heads_;  // by site
  std::vector<int> parents_;
  std::vector<std::vector<int>> children_;
  std::vector<int> depths_;
  int height_ = 0;
};

}  // namespace cartwright::detail
