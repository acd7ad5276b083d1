#pragma once

// A level's matrix on the host, while the levels are made.

#include "routes.hpp"

namespace cartwright::detail {

/// Nodes that one thread has made of groups, on the way to their holders. Local.
struct NewNodes {
  struct Node {
    NodeId id;
    double sink;  // the conductance to the value 0
    std::size_t link_count;
  };
  struct Link {
    NodeId to;
    double conductance;
  };

  void add_node(NodeId id) { nodes.push_back({id, 0, 0}); }

  /// Adds a conductance of a member of the last node, by the group that it leads to. The sums are
  /// Galerkin's matrix.
  void add_link(NodeId to, double conductance);

  std::vector<Node> nodes;
  std::vector<Link> links;
};

/// The nodes of the blocks that a rank holds, by rising id, in compressed rows.
struct NodeNetwork {
  /// Sends the nodes to their holders. Collective.
  NodeNetwork(const GroupBlocks& in, std::vector<NewNodes> made);

  [[nodiscard]] double diagonal(std::size_t node) const;

  /// The id of each node's group, or `no_node`. Local.
  [[nodiscard]] std::vector<NodeId> find_groups(double most_misfit) const;

  GroupBlocks blocks;
  std::vector<NodeId> ids;
  std::vector<double> sinks;
  std::vector<std::size_t> starts;  // of each node's links, and the end
  std::vector<double> conductances;
  std::vector<int> targets;  // as slots of `neighbors`
  Routes neighbors;
};

/// The members of each group of a NodeNetwork, in order.
struct Members {
  Members(const std::vector<NodeId>& ids, const std::vector<NodeId>& groups);

  std::vector<int> starts;  // and the end
  std::vector<int> nodes;
};

/// A node for each group. Collective.
std::vector<NewNodes> contract(const NodeNetwork& network, std::vector<NodeId> groups,
                               const Members& members);

}  // namespace cartwright::detail
