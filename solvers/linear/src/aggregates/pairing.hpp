#pragma once

#include <vector>

namespace cartwright::detail {

/// Joins the nodes of one block into groups that may share a value: in pairs, pairs of pairs and
/// pairs of those (Notay, 2010). Two groups are joined only if smoothing can find the difference
/// between them. It cannot if both are tied far more strongly to other nodes, as two conductors are
/// on the sides of a gap. Local; one thread may use it, block after block.
class Pairing {
 public:
  /// The usual bound on the `misfit` of two groups. That of uniform cubes is 3.
  static constexpr double usual_misfit = 8;

  explicit Pairing(double most_misfit) : most_misfit_(most_misfit) {}

  /// Whether smoothing alone finds a node's value. Such a node is in no group.
  static bool needs_no_group(double sink, double diagonal) { return !(sink < 0.7 * diagonal); }

  void clear();

  /// `sink` is the conductance to the value 0, and `diagonal` the sum of all the node's.
  void add_node(double sink, double diagonal);

  /// From the last node to one of this block, by the order in which they are added.
  void add_link(int node, double conductance) { links_.push_back({node, conductance}); }

  void join();

  /// The first node of its group, or -1.
  [[nodiscard]] int group_of(int node) const { return nodes_[node].group; }

 private:
  struct Link {
    int node;
    double conductance;
  };

  struct Node {
    int group;
    int next;  // in its group, or -1
    int first_link;
    int end_link;
    // Those of the group, in its first node.
    int round;  // in which it was last joined
    double sink;
    double diagonal;
    double tie;  // to the group that is looking for a partner
  };

  [[nodiscard]] double misfit(int a, int b, double conductance) const;
  void find_neighbors(int group);
  [[nodiscard]] int best_neighbor(double bound, int round, bool is_taken) const;
  void merge(int first, int second, int round);

  double most_misfit_;
  std::vector<Node> nodes_;
  std::vector<Link> links_;
  std::vector<Link> neighbors_;  // of one group, with misfits in place of conductances
};

}  // namespace cartwright::detail
