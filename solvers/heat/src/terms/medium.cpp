#include "medium.hpp"

#include "materials/cell_lists.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace cartwright::detail {
namespace {

bool lacks_capacity(const Material& material) { return capacity_of(material) == 0; }

std::vector<Material> checked_and_completed(std::vector<Material> materials) {
  if (materials.empty() || materials.size() > HeatProblem::max_materials) {
    throw InputError(fmt::format("a problem has 1 to {} materials, not {}",
                                 HeatProblem::max_materials, materials.size()),
                     "HeatProblem::materials");
  }
  for (std::size_t i = 0; i < materials.size(); ++i) {
    const Material& material = materials[i];
    for (const double value : {material.conductivity, material.density == 0 ? 1 : material.density,
                               material.heat_capacity == 0 ? 1 : material.heat_capacity}) {
      if (value >= 1e-100 && value <= 1e100) continue;
      throw InputError(fmt::format("conductivity, density and heat capacity must be positive, from "
                                   "1e-100 to 1e100; one is {}",
                                   value),
                       material_setting(i));
    }
    if (material.shape.has_value() == (i > 0)) continue;
    throw InputError(i == 0 ? "the first material fills the domain, so it takes no shape"
                            : "every material after the first needs a shape",
                     material_setting(i));
  }
  if (std::ranges::none_of(materials, lacks_capacity)) return materials;
  for (Material& material : materials) material.density = material.heat_capacity = 1;
  return materials;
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
void paint(const Field<std::uint8_t>& index, const std::vector<GridShape>& shapes) {
  const Box owned = index.grid().owned();
  std::vector<std::uint8_t> painted(owned.size());
  for (std::size_t i = 1; i <= shapes.size(); ++i) {
    index.grid().comm().fail_together([&] {
      shapes[i - 1].for_each_covered(owned, [&](Cell cell, bool /*wrapped*/) {
        painted[index_in(owned, cell)] = static_cast<std::uint8_t>(i);
      });
    });
  }
  copy_from_host(index, owned, painted);
}

template <class Property>
Kokkos::View<double*> table_of(const std::vector<Material>& materials, const Property& property) {
  std::vector<double> values(materials.size());
  std::ranges::transform(materials, values.begin(), property);
  return device_list("cartwright::heat::properties", values);
}

/// Writes `factor` times each value, or its inverse, to its cell.
void set_cells(const Field<double>& field, int component,
               const std::vector<CellValue<double>>& values, double factor, bool inverts = false) {
  const Kokkos::View<CellValue<double>*> list =
      device_list("cartwright::heat::cell_values", values);
  const FieldView<double> out = field.view();
  Kokkos::parallel_for(
      "cartwright::heat::set_cells", values.size(), KOKKOS_LAMBDA(std::size_t i) {
        out(list(i).cell, component) = inverts ? 1 / list(i).value : factor * list(i).value;
      });
}

/// Fills in what MixedConduction reads, as if the material at each center filled its cell. A face
/// on a wall keeps that conductance; the ghost behind it makes up for what is really there.
void fill_whole_cells(const Field<double>& coefficients, const CenterConductivity& conductivity,
                      const Kokkos::View<double*>& capacities) {
  const Grid& grid = coefficients.grid();
  const int dimension = grid.dimension();
  const Point scale = inverse_squares(grid.geometry());
  const FieldView<double> out = coefficients.view();
  for_each_cell(
      "cartwright::heat::coefficients", grid.owned(), KOKKOS_LAMBDA(Cell cell) {
        for (int axis = 0; axis < dimension; ++axis) {
          Cell below = cell;
          --below[axis];
          out(cell, axis) = scale[axis] * harmonic_mean(conductivity(cell), conductivity(below));
        }
        out(cell, dimension) = 1 / capacities(conductivity.index(cell));
      });
  coefficients.set_boundary(KOKKOS_LAMBDA(Ghost<double> ghost) {
    return scale[axis_of(ghost.face)] * conductivity(ghost.cell);
  });
}

/// By material, whether it is at one of this rank's centers.
std::vector<int> materials_at_centers(const Field<std::uint8_t>& index, std::size_t count) {
  const Kokkos::View<int*> found("cartwright::heat::found", count);
  const FieldView<std::uint8_t> material = index.view();
  for_each_cell(
      "cartwright::heat::found", index.grid().owned(), KOKKOS_LAMBDA(Cell cell) {
        if (found(material(cell)) == 0) Kokkos::atomic_exchange(&found(material(cell)), 1);
      });
  return host_list(found);
}

/// The stable step in a cell of one material whose neighbors have the conductivity `around`.
double step_within(const Material& material, double around, const Grid& grid, Point limits) {
  const double faces = 2 * dot(limits, inverse_squares(grid.geometry()));
  return capacity_of(material) / (faces * harmonic_mean(material.conductivity, around));
}

}  // namespace

std::string material_setting(std::size_t index) {
  return fmt::format("HeatProblem::materials[{}]", index);
}

Medium::Medium(const Grid& grid, const HeatProblem& problem)
    : grid_(grid),
      arrangement_(grid, checked_and_completed(problem.materials)),
      conductance_(arrangement_.conductivity(0) * inverse_squares(grid.geometry())),
      stability_limit_(safe_step(grid, problem)) {
  const std::vector<Material>& materials = arrangement_.materials();
  CenterConductivity conductivity{table_of(materials, &Material::conductivity), {}};
  if (!is_uniform()) {
    paint(index(), arrangement_.shapes());
    exchange_halo(index());
    conductivity.index = index().view();
  }
  for (const Face face : grid.walls()) {
    wall_links_.emplace(face, WallLinks{conductivity, grid.geometry().spacing[axis_of(face)],
                                        grid.owned_along(face), axis_of(face)});
  }
  if (is_uniform()) return;

  const int dimension = grid.dimension();
  const Field<double>& coefficients =
      coefficients_.emplace("coefficients", grid, FieldSpec{.components = dimension + 1});
  fill_whole_cells(coefficients, conductivity, table_of(materials, capacity_of));
  const Point limits = limiting_axes(grid, problem);
  stability_limit_ = step_limit(coefficients, wall_links_, limits);

  CutCells cut = find_cut_cells(arrangement_, grid, problem.initial_temperature);
  find_parts(cut);
  if (grid.comm().allreduce(cut.capacities.size(), op::sum) == 0) return;
  for (int axis = 0; axis < dimension; ++axis)
    set_cells(coefficients, axis, cut.conductivities[axis], inverse_squares(grid.geometry())[axis]);
  set_cells(coefficients, dimension, cut.capacities, 1, /*inverts=*/true);
  link_walls(cut);
  initial_temperatures_ = std::move(cut.initial_temperatures);

  double wanted = stability_limit_;
  for (std::size_t i = 0; i < materials.size(); ++i) {
    if (has_part_of(i))
      wanted = std::min(wanted, step_within(materials[i], materials[i].conductivity, grid, limits));
  }
  stability_limit_ = step_limit(coefficients, wall_links_, limits, wanted);
}

void Medium::find_parts(const CutCells& cut) {
  for (int axis = 0; axis < grid_.dimension(); ++axis)
    narrowest_gaps_[axis] = grid_.comm().allreduce(cut.narrowest_gaps[axis], op::min);
  has_part_ = materials_at_centers(index(), cut.has_part.size());
  for (std::size_t i = 0; i < has_part_.size(); ++i) has_part_[i] |= cut.has_part[i] ? 1 : 0;
  grid_.comm().allreduce(has_part_, has_part_, op::max);
  if (has_part_of(0)) return;
  throw InputError(
      "the later materials cover all of the domain, so nothing is left of the first; check their "
      "shapes and units (an STL file in mm needs a scale of 0.001), or make one of them the first",
      material_setting(0));
}

void Medium::link_walls(const CutCells& cut) {
  for (auto& [face, links] : wall_links_) {
    const std::vector<CellValue<WallLink>>& own = cut.wall_links.at(face);
    if (grid_.comm().allreduce(own.size(), op::sum) > 0) cut_walls_.insert(face);
    if (own.empty()) continue;
    std::vector<WallLink> all(links.cells.size());
    for (const auto& [cell, link] : own) all[links.index(cell)] = link;
    links.of_cut_cells = device_list("cartwright::heat::wall_links", all);
  }
}

void Medium::weigh_initial(const Field<double>& temperature) const {
  set_cells(temperature, 0, initial_temperatures_, 1);
}

Interval Medium::conductivities() const {
  Interval result{HUGE_VAL, 0};
  for (int i = 0; i < std::ssize(has_part_); ++i) {
    const double own = arrangement_.conductivity(i);
    if (has_part_of(i)) result = hull(result, {own, own});
  }
  return result;
}

CellCapacity Medium::capacity() const {
  if (coefficients_) return {0, coefficients_->view(), grid_.dimension()};
  return {capacity_of(arrangement_.materials().front()), {}, 0};
}

Interval extremes_of(const Field<double>& a, double factor, const Field<double>& b) {
  const auto sum = KOKKOS_LAMBDA(double x, double y) { return x + factor * y; };
  return {reduce(op::min, sum, pointwise(a), pointwise(b)),
          reduce(op::max, sum, pointwise(a), pointwise(b))};
}

double Medium::heat_in(const Field<double>& temperature) const {
  const CellCapacity per_volume = capacity();
  return grid_.geometry().cell_volume() *
         reduce(
             op::sum, KOKKOS_LAMBDA(Near<double> x) { return per_volume(x.cell()) * x(); },
             pointwise(temperature));
}

double Medium::total_capacity() const {
  return grid_.geometry().cell_volume() *
         reduce_cells(op::sum, grid_.comm(), grid_.owned(), capacity());
}

void Medium::require_capacities(const std::vector<Material>& materials, std::string_view reason) {
  const auto lacking = std::ranges::find_if(materials, lacks_capacity);
  if (lacking == materials.end()) return;
  throw InputError(fmt::format("give it a density and a heat_capacity: {}", reason),
                   material_setting(lacking - materials.begin()));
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
  const std::vector<Material> materials = checked_and_completed(problem.materials);
  const double best_conductor =
      std::ranges::max(materials, {}, &Material::conductivity).conductivity;
  double step = HUGE_VAL;
  for (const Material& material : materials)
    step =
        std::min(step, step_within(material, best_conductor, grid, limiting_axes(grid, problem)));
  if (!std::isnormal(step)) {
    throw InputError(fmt::format("cells {:g} m long are out of the range of numbers for these "
                                 "materials; check the units, which are SI",
                                 grid.geometry().spacing.x),
                     "size");
  }
  return step;
}

}  // namespace cartwright::detail
