// That time is the fluid's volume times its resistance, over the lattice's stiffness. A length of
// duct with the area A and the wetted perimeter P resists by about 3 P^2 / A^3 times the viscosity,
// which is exact for a slit.

#include "narrows.hpp"

#include <cartwright/error.hpp>
#include <cartwright/solvers/grid_shape.hpp>

#include <algorithm>
#include <cmath>

namespace cartwright::detail {
namespace {

constexpr std::int64_t most_cells_sampled = 4'000'000;
constexpr std::int64_t fewest_sections = 16;

/// In cells.
struct CrossSection {
  double area = 0;
  double perimeter = 0;
};

CrossSection measure_section(const Grid& grid, const FlowProblem& problem,
                             const std::vector<GridShape>& solids, int axis, int place) {
  Box cells = grid.domain();
  cells.begin[axis] = place;
  cells.end[axis] = place + 1;
  std::vector<bool> is_solid(cells.size());
  for (const GridShape& solid : solids)
    solid.for_each_covered(cells, [&](Cell cell, bool) { is_solid[index_in(cells, cell)] = true; });

  CrossSection section;
  for (std::int64_t index = 0; index < cells.size(); ++index) {
    if (is_solid[index]) continue;
    ++section.area;
    for (int across = 0; across < grid.dimension(); ++across) {
      for (const bool upper : {false, true}) {
        if (across == axis) continue;
        Cell next = cells.cell(index);
        const int count = cells.end[across];
        const bool is_at_face =
            next[across] == (upper ? count - 1 : 0) && !grid.is_periodic(across);
        next[across] = (next[across] + (upper ? 1 : count - 1)) % count;
        const bool is_wall =
            is_at_face
                ? std::holds_alternative<NoSlipWall>(problem.boundary(face_of(across, upper)))
                : is_solid[index_in(cells, next)];
        section.perimeter += is_wall ? 1 : 0;
      }
    }
  }
  return section;
}

}  // namespace

double equivalent_width(const Grid& grid, const FlowProblem& problem, int axis) {
  const std::int64_t length = grid.domain().end[axis];
  const std::int64_t sections = std::min(
      length, std::max(fewest_sections, most_cells_sampled / (grid.domain().size() / length)));
  double area = 0;
  double resistance = 0;
  try {
    std::vector<GridShape> solids;
    for (const Obstacle& obstacle : problem.obstacles) {
      if (!obstacle.motion) solids.emplace_back(obstacle.shape, grid);
    }
    for (std::int64_t i = 0; i < sections && !solids.empty(); ++i) {
      const auto place = static_cast<int>((2 * i + 1) * length / (2 * sections));
      const CrossSection section = measure_section(grid, problem, solids, axis, place);
      area += section.area;
      if (section.area > 0)
        resistance += 3 * std::pow(section.perimeter, 2) / std::pow(section.area, 3);
    }
  } catch (const InputError&) {
    return HUGE_VAL;  // the solver's set-up meets it again, and names the obstacle
  }
  if (resistance == 0) return HUGE_VAL;
  return grid.geometry().spacing.x * static_cast<double>(sections) *
         std::sqrt(12 / (area * resistance));
}

}  // namespace cartwright::detail
