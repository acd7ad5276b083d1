#pragma once

#include <cartwright/grid/field.hpp>
#include <cartwright/grid/grid.hpp>
#include <cartwright/grid/halo.hpp>
#include <cartwright/grid/input.hpp>

#include <cartwright/comm/placed_ranks.hpp>
#include "allowed_reads.hpp"
#include "halo_regions.hpp"
#include "storage.hpp"

#include <array>
#include <optional>

namespace cartwright::detail {

/// How far something extends below and above a cell, along each axis.
struct Reach {
  Cell below;
  Cell above;

  [[nodiscard]] int either_way(int axis) const { return std::max(below[axis], above[axis]); }
};

struct HaloState {
  /// `ranks` are placed for the decomposition. Collective.
  HaloState(const PlacedRanks& ranks, Decomposition decomposition, const HaloSpec& spec,
            int bytes_per_cell);

  MPI_Comm base_handle;  // tells the plans of alike grids apart
  Decomposition blocks;
  HaloDirection direction;
  Stencil reads;  // of one exchange: the plan's stencil, repeated to its depth
  Reach reach;
  bool has_diagonals;
  HaloRegions regions;
  Communicator graph;
  AllowedReads allowed;
  int last_component = 0;
};

/// What the least endowed rank of a grid has, so that all ranks plan alike.
struct Resources {
  int threads;
  std::int64_t core_cache;    // bytes
  std::int64_t shared_cache;  // a rank's share of the last level
};

struct DeepHalo;
struct BlockingTrials;

struct GridState {
  Stencil stencil;
  Geometry geometry;
  Decomposition decomposition;
  PlacedRanks ranks;
  Box domain;
  Box owned;
  Triple<bool> has_walls;
  int ranks_on_node;
  Resources resources;
  int bytes_per_cell;
  HaloPlan halo;
  AllowedReads pointwise_reads = AllowedReads();
  Kokkos::View<StrayRead, MemorySpace> stray = decltype(stray)("cartwright::grid::stray_read");
};

struct FieldState {
  std::string name;
  Grid grid;
  ScalarType type;
  int components;
  Cell ghosts;
  Storage values;
  std::optional<Storage> next_values = {};  // the second buffer of `iterate`
  std::array<BoundaryFiller, 6> boundaries = {};
  std::int64_t step = 0;
  Blocking blocking = {};
  Blocking last_blocking = {};
  std::shared_ptr<DeepHalo> deep_halo = {};
  std::shared_ptr<BlockingTrials> trials = {};
  bool skips_agreement = false;
};

/// The cells that this rank can update with nothing from other ranks.
Box core_of(const Grid& grid, const Reach& reach);

/// Throws unless the plan can exchange the field.
void check_fit(const HaloState& plan, const AnyField& field);

/// From cell 0 on.
Box largest_block(const Grid& grid);

/// Whether a pass over `block` finds nothing in the caches of the pass before.
bool outgrows_caches(const Grid& grid, const Box& block, std::int64_t bytes_per_cell);

inline Reach reach_of(const AnyInput& input) {
  return input.plan ? input.plan->state().reach : Reach{};
}

inline int bytes_per_cell(const AnyField& field) {
  return field.components() * field.state().type.bytes;
}

/// Collective the first time.
Storage& second_buffer(FieldState& field);

/// Zeroed memory for `field`. Collective.
Storage allocate_like(const FieldState& field);

}  // namespace cartwright::detail
