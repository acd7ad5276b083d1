#include "linear_walls.hpp"

#include <cartwright/error.hpp>
#include <cartwright/grid/for_each_cell.hpp>
#include <cartwright/grid/reduce.hpp>

#include <fmt/format.h>

#include <cmath>

namespace cartwright::detail {
namespace {

constexpr double rounding = 1e-13;

/// Sets the ghosts of the walls as if the cells there held `value`.
void try_value(const Field<double>& probe, const std::vector<LinearWall>& walls, double value) {
  const FieldView<double> values = probe.view();
  for (const LinearWall& wall : walls) {
    for_each_cell(
        "cartwright::linear::probe", wall.cells,
        KOKKOS_LAMBDA(Cell cell) { values(cell) = value; });
  }
  plan_for(probe.grid(), von_neumann(probe.grid().dimension())).apply_boundaries(probe);
}

/// Returns the largest.
double take_offsets(const Field<double>& probe, const LinearWall& wall) {
  const FieldView<double> values = probe.view();
  return reduce_cells(
      op::max, probe.grid().comm(), wall.cells, KOKKOS_LAMBDA(Cell cell) {
        return std::fabs(wall.offset(wall.index_of(cell)) = values(wall.ghost_of(cell)));
      });
}

void take_leaks(const Field<double>& probe, const LinearWall& wall, double tried) {
  const FieldView<double> values = probe.view();
  for_each_cell(
      "cartwright::linear::probe", wall.cells, KOKKOS_LAMBDA(Cell cell) {
        const std::int64_t i = wall.index_of(cell);
        const double leak = 1 - (values(wall.ghost_of(cell)) - wall.offset(i)) / tried;
        // So that a value on the wall or in the ghosts gives the same matrix, whatever it is.
        const double whole = std::round(leak);
        wall.leak(i) = std::fabs(leak - whole) < rounding ? whole : leak;
      });
}

bool predicts(const Field<double>& probe, const LinearWall& wall, double tried) {
  const FieldView<double> values = probe.view();
  return reduce_cells(
      op::logical_and, probe.grid().comm(), wall.cells, KOKKOS_LAMBDA(Cell cell) {
        const std::int64_t i = wall.index_of(cell);
        const double expected = wall.offset(i) + (1 - wall.leak(i)) * tried;
        const double scale = std::fabs(wall.offset(i)) + (1 + wall.leak(i)) * std::fabs(tried);
        return wall.leak(i) >= 0 &&
               std::fabs(values(wall.ghost_of(cell)) - expected) <= 1e-9 * scale;
      });
}

}  // namespace

std::vector<LinearWall> walls_for(const Grid& grid) {
  std::vector<LinearWall> walls;
  for (const Face face : grid.walls()) {
    const Box cells = grid.owned_along(face);
    const auto list = [&] {
      return Kokkos::View<double*>("cartwright::linear::wall", cells.size());
    };
    walls.push_back({face, cells, list(), list(), list()});
  }
  return walls;
}

void measure_walls(const Field<double>& u, const Field<double>& probe,
                   const std::vector<LinearWall>& walls) {
  copy_walls(probe, u);
  try_value(probe, walls, 0);
  double largest = 1;
  for (const LinearWall& wall : walls) {
    const double offset = take_offsets(probe, wall);
    if (!std::isfinite(offset)) {
      throw InputError(fmt::format("the condition of the field '{}' at {} gives {}", u.name(),
                                   name_of(wall.face), offset));
    }
    largest = std::max(largest, offset);
  }
  const double large = std::ldexp(1.0, std::ilogb(largest) + 1);
  try_value(probe, walls, large);
  for (const LinearWall& wall : walls) take_leaks(probe, wall, large);
  for (const double other : {-0.7 * large, 0.3}) {
    try_value(probe, walls, other);
    for (const LinearWall& wall : walls) {
      if (predicts(probe, wall, other)) continue;
      throw InputError(fmt::format(
          "the elliptic solver cannot take the condition of the field '{}' at {}: it must give "
          "c + s * mirror, with s at most 1, as a value, a gradient or a convection does; "
          "linearize it about the present values",
          u.name(), name_of(wall.face)));
    }
  }
}

}  // namespace cartwright::detail
