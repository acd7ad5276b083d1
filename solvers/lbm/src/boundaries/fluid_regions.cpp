#include "fluid_regions.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

namespace cartwright::detail {
namespace {

/// A part of a region on this rank, and one on another that shares a cell with it.
struct Joint {
  int rank;
  std::int64_t there;
  std::int64_t here;

  auto operator<=>(const Joint&) const = default;
};

Box with_neighbors(const Grid& grid, std::array<bool, 3> parted) {
  Box box = grid.owned();
  for (int axis = 0; axis < grid.dimension(); ++axis) {
    const bool wraps = grid.is_periodic(axis) && !parted.at(axis);
    if (wraps || box.begin[axis] > 0) --box.begin[axis];
    if (wraps || box.end[axis] < grid.domain().end[axis]) ++box.end[axis];
  }
  return box;
}

}  // namespace

FluidRegions::FluidRegions(const Grid& grid, const FlowProblem& problem,
                           const ObstacleMap& obstacles, std::array<bool, 3> parted)
    : grid_(grid), box_(with_neighbors(grid, parted)) {
  find_runs(obstacles);
  join_runs(problem, obstacles);
  join_ranks(obstacles);
}

std::int64_t FluidRegions::run_at(Cell cell) const {
  const std::int64_t row =
      std::int64_t{cell.z - box_.begin.z} * box_.extent(1) + cell.y - box_.begin.y;
  return std::ranges::upper_bound(runs_.begin() + first_runs_[row],
                                  runs_.begin() + first_runs_[row + 1], cell.x, {}, &Run::end) -
         runs_.begin();
}

std::int64_t FluidRegions::root_of(std::int64_t run) {
  while (parents_[run] != run) run = parents_[run] = parents_[parents_[run]];
  return run;
}

template <class Visit>
void FluidRegions::for_each_run(const Visit& visit) const {
  for (std::int64_t row = 0; row + 1 < std::ssize(first_runs_); ++row) {
    Cell first = box_.cell(row * box_.extent(0));
    for (std::int64_t run = first_runs_[row]; run < first_runs_[row + 1]; ++run) {
      first.x = runs_[run].begin;
      visit(run, first);
    }
  }
}

void FluidRegions::find_runs(const ObstacleMap& obstacles) {
  for (std::int64_t row = 0; row < box_.size(); row += box_.extent(0)) {
    first_runs_.push_back(std::ssize(runs_));
    bool in_run = false;
    for (Cell cell = box_.cell(row); cell.x < box_.end.x; ++cell.x) {
      const bool is_fluid = !obstacles.is_solid(cell);
      if (is_fluid && !(in_run && obstacles.is_open(cell, {-1, 0, 0})))
        runs_.push_back({cell.x, cell.x});
      if (is_fluid) ++runs_.back().end;
      in_run = is_fluid;
    }
  }
  first_runs_.push_back(std::ssize(runs_));
  parents_.resize(runs_.size());
  std::iota(parents_.begin(), parents_.end(), 0);
}

void FluidRegions::join_runs(const FlowProblem& problem, const ObstacleMap& obstacles) {
  std::array<bool, 6> slips{};
  for (const Face face : grid_.walls())
    slips[static_cast<int>(face)] = std::holds_alternative<SlipWall>(problem.boundary(face));
  const auto end_of_link = [&](Cell cell, Cell step) -> std::optional<Cell> {
    Cell end = moved(cell, step);
    for (int axis = 0; axis < 3; ++axis) {
      if (end[axis] >= box_.begin[axis] && end[axis] < box_.end[axis]) continue;
      if (!slips[static_cast<int>(face_of(axis, step[axis] > 0))]) return {};
      end[axis] = cell[axis];
    }
    return obstacles.is_solid(end) ? std::nullopt : std::optional(end);
  };
  const Box owned = grid_.owned();
  for (const Cell step : obstacles.steps()) {
    for_each_run([&](std::int64_t run, Cell cell) {
      const int last = std::min(runs_[run].end, owned.end.x) - 1;
      for (cell.x = std::max(cell.x, owned.begin.x); cell.x <= last && owned.contains(cell);
           ++cell.x) {
        const std::optional<Cell> end = end_of_link(cell, step);
        if (!end) continue;
        const std::int64_t other = run_at(*end);
        const auto [low, high] = std::minmax({root_of(run), root_of(other)});
        if (low != high && !obstacles.is_open(cell, step)) continue;
        parents_[high] = low;
        cell.x = std::max(cell.x, runs_[other].end - 2);  // the links up to here join the same runs
      }
    });
  }
  for (std::int64_t run = 0; run < std::ssize(runs_); ++run) parents_[run] = root_of(run);
}

/// Each part takes the lowest name among those that it touches, until none changes.
void FluidRegions::join_ranks(const ObstacleMap& obstacles) {
  const Box owned = grid_.owned();
  const Box domain = grid_.domain();
  regions_.assign(runs_.size(), std::numeric_limits<std::int64_t>::max());
  std::vector<int> ranks;
  std::vector<std::int64_t> pairs;
  for_each_run([&](std::int64_t run, Cell first) {
    const std::int64_t root = parents_[run];
    regions_[root] = std::min(regions_[root], index_in(domain, obstacles.inside(first)));
    for (const Cell end : {first, Cell{runs_[run].end - 1, first.y, first.z}}) {
      if (owned.contains(end)) continue;
      ranks.push_back(grid_.owner_of(obstacles.inside(end)));
      pairs.insert(pairs.end(), {index_in(domain, obstacles.inside(end)), root});
    }
  });
  const Communicator& comm = grid_.comm();
  const Arrivals arrivals = comm.alltoall_crs(ranks, pairs, pairs);
  std::vector<Joint> joints;
  joints.reserve(arrivals.sources.size());
  for (std::size_t i = 0; i < arrivals.sources.size(); ++i)
    joints.push_back(
        {arrivals.sources[i], pairs[2 * i + 1], parents_[run_at(domain.cell(pairs[2 * i]))]});
  std::ranges::sort(joints);
  joints.erase(std::ranges::unique(joints).begin(), joints.end());

  ranks.clear();
  for (const Joint& joint : joints) ranks.push_back(joint.rank);
  for (int changed = 1; changed != 0; changed = comm.allreduce(changed, op::max)) {
    pairs.clear();
    for (const Joint& joint : joints)
      pairs.insert(pairs.end(), {joint.there, regions_[joint.here]});
    comm.alltoall_crs(ranks, pairs, pairs);
    changed = 0;
    for (std::size_t i = 0; i < pairs.size(); i += 2) {
      if (pairs[i + 1] >= regions_[pairs[i]]) continue;
      regions_[pairs[i]] = pairs[i + 1];
      changed = 1;
    }
  }
}

void FluidRegions::for_each_owned_run(
    const std::function<void(const Box&, std::int64_t)>& visit) const {
  const Box owned = grid_.owned();
  for_each_run([&](std::int64_t run, Cell first) {
    const Box cells = intersection(owned, box_of(first).with_range(0, first.x, runs_[run].end));
    if (!cells.empty()) visit(cells, regions_[parents_[run]]);
  });
}

}  // namespace cartwright::detail
