#include <cartwright/solvers/carried_heat.hpp>

#include "solid_steps.hpp"

#include <algorithm>

namespace cartwright {
namespace detail {
namespace {

constexpr FieldSpec state_spec{.components = 2, .ghost_depth = 2};

/// The same blocks on the same ranks, with the stencil that conduction needs.
Grid with_nearest_neighbors(const Grid& grid) {
  GridSpec spec{.cells = {},
                .stencil = von_neumann(grid.dimension()),
                .mapping = "none",
                .cuts = grid.decomposition().cuts()};
  for (int axis = 0; axis < grid.dimension(); ++axis) {
    spec.cells.push_back(grid.domain().end[axis]);
    spec.periodic.push_back(grid.is_periodic(axis));
    spec.size.push_back(grid.geometry().size[axis]);
    spec.origin.push_back(grid.geometry().origin[axis]);
  }
  return {grid.comm(), spec};
}

/// The cells up to `reach` away along the axes. With `along_own_axis`, a vector's component is read
/// only along that.
HaloPlan plan_along_axes(const Grid& grid, int reach, bool along_own_axis) {
  std::vector<Offset> offsets;
  std::vector<std::vector<int>> components;
  for (int axis = 0; axis < grid.dimension(); ++axis) {
    for (int by = -reach; by <= reach; ++by) {
      if (by == 0) continue;
      offsets.emplace_back(grid.dimension())[axis] = by;
      if (along_own_axis) components.push_back({axis});
    }
  }
  return {grid, {.stencil = Stencil(offsets), .components = components}};
}

bool has_solids(const HeatProblem& problem) {
  return std::ranges::count(problem.materials, false,
                            [](const Material& each) { return !!each.void_surface; }) > 1;
}

HeatProblem checked_for_carrying(HeatProblem problem) {
  if (!problem.is_linear()) {
    throw InputError(
        "with a moving fluid nothing may radiate or melt, and no property may depend on the "
        "temperature");
  }
  const Material& fluid = problem.materials.at(0);
  if (fluid.void_surface || !fluid.power.is_zero() || !fluid.source.is_zero() ||
      !problem.source.is_zero())
    throw InputError("the first material must be the fluid, and only solids may have sources");
  return problem;
}

void copy_values(const Vector& to, const Vector& from) {
  const FieldView<double> out = to.view();
  const FieldView<double> in = from.view();
  const int last = to.components() - 1;
  for_each_cell(
      "cartwright::heat::copy", to.grid().owned(), KOKKOS_LAMBDA(Cell cell) {
        out(cell) = in(cell);
        out(cell, last) = in(cell, last);
      });
}

void write_start(const Vector& state, const Vector& temperature, const FluidBorders& borders) {
  const FieldView<double> out = state.view();
  const FieldView<double> in = temperature.view();
  const FieldView<std::uint8_t> roles = borders.roles().view();
  const FieldView<std::uint8_t> solids = borders.solids().view();
  for_each_cell(
      "cartwright::heat::start", state.grid().owned(), KOKKOS_LAMBDA(Cell cell) {
        const bool is_void =
            roles(cell) == static_cast<std::uint8_t>(CellRole::none) && solids(cell) == 0;
        out(cell) = is_void ? NAN : in(cell);
        out(cell, excess_component) = 0;
      });
}

/// Voids get 0.
void write_temperature(const Vector& out, const FieldView<double>& state) {
  fill(out, KOKKOS_LAMBDA(Cell cell) { return std::isnan(state(cell)) ? 0 : state(cell); });
}

/// What the steps hand on, beside the fields.
struct Clock {
  double time = 0;
  double last_step = 0;
  double solids_time = 0;
  double traded = 0;  // since then, as a share of what would make a solid overshoot
};

}  // namespace

struct CarriedState {
  CarriedState(const Grid& on, const CarriedHeatProblem& problem,
               const std::vector<Passages>& passages)
      : grid(with_nearest_neighbors(on)),
        solver(grid, checked_for_carrying(problem.conduction)),
        heat(*solver.state_),
        hurries(problem.hurries_solids),
        borders(heat, problem.openings, passages),
        state_plan(plan_along_axes(grid, 2, /*along_own_axis=*/false)),
        velocity_plan(plan_along_axes(grid, 1, /*along_own_axis=*/true)),
        velocity("velocity", grid, {.components = grid.dimension()}) {
    if (has_solids(heat.problem)) solids.emplace(heat, borders, hurries);
    heat.adaptive = {.end = HUGE_VAL, .every = {}};  // so that it has a time, which is set here
    start_from(heat.temperature, 0);
    take_formulas({0, 0});
    surroundings = find_surroundings();
  }

  void start_from(const Vector& temperature, double time) {
    write_start(now, temperature, borders);
    copy_values(before, now);
    clock = {.time = time, .solids_time = time};
    fill_ghosts();
  }

  /// Beyond a wall there is no temperature, as in a void.
  void fill_ghosts() {
    for (const Vector& each : {now, before, next}) {
      each.set_boundary(GhostValue{NAN});
      exchange_halo(each, state_plan);
    }
    is_shown = false;
  }

  void take_formulas(Interval span) {
    borders.take_openings(span);
    if (has_surfaces && !heat.problem.changes_in_time()) return;
    heat.set_span(span);
    for (const Boundary* each : heat.boundaries) each->check_values(heat.step());
    if (!scratch) scratch.emplace("surfaces", grid);
    borders.take_surfaces(*scratch, heat.temperature);
    if (!heat.problem.changes_in_time()) scratch.reset();
    has_surfaces = true;
  }

  /// While the heat solver's temperature is 0.
  [[nodiscard]] CarriedHeat::Surroundings find_surroundings() const {
    const HeatFlow flow = heat.heat_flow(heat.temperature);
    CarriedHeat::Surroundings found{borders.given_temperatures(), 0, flow.net, flow.gross,
                                    heat.medium.total_capacity()};
    for (const Boundary* each : heat.boundaries) {
      found.temperatures = hull(found.temperatures, each->influence(heat.step()).ambient);
      found.conductance += each->drain(heat.temperature, nullptr, heat.step());
    }
    return found;
  }

  [[nodiscard]] FluidCells cells() const {
    FluidCells fluid{now.view(), before.view(), velocity.view(), {}, {}, grid.dimension()};
    for (int axis = 0; axis < grid.dimension(); ++axis) {
      fluid.inverse_spacing[axis] = 1 / grid.geometry().spacing[axis];
      fluid.conductance[axis] = heat.medium.conductance()[axis] / borders.fluid_capacity();
    }
    return fluid;
  }

  void step(double size, double longest) {
    transport(grid.owned(), cells(), borders.cells(), borders.walls(),
              {size, longest, clock.last_step, borders.entering(), next.view(),
               solids ? solids->bank().view() : FieldView<double>()});
    swap_values(before, now);
    swap_values(now, next);
    state_plan.exchange(now);
    clock.last_step = size;
  }

  void settle(Interval extremes) {
    if (!solids || clock.solids_time == clock.time) return;
    solids->take({clock.solids_time, clock.time}, cells(), extremes);
    state_plan.exchange(now);
    clock.solids_time = clock.time;
    clock.traded = 0;
  }

  [[nodiscard]] std::vector<Vector> stored_fields() const {
    std::vector all{now, before};
    if (solids) all.push_back(solids->bank());
    return all;
  }

  Grid grid;
  HeatSolver solver;
  HeatState& heat;
  bool hurries;
  FluidBorders borders;
  HaloPlan state_plan;
  HaloPlan velocity_plan;
  Field<float> velocity;
  Vector now{"carried_heat", grid, state_spec};
  Vector before{"carried_heat_before", grid, state_spec};
  Vector next{"carried_heat_next", grid, state_spec};
  std::optional<Vector> scratch;
  std::optional<SolidSteps> solids;
  CarriedHeat::Surroundings surroundings{};
  Clock clock;
  bool has_surfaces = false;
  bool is_shown = false;  // whether the heat solver has the present temperature

  std::vector<Vector> kept_fields;
  Clock kept_clock;
};

}  // namespace detail

CarriedHeat::CarriedHeat(const Grid& grid, const CarriedHeatProblem& problem,
                         const std::vector<Passages>& passages)
    : state_(std::make_unique<detail::CarriedState>(grid, problem, passages)) {}
CarriedHeat::CarriedHeat(CarriedHeat&&) noexcept = default;
CarriedHeat& CarriedHeat::operator=(CarriedHeat&&) noexcept = default;
CarriedHeat::~CarriedHeat() = default;

double CarriedHeat::bytes_per_rank(const Grid& grid, const HeatProblem& problem) {
  const double field = Field<double>::bytes_per_rank(grid);
  const int fields =
      1 + detail::HeatSource::fields_for(problem) + (problem.changes_in_time() ? 1 : 0);
  return fields * field + 3 * Field<double>::bytes_per_rank(grid, detail::state_spec) +
         Field<float>::bytes_per_rank(grid, {.components = grid.dimension()}) +
         2 * Field<std::uint8_t>::bytes_per_rank(grid) +
         detail::Medium::bytes_per_rank(grid, problem.materials) +
         (detail::has_solids(problem) ? detail::SolidSteps::bytes_per_rank(grid) : 0);
}

const Field<float>& CarriedHeat::velocity() const { return state_->velocity; }
FieldView<double> CarriedHeat::temperature() const { return state_->now.view(); }
const CarriedHeat::Surroundings& CarriedHeat::surroundings() const { return state_->surroundings; }

bool CarriedHeat::advance(double end, bool settles) {
  constexpr double most_crossed = 100;
  constexpr double margin = 0.9;  // the excess changes a little between two looks at the rates
  detail::CarriedState& state = *state_;
  detail::Clock& clock = state.clock;
  const Interval span{clock.time, end};
  state.velocity_plan.exchange(state.velocity);
  const detail::TransportRates rates =
      transport_rates(state.grid, state.cells(), state.borders.cells());
  if (!(rates.carrying * span.width() <= 2 * most_crossed && std::isfinite(rates.fluid)))
    return false;

  state.is_shown = false;
  state.take_formulas(span);
  const double longest = margin / rates.fluid;
  const auto count = static_cast<std::int64_t>(std::ceil(span.width() / longest));
  const double size = span.width() / static_cast<double>(count);
  const double trade = state.hurries ? 0 : rates.solids * size;
  for (std::int64_t i = 1; i <= count; ++i) {
    if (clock.traded + trade > 1) state.settle(extremes());
    state.step(size, longest);
    clock.traded += trade;
    clock.time = i == count ? end : span.low + static_cast<double>(i) * size;
  }
  if (settles && state.solids) state.settle(extremes());
  return true;
}

void CarriedHeat::keep() {
  for (const Field<double>& each : state_->stored_fields())
    detail::copy_values(state_->kept_fields.emplace_back(each.like("kept")), each);
  state_->kept_clock = state_->clock;
}

void CarriedHeat::go_back() {
  const std::vector<Field<double>> fields = state_->stored_fields();
  for (std::size_t i = 0; i < fields.size(); ++i)
    detail::copy_values(fields[i], state_->kept_fields.at(i));
  state_->kept_fields.clear();
  state_->clock = state_->kept_clock;
  state_->fill_ghosts();
}

Interval CarriedHeat::extremes() const {
  using Both = Kokkos::Array<double, 2>;
  const FieldView<double> now = temperature();
  const Both most = reduce_cells(
      op::max, state_->grid.comm(), state_->grid.owned(), KOKKOS_LAMBDA(Cell cell) {
        const double own = now(cell);
        return Both{std::isnan(own) ? -HUGE_VAL : -own, std::isnan(own) ? -HUGE_VAL : own};
      });
  return {-most[0], most[1]};
}

const HeatSolver& CarriedHeat::conduction() const {
  detail::CarriedState& state = *state_;
  if (std::exchange(state.is_shown, true)) return state.solver;
  detail::write_temperature(state.heat.temperature, temperature());
  state.heat.adaptive.value().time = state.clock.time;
  state.heat.return_to_present();
  return state.solver;
}

double CarriedHeat::bulk_temperature(Face face) const {
  return state_->borders.bulk_temperature(face, state_->cells());
}

double CarriedHeat::stored_heat() const {
  using detail::BorderCell;
  const detail::CarriedState& state = *state_;
  const detail::FluidCells fluid = state.cells();
  const detail::CellCapacity capacity = state.heat.medium.capacity();
  const double unit = state.borders.fluid_capacity();
  const Kokkos::View<BorderCell*> borders = state.borders.cells();
  const FieldView<std::uint8_t> roles = state.borders.roles().view();
  const auto in_cell = KOKKOS_LAMBDA(Cell cell) {
    if (std::isnan(fluid.now(cell)) ||
        roles(cell) == static_cast<std::uint8_t>(detail::CellRole::border))
      return 0.0;
    return (capacity(cell) / unit + fluid.now(cell, detail::excess_component)) * fluid.now(cell);
  };
  const auto in_border = KOKKOS_LAMBDA(Cell index) {
    const BorderCell& own = borders(index.x);
    return (own.capacity + fluid.now(own.cell, detail::excess_component)) * fluid.now(own.cell);
  };
  const Communicator& comm = state.grid.comm();
  return unit * state.grid.geometry().cell_volume() *
         (reduce_cells(op::sum, comm, state.grid.owned(), in_cell) +
          reduce_cells(op::sum, comm, detail::indices_of(borders), in_border) +
          (state.solids ? reduce(op::sum, state.solids->bank()) : 0));
}

std::vector<AnyField> CarriedHeat::fields() const {
  const std::vector<Field<double>> all = state_->stored_fields();
  return {all.begin(), all.end()};
}

void CarriedHeat::store(CheckpointValues& values) const {
  values.set("carried.time", state_->clock.time);
  values.set("carried.last_step", state_->clock.last_step);
  values.set("carried.solids_time", state_->clock.solids_time);
  values.set("carried.traded", state_->clock.traded);
}

void CarriedHeat::restore(const CheckpointValues& values) {
  state_->clock = {values.number("carried.time"), values.number("carried.last_step"),
                   values.number("carried.solids_time"), values.number("carried.traded")};
  state_->fill_ghosts();
}

void CarriedHeat::restart_from(const Field<double>& given, double time) {
  state_->start_from(given, time);
}

}  // namespace cartwright
