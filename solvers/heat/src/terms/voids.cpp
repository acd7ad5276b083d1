#include "voids.hpp"

#include <cartwright/solvers/grid_expression.hpp>

#include "site_sums.hpp"

#include <algorithm>
#include <numeric>

namespace cartwright::detail {
namespace {

/// The patches as the sites of a sum: those of one void, or of all.
struct PatchSites {
  VoidCells voids;
  std::int64_t step;
  int surface = -1;

  [[nodiscard]] Box indices() const { return indices_of(voids.links); }
  [[nodiscard]] KOKKOS_INLINE_FUNCTION Cell cell(Cell i) const { return voids.links(i.x).cell; }
  [[nodiscard]] KOKKOS_INLINE_FUNCTION double area(Cell i) const {
    return surface < 0 || voids.links(i.x).surface == surface ? voids.links(i.x).area : 0;
  }
  [[nodiscard]] KOKKOS_INLINE_FUNCTION SurfaceValues values(Cell i) const {
    return voids.values_of(voids.links(i.x), step);
  }
  [[nodiscard]] KOKKOS_INLINE_FUNCTION SurfaceExchange exchange(Cell i, double temperature) const {
    return voids.exchange_of(voids.links(i.x), temperature, step);
  }
};

std::int64_t row_of(Cell cell, const Box& owned) {
  return index_in(owned, {owned.begin.x, cell.y, cell.z}) / owned.extent(0);
}

}  // namespace

Voids::Voids(const Medium& medium, const SurfaceLaw& law)
    : grid_(medium.grid()),
      arrangement_(medium.arrangement()),
      insulated_(medium),
      cells_{{}, {}, {}, law, grid_.geometry().cell_volume()} {
  const std::vector<Patch>& patches = medium.cut_cells().patches;
  std::vector<double> largest(HeatProblem::max_materials);  // of each void's patches
  int count = 0;
  for (int i = 0; i < medium.substances().count(); ++i) {
    const std::optional<ThermalWall>& condition = medium.substances().materials[i].void_surface;
    if (!condition) continue;
    cells_.radiate = cells_.radiate || condition->radiation;
    std::vector<Bounds> places;
    ExactSum area;
    for (const Patch& patch : patches) {
      if (patch.surface != i) continue;
      places.push_back(patch.place);
      area.add(patch.area);
    }
    areas_[i] = grid_.comm().allreduce(area, op::sum).value();
    const Point faces = insulated_.count(i, grid_.comm());
    for (int axis = 0; axis < grid_.dimension(); ++axis) {
      const double of_one = grid_.geometry().cell_volume() / grid_.geometry().spacing[axis];
      areas_[i] += faces[axis] * of_one;
      if (faces[axis] > 0) largest[i] = std::max(largest[i], of_one);
    }
    const VoidValues& own =
        values_.try_emplace(i, *condition, std::move(places), grid_.geometry(), law.zero)
            .first->second;
    first_values_[i] = std::exchange(count, count + static_cast<int>(own.values().size()));
  }
  cells_.all_values = Kokkos::View<SurfaceValues*>("cartwright::heat::void_values", count);
  list_patches(patches, std::move(largest));
  const Interval start{};
  grid_.comm().fail_together([&] {
    for (auto& [material, own] : values_) own.set_spans(0, {&start, 1});
  });
  for (const auto& [material, own] : values_) send_values(material);
}

void Voids::list_patches(const std::vector<Patch>& patches, std::vector<double> largest) {
  const Box owned = grid_.owned();
  first_sites_.resize(owned.size() / owned.extent(0) + 1);
  std::vector<VoidCells::Link> links;
  std::vector<int> starts;
  std::map<int, int> next_values = first_values_;
  links.reserve(patches.size());
  places_.reserve(patches.size());
  for (const Patch& patch : patches)
    largest[patch.surface] = std::max(largest[patch.surface], patch.area);
  grid_.comm().allreduce(largest, largest, op::max);
  for (const Patch& patch : patches) {
    if (sites_.empty() || sites_.back() != patch.cell) {
      sites_.push_back(patch.cell);
      starts.push_back(static_cast<int>(links.size()));
      ++first_sites_[row_of(patch.cell, owned) + 1];
    }
    places_.push_back(patch.place);
    const VoidValues& own = values_.at(patch.surface);
    Triple<float> facing;
    for (int axis = 0; axis < 3; ++axis)
      facing[axis] = static_cast<float>(patch.normal[axis] * patch.normal[axis]);
    int& values = next_values[patch.surface];
    links.push_back(
        {patch.cell, own.depends_on_place() ? values++ : values, patch.area, patch.resistance,
         facing, static_cast<std::int16_t>(patch.surface), static_cast<std::int16_t>(patch.solid),
         static_cast<std::int16_t>(patch.resisting),
         static_cast<std::int8_t>(Bounds{{}, magnitudes(patch.normal)}.longest_axis()),
         static_cast<std::uint8_t>(own.slots() - 1), patch.area >= 0.03 * largest[patch.surface]});
  }
  starts.push_back(static_cast<int>(links.size()));
  std::partial_sum(first_sites_.begin(), first_sites_.end(), first_sites_.begin());
  cells_.links = device_list("cartwright::heat::patches", links);
  cells_.starts = device_list("cartwright::heat::sites", starts);
}

void Voids::send_values(int material) const {
  const std::vector<SurfaceValues>& own = values_.at(material).values();
  copy_to_device(cells_.all_values.data() + first_values_.at(material), own.data(),
                 own.size() * sizeof(SurfaceValues));
}

bool Voids::pass_no_heat() const {
  return std::ranges::all_of(values_, [&](const auto& each) {
    return areas_.at(each.first) == 0 || each.second.formulas().wall.is_insulated();
  });
}

std::pair<int, int> Voids::sites_in(Cell first, int end) const {
  const std::int64_t row = row_of(first, grid_.owned());
  const auto from = [&](int x) {
    const auto found =
        std::ranges::lower_bound(sites_.begin() + first_sites_[row],
                                 sites_.begin() + first_sites_[row + 1], x, {}, &Cell::x);
    return static_cast<int>(found - sites_.begin());
  };
  return {from(first.x), from(end)};
}

Field<int> Voids::number_sites() const {
  std::vector<CellValue<int>> numbers;
  numbers.reserve(sites_.size());
  for (const Cell cell : sites_) numbers.push_back({cell, static_cast<int>(numbers.size()) + 1});
  Field<int> field("sites", grid_);
  set_cells(field, 0, numbers);
  return field;
}

std::vector<Acting> Voids::formulas(Interval span) const {
  std::vector<Acting> all;
  for (const auto& [material, own] : values_) {
    for (const Expression& formula : own.formulas().given)
      all.emplace_back(&formula, Scope::of(grid_.geometry(), span));
  }
  return all;
}

bool Voids::changes() const {
  return std::ranges::any_of(values_,
                             [](const auto& each) { return each.second.formulas().changes(); });
}

bool Voids::conductance_changes() const {
  return std::ranges::any_of(
      values_, [](const auto& each) { return each.second.formulas().conductance_changes(); });
}

int Voids::steps_at_once() const {
  int count = GridExpression::max_steps;
  for (const auto& [material, own] : values_) {
    if (own.formulas().changes()) count = std::min(count, own.slots());
  }
  return count;
}

void Voids::set_spans(std::int64_t first_step, std::span<const Interval> spans) {
  for (auto& [material, own] : values_) {
    if (!own.formulas().changes()) continue;
    grid_.comm().fail_together([&, &own = own] { own.set_spans(first_step, spans); });
    send_values(material);
  }
}

void Voids::add_conductance(int axis, const Field<double>& to, const Field<double>& at,
                            std::int64_t step) const {
  const VoidCells voids = cells_;
  const FieldView<double> sum = to.view();
  const FieldView<double> temperature = at.view();
  for_each_item(
      "cartwright::heat::void_conductance", voids.starts, KOKKOS_LAMBDA(std::int64_t site) {
        for (int i = site > 0 ? voids.starts(site - 1) : 0; i < voids.starts(site); ++i) {
          const VoidCells::Link& link = voids.links(i);
          if (link.facing[axis] == 0) continue;
          const double share =
              link.facing[axis] / (double{link.facing.x} + link.facing.y + link.facing.z);
          sum(link.cell) += share * link.area / voids.cell_volume *
                            voids.exchange_of(link, temperature(link.cell), step).conductance;
        }
      });
}

void Voids::add_inflow(const Field<double>& to, const Field<double>& at, std::int64_t step) const {
  const VoidCells voids = cells_;
  const FieldView<double> sum = to.view();
  const FieldView<double> temperature = at.view();
  for_each_item(
      "cartwright::heat::void_inflow", voids.starts, KOKKOS_LAMBDA(std::int64_t end) {
        if (end == 0) return;
        const auto site = static_cast<int>(end - 1);
        const Cell cell = voids.cell_of(site);
        sum(cell) += voids.exchange_at(site, temperature(cell), step).flux;
      });
}

HeatFlow Voids::heat_flow(const Field<double>& at, const Field<double>* change,
                          std::int64_t step) const {
  return pass_no_heat() ? HeatFlow{} : sums_over(PatchSites{cells_, step}, at, change).flow;
}

double Voids::heat_flow_of(int material, const Field<double>& at, const Field<double>* change,
                           std::int64_t step) const {
  return sums_over(PatchSites{cells_, step, material}, at, change).flow.net;
}

Bounds Voids::place_with(int material, double temperature, const Field<double>& at,
                         std::int64_t step) const {
  const VoidCells voids = cells_;
  const FieldView<double> own = at.view();
  const std::vector<char> has_it = host_values<char>(
      indices_of(voids.links), KOKKOS_LAMBDA(Cell i) {
        const VoidCells::Link& link = voids.links(i.x);
        return static_cast<char>(link.surface == material && link.is_telling &&
                                 voids.on_surface(link, own(link.cell), step) == temperature);
      });
  // The one with the lowest corner, whichever rank has it.
  std::array<double, 6> lowest{};
  lowest.fill(HUGE_VAL);
  const auto consider = [&](const Bounds& place) {
    const auto [min, max] = place;
    lowest = std::min(lowest, {min.x, min.y, min.z, max.x, max.y, max.z});
  };
  for (std::size_t i = 0; i < has_it.size(); ++i) {
    if (has_it[i] != 0) consider(places_[i]);
  }
  for (const auto& [cell, face] : insulated_.with(material, temperature, at))
    consider(arrangement_.bounds_of_face(cell, face));
  bool is_in_the_running = true;
  for (double& each : lowest) {
    const double least = grid_.comm().allreduce(is_in_the_running ? each : HUGE_VAL, op::min);
    is_in_the_running = is_in_the_running && each == least;
    each = least;
  }
  return {{lowest[0], lowest[1], lowest[2]}, {lowest[3], lowest[4], lowest[5]}};
}

double Voids::drain(const Field<double>& at, const Field<double>* change, std::int64_t step) const {
  return pass_no_heat() ? 0 : sums_over(PatchSites{cells_, step}, at, change).drain;
}

Influence Voids::influence(std::int64_t step) const {
  return pass_no_heat() ? Influence{} : influence_of(PatchSites{cells_, step}, grid_.comm());
}

void Voids::widen(const Extremes& extremes, const Field<double>& at, std::int64_t step) const {
  insulated_.widen(extremes, at);
  const VoidCells voids = cells_;
  const FieldView<double> temperature = at.view();
  for_each_item(
      "cartwright::heat::void_extremes", voids.links, KOKKOS_LAMBDA(std::int64_t i) {
        const VoidCells::Link& link = voids.links(i);
        if (!link.is_telling) return;
        const double surface = voids.on_surface(link, temperature(link.cell), step);
        extremes.include(link.surface, surface);
        extremes.include(link.solid, surface);
        // A coat that resists most has about the cell's temperature on its inner side.
        if (link.solid == link.resisting) extremes.include(link.solid, temperature(link.cell));
      });
}

}  // namespace cartwright::detail
