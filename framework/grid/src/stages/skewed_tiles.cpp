#include "skewed_tiles.hpp"

#include <algorithm>

namespace cartwright::detail {
namespace {

/// How many parts fit along `axis`, with room in each for the gaps at both of its ends.
int most_parts(const Frustum& region, int steps, Cell reach, int axis) {
  const int narrowest = std::min(region.first.extent(axis), region.at(steps - 1).extent(axis));
  return std::max(1, narrowest / std::max(1, 2 * steps * reach[axis]));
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

Box Frustum::at(int step) const {
  Box box = first;
  for (int axis = 0; axis < 3; ++axis) {
    box.begin[axis] += step * drift.begin[axis];
    box.end[axis] += step * drift.end[axis];
  }
  return box;
}

void walk_tiles(const Frustum& region, int steps, const Tiling& tiling,
                const std::function<void(int step, const Box&)>& update) {
  // In coordinates that undo the lag, no side moves backwards.
  const Cell start = region.first.begin;
  const Box last = region.at(steps - 1);
  Cell counts;
  for (int axis = 0; axis < 3; ++axis) {
    const int span = last.end[axis] + (steps - 1) * tiling.lag[axis] - start[axis];
    counts[axis] = (span + tiling.size[axis] - 1) / tiling.size[axis];
  }
  const auto update_tile = [&](Cell tile) {
    for (int step = 0; step < steps; ++step) {
      Box box = region.at(step);
      for (int axis = 0; axis < 3; ++axis) {
        const int low = start[axis] + tile[axis] * tiling.size[axis] - step * tiling.lag[axis];
        box.begin[axis] = std::max(box.begin[axis], low);
        box.end[axis] = std::min(box.end[axis], low + tiling.size[axis]);
      }
      if (!box.empty()) update(step, box);
    }
  };
  const int inner = tiling.inner_axis;
  const Box columns = Box{{}, counts}.with_range(inner, 0, 1);
  for (std::int64_t column = 0; column < columns.size(); ++column) {
    for (Cell tile = columns.cell(column); tile[inner] < counts[inner]; ++tile[inner])
      update_tile(tile);
  }
}

std::vector<std::vector<Frustum>> share_out(const Frustum& region, int steps, Cell reach,
                                            int dimension, int threads) {
  // The outermost axis comes first, as the threads touched the memory in that order.
  const int outer = dimension - 1;
  const int most_across = outer > 0 ? most_parts(region, steps, reach, outer - 1) : 1;
  int slabs = 1;
  int across = 1;
  for (int tried = std::min(threads, most_parts(region, steps, reach, outer)); tried > 0; --tried) {
    const int beside = std::min(threads / tried, most_across);
    if (tried * beside <= slabs * across) continue;
    slabs = tried;
    across = beside;
  }
  const Box common = intersection(region.first, region.at(steps - 1));
  std::vector<std::vector<Frustum>> rounds{{region}};
  cut_along(outer, slabs, common, reach[outer], rounds);
  if (outer > 0) cut_along(outer - 1, across, common, reach[outer - 1], rounds);
  return rounds;
}

}  // namespace cartwright::detail
