#pragma once

#include "obstacle_map.hpp"

#include <array>
#include <cstdint>
#include <functional>
#include <vector>

namespace cartwright::detail {

/// The parts of the fluid that no open link of the lattice joins. It takes time and memory by the
/// runs of fluid cells along x, of this rank's block alone.
class FluidRegions {
 public:
  /// Links end at faces, but for those that slip, or are periodic and not `parted`. Collective.
  FluidRegions(const Grid& grid, const FlowProblem& problem, const ObstacleMap& obstacles,
               std::array<bool, 3> parted = {});

  /// The region of an owned fluid cell, named by the lowest index in the domain among its cells.
  [[nodiscard]] std::int64_t region_of(Cell cell) const { return regions_[parents_[run_at(cell)]]; }

  /// Calls `visit(cells, region)` for the owned runs, in the order of the cells.
  void for_each_owned_run(const std::function<void(const Box&, std::int64_t)>& visit) const;

 private:
  struct Run {
    int begin;
    int end;
  };

  [[nodiscard]] std::int64_t run_at(Cell cell) const;
  std::int64_t root_of(std::int64_t run);

  /// Calls `visit(run, first cell)` in the order of the cells.
  template <class Visit>
  void for_each_run(const Visit& visit) const;

  void find_runs(const ObstacleMap& obstacles);
  void join_runs(const FlowProblem& problem, const ObstacleMap& obstacles);
  void join_ranks(const ObstacleMap& obstacles);

  Grid grid_;
  Box box_;  // the owned cells and their neighbors, short of walls
  std::vector<Run> runs_;
  std::vector<std::int64_t> first_runs_;  // of each row, and one past the last
  std::vector<std::int64_t> parents_;     // of the runs; in the end, their roots
  std::vector<std::int64_t> regions_;     // of the roots
};

}  // namespace cartwright::detail
