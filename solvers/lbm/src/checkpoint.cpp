// A checkpoint holds what each fluid cell sent off in its last collision. That is the same on any
// ranks and after odd and even steps, and streaming it once more restores all the rest.

#include <cartwright/error.hpp>
#include <cartwright/grid/sweep.hpp>
#include <cartwright/io/checkpoint.hpp>

#include "control/collision_choice.hpp"
#include "state.hpp"

#include <fmt/format.h>

namespace cartwright {
namespace {

using detail::Addresses;
using detail::FlowState;
using detail::Parity;
using detail::Populations;

/// In the order in which they lie after an odd number of streamings.
template <class Real, int Directions>
struct Sent {
  Addresses at;
  const Real* f;
  FieldView<std::uint8_t> solid;
  Parity now;

  KOKKOS_INLINE_FUNCTION Kokkos::Array<Real, Directions> operator()(Cell cell) const {
    Kokkos::Array<Real, Directions> sent{};
    for (int i = 0; i < Directions && solid(cell) == 0; ++i)
      sent[i] = f[at.link(cell, detail::opposite(i)).leaving(now)];
    return sent;
  }
};

template <int Directions, int... Others>
FieldSource sent_by(const Populations& set, const FlowState& state) {
  if constexpr (sizeof...(Others) > 0) {
    if (set.addresses().directions != Directions) return sent_by<Others...>(set, state);
  }
  return detail::in_precision(set.precision(), [&]<class Real>(Real) -> FieldSource {
    return DerivedField<Real>("populations", state.grid,
                              Sent<Real, Directions>{set.addresses(), set.data<Real>(),
                                                     state.solid.view(), state.parity()});
  });
}

template <class Real>
struct SendAgain {
  Addresses at;
  Real* f;
  FieldView<std::uint8_t> solid;
  Parity now;
  Box box;
  const Real* sent;

  KOKKOS_INLINE_FUNCTION void operator()(Cell cell) const {
    const Real* own = sent + index_in(box, cell) * at.directions;
    for (int i = 0; i < at.directions && solid(cell) == 0; ++i)
      f[at.link(cell, detail::opposite(i)).leaving(now)] = own[i];
  }
};

FieldSink populations_at(const FlowState& state, Parity now) {
  const Populations& flow = state.flow;
  const auto take = [&state, &flow, now](const Box& box, const void* values) {
    detail::in_precision(flow.precision(), [&]<class Real>(Real) {
      for_each_cell("cartwright::lbm::restore", box,
                    SendAgain<Real>{flow.addresses(), flow.data<Real>(), state.solid.view(), now,
                                    box, static_cast<const Real*>(values)});
    });
  };
  return {sent_by<9, 19, 27>(flow, state), take};
}

constexpr const char* quiet_key = "flow.has_quiet_outlets";

std::string makeup_key(std::size_t obstacle) { return fmt::format("flow.makeup.{}", obstacle); }

Field<double> field_for_outlets(const Grid& grid) {
  return {"outlets", grid, {.components = 3, .ghost_depth = 0}};
}

template <class Real>
Field<double> temperature_from(const Field<Real>& populations, double level) {
  Field<double> temperature("temperature", populations.grid());
  const FieldView<Real> sent = populations.view();
  const int count = populations.components();
  fill(
      temperature, KOKKOS_LAMBDA(Cell cell) {
        double sum = 0;
        for (int i = 0; i < count; ++i) sum += sent(cell, i);
        return level + sum;
      });
  return temperature;
}

void check_time_step(const LatticeModel& lattice, const CheckpointValues& values) {
  if (lattice.tau || !values.contains("flow.lattice_velocity") ||
      values.number("flow.lattice_velocity") == lattice.velocity)
    return;
  throw InputError(
      fmt::format("the checkpoint has another time step; set LatticeModel::velocity to {}",
                  values.number("flow.lattice_velocity")),
      "LatticeModel::velocity");
}

/// The fields of a checkpoint that the state has no place for.
struct Extras {
  std::optional<Field<double>> outlets;
  std::optional<Field<double>> heat_in_double;
  std::optional<Field<float>> heat_in_float;
};

/// Checkpoints without "carried.time" hold the heat as the populations of D2Q5 or D3Q7.
AnyField field_for_heat_populations(const FlowState& state, Extras& extras) {
  const FieldSpec spec{.components = 2 * state.grid.dimension() + 1, .ghost_depth = 0};
  if (state.flow.precision() == Precision::float32)
    return extras.heat_in_float.emplace("heat_populations", state.grid, spec);
  return extras.heat_in_double.emplace("heat_populations", state.grid, spec);
}

void restore_heat(FlowState& state, const CheckpointValues& values, const Extras& extras) {
  CarriedHeat& heat = state.heat->followed();
  if (values.contains("carried.time")) return heat.restore(values);
  if (state.steps == 0) {
    const Field<double> initial("temperature", state.grid);
    const GridExpression formula(state.problem.thermal->initial_temperature(), state.grid);
    fill(initial, formula.kernel());
    return heat.restart_from(initial, 0);
  }
  // What a cell sent off adds up to its temperature before the last step.
  heat.restart_from(extras.heat_in_float
                        ? temperature_from(*extras.heat_in_float, state.temperature_level)
                        : temperature_from(*extras.heat_in_double, state.temperature_level),
                    state.time() - state.units.time_step);
}

void restore_flow(FlowState& state, const CheckpointValues& values, const Extras& extras) {
  std::vector<double> makeups;
  while (values.contains(makeup_key(makeups.size())))
    makeups.push_back(values.number(makeup_key(makeups.size())));
  if (!makeups.empty()) makeups.resize(state.problem.obstacles.size());
  state.boundaries->set_makeups(makeups);
  if (state.steps == 0)
    return state.start(detail::InitialState(state.grid, state.problem, state.units));
  if (extras.outlets) {
    state.boundaries->copy_outlets(extras.outlets->view(), /*restores=*/true);
  } else {
    state.units.outlet_rate = 0;
    state.boundaries->copy_outlets(field_for_outlets(state.grid).view(), /*restores=*/true);
  }
  state.stream_again();
}

}  // namespace

void FlowSolver::write_checkpoint(const std::filesystem::path& path,
                                  CheckpointValues values) const {
  FlowState& state = *state_;
  state.survey();
  values.set("flow.step", state.steps);
  values.set("flow.time", state.time());
  values.set("flow.lattice_velocity", state.problem.lattice.velocity.value_or(0));
  if (plan_.hurries) values.set("flow.hurries", 1);
  values.set(detail::collision_key, static_cast<int>(state.problem.lattice.collision.value()));
  values.set(detail::smagorinsky_key, state.problem.lattice.smagorinsky);
  const std::vector<double> makeups = state.boundaries->makeups();
  for (std::size_t i = 0; i < makeups.size(); ++i) values.set(makeup_key(i), makeups[i]);
  if (state.convergence) state.convergence->store(values);
  std::vector<FieldSource> fields{sent_by<9, 19, 27>(state.flow, state)};
  if (state.extrapolation) state.extrapolation->store(state, values, fields);
  if (state.units.outlet_rate > 0) {
    const Field<double> outlets = field_for_outlets(state.grid);
    state.boundaries->copy_outlets(outlets.view(), /*restores=*/false);
    fields.emplace_back(outlets);
    values.set(quiet_key, 1);
  }
  if (state.heat) {
    state.heat->followed().store(values);
    std::ranges::copy(state.heat->followed().fields(), std::back_inserter(fields));
  }
  if (state.averages && state.averages->has_begun()) {
    state.averages->store(values);
    fields.emplace_back(state.averages->sums());
  }
  state.boundaries->swap_at_thin_bodies();
  try {
    cartwright::write_checkpoint(path, fields, values);
  } catch (const Error&) {
    state.boundaries->swap_at_thin_bodies();
    throw;
  }
  state.boundaries->swap_at_thin_bodies();
}

CheckpointValues FlowSolver::read_checkpoint(const std::filesystem::path& path) {
  FlowState& state = *state_;
  CheckpointValues values = read_checkpoint_values(state.grid.comm(), path);
  const std::int64_t steps = values.integer("flow.step");
  check_time_step(state.problem.lattice, values);
  std::optional<detail::Convergence> convergence = detail::Convergence::restored(state, values);
  const bool keeps_averages =
      state.averages && state.averages->go_on_from(values, steps, state.units);

  std::vector<AnyField> fields;
  Extras extras;
  if (values.contains(quiet_key))
    fields.emplace_back(extras.outlets.emplace(field_for_outlets(state.grid)));
  if (keeps_averages) fields.emplace_back(state.averages->sums());
  if (state.heat && values.contains("carried.time")) {
    std::ranges::copy(state.heat->followed().fields(), std::back_inserter(fields));
  } else if (state.heat) {
    fields.push_back(field_for_heat_populations(state, extras));
  }
  const bool extrapolates = plan_.hurries && detail::Extrapolation::is_in(values);
  if (extrapolates && !state.extrapolation) state.begin_extrapolation();
  std::vector<FieldSink> sinks;
  if (extrapolates) sinks = state.extrapolation->sinks(state);
  sinks.push_back(populations_at(state, detail::parity_after(steps)));
  cartwright::read_checkpoint(path, fields, sinks);
  extrapolates ? state.extrapolation->restore(values) : state.extrapolation.reset();

  state.steps = steps;
  state.surveyed_at = state.velocities_at = -1;
  state.convergence = steps > 0 ? std::move(convergence) : std::nullopt;
  if (state.heat) restore_heat(state, values, extras);
  restore_flow(state, values, extras);
  if (state.heat && !values.contains("carried.time")) state.heat->follow();
  if (keeps_averages) {
    state.averages->restore(values);
  } else if (state.averages) {
    state.averages.emplace(state).observe(state);
  }
  if (plan_.until.steady) measure_change();
  return values;
}

}  // namespace cartwright
