#pragma once

// The order of updates that lets several steps pass through a cache together. Each level of a tile
// lags behind the one before by the stencil's reach, so a cell comes after all that it reads, and
// after all that read the value which it overwrites.

#include <cartwright/grid/halo.hpp>

#include <functional>
#include <vector>

namespace cartwright::detail {

/// A box whose sides move with each level.
struct Frustum {
  Box first;
  Box drift;  // what a level adds to `begin` and to `end`

  [[nodiscard]] Box at(int level) const;
};

inline constexpr int whole_axis = (1 << 30) - 1;

struct Tiling {
  Cell size;
  Cell lag;        // of a level behind the one before
  int inner_axis;  // along which tiles follow each other at once, so that they share the cache
  int rows_at_once = whole_axis;  // that go through all planes of a tile before the next ones
};

using UpdateTile = std::function<void(int level, const Box&)>;

/// The tiles of a region, in columns along the inner axis. A tile needs those before it in its own
/// column, and those of the earlier columns as far as itself. None leaves less than a lag of a
/// level's rows or planes to the next.
class Tiles {
 public:
  Tiles(const Frustum& region, int levels, const Tiling& tiling);

  [[nodiscard]] std::int64_t columns() const { return columns_.size(); }
  [[nodiscard]] int in_a_column() const { return in_a_column_; }
  void walk(std::int64_t column, int place, const UpdateTile& update) const;
  void walk(const UpdateTile& update) const;

 private:
  Frustum region_;
  int levels_;
  Tiling tiling_;
  Box columns_;
  int in_a_column_;
};

/// Cuts `region` for `threads` threads, into rounds whose parts do not depend on each other: first
/// parts that shrink, and then those that grow into the gaps.
std::vector<std::vector<Frustum>> share_out(const Frustum& region, int levels, Cell reach,
                                            int dimension, int threads);

/// What each level can update of this rank's block with no news from other ranks.
Frustum interior_of(const Grid& grid, Cell reach);

/// Completes the levels around the `interior`, each with the messages that `start(level)` sends.
/// They travel while the cells that need none are updated. Collective.
void update_rims(const Grid& grid, const Frustum& interior, int levels,
                 const std::function<std::vector<Exchange>(int level)>& start,
                 const UpdateTile& update);

}  // namespace cartwright::detail
