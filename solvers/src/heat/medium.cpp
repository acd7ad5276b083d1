#include "medium.hpp"

#include <cartwright/solvers/grid_shape.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace cartwright::detail {
namespace {

void check_materials(const std::vector<Material>& materials) {
  if (materials.empty() || materials.size() > HeatProblem::max_materials) {
    throw InputError(fmt::format("a problem has 1 to {} materials, not {}",
                                 HeatProblem::max_materials, materials.size()),
                     "materials");
  }
  for (std::size_t i = 0; i < materials.size(); ++i) {
    const Material& material = materials[i];
    const std::string setting = fmt::format("materials[{}]", i);
    for (const double value : {material.conductivity, material.density, material.heat_capacity}) {
      if (value >= 1e-100 && value <= 1e100) continue;
      throw InputError(fmt::format("conductivity, density and heat capacity must be positive, from "
                                   "1e-100 to 1e100; one is {}",
                                   value),
                       setting);
    }
    if (material.shape.has_value() == (i > 0)) continue;
    throw InputError(i == 0 ? "the first material fills the domain, so it takes no shape"
                            : "every material after the first needs a shape",
                     setting);
  }
}

/// Two half cells in series.
KOKKOS_INLINE_FUNCTION double harmonic_mean(double a, double b) {
  return a == b ? a : 2 * a * b / (a + b);
}

/// 1 / h^2 along each axis that the grid has.
Point inverse_squares(const Geometry& geometry) {
  Point result;
  for (int axis = 0; axis < geometry.dimension; ++axis) {
    result[axis] = 1 / (geometry.spacing[axis] * geometry.spacing[axis]);
  }
  return result;
}

/// 1 along the axes that limit the step, else 0. Across a single cell with no temperature or
/// convection on its walls, no flow depends on the temperature.
Point limiting_axes(const Grid& grid, const HeatProblem& problem) {
  Point limits;
  for (int axis = 0; axis < grid.dimension(); ++axis)
    limits[axis] = grid.domain().end[axis] > 1 ? 1 : 0;
  for (const auto& [face, wall] : problem.walls) {
    if (!std::holds_alternative<WallFlux>(wall)) limits[axis_of(face)] = 1;
  }
  return limits == Point{} ? Point{1, 1, 1} : limits;
}

/// Shapes live on the host, so the cells are painted there. Collective.
void paint(const Field<std::uint8_t>& index, const std::vector<Material>& materials) {
  const Grid& grid = index.grid();
  const Box owned = grid.owned();
  const Cell first = owned.begin;
  const Kokkos::View<std::uint8_t***, Kokkos::LayoutLeft, MemorySpace> painted(
      "cartwright::heat::painted", owned.extent(0), owned.extent(1), owned.extent(2));
  const auto host = Kokkos::create_mirror_view(painted);
  for (std::size_t i = 1; i < materials.size(); ++i) {
    const GridShape shape(*materials[i].shape, grid);
    grid.comm().fail_together([&] {
      shape.for_each_covered(owned, [&](Cell cell, bool /*wrapped*/) {
        host(cell.x - first.x, cell.y - first.y, cell.z - first.z) = static_cast<std::uint8_t>(i);
      });
    });
  }
  Kokkos::deep_copy(painted, host);
  const FieldView<std::uint8_t> out = index.view();
  for_each_cell(
      "cartwright::heat::paint", owned, KOKKOS_LAMBDA(Cell cell) {
        out(cell) = painted(cell.x - first.x, cell.y - first.y, cell.z - first.z);
      });
}

/// Fills in what MixedConduction reads, ghosts included, and returns the stability limit.
double compute_coefficients(const Field<double>& coefficients, const CellMaterial& material,
                            Point limits) {
  const Grid& grid = coefficients.grid();
  const int dimension = grid.dimension();
  const Point scale = inverse_squares(grid.geometry());
  const FieldView<double> out = coefficients.view();
  for_each_cell(
      "cartwright::heat::coefficients", grid.owned(), KOKKOS_LAMBDA(Cell cell) {
        const CellMaterial::Properties own = material(cell);
        for (int axis = 0; axis < dimension; ++axis) {
          Cell below = cell;
          --below[axis];
          out(cell, axis) =
              scale[axis] * harmonic_mean(own.conductivity, material(below).conductivity);
        }
        out(cell, dimension) = 1 / own.capacity;
      });
  coefficients.set_boundary(KOKKOS_LAMBDA(Ghost<double> ghost) {
    return scale[axis_of(ghost.face)] * material(ghost.cell).conductivity;
  });
  // By Gershgorin's theorem no mode decays faster than twice this rate, whatever the walls.
  const double fastest = reduce(
      op::max,
      KOKKOS_LAMBDA(Near<double> c) {
        double conductance = 0;
        for (int axis = 0; axis < dimension; ++axis)
          conductance += limits[axis] * (c[axis]() + c[axis].along(axis, 1));
        return conductance * c[dimension]();
      },
      coefficients);
  return 1 / fastest;
}

}  // namespace

Medium::Medium(const Grid& grid, const HeatProblem& problem)
    : grid_(grid),
      materials_(problem.materials),
      conductance_(inverse_squares(grid.geometry())),
      stability_limit_(safe_step(grid, problem)) {
  for (int axis = 0; axis < 3; ++axis) conductance_[axis] *= materials_.front().conductivity;
  cell_material_.table =
      decltype(CellMaterial::table)("cartwright::heat::materials", materials_.size());
  const auto table = Kokkos::create_mirror_view(cell_material_.table);
  for (std::size_t i = 0; i < materials_.size(); ++i) {
    table(i) = {materials_[i].conductivity, materials_[i].density * materials_[i].heat_capacity};
  }
  Kokkos::deep_copy(cell_material_.table, table);
  if (is_uniform()) return;

  paint(index(), materials_);
  start_exchange(index()).wait();
  cell_material_.index = index().view();
  coefficients_.emplace("coefficients", grid, FieldSpec{.components = grid.dimension() + 1});
  stability_limit_ =
      compute_coefficients(*coefficients_, cell_material_, limiting_axes(grid, problem));
}

const Field<std::uint8_t>& Medium::index() {
  if (!index_) index_.emplace("material", grid_);
  return *index_;
}

void Medium::write_inner_faces(int axis, const Field<double>& out) const {
  const int first = grid_.is_periodic(axis) && grid_.domain().end[axis] > 1 ? 0 : 1;
  const double uniform = conductance_[axis];
  const bool mixed = coefficients_.has_value();
  const FieldView<double> faces = coefficients_.value_or(out).view();
  fill(
      out, KOKKOS_LAMBDA(Cell cell) {
        return cell[axis] < first ? 0 : mixed ? faces(cell, axis) : uniform;
      });
}

double Medium::bytes_per_rank(const Grid& grid, const std::vector<Material>& materials) {
  if (materials.size() <= 1) return 0;
  return Field<std::uint8_t>::bytes_per_rank(grid) +
         Field<double>::bytes_per_rank(grid, {.components = grid.dimension() + 1});
}

double Medium::safe_step(const Grid& grid, const HeatProblem& problem) {
  const std::vector<Material>& materials = problem.materials;
  check_materials(materials);
  const double best_conductor =
      std::ranges::max(materials, {}, &Material::conductivity).conductivity;
  const Point scale = inverse_squares(grid.geometry());
  const Point limits = limiting_axes(grid, problem);
  const double faces = 2 * (limits.x * scale.x + limits.y * scale.y + limits.z * scale.z);
  double step = HUGE_VAL;
  for (const Material& material : materials) {
    const double conductance = faces * harmonic_mean(material.conductivity, best_conductor);
    step = std::min(step, material.density * material.heat_capacity / conductance);
  }
  if (!std::isnormal(step)) {
    throw InputError(fmt::format("cells {:g} m long are out of the range of numbers for these "
                                 "materials; check the units, which are SI",
                                 grid.geometry().spacing.x),
                     "size");
  }
  return step;
}

}  // namespace cartwright::detail
