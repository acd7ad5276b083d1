#include "enthalpy.hpp"

#include <algorithm>

namespace cartwright::detail {
namespace {

/// As if the material at each center filled its cell. `is_own` tells by material and axis whether a
/// link within it does not follow the potential.
void fill_whole_makeups(const Field<std::uint32_t>& makeups, const Medium& medium,
                        const Kokkos::View<int*>& is_own) {
  const Grid& grid = makeups.grid();
  const int dimension = grid.dimension();
  const Point spacing = grid.geometry().spacing;
  const Centers& centers = medium.centers();
  const FaceConductance faces = medium.faces();
  const FieldView<std::uint32_t> out = makeups.view();
  for_each_cell(
      "cartwright::heat::makeups", grid.owned(), KOKKOS_LAMBDA(Cell cell) {
        for (int axis = 0; axis < dimension; ++axis) {
          const Cell below = next_to(cell, axis, -1);
          const double half = faces(cell, axis) * spacing[axis] * spacing[axis] / 2;
          const double lower = half / centers.conductivity(below, axis);
          const double upper = std::fmin(half / centers.conductivity(cell, axis), 1 - lower);
          out(cell, axis) =
              centers(cell) == centers(below) ? 0 : Makeup(lower, upper, contact_between).bits();
        }
      });
  for (int axis = 0; axis < dimension; ++axis)
    set_cells(makeups, axis, medium.cut_cells().makeups[axis]);

  Cell on_wall;
  for (int axis = 0; axis < dimension; ++axis) on_wall[axis] = grid.is_periodic(axis) ? -1 : 0;
  const Hosts hosts = medium.hosts();
  for_each_cell(
      "cartwright::heat::makeups", grid.owned(), KOKKOS_LAMBDA(Cell cell) {
        for (int axis = 0; axis < dimension; ++axis) {
          if (cell[axis] == on_wall[axis] || faces(cell, axis) == 0) {
            out(cell, axis) = 0;
          } else if (out(cell, axis) == 0 && is_own(3 * hosts(cell) + axis) != 0) {
            out(cell, axis) = Makeup(0, 0, hosts(cell)).bits();
          }
        }
      });
  makeups.set_boundary(GhostValue{0});
  exchange_halo(makeups);
}

/// The cells that have lent or borrowed capacity, or hold several materials.
std::vector<Cell> uneven_cells(const Medium& medium) {
  const Hosts hosts = medium.hosts();
  const CellCapacity capacity = medium.capacity();
  const Kokkos::View<Substance*> substances = medium.centers().substances;
  const Box owned = medium.grid().owned();
  const std::vector<char> is_uneven = host_values<char>(
      owned, KOKKOS_LAMBDA(Cell cell) {
        return static_cast<char>(
            capacity.has_solid(cell) &&
            (hosts.is_cut(cell) || capacity.inverse(cell) != 1 / substances(hosts(cell)).capacity));
      });
  std::vector<Cell> cells;
  for (std::int64_t i = 0; i < owned.size(); ++i) {
    if (is_uneven[i] != 0) cells.push_back(owned.cell(i));
  }
  return cells;
}

struct HostAndCapacity {
  int host;
  double capacity;
};

std::vector<HostAndCapacity> look_up(const std::vector<Cell>& cells, const Medium& medium) {
  const Kokkos::View<Cell*> list = device_list("cartwright::heat::cells", cells);
  const Hosts hosts = medium.hosts();
  const CellCapacity capacity = medium.capacity();
  return host_values<HostAndCapacity>(
      indices_of(cells),
      KOKKOS_LAMBDA(Cell i) { return HostAndCapacity{hosts(list(i.x)), capacity(list(i.x))}; });
}

void write_potential(const Field<double>& out, const Field<double>& at, const CellLaws& cells) {
  const FieldView<double> to = out.view();
  const FieldView<double> temperature = at.view();
  for_each_cell(
      "cartwright::heat::potential", at.grid().owned(), KOKKOS_LAMBDA(Cell cell) {
        to(cell) = cells.capacity.has_solid(cell)
                       ? cells.laws.potential(cells.hosts(cell), temperature(cell))
                       : temperature(cell);
      });
}

}  // namespace

Enthalpy::Enthalpy(const Medium& medium)
    : laws_(medium.substances(), medium.grid().dimension()),
      content_("enthalpy", medium.grid()),
      potential_("potential", medium.grid()),
      cells_{laws_.tables(), medium.hosts(), medium.capacity(), {}, {}, false, {}},
      conduction_{medium.grid().dimension(), medium.faces(), cells_.laws, cells_.hosts, false, {}} {
  blend(medium);
  const Substances& substances = medium.substances();
  std::vector<int> is_own(std::size_t{3} * substances.count());
  for (int i = 0; i < std::ssize(is_own); ++i)
    is_own[i] = i % 3 < conduction_.dimension && !laws_.is_proportional(i / 3, i % 3) ? 1 : 0;
  const auto solids = std::ranges::count(substances.typical, false, &Substance::is_void);
  if (!substances.conduction_varies || (solids == 1 && std::ranges::max(is_own) == 0)) return;
  fill_whole_makeups(
      makeups_.emplace("makeups", medium.grid(), FieldSpec{.components = conduction_.dimension}),
      medium, device_list("cartwright::heat::makeups", is_own));
  conduction_.has_makeups = true;
  conduction_.makeups = makeups_->view();
}

double Enthalpy::bytes_per_rank(const Grid& grid, int materials) {
  return 2 * Field<double>::bytes_per_rank(grid) +
         (materials > 1 ? Field<int>::bytes_per_rank(grid, {.components = grid.dimension() + 2})
                        : 0);
}

// Capacity that a cell has borrowed is sensible: the latent heat stays where it is.
void Enthalpy::blend(const Medium& medium) {
  const Substances& substances = medium.substances();
  std::vector<Ingredient> ingredients;
  std::vector<int> starts;
  for (int i = 0; i < substances.count(); ++i) {
    starts.push_back(i);
    ingredients.push_back({i, 1, 1, 1});
  }
  const std::vector<Cell> cells = medium.is_uniform() ? std::vector<Cell>() : uneven_cells(medium);
  const std::vector<HostAndCapacity> found = look_up(cells, medium);
  std::vector<CellValue<int>> indices;
  auto part = medium.cut_cells().parts.begin();
  for (std::size_t i = 0; i < cells.size(); ++i) {
    std::vector<Ingredient> own;
    for (; part != medium.cut_cells().parts.end() && part->cell == cells[i]; ++part)
      own.push_back({part->material, 0, 0, part->share});
    if (own.empty()) own.push_back({found[i].host, 0, 0, 1});
    if (own.size() == 1 && !substances.materials[found[i].host].melting) continue;
    double capacity = 0;
    for (const Ingredient& each : own)
      capacity += each.volume * substances.typical[each.material].capacity;
    indices.push_back({cells[i], static_cast<int>(starts.size())});
    starts.push_back(static_cast<int>(ingredients.size()));
    for (const Ingredient& each : own) {
      const double stores = each.volume * substances.typical[each.material].capacity;
      ingredients.push_back(
          {each.material, stores / capacity, stores / found[i].capacity, each.volume});
    }
  }
  starts.push_back(static_cast<int>(ingredients.size()));
  cells_.ingredients = device_list("cartwright::heat::ingredients", ingredients);
  cells_.starts = device_list("cartwright::heat::ingredients", starts);
  cells_.has_blends = medium.grid().comm().allreduce(indices.size(), op::sum) > 0;
  if (!cells_.has_blends) return;
  set_cells(blends_.emplace("blends", medium.grid()), 0, indices);
  cells_.blends = blends_->view();
}

void Enthalpy::write_content(const Field<double>& out, const Field<double>& at) const {
  const CellLaws cells = cells_;
  const FieldView<double> to = out.view();
  const FieldView<double> temperature = at.view();
  for_each_cell(
      "cartwright::heat::content", out.grid().owned(),
      KOKKOS_LAMBDA(Cell cell) { to(cell) = cells.content(cell, temperature(cell)); });
}

void Enthalpy::write_temperature(const Field<double>& out, const Field<double>& a, double factor,
                                 const Field<double>& b) const {
  const CellLaws cells = cells_;
  const FieldView<double> to = out.view();
  const FieldView<double> start = a.view();
  const FieldView<double> change = b.view();
  for_each_cell(
      "cartwright::heat::temperature", out.grid().owned(), KOKKOS_LAMBDA(Cell cell) {
        const double content = start(cell) + factor * change(cell);
        to(cell) = cells.capacity.has_solid(cell)
                       ? cells.temperature(cell, cells.potential(cell, content))
                       : content;
      });
}

void Enthalpy::write_uptake(const Field<double>& out, const Field<double>& a,
                            const Field<double>& b) const {
  const CellLaws cells = cells_;
  const FieldView<double> to = out.view();
  const FieldView<double> start = a.view();
  const FieldView<double> change = b.view();
  for_each_cell(
      "cartwright::heat::uptake", out.grid().owned(), KOKKOS_LAMBDA(Cell cell) {
        to(cell) = cells.capacity.has_solid(cell)
                       ? cells.uptake(cell, start(cell) + change(cell)).whole
                       : 0;
      });
}

void Enthalpy::add_inflow(const Field<double>& to, const Field<double>& at) const {
  write_potential(potential_, at, cells_);
  potential_.set_boundary(Mirror{});
  exchange_halo(potential_);
  const Conduction conduction = conduction_;
  const FieldView<double> sum = to.view();
  const FieldView<double> potential = potential_.view();
  for_each_cell(
      "cartwright::heat::inflow", to.grid().owned(), KOKKOS_LAMBDA(Cell cell) {
        // Face by face, so that what one cell gains, the next loses to the last bit.
        for (int axis = 0; axis < conduction.dimension; ++axis) {
          const Cell upper = next_to(cell, axis, 1);
          sum(cell) +=
              conduction.flow(upper, axis, potential(cell), potential(upper)) -
              conduction.flow(cell, axis, potential(next_to(cell, axis, -1)), potential(cell));
        }
      });
}

}  // namespace cartwright::detail
