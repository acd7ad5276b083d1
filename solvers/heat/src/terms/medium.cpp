#include "medium.hpp"

#include "materials/cell_lists.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace cartwright::detail {
namespace {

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
    if (wall.sets_a_level()) limits[axis_of(face)] = 1;
  }
  return limits == Point{} ? Point{1, 1, 1} : limits;
}

/// Fills in what MixedConduction reads, as if the material at each center filled its cell. A face
/// on a wall keeps that conductance; the ghost behind it makes up for what is really there.
void fill_whole_cells(const Field<double>& coefficients, const Centers& centers,
                      const Kokkos::View<double*>& contacts) {
  const Grid& grid = coefficients.grid();
  const int dimension = grid.dimension();
  const Point spacing = grid.geometry().spacing;
  const Point scale = inverse_squares(grid.geometry());
  Cell on_wall;
  for (int axis = 0; axis < dimension; ++axis) on_wall[axis] = grid.is_periodic(axis) ? -1 : 0;
  const FieldView<double> out = coefficients.view();
  for_each_cell(
      "cartwright::heat::coefficients", grid.owned(), KOKKOS_LAMBDA(Cell cell) {
        for (int axis = 0; axis < dimension; ++axis) {
          const Cell below = next_to(cell, axis, -1);
          double mean =
              harmonic_mean(centers.conductivity(cell, axis), centers.conductivity(below, axis));
          if (contacts.size() > 0) {
            const double contact =
                contacts(centers(cell) * centers.substances.size() + centers(below));
            mean /= 1 + contact * mean / spacing[axis];
          }
          const bool is_closed =
              cell[axis] != on_wall[axis] && (centers.is_void(cell) || centers.is_void(below));
          out(cell, axis) = is_closed ? 0 : scale[axis] * mean;
        }
        out(cell, dimension) =
            centers.is_void(cell) ? 0 : 1 / centers.substances(centers(cell)).capacity;
      });
  coefficients.set_boundary(KOKKOS_LAMBDA(Ghost<double> ghost) {
    return scale[axis_of(ghost.face)] * centers.conductivity(ghost.cell, axis_of(ghost.face));
  });
}

void write_cut_cells(const Field<double>& coefficients, const CutCells& cut) {
  const int dimension = coefficients.grid().dimension();
  for (int axis = 0; axis < dimension; ++axis) {
    std::vector<CellValue<double>> faces = cut.conductivities[axis];
    for (auto& face : faces) face.value *= inverse_squares(coefficients.grid().geometry())[axis];
    set_cells(coefficients, axis, faces);
  }
  std::vector<CellValue<double>> inverses = cut.capacities;
  for (auto& each : inverses) each.value = each.value > 0 ? 1 / each.value : 0;
  set_cells(coefficients, dimension, inverses);
}

void write_hosts(const Field<std::uint8_t>& hosts, const Centers& centers,
                 std::vector<CellValue<int>> of_cut_cells) {
  const FieldView<std::uint8_t> out = hosts.view();
  for_each_cell(
      "cartwright::heat::hosts", hosts.grid().owned(),
      KOKKOS_LAMBDA(Cell cell) { out(cell) = centers.index(cell); });
  set_cells(hosts, 0, of_cut_cells);
  for (auto& each : of_cut_cells) each.value = 1;
  set_cells(hosts, 1, of_cut_cells);
  exchange_halo(hosts);
}

std::vector<Cell> cells_beside_voids(const Grid& grid, const Centers& centers) {
  const int dimension = grid.dimension();
  const std::vector<char> is_beside = host_values<char>(
      grid.owned(), KOKKOS_LAMBDA(Cell cell) {
        if (centers.is_void(cell)) return char{0};
        bool sees_void = false;
        for (int face = 0; face < 2 * dimension; ++face)
          sees_void = sees_void || centers.is_void(next_to(cell, face / 2, face % 2 * 2 - 1));
        return static_cast<char>(sees_void);
      });
  std::vector<Cell> cells;
  for (std::int64_t i = 0; i < std::ssize(is_beside); ++i) {
    if (is_beside[i] != 0) cells.push_back(grid.owned().cell(i));
  }
  return cells;
}

double count_whole_cells(const Communicator& comm, const Box& box, const Hosts& hosts,
                         int material) {
  return reduce_cells(
      op::sum, comm, box, KOKKOS_LAMBDA(Cell cell) {
        return hosts(cell) == material && !hosts.is_cut(cell) ? 1.0 : 0;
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

/// The stable step in a cell of one solid whose neighbors have the conductivity `around`.
double step_within(const Substance& solid, Point around, const Grid& grid, Point limits) {
  double faces = 0;
  for (int axis = 0; axis < grid.dimension(); ++axis) {
    faces += 2 * limits[axis] * inverse_squares(grid.geometry())[axis] *
             harmonic_mean(solid.conductivity[axis], around[axis]);
  }
  return solid.is_void ? HUGE_VAL : solid.capacity / faces;
}

}  // namespace

std::vector<std::uint8_t> paint(const Communicator& comm, const Box& box,
                                const std::vector<GridShape>& shapes) {
  std::vector<std::uint8_t> painted(box.size());
  for (std::size_t i = 1; i <= shapes.size(); ++i) {
    comm.fail_together([&] {
      shapes[i - 1].for_each_covered(box, [&](Cell cell, bool /*wrapped*/) {
        painted[index_in(box, cell)] = static_cast<std::uint8_t>(i);
      });
    });
  }
  return painted;
}

Medium::Medium(const Grid& grid, const HeatProblem& problem)
    : grid_(grid),
      arrangement_(grid, Substances(problem, grid.geometry())),
      stability_limit_(safe_step(grid, problem, substances())),
      limit_for_choice_(stability_limit_),
      centers_{device_list("cartwright::heat::substances", substances().typical),
               {},
               substances().conductivities.high} {
  for (int axis = 0; axis < grid.dimension(); ++axis)
    conductance_[axis] =
        arrangement_.conductivity(0, axis) * inverse_squares(grid.geometry())[axis];
  if (!is_uniform()) {
    copy_from_host(index(), grid.owned(), paint(grid.comm(), grid.owned(), arrangement_.shapes()));
    exchange_halo(index());
    centers_.index = index().view();
  }
  for (const Face face : grid.walls()) {
    wall_links_.emplace(face, WallLinks{centers_, grid.geometry().spacing[axis_of(face)],
                                        grid.owned_along(face), axis_of(face)});
  }
  if (is_uniform()) {
    find_volumes();
    return;
  }

  const Field<double>& coefficients =
      coefficients_.emplace("coefficients", grid, FieldSpec{.components = grid.dimension() + 1});
  fill_whole_cells(coefficients, centers_,
                   device_list("cartwright::heat::contacts", substances().contacts));
  const Point limits = limiting_axes(grid, problem);
  double wanted = step_limit(coefficients, limiting_walls(problem), limits);

  const bool has_voids = substances().has_voids;
  cut_ = find_cut_cells(arrangement_, grid, problem.initial_temperature,
                        has_voids ? cells_beside_voids(grid, centers_) : std::vector<Cell>());
  write_hosts(hosts_.emplace("hosts", grid, FieldSpec{.components = 2}), centers_, cut_.hosts);
  find_volumes();
  find_parts();
  const bool is_cut = grid.comm().allreduce(cut_.capacities.size(), op::sum) > 0;
  for (int i = 0; i < substances().count() && (is_cut || std::isinf(wanted)); ++i) {
    const Substance& own = substances().typical[i];
    if (has_part_of(i)) wanted = std::min(wanted, step_within(own, own.conductivity, grid, limits));
  }
  stability_limit_ = limit_for_choice_ = wanted;
  if (!is_cut) return;

  write_cut_cells(coefficients, cut_);
  link_walls();
  // Between solids, more rounds would move capacity further than the grid's own error does.
  stability_limit_ = limit_for_choice_ =
      step_limit(coefficients, limiting_walls(problem), limits, wanted, has_voids ? 30 : 6);
  if (!has_voids) return;
  stability_limit_ = std::min(stability_limit_, wanted);
  limit_for_choice_ = std::min(stability_limit_ / 0.9, wanted);
}

// Without voids the limit holds for any condition. With them, a sliver may lie on a wall.
std::vector<LimitingWall> Medium::limiting_walls(const HeatProblem& problem) const {
  std::vector<LimitingWall> walls;
  for (const auto& [face, links] : wall_links_) {
    const auto given = problem.walls.find(face);
    const ThermalWall wall = given == problem.walls.end() ? ThermalWall() : given->second;
    const Scope always = Scope::of(grid_.geometry(), face, {0, HUGE_VAL});
    const bool is_bounded = substances().has_voids && !wall.temperature && !wall.radiation;
    walls.push_back(
        {links, is_bounded ? 1 / std::abs(coefficient_of(wall).range(always).high) : 0});
  }
  return walls;
}

void Medium::forget_links() {
  cut_ = {.initial_temperatures = std::move(cut_.initial_temperatures)};
}

void Medium::find_volumes() {
  std::vector<ExactSum> cells(substances().count());
  for (const Sample& part : cut_.parts) cells[part.material].add(part.share);
  for (int i = 0; i < substances().count(); ++i) {
    volumes_.push_back(arrangement_.is_void(i)
                           ? 0
                           : grid_.geometry().cell_volume() *
                                 (count_whole_cells(grid_.comm(), extent_of(i), hosts(), i) +
                                  grid_.comm().allreduce(cells[i], op::sum).value()));
  }
}

Box Medium::extent_of(int material) const {
  if (material == 0) return grid_.owned();
  return intersection(grid_.owned(), arrangement_.shapes()[material - 1].extent());
}

void Medium::find_parts() {
  const CutCells& cut = cut_;
  for (int axis = 0; axis < grid_.dimension(); ++axis)
    narrowest_gaps_[axis] = grid_.comm().allreduce(cut.narrowest_gaps[axis], op::min);
  has_part_ = materials_at_centers(index(), cut.has_part.size());
  for (std::size_t i = 0; i < has_part_.size(); ++i) has_part_[i] |= cut.has_part[i] ? 1 : 0;
  grid_.comm().allreduce(has_part_, has_part_, op::max);
  if (has_part_of(0) && std::ranges::max(volumes_) == 0) {
    throw InputError(
        "no solid is left in the domain; check the shapes and their units (an STL file in mm needs "
        "a scale of 0.001), and that no later void covers them",
        "HeatProblem::materials");
  }
  if (has_part_of(0) || arrangement_.is_void(0)) return;
  throw InputError(
      "the later materials cover all of the domain, so nothing is left of the first; check their "
      "shapes and units (an STL file in mm needs a scale of 0.001), or make one of them the first",
      material_setting(0));
}

void Medium::link_walls() {
  for (auto& [face, links] : wall_links_) {
    const std::vector<CellValue<WallLink>>& own = cut_.wall_links.at(face);
    if (grid_.comm().allreduce(own.size(), op::sum) > 0) cut_walls_.insert(face);
    if (own.empty()) continue;
    std::vector<WallLink> all(links.cells.size());
    for (const auto& [cell, link] : own) all[links.index(cell)] = link;
    links.of_cut_cells = device_list("cartwright::heat::wall_links", all);
  }
}

void Medium::weigh_initial(const Field<double>& temperature) const {
  set_cells(temperature, 0, cut_.initial_temperatures);
  // Steps copy some cells of a void and add 0 to others, which is the same unless they hold -0.
  if (substances().has_voids)
    sweep(temperature, KOKKOS_LAMBDA(double value) { return value + 0.0; }, pointwise(temperature));
}

Interval Medium::conductivities() const {
  Interval result{HUGE_VAL, 0};
  for (int i = 0; i < std::ssize(has_part_); ++i) {
    if (!has_part_of(i) || arrangement_.is_void(i)) continue;
    for (int axis = 0; axis < grid_.dimension(); ++axis)
      result =
          hull(result, {arrangement_.conductivity(i, axis), arrangement_.conductivity(i, axis)});
  }
  for (const double contact : substances().contacts)
    result.low = std::min(result.low, domain_of(grid_.geometry()).longest_side() / contact);
  return result;
}

double Medium::least_flow(double leak) const {
  if (!substances().has_voids) return 0;
  const Interval all = conductivities();
  return 1e-6 * leak * std::max(substances().expected.width(), 1.0) * all.low / all.high;
}

CellCapacity Medium::capacity() const {
  if (coefficients_) return {0, coefficients_->view(), grid_.dimension()};
  return {arrangement_.capacity(0), {}, 0};
}

FaceConductance Medium::faces() const {
  return {!coefficients_, conductance_,
          coefficients_ ? coefficients_->view() : FieldView<double>()};
}

Hosts Medium::hosts() const { return hosts_ ? Hosts{false, hosts_->view()} : Hosts{}; }

Interval Medium::extremes_of(const Field<double>& a, double factor, const Field<double>& b) const {
  const CellCapacity cells = substances().has_voids ? capacity() : CellCapacity{1, {}, 0};
  using Both = Kokkos::Array<double, 2>;
  const auto both_ways = KOKKOS_LAMBDA(Near<double> x, double y) {
    const double sum = x() + factor * y;
    return cells.has_solid(x.cell()) ? Both{-sum, sum} : Both{-HUGE_VAL, -HUGE_VAL};
  };
  const Both most = reduce(op::max, both_ways, pointwise(a), pointwise(b));
  return {-most[0], most[1]};
}

void Medium::clear_voids(const Field<double>& field) const {
  if (!substances().has_voids) return;
  const CellCapacity cells = capacity();
  sweep(
      field, KOKKOS_LAMBDA(Near<double> x) { return cells.has_solid(x.cell()) ? x() : 0; },
      pointwise(field));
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

const Field<std::uint8_t>& Medium::index() {
  if (!index_) index_.emplace("material", grid_);
  return *index_;
}

double Medium::bytes_per_rank(const Grid& grid, const std::vector<Material>& materials) {
  if (materials.size() <= 1) return 0;
  return 3 * Field<std::uint8_t>::bytes_per_rank(grid) +
         Field<double>::bytes_per_rank(grid, {.components = grid.dimension() + 1});
}

double Medium::safe_step(const Grid& grid, const HeatProblem& problem,
                         const Substances& substances) {
  Point best;
  for (const Substance& each : substances.typical) {
    for (int axis = 0; axis < 3; ++axis) best[axis] = std::max(best[axis], each.conductivity[axis]);
  }
  double step = HUGE_VAL;
  for (const Substance& each : substances.typical)
    step = std::min(step, step_within(each, best, grid, limiting_axes(grid, problem)));
  if (!std::isnormal(step)) {
    throw InputError(fmt::format("cells {:g} m long are out of the range of numbers for these "
                                 "materials; check the units, which are SI",
                                 grid.geometry().spacing.x),
                     "size");
  }
  return step;
}

}  // namespace cartwright::detail
