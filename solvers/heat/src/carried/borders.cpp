#include "borders.hpp"

#include <cartwright/detail/device_list.hpp>

#include <numeric>

namespace cartwright::detail {
namespace {

void mark_solids(const Field<std::uint8_t>& solids, const HeatState& heat) {
  const Hosts hosts = heat.medium.hosts();
  const Kokkos::View<Substance*> substances = heat.medium.centers().substances;
  const FieldView<std::uint8_t> out = solids.view();
  for_each_cell(
      "cartwright::heat::mark_solids", heat.grid.owned(), KOKKOS_LAMBDA(Cell cell) {
        out(cell) = hosts(cell) > 0 && !substances(hosts(cell)).is_void ? 1 : 0;
      });
  for (const Kokkos::View<Sample*>& parts : std::span(heat.samples.parts).subspan(1)) {
    for_each_item(
        "cartwright::heat::mark_solids", parts,
        KOKKOS_LAMBDA(std::int64_t i) { out(parts(i).cell) = 1; });
  }
  solids.set_boundary(GhostValue{0.0});
  exchange_halo(solids);
}

/// What each cell would be as a BorderCell, but for its surfaces.
struct DescribeCell {
  DeviceList<Passages> passages;
  Box owned;
  Box inner;  // the cells that a face may lead to
  FieldView<std::uint8_t> solids;
  FaceConductance faces;
  CellCapacity capacity;
  double fluid_capacity;
  double bulk[3];
  int dimension;
  unsigned open_faces = 0;    // of the domain, a bit for each
  unsigned heated_faces = 0;  // likewise

  [[nodiscard]] KOKKOS_INLINE_FUNCTION BorderCell operator()(Cell cell) const {
    const Passages ways = passages(index_in(owned, cell));
    BorderCell own{.cell = cell, .is_solid = solids(cell) != 0};
    for (int face = 0; face < 2 * dimension; ++face) {
      const auto bit = static_cast<std::uint8_t>(ways.open & 1U << static_cast<unsigned>(face));
      own.open |= bit;
      if (!inner.contains(own.beyond(face))) {
        own.openings |= bit;
      } else if (!own.has(ways.sealed, face) && !(own.is_solid && solids(own.beyond(face)) != 0)) {
        own.conductances[face] =
            faces(next_to(cell, face / 2, face % 2), face / 2) / fluid_capacity;
      }
    }
    // A cell that the fluid passes through, or a sliver of it, must not shorten the step.
    const double needed =
        (ways.open & Passages::fluid) != 0
            ? 1
            : FluidCells::conducting_rate(own) / (2 * (bulk[0] + bulk[1] + bulk[2]));
    own.capacity = std::fmax(capacity(cell) / fluid_capacity, std::fmin(needed, 1.0));
    return own;
  }

  [[nodiscard]] KOKKOS_INLINE_FUNCTION CellRole role_of(Cell cell, bool has_patches) const {
    constexpr double rounding = 1e-13;
    const BorderCell own = (*this)(cell);
    const bool is_fluid = (passages(index_in(owned, cell)).open & Passages::fluid) != 0;
    bool is_bulk =
        is_fluid && !own.is_solid && !has_patches && std::fabs(own.capacity - 1) < rounding;
    bool is_heated = false;
    for (int face = 0; face < 2 * dimension; ++face) {
      if (inner.contains(own.beyond(face))) {
        is_bulk = is_bulk && own.has(own.open, face) && solids(own.beyond(face)) == 0 &&
                  std::fabs(own.conductances[face] / bulk[face / 2] - 1) < rounding;
      } else {
        is_bulk = is_bulk && !own.has(open_faces, face);
        is_heated = is_heated || own.has(heated_faces, face);
      }
    }
    if (is_bulk) return is_heated ? CellRole::wall : CellRole::bulk;
    const bool takes_part =
        own.is_solid ? is_fluid || FluidCells::conducting_rate(own) > 0 : own.capacity > 0;
    return takes_part ? CellRole::border : CellRole::none;
  }
};

std::vector<BorderCell> sort_cells(const Field<std::uint8_t>& roles, const HeatState& heat,
                                   const DescribeCell& describe, std::vector<WallCell>& walls) {
  const Box owned = heat.grid.owned();
  const Voids* voids = heat.active_voids();
  const bool has_sites = voids != nullptr;
  const FieldView<int> sites = has_sites ? voids->number_sites().view() : FieldView<int>();
  const FieldView<std::uint8_t> out = roles.view();
  const std::vector<CellRole> all = host_values<CellRole>(
      owned, KOKKOS_LAMBDA(Cell cell) {
        const CellRole role = describe.role_of(cell, has_sites && sites(cell) != 0);
        out(cell) = static_cast<std::uint8_t>(role);
        return role;
      });
  std::vector<Cell> found;
  for (std::int64_t i = 0; i < owned.size(); ++i) {
    if (all[i] == CellRole::border) found.push_back(owned.cell(i));
    if (all[i] == CellRole::wall) walls.push_back({owned.cell(i)});
  }
  const Kokkos::View<Cell*> cells = device_list("cartwright::heat::border_cells", found);
  return host_values<BorderCell>(
      indices_of(cells), KOKKOS_LAMBDA(Cell index) { return describe(cells(index.x)); });
}

template <class Listed>
void copy_to_list(const Kokkos::View<Listed*>& cells, const Vector& from, double factor,
                  bool is_drain) {
  const FieldView<double> values = from.view();
  for_each_item(
      "cartwright::heat::border_surfaces", cells, KOKKOS_LAMBDA(std::int64_t i) {
        (is_drain ? cells(i).drain : cells(i).supply) = factor * values(cells(i).cell);
      });
}

}  // namespace

FluidBorders::FluidBorders(const HeatState& heat, const std::map<Face, HeatOpening>& openings,
                           const std::vector<Passages>& passages)
    : heat_(heat),
      fluid_capacity_(heat.medium.arrangement().capacity(0)),
      roles_("roles", heat.grid),
      solids_("solids", heat.grid) {
  const Grid& grid = heat.grid;
  mark_solids(solids_, heat);
  if (heat.medium.coefficients()) exchange_halo(*heat.medium.coefficients());
  DescribeCell describe{device_list("cartwright::heat::passages", passages),
                        grid.owned(),
                        grid.domain(),
                        solids_.view(),
                        heat.medium.faces(),
                        heat.medium.capacity(),
                        fluid_capacity_,
                        {},
                        grid.dimension()};
  for (int axis = 0; axis < grid.dimension(); ++axis) {
    describe.bulk[axis] = heat.medium.conductance()[axis] / fluid_capacity_;
    if (grid.is_periodic(axis))
      describe.inner = describe.inner.with_range(axis, -1, grid.domain().end[axis] + 1);
  }
  for (const auto& entry : openings)
    describe.open_faces |= 1U << static_cast<unsigned>(entry.first);
  for (const auto& [face, wall] : heat.problem.walls)
    describe.heated_faces |= wall.is_insulated() ? 0 : 1U << static_cast<unsigned>(face);
  std::vector<WallCell> walls;
  std::vector<BorderCell> cells = sort_cells(roles_, heat, describe, walls);
  walls_ = device_list("cartwright::heat::walls", walls);
  list_openings(cells, openings);
  cells_ = device_list("cartwright::heat::borders", cells);
}

void FluidBorders::list_openings(std::vector<BorderCell>& cells,
                                 const std::map<Face, HeatOpening>& openings) {
  std::map<Face, std::vector<Mouth>> mouths;
  int count = 0;
  for (int i = 0; i < std::ssize(cells); ++i) {
    BorderCell& own = cells[i];
    own.first_opening = count;
    for (const Face face :
         {Face::x_min, Face::x_max, Face::y_min, Face::y_max, Face::z_min, Face::z_max}) {
      const auto index = static_cast<unsigned>(face);
      if (!BorderCell::has(own.openings, static_cast<int>(face))) continue;
      if (!openings.contains(face)) {
        own.open &= ~(1U << index);
        own.openings &= ~(1U << index);
        continue;
      }
      mouths[face].push_back({i, count++});
      if (openings.at(face).conducts)
        own.conductances[index] = 2 * heat_.medium.conductance()[axis_of(face)] / fluid_capacity_;
    }
  }
  entering_ = Kokkos::View<double*>("cartwright::heat::entering", count);
  for (const auto& [face, opening] : openings) {
    GridExpression temperature(opening.temperature.value_or(heat_.problem.initial_temperature),
                               heat_.grid, face, GridExpression::Values::means);
    openings_.emplace(face, Opening{std::move(temperature), opening.temperature.has_value(),
                                    device_list("cartwright::heat::mouths", mouths[face])});
  }
}

void FluidBorders::take_surfaces(const Vector& scratch, const Vector& zeros) const {
  fill(zeros, 0.0);
  fill(scratch, 0.0);
  for (const Boundary* each : heat_.boundaries) {
    for (int axis = 0; axis < heat_.grid.dimension(); ++axis)
      each->add_conductance(axis, scratch, zeros, heat_.step());
  }
  copy_to_list(cells_, scratch, 1 / fluid_capacity_, /*is_drain=*/true);
  copy_to_list(walls_, scratch, 1 / fluid_capacity_, /*is_drain=*/true);
  heat_.source ? assign(scratch, heat_.source->field()) : fill(scratch, 0.0);
  for (const Boundary* each : heat_.boundaries) each->add_inflow(scratch, zeros, heat_.step());
  copy_to_list(cells_, scratch, 1 / fluid_capacity_, /*is_drain=*/false);
  copy_to_list(walls_, scratch, 1 / fluid_capacity_, /*is_drain=*/false);
}

void FluidBorders::take_openings(Interval span) {
  const Kokkos::View<BorderCell*> cells = cells_;
  const Kokkos::View<double*> entering = entering_;
  for (auto& [face, opening] : openings_) {
    const bool changes = opening.is_given && opening.temperature.expression().depends_on_time();
    if (has_entering_ && !changes) continue;
    if (changes) opening.temperature.set_spans(0, {&span, 1});
    opening.temperature.check_values(0);
    const GridExpression::Kernel temperature = opening.temperature.kernel();
    const Kokkos::View<Mouth*> mouths = opening.mouths;
    for_each_item(
        "cartwright::heat::entering", mouths, KOKKOS_LAMBDA(std::int64_t i) {
          entering(mouths(i).place) = temperature(cells(mouths(i).border).cell);
        });
  }
  has_entering_ = true;
}

Interval FluidBorders::given_temperatures() const {
  const std::vector<double> entering = host_list(entering_);
  Interval own = no_values;
  for (const auto& [face, opening] : openings_) {
    for (const Mouth& each : opening.is_given ? host_list(opening.mouths) : std::vector<Mouth>())
      own = hull(own, {entering[each.place], entering[each.place]});
  }
  const Communicator& comm = heat_.grid.comm();
  return {comm.allreduce(own.low, op::min), comm.allreduce(own.high, op::max)};
}

double FluidBorders::bulk_temperature(Face face, const FluidCells& fluid) const {
  const Kokkos::View<BorderCell*> cells = cells_;
  const Kokkos::View<double*> entering = entering_;
  const Kokkos::View<Mouth*> mouths = openings_.at(face).mouths;
  const auto sums = reduce_cells(
      op::sum, heat_.grid.comm(), indices_of(mouths), KOKKOS_LAMBDA(Cell index) {
        const BorderCell& own = cells(mouths(index.x).border);
        const double inside = fluid.now(own.cell);
        const double out = fluid.outflow(own, static_cast<int>(face));
        const double volume = out > 0 ? out * (1 + fluid.now(own.cell, excess_component)) : out;
        const double carried = out > 0 ? inside : entering(mouths(index.x).place);
        return Kokkos::Array<double, 6>{
            volume, volume * carried, std::fabs(volume), std::fabs(volume) * carried, 1, inside};
      });
  // Where about as much comes back as goes, the net flow says little.
  const int kind = 2 * std::abs(sums[0]) > sums[2] ? 0 : sums[2] > 0 ? 2 : 4;
  return sums[kind + 1] / sums[kind];
}

}  // namespace cartwright::detail
