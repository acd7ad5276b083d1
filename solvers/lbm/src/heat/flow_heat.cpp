#include "flow_heat.hpp"

#include <cartwright/error.hpp>

#include "formulas.hpp"
#include "state.hpp"

#include <fmt/format.h>

namespace cartwright::detail {
namespace {

std::vector<Passages> passages_of(const FlowState& state, const ObstacleMap& obstacles) {
  const Box owned = state.grid.owned();
  const int faces = 2 * state.grid.dimension();
  const auto everywhere =
      static_cast<std::uint8_t>(Passages::fluid | ((1U << unsigned(faces)) - 1));
  std::vector<Passages> all(owned.size());
  for (std::int64_t i = 0; i < owned.size(); ++i)
    all[i].open = obstacles.is_solid(owned.cell(i)) ? 0 : everywhere;
  obstacles.for_each_border_cell([&](Cell cell) {
    const std::vector<int> nearby = obstacles.around(cell);
    Passages& own = all[index_in(owned, cell)];
    for (int face = 0; face < faces; ++face) {
      const std::optional<LinkCut> cut =
          obstacles.cut(cell, outward_of(static_cast<Face>(face)), nearby);
      if (!cut) continue;
      own.open &= ~(1U << unsigned(face));
      if (cut->thin && !state.problem.obstacles[cut->obstacle].solid)
        own.sealed |= 1U << unsigned(face);
    }
  });
  return all;
}

/// The heat solver's messages speak of materials, of which the last counts.
CarriedHeat carried_heat_of(const FlowState& state, const HeatOfFlow& heat,
                            const ObstacleMap& obstacles) {
  std::vector<Passages> passages;
  state.grid.comm().fail_together([&] { passages = passages_of(state, obstacles); });
  try {
    return {state.grid, heat.problem, passages};
  } catch (const InputError& error) {
    const std::string_view owner = "HeatProblem::";
    if (error.setting().starts_with("HeatProblem::contacts"))
      throw InputError(error.what(), "Thermal::" + error.setting().substr(owner.size()));
    for (std::size_t i = 0; i < heat.materials.size(); ++i) {
      const Obstacle& obstacle = state.problem.obstacles[i];
      if (!obstacle.solid ||
          error.setting() != fmt::format("HeatProblem::materials[{}]", heat.materials[i]))
        continue;
      throw InputError(
          "this has a power, but obstacles that are listed before it cover all of it; list it "
          "first",
          obstacle_setting(obstacle, "power"));
    }
    throw;
  }
}

template <class Real>
struct AddBuoyancy {
  ForceView<Real> out;
  ForceView<Real> acceleration;
  FieldView<double> temperature;
  double neutral;
  double per_kelvin;
  int axis;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(Cell cell) const {
    const double excess = temperature(cell) - neutral;
    out(cell, axis) = static_cast<Real>(acceleration(cell, axis) +
                                        (std::isnan(excess) ? 0 : per_kelvin * excess));
  }
};

struct AboveLevel {
  FieldView<double> temperature;
  double level;

  KOKKOS_FORCEINLINE_FUNCTION Kokkos::Array<double, 2> operator()(Cell cell) const {
    const double own = temperature(cell);
    return {std::isnan(own) ? 0 : own - level, std::isnan(own) ? 0 : level};
  }
};

}  // namespace

FlowHeat::FlowHeat(FlowState& state, const FlowPlan& plan, const ObstacleMap& obstacles)
    : state_(state),
      setting_(state.grid, plan.problem, plan.hurries_solids(),
               [&](int obstacle) { return state.bodies.sweeping.contains(obstacle); }),
      carried_(carried_heat_of(state, setting_, obstacles)),
      has_solids_(state.problem.has_conductors()) {}

double FlowHeat::bytes_per_rank(const Grid& grid, const FlowProblem& problem) {
  const HeatOfFlow heat(grid, problem, /*hurries=*/true, [](int /*obstacle*/) { return false; });
  return CarriedHeat::bytes_per_rank(grid, heat.problem.conduction);
}

void FlowHeat::write_velocity() const {
  const FieldView<float> out = carried_.velocity().view();
  state_.kernels->write_velocity(state_.parity(), out, state_.units.velocity);
  state_.openings->write_velocities(state_.parity(), out, state_.units.velocity);
}

void FlowHeat::catch_up(bool settles) {
  write_velocity();
  if (carried_.advance(state_.time(), settles)) return;
  followed();
  state_.fail_as_diverged();
}

void FlowHeat::follow() {
  const bool solves = state_.steps % steps_between_solves == 0;
  if (state_.steps % steps_between_moves == 0) catch_up(solves);
  if (solves && has_solids_ && setting_.problem.hurries_solids) check_heat_can_leave();
}

/// A solid that stores nothing and loses nothing is beyond any real temperature at once.
void FlowHeat::check_heat_can_leave() const {
  constexpr double unreal = 1e7;
  if (carried_.extremes().magnitude() <
      unreal + state_.initial_temperatures.magnitude() + std::abs(state_.temperature_level))
    return;
  const std::vector<MaterialResult> results = carried_.conduction().material_results();
  for (std::size_t i = 0; i < setting_.materials.size(); ++i) {
    const MaterialResult& own = results[setting_.materials[i]];
    if (own.power == 0 || std::abs(own.mean_temperature) < unreal / 2) continue;
    throw InputError(
        fmt::format(
            "there is no steady state: the heat of '{}' has no way out; let it touch the fluid or "
            "a cooled surface, or give the obstacles between a conductivity",
            state_.problem.obstacles[i].name),
        obstacle_setting(state_.problem.obstacles[i], "power"));
  }
}

const CarriedHeat& FlowHeat::present() {
  if (std::exchange(is_present_, true)) return carried_;
  is_ahead_ = state_.steps % (has_solids_ ? steps_between_solves : steps_between_moves) != 0;
  if (is_ahead_) {
    carried_.keep();
    catch_up(/*settles=*/true);
  } else {  // a restart has not seen what passes the openings
    state_.openings->write_velocities(state_.parity(), carried_.velocity().view(),
                                      state_.units.velocity);
  }
  return carried_;
}

CarriedHeat& FlowHeat::followed() {
  is_present_ = false;
  if (std::exchange(is_ahead_, false)) carried_.go_back();
  return carried_;
}

void FlowHeat::apply_buoyancy(const ForceField& out) {
  const FieldView<double> temperature = followed().temperature();
  const double neutral =
      state_.problem.thermal.value().reference_temperature.value_or(state_.temperature_level);
  for (int axis = 0; axis < state_.grid.dimension(); ++axis) {
    const double per_kelvin = state_.buoyancy_per_kelvin()[axis];
    if (per_kelvin == 0 && state_.problem.acceleration[axis].is_zero()) continue;
    in_precision(state_.flow.precision(), [&]<class Real>(Real) {
      for_each_cell("cartwright::lbm::buoyancy", state_.grid.owned(),
                    AddBuoyancy<Real>{out.view<Real>(), state_.acceleration.field().view<Real>(),
                                      temperature, neutral, per_kelvin, axis});
    });
  }
}

Interval FlowHeat::temperatures() {
  const Interval all = present().extremes();
  return {all.low - state_.temperature_level, all.high - state_.temperature_level};
}

Sketch FlowHeat::sketch() {
  const Grid& grid = state_.grid;
  const AboveLevel excess{present().temperature(), state_.temperature_level};
  return sketch_from(reduce_cells(op::sum, grid.comm(), grid.owned(),
                                  SketchCell<1, AboveLevel>{excess, grid.domain().end}));
}

}  // namespace cartwright::detail
