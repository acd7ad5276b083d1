#include "averages.hpp"

#include "state.hpp"

#include <fmt/format.h>

namespace cartwright::detail {
namespace {

constexpr const char* first_step_key = "flow.average.first_step";

struct MeanVelocity {
  FieldView<double> sums;
  double count;
  double unit;
  int dimension;
  bool is_rms;

  KOKKOS_INLINE_FUNCTION Kokkos::Array<double, 3> operator()(Cell cell) const {
    Kokkos::Array<double, 3> all{};
    for (int axis = 0; axis < 3; ++axis) {
      const double mean = (axis < dimension ? sums(cell, axis) : 0) / count;
      const double variance =
          (axis < dimension ? sums(cell, dimension + 1 + axis) : 0) / count - mean * mean;
      all[axis] = unit * (is_rms ? std::sqrt(variance < 0 ? 0 : variance) : mean);
    }
    return all;
  }
};

struct MeanPressure {
  FieldView<double> sums;
  FieldView<std::uint8_t> solid;
  double count;
  double drifts;
  double unit;
  double level;
  int component;

  KOKKOS_INLINE_FUNCTION double operator()(Cell cell) const {
    return level + unit * (solid(cell) == 0 ? sums(cell, component) - drifts : 0) / count;
  }
};

}  // namespace

Averages::Averages(const FlowState& state)
    : first_step_(first_sample(state.problem.average_from.value(), state.units)),
      sums_("average_sums", state.grid, spec(state.grid)),
      loads_(state.problem.obstacles.size()) {}

void Averages::observe(FlowState& state) {
  if (state.steps != first_step_ + count_ * steps_between_samples) return;
  state.kernels->add_to_sums(state.parity(), sums_.view());
  drifts_ += state.density_drift();
  const std::vector<Load> loads = loads_of(state);
  // The force on a body that sweeps also wavers with each cell that it crosses.
  const double to_cross_two =
      2 * state.units.velocity / state.bodies.highest_speed / steps_between_samples;
  for (int i = 0; i < std::ssize(loads); ++i)
    loads_[i].add(loads[i], state.bodies.sweeping.contains(i) ? std::max(1.0, to_cross_two) : 1);
  ++count_;
}

std::vector<MeanLoad> Averages::loads(const FlowState& state) const {
  const double rounding = state.flow.precision() == Precision::float32 ? 1e-6 : 1e-12;
  const double least =
      rounding * state.units.pressure * state.grid.geometry().cell_volume() / state.units.spacing;
  std::vector<MeanLoad> all;
  all.reserve(loads_.size());
  for (const LoadRecord& each : loads_)
    all.push_back(each.result(steps_between_samples * state.units.time_step, least));
  return all;
}

DerivedField<double> Averages::velocity(const FlowState& state) const {
  return {"average_velocity", state.grid,
          MeanVelocity{sums_.view(), static_cast<double>(count_), state.units.velocity,
                       state.grid.dimension(), /*is_rms=*/false}};
}

DerivedField<double> Averages::rms_velocity(const FlowState& state) const {
  return {"rms_velocity", state.grid,
          MeanVelocity{sums_.view(), static_cast<double>(count_), state.units.velocity,
                       state.grid.dimension(), /*is_rms=*/true}};
}

DerivedField<double> Averages::pressure(const FlowState& state) const {
  return {"average_pressure", state.grid,
          MeanPressure{sums_.view(), state.solid.view(), static_cast<double>(count_), drifts_,
                       state.units.pressure, state.pressure_level, state.grid.dimension()}};
}

void Averages::store(CheckpointValues& values) const {
  values.set(first_step_key, first_step_);
  values.set("flow.average.count", count_);
  values.set("flow.average.drifts", drifts_);
  for (std::size_t i = 0; i < loads_.size(); ++i)
    loads_[i].store(values, fmt::format("flow.average.load.{}", i));
}

bool Averages::go_on_from(const CheckpointValues& values, std::int64_t step,
                          const LatticeUnits& units) const {
  const bool has_some = values.contains(first_step_key);
  if (has_some && values.integer(first_step_key) == first_step_) return true;
  if (first_step_ >= step) return false;
  const auto time_of = [&](std::int64_t at) { return static_cast<double>(at) * units.time_step; };
  throw InputError(
      fmt::format("the checkpoint is at t = {0:.9g} s, and has no averages from t = {1:g} s; set "
                  "FlowProblem::average_from to {0:.9g} or later{2}",
                  time_of(step), time_of(first_step_),
                  has_some ? fmt::format(", or to {:.9g} to go on with those that it has",
                                         time_of(values.integer(first_step_key)))
                           : ""),
      "FlowProblem::average_from");
}

void Averages::restore(const CheckpointValues& values) {
  count_ = values.integer("flow.average.count");
  drifts_ = values.number("flow.average.drifts");
  for (std::size_t i = 0; i < loads_.size(); ++i)
    loads_[i].restore(values, fmt::format("flow.average.load.{}", i));
}

}  // namespace cartwright::detail
