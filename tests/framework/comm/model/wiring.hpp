#pragma once

// Topologies as plain data, of which every rank knows the whole.

#include <cartwright/comm/communicator.hpp>

#include "support/random.hpp"

#include <vector>

namespace cartwright::testing {

/// Who talks to whom. The members are the ranks; on a bipartite topology, those of the parent.
struct Wiring {
  Topology topology = Topology::graph;
  std::vector<Neighborhood> members;
  std::vector<bool> sides = {};  // on a bipartite topology, each member's group

  [[nodiscard]] int size() const { return static_cast<int>(members.size()); }

  void add_edge(int from, int to);

  /// Removes the last edge between the two.
  void remove_edge(int from, int to);

  /// The slot in which the sender keeps the edge that `member` has in its source slot `slot`.
  [[nodiscard]] int sending_slot(int member, int slot) const;

  [[nodiscard]] bool has_duplicate_edges() const;

  /// Whether each offset is used equally often by all ranks from which it stays on the grid.
  [[nodiscard]] bool is_isomorphic(const CartesianNaming& naming) const;
};

Wiring without_edges(int ranks);
Wiring fully_connected(int ranks);
Wiring bipartite(const std::vector<bool>& sides);
Wiring stencil_graph(const CartesianNaming& naming, const Stencil& stencil);

/// Each rank sends to the next; the last sends to nobody.
Wiring chain(int ranks);

/// Has self edges, `no_rank` slots, ranks without edges and, if asked for, duplicate edges.
Wiring random_graph(Random& random, int ranks, bool with_duplicates);

/// The same graph, with each rank's slots in an order of their own.
Wiring shuffled(Random& random, Wiring wiring);

/// The same graph without its `no_rank` slots.
Wiring compacted(Wiring wiring);

/// Of 1 to 3 dimensions, each periodic or open.
CartesianNaming random_naming(Random& random, int ranks);

}  // namespace cartwright::testing
