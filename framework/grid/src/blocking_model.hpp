#pragma once

#include <cartwright/grid/blocking.hpp>

#include "grid_state.hpp"
#include "skewed_tiles.hpp"

namespace cartwright::detail {

/// What a call of `iterate` is to do. All ranks have the same.
struct Workload {
  std::int64_t steps;
  Cell reach;       // of the field's stencil, either way
  Cell widest;      // of all inputs' stencils
  int reads;        // how many values of a component an update takes
  int field_bytes;  // in a cell, for one buffer
  int value_bytes;
  int coefficient_bytes;

  [[nodiscard]] int bytes_per_cell() const { return 2 * field_bytes + coefficient_bytes; }
};

struct BlockingPlan {
  int depth = 1;
  bool deep_halo = false;
  std::int64_t tile_bytes = 0;
};

/// Unless more are asked for.
inline constexpr int most_steps_per_pass = 16;

/// Whether a block has neighbors along `axis`, or is its own.
bool is_open(const Grid& grid, int axis);

/// The plans that `wanted` allows and that may be the fastest, the likeliest first. If there are
/// several, only a clock can tell. Local, and alike on all ranks.
std::vector<BlockingPlan> promising_plans(const Grid& grid, const Workload& work,
                                          const Blocking& wanted);

Tiling tiling_for(const Grid& grid, const Workload& work, const BlockingPlan& plan);

}  // namespace cartwright::detail
