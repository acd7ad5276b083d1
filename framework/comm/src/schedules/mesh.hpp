#pragma once

// Collectives that go through the axes of a mesh in turn, between neighbors. A ring is a mesh with
// one axis, and a hypercube one whose axes all have two ranks.

#include <cartwright/naming.hpp>

#include "schedules/outline.hpp"

namespace cartwright::detail {

struct MeshAxis {
  int extent;
  int stride;
  bool wraps;

  [[nodiscard]] int position(int rank) const { return rank / stride % extent; }
  [[nodiscard]] int moved(int rank, int steps) const {
    return rank + (wrapped(position(rank) + steps, extent) - position(rank)) * stride;
  }
};

/// The axes that have several ranks, the fastest first.
using Mesh = std::vector<MeshAxis>;

Mesh mesh_of(const CartesianNaming& naming);
Mesh ring_of(int ranks);

/// The least that holds so many ranks.
Mesh hypercube_of(int ranks);

// For an ordered operator these two keep off the links that close a ring.

/// Spreads the root's block, both ways along each axis.
Schedule spread_from_root(const Mesh& mesh, const Outline& call, int self);

/// Spreads a piece of each rank.
Schedule spread_from_all(const Mesh& mesh, const Pieces& pieces, int self, bool ordered);

Schedule scatter_on(const Mesh& mesh, const Outline& call, int self);
Schedule alltoall_on(const Mesh& mesh, const Outline& call, int self);

/// Inclusive or exclusive. A hypercube may lack its last ranks.
Schedule scan_on(const Mesh& mesh, const Outline& call, int self);

}  // namespace cartwright::detail
