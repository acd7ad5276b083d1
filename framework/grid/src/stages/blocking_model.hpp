#pragma once

#include <cartwright/detail/skewed_tiles.hpp>
#include <cartwright/grid/blocking.hpp>

#include "grid_state.hpp"

namespace cartwright::detail {

/// What a call of `iterate` is to do. All ranks have the same.
struct Workload {
  std::int64_t steps;
  int levels = 0;    // the stages of a step that read what another has written in other cells
  Cell reach = {};   // of the written fields' stencils, either way
  Cell widest = {};  // of all inputs' stencils
  Cell shift = {};   // of each step, if they can be taken in place
  int value_bytes = 0;
  // For each cell:
  int resident_bytes = 0;  // of all fields
  int constant_bytes = 0;  // of those that no stage writes
  int loaded_bytes = 0;    // by the kernels of a step
  int streamed_bytes = 0;  // by the passes of a step, if each stage has its own
  int sent_bytes = 0;      // by the exchanges of a step
};

struct BlockingPlan {
  bool is_tiled = false;  // else each stage of each step has a pass of its own
  int depth = 1;
  bool deep_halo = false;
  std::int64_t tile_bytes = 0;
  int room = 0;  // for so many shifts, if it works in place
};

/// Unless more are asked for.
inline constexpr int most_steps_per_pass = 16;

/// Whether a block has neighbors along `axis`, or is its own.
bool is_open(const Grid& grid, int axis);

/// The plans that `wanted` allows and that may be the fastest, the likeliest first. If there are
/// several, only a clock can tell. Local, and alike on all ranks.
std::vector<BlockingPlan> promising_plans(const Grid& grid, const Workload& work,
                                          const Blocking& wanted);

/// How many steps the field should have room to shift by; 0 if two buffers serve it better.
int room_to_shift(const Grid& grid, const Workload& work, const Blocking& wanted);

/// Whether tiles prefetch the next one.
bool looks_ahead(const Grid& grid, const Workload& work);

Tiling tiling_for(const Grid& grid, const Workload& work, const BlockingPlan& plan);

}  // namespace cartwright::detail
