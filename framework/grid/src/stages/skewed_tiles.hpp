#pragma once

// The order of updates that lets several steps pass through a cache together, in two buffers. Each
// step of a tile lags behind the one before by the stencil's reach, so a cell comes after all that
// it reads, and after all that read the value which it overwrites.

#include <cartwright/grid/box.hpp>

#include <functional>
#include <vector>

namespace cartwright::detail {

/// A box whose sides move with each step.
struct Frustum {
  Box first;
  Box drift;  // what a step adds to `begin` and to `end`

  [[nodiscard]] Box at(int step) const;
};

struct Tiling {
  Cell size;
  Cell lag;        // of a step behind the one before
  int inner_axis;  // along which tiles follow each other at once, so that they share the cache
};

/// Calls `update(step, box)` for all cells of all `steps`.
void walk_tiles(const Frustum& region, int steps, const Tiling& tiling,
                const std::function<void(int step, const Box&)>& update);

/// Cuts `region` for `threads` threads, into rounds whose parts do not depend on each other: first
/// parts that shrink, and then those that grow into the gaps.
std::vector<std::vector<Frustum>> share_out(const Frustum& region, int steps, Cell reach,
                                            int dimension, int threads);

}  // namespace cartwright::detail
