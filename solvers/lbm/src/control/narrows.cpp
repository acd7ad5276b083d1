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

double slit_width(const Grid& grid, const FlowProblem& problem,
                  const std::vector<GridShape>& solids, int axis) {
  const std::int64_t length = grid.domain().end[axis];
  const std::int64_t sections = std::min(
      length, std::max(fewest_sections, most_cells_sampled / (grid.domain().size() / length)));
  double area = 0;
  double resistance = 0;
  for (std::int64_t i = 0; i < sections; ++i) {
    const auto place = static_cast<int>((2 * i + 1) * length / (2 * sections));
    const CrossSection section = measure_section(grid, problem, solids, axis, place);
    area += section.area;
    if (section.area > 0)
      resistance += 3 * std::pow(section.perimeter, 2) / std::pow(section.area, 3);
  }
  if (resistance == 0) return HUGE_VAL;
  return grid.geometry().spacing.x * static_cast<double>(sections) *
         std::sqrt(12 / (area * resistance));
}

double piston_thickness(const Grid& grid, const FlowProblem& problem,
                        const std::vector<GridShape>& solids, int axis) {
  double thinnest = HUGE_VAL;
  for (const Obstacle& body : problem.obstacles) {
    const auto* towing = body.motion ? std::get_if<Translation>(&*body.motion) : nullptr;
    if (towing == nullptr || towing->velocity[axis] == 0) continue;
    const Box cells = intersection(GridShape(body.shape, grid).extent(), grid.domain());
    if (cells.empty()) continue;
    const int middle = (cells.begin[axis] + cells.end[axis]) / 2;
    const auto face = static_cast<double>(cells.with_range(axis, 0, 1).size());
    // The body may barely reach into the first and the last layer of its extent.
    if (face >= 0.9 * measure_section(grid, problem, solids, axis, middle).area)
      thinnest =
          std::min(thinnest, std::max(1, cells.extent(axis) - 2) * grid.geometry().spacing.x);
  }
  return thinnest;
}

}  // namespace

Narrows find_narrows(const Grid& grid, const FlowProblem& problem, int axis) {
  try {
    std::vector<GridShape> solids;
    for (const Obstacle& obstacle : problem.obstacles) {
      if (!obstacle.motion) solids.emplace_back(obstacle.shape, grid);
    }
    const double thickness = piston_thickness(grid, problem, solids, axis);
    if (solids.empty() && thickness == HUGE_VAL) return {};  // the faces tell enough
    return {slit_width(grid, problem, solids, axis), thickness};
  } catch (const InputError&) {
    return {};  // the solver's set-up meets it again, and names the obstacle
  }
}

}  // namespace cartwright::detail
