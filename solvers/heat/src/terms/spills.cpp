#include "spills.hpp"

#include <cartwright/solvers/cells.hpp>

#include "materials/cell_lists.hpp"

namespace cartwright::detail {
namespace {

constexpr int own_share = 6;

/// What leaves a cell, by face: a share of its source, or at a wall the drop.
using Losses = std::optional<SourceDrops>;

/// What lies beyond a slanted contact heats a cell on its own side.
Losses losses_over_contacts(Cell cell, const Heating& heating, const Arrangement& arrangement,
                            const Grid& grid) {
  KnownCells contents([&](Cell each) { return arrangement.analyze(each); });
  double solid = 0;
  SourceDrops losses{};
  for (const Part& part : contents(cell).parts) {
    if (arrangement.is_void(part.material) ||
        heating.material.value_or(part.material) != part.material)
      continue;
    solid += part.share;
    if (const std::optional<Face> home = home_of(part, cell, std::ref(contents), arrangement, grid))
      losses[static_cast<int>(*home)] += part.share;
  }
  if (losses == SourceDrops{}) return std::nullopt;
  for (double& loss : losses) loss /= solid;
  return losses;
}

Losses losses_of(Cell cell, const Heating& heating, std::optional<double> arrival,
                 const Arrangement& arrangement, const Grid& grid) {
  const Bounds box = arrangement.bounds_of_cells(box_of(cell));
  if (heating.formula.range({box.min, box.max, {0, HUGE_VAL}}) == Interval{}) return std::nullopt;
  if (!arrangement.substances().contacts.empty()) {
    if (const Losses losses = losses_over_contacts(cell, heating, arrangement, grid)) return losses;
  }
  if (!arrangement.may_have_layers(cell)) return std::nullopt;
  const MixedCell content = arrangement.analyze(cell);
  SourceDrops losses = drops_of(heating, content, arrival);
  if (losses == SourceDrops{}) return std::nullopt;
  for (int index = 0; index < own_share; ++index) {
    const auto face = static_cast<Face>(index);
    const int axis = axis_of(face);
    if (losses[index] == 0) continue;
    const std::optional<Cell> other = neighbor_of(cell, axis, is_upper(face) ? 1 : -1, grid);
    if (!other) continue;
    const MixedCell beyond = arrangement.analyze(*other);
    losses[index] *= link_between(arrangement, axis, is_upper(face) ? content : beyond,
                                  is_upper(face) ? beyond : content)
                         .conductivity /
                     std::pow(grid.geometry().spacing[axis], 2);
  }
  return losses;
}

void gather_gains(const Kokkos::View<double*>& gains,
                  const Kokkos::View<CellValue<Spills::Shares>*>& shares,
                  const FieldView<double>& means) {
  for_each_item(
      "cartwright::heat::spill", shares, KOKKOS_LAMBDA(std::int64_t i) {
        const CellValue<Spills::Shares>& own = shares(i);
        gains(i) = own.value[int{own_share}] * means(own.cell);
        for (int face = 0; face < own_share; ++face) {
          Cell other = own.cell;
          other[face / 2] += face % 2 == 0 ? -1 : 1;
          if (own.value[face] != 0) gains(i) += own.value[face] * means(other);
        }
      });
}

void add_gains(const FieldView<double>& to, const Kokkos::View<CellValue<Spills::Shares>*>& shares,
               const Kokkos::View<double*>& gains) {
  for_each_item(
      "cartwright::heat::spilled", shares,
      KOKKOS_LAMBDA(std::int64_t i) { to(shares(i).cell) += gains(i); });
}

void add_drops(const Kokkos::View<double*>& to, const WallLinks& links,
               const Kokkos::View<CellValue<double>*>& per_source, const FieldView<double>& means) {
  for_each_item(
      "cartwright::heat::drops", per_source, KOKKOS_LAMBDA(std::int64_t i) {
        to(links.index(per_source(i).cell)) += per_source(i).value * means(per_source(i).cell);
      });
}

}  // namespace

Spills::Spills(const Heating& heating, const Medium& medium, Drops& drops) {
  if (medium.is_uniform()) return;
  const Grid& grid = medium.grid();
  std::vector<Cell> cells = cells_near_surfaces(medium.arrangement(), grid, {-1, 1});
  if (heating.material > 0) {
    const Box extent = medium.arrangement().shapes()[heating.material.value_or(1) - 1].extent();
    std::erase_if(cells, [&](Cell cell) { return !extent.contains(cell); });
  }
  const std::vector<Expression> summands =
      heating.formula.summands_by_course(Scope::of(grid.geometry(), {0, HUGE_VAL}));
  for (const Expression& summand : summands) {
    std::optional<Heater> heater = heater_of({summand, heating.material}, cells, medium, drops);
    if (!heater) continue;
    if (summands.size() > 1)
      heater->means.emplace(summand, grid, std::nullopt, GridExpression::Values::means);
    heaters_.push_back(std::move(*heater));
  }
}

std::optional<Spills::Heater> Spills::heater_of(const Heating& heating,
                                                const std::vector<Cell>& cells,
                                                const Medium& medium, Drops& drops) {
  const Grid& grid = medium.grid();
  const std::optional<double> arrival = arrival_of(heating.formula, grid.geometry());
  const std::vector<Losses> losses = on_host_threads(cells, [&](Cell cell) {
    return losses_of(cell, heating, arrival, medium.arrangement(), grid);
  });
  if (!grid.comm().allreduce(std::ranges::any_of(losses, &Losses::has_value), op::logical_or))
    return std::nullopt;

  std::map<Cell, Shares, decltype(&comes_before)> shares(&comes_before);
  const auto add = [&](Cell cell, int index, double share) {
    if (grid.owned().contains(cell)) shares[cell][index] += share;
  };
  std::map<Face, std::vector<CellValue<double>>> into_walls;
  for (std::size_t i = 0; i < cells.size(); ++i) {
    const SourceDrops own = losses[i].value_or(SourceDrops{});
    for (int index = 0; index < own_share; ++index) {
      const auto face = static_cast<Face>(index);
      if (own[index] == 0) continue;
      if (const auto other = neighbor_of(cells[i], axis_of(face), is_upper(face) ? 1 : -1, grid)) {
        add(cells[i], own_share, -own[index]);
        add(*other, static_cast<int>(face_of(axis_of(face), !is_upper(face))), own[index]);
      } else if (grid.owned().contains(cells[i])) {
        into_walls[face].push_back({cells[i], own[index]});
      }
    }
  }

  std::vector<CellValue<Shares>> list;
  list.reserve(shares.size());
  for (const auto& [cell, own] : shares) list.push_back({cell, own});
  Heater heater{{},
                device_list("cartwright::heat::shares", list),
                Kokkos::View<double*>("cartwright::heat::gains", list.size()),
                {}};
  for (const Face face : grid.walls()) {
    if (grid.comm().allreduce(into_walls[face].size(), op::sum) == 0) continue;
    const WallLinks& links = medium.links_to(face);
    heater.walls.push_back(
        {links, device_list("cartwright::heat::into_wall", into_walls[face]),
         drops.try_emplace(face, "cartwright::heat::drops", links.cells.size()).first->second});
  }
  return heater;
}

void Spills::find_gains(const Heater& heater, const Field<double>& field) {
  exchange_halo(field);
  gather_gains(heater.gains, heater.shares, field.view());
  for (const IntoWall& wall : heater.walls)
    add_drops(wall.drops, wall.links, wall.per_source, field.view());
}

void Spills::fill(const Field<double>& field, GridExpression& source, Interval span,
                  const std::function<void()>& confine) {
  const auto fill_means = [&](GridExpression& formula) {
    formula.set_spans(0, {&span, 1});
    formula.write(field);
    confine();
  };
  for (Heater& heater : heaters_) {
    if (!heater.means) continue;
    fill_means(*heater.means);
    find_gains(heater, field);
  }
  fill_means(source);
  for (const Heater& heater : heaters_) {
    if (!heater.means) find_gains(heater, field);
    add_gains(field.view(), heater.shares, heater.gains);
  }
}

}  // namespace cartwright::detail
