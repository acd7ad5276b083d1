#include <cartwright/solvers/heat_work.hpp>

#include "materials/mixed_cell.hpp"
#include "terms/pieces.hpp"

#include <cartwright/solvers/cells.hpp>

namespace cartwright {
namespace {

/// Measured, over the time of a cell inside a solid.
struct CellCosts {
  float in_void;
  float in_mixed_piece;
  float on_surface;  // more, if a void takes heat there
};

constexpr CellCosts linear_costs{0.15F, 4, 35};
constexpr CellCosts enthalpy_costs{0.25F, 9, 12};

/// The materials at the centers of a rank's cells, and of all that decide on their work.
class PaintedBox {
 public:
  PaintedBox(const Grid& grid, const std::vector<GridShape>& shapes) : box_(grid.owned()) {
    const Cell margin{detail::piece_unit, 1, 1};
    for (int axis = 0; axis < 3; ++axis)
      box_ = box_.with_range(axis, box_.begin[axis] - margin[axis], box_.end[axis] + margin[axis]);
    box_ = intersection(box_, grid.domain());
    materials_ = detail::paint(grid.comm(), box_, shapes);
  }

  [[nodiscard]] int at(Cell cell) const { return materials_[index_in(box_, cell)]; }

  /// Whether a neighbor has a material that `counts`.
  template <class Counts>
  [[nodiscard]] bool touches(Cell cell, const Counts& counts) const {
    for (int face = 0; face < 6; ++face) {
      Cell next = cell;
      next[face / 2] += face % 2 * 2 - 1;
      if (box_.contains(next) && counts(at(next))) return true;
    }
    return false;
  }

 private:
  Box box_;
  std::vector<std::uint8_t> materials_;
};

}  // namespace

bool has_uneven_work(const HeatProblem& problem, HeatSolver::Method method) {
  return !detail::on_gpu && method == HeatSolver::Method::explicit_steps &&
         problem.materials.size() > 1;
}

Field<float> cell_work(const Grid& grid, const HeatProblem& problem, HeatSolver::Method method) {
  const Field<float> work("work", grid, {.ghost_depth = 0});
  const Box owned = grid.owned();
  std::vector<float> costs(owned.size(), 1);
  if (has_uneven_work(problem, method)) {
    const detail::Arrangement arrangement(grid, detail::Substances(problem, grid.geometry()));
    const PaintedBox painted(grid, arrangement.shapes());
    const CellCosts& cost = detail::has_enthalpy(problem) ? enthalpy_costs : linear_costs;
    const auto takes_heat = [&](int material) {
      const std::optional<ThermalWall>& surface = problem.materials[material].void_surface;
      return surface && !surface->is_insulated();
    };
    for (std::int64_t row = 0; row < owned.size(); row += owned.extent(0)) {
      const auto [begin, y, z] = owned.cell(row);
      // Pieces count from the grid's edge here, so that no weight depends on the cuts.
      for (int first = begin - begin % detail::piece_unit; first < owned.end.x;
           first += detail::piece_unit) {
        const int end = std::min(first + detail::piece_unit, grid.domain().end.x);
        bool has_solid = false;
        bool has_border = false;
        for (int x = first; x < end; ++x) {
          const int own = painted.at({x, y, z});
          has_solid |= !arrangement.is_void(own);
          has_border |= painted.touches({x, y, z}, [&](int other) { return other != own; });
        }
        for (int x = std::max(first, begin); x < std::min(end, owned.end.x); ++x) {
          float& each = costs[row + x - begin];
          each = !has_solid ? cost.in_void : has_border ? cost.in_mixed_piece : 1;
          if (has_border && !arrangement.is_void(painted.at({x, y, z})) &&
              painted.touches({x, y, z}, takes_heat))
            each += cost.on_surface;
        }
      }
    }
    const auto in_voids = static_cast<double>(
        grid.comm().allreduce(std::ranges::count(costs, cost.in_void), op::sum));
    if (&cost == &linear_costs &&
        in_voids <= detail::void_share_worth_skipping * static_cast<double>(grid.domain().size()))
      std::ranges::replace(costs, cost.in_void, 1.F);  // a copy takes as long as an update
  }
  copy_from_host(work, owned, costs);
  return work;
}

}  // namespace cartwright
