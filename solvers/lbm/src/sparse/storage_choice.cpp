// Whether to store only the fluid, and the work of a cell then.

#include "storage_choice.hpp"

#include <cartwright/error.hpp>
#include <cartwright/grid/sweep.hpp>
#include <cartwright/solvers/lbm.hpp>

#include "slot_map.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace cartwright {
namespace detail {
namespace {

// A fluid cell costs this many cells of a grid without tables, more or less.
constexpr double most_fluid_share = 0.6;

std::vector<GridShape> shapes_on(const Grid& grid, const FlowProblem& problem) {
  std::vector<GridShape> shapes;
  shapes.reserve(problem.obstacles.size());
  for (const Obstacle& obstacle : problem.obstacles) shapes.emplace_back(obstacle.shape, grid);
  return shapes;
}

/// For each of `cells`, `in_fluid` or `in_solid`.
std::vector<float> mark_fluid(const std::vector<GridShape>& shapes, const Box& cells,
                              float in_fluid = 1, float in_solid = 0) {
  std::vector<float> marks(cells.size(), in_fluid);
  for (const GridShape& shape : shapes) {
    const Box near = intersection(cells, shape.extent());
    if (near.empty()) continue;
    shape.for_each_covered(
        near, [&](Cell cell, bool /*wrapped*/) { marks[index_in(cells, cell)] = in_solid; });
  }
  return marks;
}

double estimate_own_fluid(const Grid& grid, const FlowProblem& problem) {
  constexpr int rows_along_an_axis = 23;  // a prime, against the periods of a regular packing
  constexpr int longest_row = 4096;
  const std::vector<GridShape> shapes = shapes_on(grid, problem);
  const Box owned = grid.owned();
  const Box rows{{},
                 {1, std::min(owned.extent(1), rows_along_an_axis),
                  std::min(owned.extent(2), rows_along_an_axis)}};
  const int length = std::min(owned.extent(0), longest_row);
  double fluid = 0;
  for (std::int64_t i = 0; i < rows.size(); ++i) {
    Cell first = owned.begin;
    first.x += static_cast<int>((owned.extent(0) - length) * i / rows.size());
    for (const int axis : {1, 2})
      first[axis] +=
          static_cast<int>((rows.cell(i)[axis] + 0.5) * owned.extent(axis) / rows.end[axis]);
    const Box row = box_of(first).with_range(0, first.x, first.x + length);
    fluid += static_cast<double>(std::ranges::count(mark_fluid(shapes, row), 1.0F));
  }
  return fluid / length * static_cast<double>(owned.size()) / static_cast<double>(rows.size());
}

}  // namespace

StorageChoice choose_storage(const Grid& grid, const FlowProblem& problem) {
  const std::optional<Stored> given = problem.lattice.stored;
  const auto moving =
      std::ranges::find_if(problem.obstacles, [](const Obstacle& each) { return !!each.motion; });
  if (given == Stored::fluid && moving != problem.obstacles.end()) {
    throw InputError(fmt::format("the obstacle '{}' moves, so all cells must be stored; set "
                                 "LatticeModel::stored to Stored::all",
                                 moving->name),
                     "LatticeModel::stored");
  }
  if (given == Stored::all || moving != problem.obstacles.end() ||
      (!given && problem.obstacles.empty()))
    return {Stored::all, 0};
  double own = 0;
  grid.comm().fail_together([&] { own = estimate_own_fluid(grid, problem); });
  const double most = grid.comm().allreduce(own, op::max);
  const auto fluid =
      static_cast<double>(grid.comm().allreduce(static_cast<std::int64_t>(own), op::sum));
  const bool pays = fluid < most_fluid_share * static_cast<double>(grid.domain().size()) &&
                    1.5 * most * grid.stencil().size() < SlotMap::most_places;
  return {given.value_or(pays ? Stored::fluid : Stored::all), most};
}

}  // namespace detail

Field<float> FlowSolver::work_of_cells(const Grid& grid, const FlowProblem& problem) {
  constexpr float work_of_heat = 0.15F;  // which is stored for all cells
  const Field<float> work("work", grid, {.ghost_depth = 0});
  if (detail::choose_storage(grid, problem).stored == Stored::fluid) {
    const float everywhere = problem.thermal ? work_of_heat : 0;
    grid.comm().fail_together([&] {
      copy_from_host(work, grid.owned(),
                     detail::mark_fluid(detail::shapes_on(grid, problem), grid.owned(),
                                        1 + everywhere, everywhere));
    });
  }
  // Also if there is no fluid, which the solver refuses with its cause.
  if (reduce(op::max, work) == 0) fill(work, 1);
  return work;
}

}  // namespace cartwright
