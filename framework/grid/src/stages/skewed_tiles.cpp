#include <cartwright/detail/skewed_tiles.hpp>

#include <algorithm>

namespace cartwright::detail {
namespace {

/// How many parts fit along `axis`, with room in each for the gaps at both of its ends.
int most_parts(const Frustum& region, int levels, Cell reach, int axis) {
  const int narrowest = std::min(region.first.extent(axis), region.at(levels - 1).extent(axis));
  return std::max(1, narrowest / std::max(1, 2 * levels * reach[axis]));
}

void cut_along(int axis, int parts, const Box& common, int reach,
               std::vector<std::vector<Frustum>>& rounds) {
  if (parts == 1) return;
  const auto border = [&](std::int64_t i) {
    return common.begin[axis] + static_cast<int>(common.extent(axis) * i / parts);
  };
  std::vector<std::vector<Frustum>> result(rounds.size() + 1);
  for (std::size_t round = 0; round < rounds.size(); ++round) {
    for (const Frustum& whole : rounds[round]) {
      Frustum rest = whole;
      for (int i = 1; i < parts; ++i) {
        result[round].push_back({rest.first.with_range(axis, rest.first.begin[axis], border(i)),
                                 rest.drift.with_range(axis, rest.drift.begin[axis], -reach)});
        result[round + 1].push_back({whole.first.with_range(axis, border(i), border(i)),
                                     whole.drift.with_range(axis, -reach, reach)});
        rest.first.begin[axis] = border(i);
        rest.drift.begin[axis] = reach;
      }
      result[round].push_back(rest);
    }
  }
  rounds = std::move(result);
}

}  // namespace

Box Frustum::at(int level) const {
  Box box = first;
  for (int axis = 0; axis < 3; ++axis) {
    box.begin[axis] += level * drift.begin[axis];
    box.end[axis] += level * drift.end[axis];
  }
  return box;
}

Tiles::Tiles(const Frustum& region, int levels, const Tiling& tiling)
    : region_(region), levels_(levels), tiling_(tiling) {
  // In coordinates that undo the lag, no side moves backwards.
  const Box last = region.at(levels - 1);
  Cell counts;
  for (int axis = 0; axis < 3; ++axis) {
    const int span = last.end[axis] + (levels - 1) * tiling.lag[axis] - region.first.begin[axis];
    counts[axis] = (span + tiling.size[axis] - 1) / tiling.size[axis];
  }
  columns_ = Box{{}, counts}.with_range(tiling.inner_axis, 0, 1);
  in_a_column_ = counts[tiling.inner_axis];
}

void Tiles::walk(std::int64_t column, int place, const UpdateTile& update) const {
  Cell tile = columns_.cell(column);
  tile[tiling_.inner_axis] = place;
  for (int level = 0; level < levels_; ++level) {
    Box box = region_.at(level);
    for (int axis = 0; axis < 3; ++axis) {
      const int lag = tiling_.lag[axis];
      const int end = box.end[axis];
      const auto snapped = [&](int cut) { return cut > end - lag ? end : cut; };
      const int low = region_.first.begin[axis] + tile[axis] * tiling_.size[axis] - level * lag;
      if (tile[axis] > 0) box.begin[axis] = std::max(box.begin[axis], snapped(low));
      box.end[axis] = snapped(low + tiling_.size[axis]);
    }
    if (!box.empty()) update(level, box);
  }
}

void Tiles::walk(const UpdateTile& update) const {
  for (std::int64_t column = 0; column < columns(); ++column) {
    for (int place = 0; place < in_a_column_; ++place) walk(column, place, update);
  }
}

std::vector<std::vector<Frustum>> share_out(const Frustum& region, int levels, Cell reach,
                                            int dimension, int threads) {
  // The outermost axis comes first, as the threads touched the memory in that order.
  const int outer = dimension - 1;
  const int most_across = outer > 0 ? most_parts(region, levels, reach, outer - 1) : 1;
  int slabs = 1;
  int across = 1;
  for (int tried = std::min(threads, most_parts(region, levels, reach, outer)); tried > 0;
       --tried) {
    const int beside = std::min(threads / tried, most_across);
    if (tried * beside <= slabs * across) continue;
    slabs = tried;
    across = beside;
  }
  const Box common = intersection(region.first, region.at(levels - 1));
  std::vector<std::vector<Frustum>> rounds{{region}};
  cut_along(outer, slabs, common, reach[outer], rounds);
  if (outer > 0) cut_along(outer - 1, across, common, reach[outer - 1], rounds);
  return rounds;
}

Frustum interior_of(const Grid& grid, Cell reach) {
  Frustum region{grid.owned(), {}};
  for (int axis = 0; axis < grid.dimension(); ++axis) {
    const bool periodic = grid.is_periodic(axis);
    if (periodic || region.first.begin[axis] > 0) region.drift.begin[axis] = reach[axis];
    if (periodic || region.first.end[axis] < grid.domain().end[axis])
      region.drift.end[axis] = -reach[axis];
  }
  return region;
}

void update_rims(const Grid& grid, const Frustum& interior, int levels,
                 const std::function<std::vector<Exchange>(int level)>& start,
                 const UpdateTile& update) {
  for (int level = 1; level < levels; ++level) {
    std::vector<Exchange> exchanges = start(level);
    Box done = interior.at(level);
    if (!std::ranges::all_of(exchanges, &Exchange::test) && !interior.at(1).empty()) {
      for (const Box& box : boxes_around(interior.at(1), done)) update(level, box);
      done = interior.at(1);
    }
    for (Exchange& exchange : exchanges) exchange.wait();
    for (const Box& box : boxes_around(grid.owned(), done)) update(level, box);
  }
}

}  // namespace cartwright::detail
