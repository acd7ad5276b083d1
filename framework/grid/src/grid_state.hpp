#pragma once

#include <cartwright/detail/plan_race.hpp>
#include <cartwright/grid/field.hpp>
#include <cartwright/grid/grid.hpp>
#include <cartwright/grid/halo.hpp>
#include <cartwright/grid/input.hpp>

#include <cartwright/comm/placed_ranks.hpp>
#include "allowed_reads.hpp"
#include "halo_regions.hpp"
#include "storage.hpp"

#include <array>
#include <map>
#include <optional>

namespace cartwright::detail {

/// How far something extends below and above a cell, along each axis.
struct Reach {
  Cell below;
  Cell above;

  [[nodiscard]] int either_way(int axis) const { return std::max(below[axis], above[axis]); }
};

struct HaloState : std::enable_shared_from_this<HaloState> {
  /// `ranks` are placed for the decomposition. Collective.
  HaloState(const PlacedRanks& ranks, Decomposition decomposition, const HaloSpec& given,
            int bytes_per_cell, Axes extension = 0);

  HaloSpec spec;
  MPI_Comm base_handle;  // tells the plans of alike grids apart
  Decomposition blocks;
  Stencil reads;  // of one exchange: the plan's stencil, repeated to its depth
  Reach reach;
  int neighbors;
  bool has_diagonals;
  HaloRegions regions;
  Communicator graph;
  AllowedReads allowed;
  int last_component = 0;
  mutable std::map<Axes, std::shared_ptr<const HaloState>> extended;
};

struct DeepHalo;
struct BlockingTrials;
struct ShiftingBuffer;

struct GridState {
  GridSpec spec;  // without its weights and cuts
  Geometry geometry;
  Decomposition decomposition;
  double imbalance;
  PlacedRanks ranks;
  Box domain;
  Box owned;
  Axes walled;
  double blocks_on_node;  // by their memory, in units of the grid's largest
  Resources resources;
  HaloPlan halo;
  AllowedReads pointwise_reads = AllowedReads();
  Kokkos::View<StrayRead, MemorySpace> stray = decltype(stray)("cartwright::grid::stray_read");
  mutable std::map<std::vector<Offset>, HaloPlan> plans = {};
};

/// How far a field's values have come.
struct Clock {
  std::int64_t step = 0;
  std::optional<double> given_time = {};

  [[nodiscard]] double time() const { return given_time.value_or(static_cast<double>(step)); }
  [[nodiscard]] Clock after(double dt) const {
    return {step + 1, given_time || dt != 1 ? std::optional(time() + dt) : std::nullopt};
  }
};

struct FieldState {
  std::string name;
  Grid grid;
  ScalarType type;
  int components;
  At at;
  Cell ghosts;
  Cell asked_ghosts = ghosts;  // before a deep halo widened them
  Storage values = {};
  std::optional<AnyField> spare = {};                          // the second buffer of `iterate`
  std::array<std::vector<BoundaryFiller>, 6> boundaries = {};  // by face and component
  Clock clock = {};
  Blocking blocking = {};
  Blocking last_blocking = {};
  std::shared_ptr<DeepHalo> deep_halo = {};
  std::shared_ptr<ShiftingBuffer> shifting = {};
  std::shared_ptr<BlockingTrials> trials = {};
  bool skips_agreement = false;
  bool is_scratch = false;  // no user sees it, and it is only read pointwise
};

inline bool same_field(const AnyField& a, const AnyField& b) { return &a.state() == &b.state(); }

/// Whether each can hold the other's buffer.
bool can_trade(const AnyField& a, const AnyField& b);

inline void trade_buffers(FieldState& a, FieldState& b) {
  std::swap(a.values, b.values);
  std::swap(a.ghosts, b.ghosts);
}

/// Whether the components lie at different places.
inline bool is_mixed(At at) { return at == At::faces || at == At::edges; }

// An extension is a set of axes along which there is one more value than cells: that on the upper
// wall. It counts as a part of the last cell, so boxes of cells are extended only where they are
// used.

inline Axes extension_of(const Grid& grid, At at, int component) {
  return staggered_axes(at, component) & grid.state().walled;
}

/// Of any of the components.
Axes joint_extension(const Grid& grid, At at, int components);
inline Axes joint_extension(const FieldState& field) {
  return joint_extension(field.grid, field.at, field.components);
}

inline Box extended(const Grid& grid, Box cells, Axes extension) {
  for (int axis = 0; extension != 0 && axis < 3; ++axis) {
    if (has(extension, axis) && cells.end[axis] == grid.state().domain.end[axis]) ++cells.end[axis];
  }
  return cells;
}

/// The cells that this rank can update with nothing from other ranks.
Box core_of(const Grid& grid, const Reach& reach);

/// Throws unless the plan can exchange the field, for a kernel that runs with `extension`.
void check_fit(const HaloState& plan, const AnyField& field, Axes extension = 0);

/// The plan that also serves the kernel on the upper walls. Collective the first time.
const HaloState& extended(const HaloState& plan, const Grid& grid, Axes extension);

/// Starts the messages for one buffer of a field. If it `forwards` there are fewer, and only
/// kernels may run until the wait.
Exchange start_messages(const HaloState& plan, const Storage& values, bool forwards);

inline Reach reach_of(const AnyInput& input) {
  return input.plan ? input.plan->state().reach : Reach{};
}

inline int bytes_per_cell(const AnyField& field) {
  return field.components() * field.state().type.bytes;
}

/// Zeroed memory for `field`. Collective.
Storage allocate_like(const FieldState& field);

/// The same with so many more cells along each axis, and not yet touched. It is to replace the
/// field's memory.
Storage allocate_with_room(const FieldState& field, Cell room);

/// A scratch field that has no memory yet.
AnyField unallocated_like(const AnyField& field);

}  // namespace cartwright::detail
