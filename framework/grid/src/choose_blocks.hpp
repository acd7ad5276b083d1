#pragma once

#include <cartwright/comm/placed_ranks.hpp>
#include <cartwright/grid/grid.hpp>
#include <cartwright/mapping/balance.hpp>

#include <optional>

namespace cartwright::detail {

/// Without `part`, this rank's part of the weights, it takes those of `spec`, if any. Only rank 0,
/// which places the blocks, gets their `shares`. Collective.
Balance choose_blocks(const PlacedRanks& ranks, const GridSpec& spec,
                      std::optional<CellWeights> part, Halos halos);

/// The same arguments, for all of a grid. Collective.
std::shared_ptr<const GridState> make_grid(const Communicator& comm, const GridSpec& spec,
                                           std::optional<CellWeights> part = {},
                                           Halos halos = Halos::whole);

/// Gives all ranks the root's cuts. Each brings a list for every axis. Collective.
void share_cuts(const Communicator& comm, Cuts& cuts, int root = 0);

Box block_at(const Decomposition& blocks, const Coords& coords);

/// All 0.
CellWeights weights_for(const Box& box);

/// That of all ranks' parts. Throws an InputError on all if a weight is bad. Collective.
float greatest_weight_of_all(const Communicator& comm, const CellWeights& part, int dimension);

}  // namespace cartwright::detail
