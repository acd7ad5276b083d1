// What a user reads off a solved problem: flows, the materials' states, and the balance.

#include <cartwright/solvers/heat.hpp>

#include "guarded_steps.hpp"
#include "implicit.hpp"

#include <algorithm>
#include <numeric>

namespace cartwright {
namespace detail {
namespace {

KOKKOS_INLINE_FUNCTION double temperature_of(const Sample& sample, const FieldView<double>& at) {
  const double own = at(sample.cell);
  if (sample.way == 0) return own;
  return own + sample.way * (at(next_to(sample.cell, axis_of(sample.toward),
                                        is_upper(sample.toward) ? 1 : -1)) -
                             own);
}

void widen_by_samples(const Extremes& extremes, const Kokkos::View<Sample*>& samples, int materials,
                      const Vector& at) {
  const FieldView<double> temperature = at.view();
  for_each_item(
      "cartwright::heat::extremes", samples, KOKKOS_LAMBDA(std::int64_t i) {
        extremes.include(samples(i).material + (samples(i).is_sure ? 0 : materials),
                         temperature_of(samples(i), temperature));
      });
}

/// Where two whole cells of different solids meet, each has a temperature on the face.
void widen_by_cells(const Extremes& extremes, const Medium& medium, const Vector& at,
                    bool on_faces) {
  const int axes = on_faces ? medium.grid().dimension() : 0;
  const Point spacing = medium.grid().geometry().spacing;
  const Hosts hosts = medium.hosts();
  const FaceConductance faces = medium.faces();
  const Kokkos::View<Substance*> substances = medium.centers().substances;
  const FieldView<double> temperature = at.view();
  for_each_cell(
      "cartwright::heat::extremes", medium.grid().owned(), KOKKOS_LAMBDA(Cell cell) {
        const int host = hosts(cell);
        if (substances(host).is_void) return;
        const double own = temperature(cell);
        // A node may have been shifted into another layer.
        if (!hosts.is_cut(cell) || axes == 0) extremes.include(host, own);
        for (int axis = 0; axis < axes; ++axis) {
          const Cell below = next_to(cell, axis, -1);
          if (hosts(below) == host || hosts.is_cut(cell) || hosts.is_cut(below) ||
              faces(cell, axis) == 0)
            continue;
          const double drop =
              faces(cell, axis) * spacing[axis] * spacing[axis] / 2 * (own - temperature(below));
          extremes.include(host, own - drop / substances(host).conductivity[axis]);
          extremes.include(hosts(below),
                           temperature(below) + drop / substances(hosts(below)).conductivity[axis]);
        }
      });
}

double mean_temperature_of(int material, const HeatState& state) {
  const Hosts hosts = state.medium.hosts();
  const FieldView<double> temperature = state.temperature.view();
  const Kokkos::View<Sample*> parts = state.samples.parts[material];
  const auto in_whole_cell = KOKKOS_LAMBDA(Cell cell) {
    return hosts(cell) == material && !hosts.is_cut(cell) ? temperature(cell) : 0;
  };
  const auto in_part = KOKKOS_LAMBDA(Cell i) {
    return parts(i.x).share * temperature_of(parts(i.x), temperature);
  };
  const Communicator& comm = state.grid.comm();
  const double sum =
      state.medium.is_uniform()
          ? reduce(op::sum, state.temperature)
          : reduce_cells(op::sum, comm, state.medium.extent_of(material), in_whole_cell) +
                reduce_cells(op::sum, comm, indices_of(parts), in_part);
  return sum * state.grid.geometry().cell_volume() / state.medium.volume_of(material);
}

double molten_volume_of(int material, const HeatState& state) {
  const std::optional<Melting>& melting = state.problem.materials[material].melting;
  if (!melting || !state.enthalpy) return 0;
  const CellLaws cells = state.enthalpy->cells();
  const FieldView<double> content = state.content().view();
  const FieldView<double> temperature = state.temperature.view();
  const double solid_below = melting->from - 1e-6 * std::max(std::abs(melting->from), 1.0);
  const auto molten = KOKKOS_LAMBDA(Cell cell) {
    return temperature(cell) < solid_below ? 0 : cells.molten(cell, content(cell), material);
  };
  return state.grid.geometry().cell_volume() *
         reduce_cells(op::sum, state.grid.comm(), state.medium.extent_of(material), molten);
}

/// What a cell conducts from its neighbors and ghosts, W/m^3, with its sign and without.
template <class Linear>
struct Conducted {
  Linear conduction;

  template <class... Coefficients>
  CARTWRIGHT_FLATTENED KOKKOS_FUNCTION Kokkos::Array<double, 2> operator()(
      Near<double> u, Coefficients... c) const {
    const double inflow = conduction.inflow(u, c...);
    const double gain = conduction.inverse_capacity(c...) > 0 ? inflow : 0;
    return {gain, std::fabs(gain)};
  }
};

Kokkos::Array<double, 2> conducted_between_solids(const Enthalpy& enthalpy) {
  exchange_halo(enthalpy.potential());
  const Conduction& conduction = enthalpy.conduction();
  const CellCapacity capacity = enthalpy.cells().capacity;
  const FieldView<double> potential = enthalpy.potential().view();
  const Grid& grid = enthalpy.potential().grid();
  return reduce_cells(
      op::sum, grid.comm(), grid.owned(), KOKKOS_LAMBDA(Cell cell) {
        const double gain = capacity.has_solid(cell) ? conduction.inflow(cell, potential) : 0;
        return Kokkos::Array<double, 2>{gain, std::fabs(gain)};
      });
}

/// The cells' gains come from the ghosts that the steps use, and the flows from the walls.
HeatBalance explicit_balance(const HeatState& state) {
  const Medium& medium = state.medium;
  const Grid& grid = state.grid;
  const Vector& potential = state.enthalpy ? state.enthalpy->potential() : state.temperature;
  if (state.guarded) state.guarded->write_potential();
  Kokkos::Array<double, 2> sums{};
  if (state.enthalpy && state.enthalpy->conduction().has_makeups) {
    sums = conducted_between_solids(*state.enthalpy);
  } else {
    medium.dispatch([&]<class Linear>(const Linear& conduction, const auto&... c) {
      sums = reduce(op::sum, Conducted<Linear>{conduction}, potential, c...);
    });
  }
  const Geometry& geometry = grid.geometry();
  HeatFlow stored{geometry.cell_volume() * sums[0], geometry.cell_volume() * sums[1]};
  if (state.source) stored.net += state.source->power().net;
  if (state.voids)
    stored.net += state.voids->heat_flow(state.temperature, nullptr, state.step()).net;
  double conductance = 0;
  for (int axis = 0; axis < grid.dimension(); ++axis)
    conductance += state.haste * medium.conductivities().high / std::pow(geometry.spacing[axis], 2);
  const double volume =
      geometry.cell_volume() * std::pow(static_cast<double>(grid.domain().size()), 0.75);
  return {state.heat_flow(state.temperature), stored,
          round_off * volume * conductance * largest_magnitude(potential)};
}

/// The coldest point of a room is in a corner, which lies half a cell from the middle of any patch.
Interval with_corners(Interval range, int material, const HeatSolver& solver,
                      const HeatState& state, const Voids& voids) {
  if (!(range.width() > 0) || voids.condition_of(material).kind.is_fixed) return range;
  for (const double extreme : {range.low, range.high}) {
    const Bounds place = voids.place_with(material, extreme, state.temperature, state.step());
    std::vector<Point> corners;
    for (unsigned i = 0; i < 8 && place.min != place.max && is_finite(place.min); ++i) {
      if (std::ranges::count(corners, place.corner(i)) > 0) continue;
      const double there = solver.temperature_at(corners.emplace_back(place.corner(i)));
      if (std::isfinite(there)) range = hull(range, {there, there});
    }
  }
  return range;
}

double flow_below_rounding(const HeatState& state, std::size_t surface) {
  return surface < state.flows_below_rounding.size() ? state.flows_below_rounding[surface] : 0;
}

DerivedField<double> solid_temperature_of(const HeatState& state) {
  const CellCapacity capacity = state.medium.capacity();
  const FieldView<double> temperature = state.temperature.view();
  const auto in_solids = KOKKOS_LAMBDA(Cell cell) {
    return capacity.has_solid(cell) ? temperature(cell) : NAN;
  };
  return {"temperature", state.grid, in_solids};
}

DerivedField<double> molten_fraction_of(const HeatState& state) {
  const CellCapacity capacity = state.medium.capacity();
  const bool may_melt = state.enthalpy.has_value();
  const CellLaws cells = state.enthalpy ? state.enthalpy->cells() : CellLaws{};
  const FieldView<double> content = state.content().view();
  const auto molten = KOKKOS_LAMBDA(Cell cell)->double {
    if (!capacity.has_solid(cell)) return NAN;
    if (!may_melt) return 0;
    double solid = 0;
    for (const Ingredient& each : cells.blend_of(cell)) solid += each.volume;
    return cells.molten(cell, content(cell), -1) / solid;
  };
  return {"molten", state.grid, molten};
}

}  // namespace

PartSamples::PartSamples(const Medium& medium)
    : borders(device_list("cartwright::heat::samples", medium.cut_cells().borders)) {
  std::vector<std::vector<Sample>> by_material(medium.substances().count());
  for (const Sample& part : medium.cut_cells().parts) by_material[part.material].push_back(part);
  for (const std::vector<Sample>& own : by_material)
    parts.push_back(device_list("cartwright::heat::samples", own));
}

double HeatBalance::share() const {
  const double missing = flow.net - stored.net;
  // Half of a gross flow enters, and half leaves, but for the net flow.
  const double largest =
      std::max(flow.gross + std::abs(flow.net), stored.gross + std::abs(stored.net)) / 2;
  const bool is_noise = std::abs(missing) <= rounding && std::abs(missing) > 1e-9 * largest;
  return missing == 0 || is_noise ? 0 : missing / largest;
}

std::vector<Interval> HeatState::temperature_ranges(const Vector& at, bool on_surfaces) const {
  const int count = medium.substances().count();
  // The second half has the samples that count only for a material with no others.
  std::vector<double> most(std::size_t{4} * count, -HUGE_VAL);
  if (medium.is_uniform()) {
    const Interval all = medium.extremes_of(at);
    most[0] = 0 - all.low;
    most[1] = all.high + 0;
  }
  const Extremes extremes{device_list("cartwright::heat::extremes", most)};
  if (!medium.is_uniform()) {
    if (on_surfaces) exchange_halo(at);
    widen_by_cells(extremes, medium, at, on_surfaces);
  }
  if (on_surfaces) {
    for (const Boundary* each : boundaries) each->widen(extremes, at, step());
    for (const Kokkos::View<Sample*>& parts : samples.parts)
      widen_by_samples(extremes, parts, count, at);
    widen_by_samples(extremes, samples.borders, count, at);
  }
  most = host_list(extremes.most);
  grid.comm().allreduce(most, most, op::max);
  std::vector<Interval> ranges;
  ranges.reserve(count);
  for (std::size_t i = 0; i < most.size() / 2; i += 2) {
    const std::size_t own = most[i] > -HUGE_VAL ? i : i + most.size() / 2;
    ranges.push_back({0 - most[own], most[own + 1]});
  }
  return ranges;
}

}  // namespace detail

double HeatSolver::heat_flow(Face face) const {
  if (state_->source && state_->source->reaches_a_wall()) state_->return_to_present();
  const double flow = state_->wall(face).heat_flow(temperature(), nullptr, steps_taken()).net;
  const auto wall = std::ranges::find(state_->walls, face, &detail::Wall::face);
  return flow + detail::flow_below_rounding(*state_, wall - state_->walls.begin());
}

double HeatSolver::source_power() const {
  state_->return_to_present();
  return state_->source ? state_->source->power().net : 0;
}

std::vector<MaterialResult> HeatSolver::material_results() const {
  detail::HeatState& state = *state_;
  state.return_to_present();
  const std::vector<Interval> ranges =
      state.temperature_ranges(temperature(), /*on_surfaces=*/true);
  const std::vector<double> powers =
      state.source ? state.source->powers_by_material() : std::vector<double>(ranges.size());
  std::vector<MaterialResult> all(ranges.size());
  for (int i = 0; i < std::ssize(all); ++i) {
    MaterialResult& own = all[i];
    const bool is_there = ranges[i].width() >= 0;
    own.min_temperature = is_there ? ranges[i].low : NAN;
    own.max_temperature = is_there ? ranges[i].high : NAN;
    if (state.voids && state.medium.arrangement().is_void(i)) {
      const Interval range = detail::with_corners(ranges[i], i, *this, state, *state.voids);
      if (is_there)
        std::tie(own.min_temperature, own.max_temperature) = std::pair(range.low, range.high);
      own.mean_temperature = NAN;
      own.area = state.voids->area_of(i);
      own.heat_flow = state.voids->heat_flow_of(i, temperature(), nullptr, steps_taken()) +
                      detail::flow_below_rounding(state, state.walls.size() + i);
      continue;
    }
    own.volume = state.medium.volume_of(i);
    own.power = powers[i];
    own.molten_volume = detail::molten_volume_of(i, state);
    // Rounding must not take the mean of equal values beyond them.
    own.mean_temperature =
        is_there ? std::clamp(detail::mean_temperature_of(i, state), ranges[i].low, ranges[i].high)
                 : NAN;
  }
  return all;
}

double HeatSolver::stored_heat() const { return state_->medium.heat_in(state_->content()); }

double HeatSolver::heat_balance() const {
  detail::HeatState& state = *state_;
  state.return_to_present();
  if (state.implicit && !state.steady_result) return state.implicit->record().balance;
  if (state.steps && !state.steady_result) return detail::explicit_balance(state).share();
  detail::HeatFlow flow = state.heat_flow(temperature());
  const std::vector<double>& lost = state.flows_below_rounding;
  flow.net = std::accumulate(lost.begin(), lost.end(), flow.net);
  for (const double each : lost) flow.gross += std::abs(each);
  const double leak = detail::HeatMatrix(state, 0, temperature()).drain(nullptr);
  // A solve resolves the flows below the rounding of the temperature, unless it had nothing to do.
  const double rounding = state.steady_result && state.steady_result->iterations > 0
                              ? 2 * state.steady_result->residual * state.medium.least_flow(leak)
                              : detail::round_off * leak * largest_magnitude(temperature());
  return detail::HeatBalance{flow, {}, rounding}.share();
}

DerivedField<double> HeatSolver::solid_temperature() const {
  return DerivedField<double>([&state = *state_] { return detail::solid_temperature_of(state); });
}

DerivedField<double> HeatSolver::molten_fraction() const {
  return DerivedField<double>([&state = *state_] { return detail::molten_fraction_of(state); });
}

}  // namespace cartwright
