// Notices a flow that diverges, and formulas that would make it.

#include <cartwright/error.hpp>
#include <cartwright/grid/reduce.hpp>

#include "formulas.hpp"
#include "read_cell.hpp"
#include "state.hpp"

#include <fmt/format.h>

#include <numeric>

namespace cartwright {
namespace detail {
namespace {

// Far beyond any sound state; an unstable flow squares its way past it within a few steps.
constexpr double overflowing = 1e9;

template <class Real>
struct Overflows {
  const Real* resting;
  std::ptrdiff_t y_stride;
  std::ptrdiff_t z_stride;
  std::ptrdiff_t shift;
  FieldView<std::uint8_t> solid;

  KOKKOS_FORCEINLINE_FUNCTION bool operator()(Cell cell) const {
    const Real value = resting[shift + cell.z * z_stride + cell.y * y_stride + cell.x];
    return (std::fabs(value) < Real(overflowing) ? 0 : 1) > solid(cell);
  }
};

bool overflows(const Populations& populations, const Field<std::uint8_t>& solid) {
  const Addresses& at = populations.addresses();
  return in_precision(populations.precision(), [&]<class Real>(Real) {
    return reduce_cells(op::logical_or, solid.grid().comm(), solid.grid().owned(),
                        Overflows<Real>{populations.data<Real>(), at.y_stride, at.z_stride,
                                        at.index({}, 0), solid.view()});
  });
}

template <class Real>
struct Wildness {
  ReadCell<Real> read;
  bool of_heat;
  double usual_temperature;

  KOKKOS_INLINE_FUNCTION double operator()(Cell cell) const {
    const auto values = read(cell);
    const double size = of_heat
                            ? std::fabs(values[int{temperature_quantity}] - usual_temperature)
                            : values[0] * values[0] + values[1] * values[1] + values[2] * values[2];
    return size < HUGE_VAL ? size : HUGE_VAL;
  }
};

/// Of the temperature if there are `bounds` for it, else of the flow.
template <class Real>
Wildness<Real> wildness(const FlowState& state, std::optional<Interval> bounds) {
  return {ReadCell<Real>(state), bounds.has_value(),
          bounds ? state.temperature_level + std::midpoint(bounds->low, bounds->high) : 0};
}

template <class Real>
Cell wildest_cell(const Grid& grid, const Wildness<Real>& measure) {
  const Box domain = grid.domain();
  const double wildest = reduce_cells(op::max, grid.comm(), grid.owned(), measure);
  const auto index_if_wildest = KOKKOS_LAMBDA(Cell cell) {
    return measure(cell) == wildest ? index_in(domain, cell) : domain.size();
  };
  return domain.cell(reduce_cells(op::min, grid.comm(), grid.owned(), index_if_wildest));
}

/// By the maximum principle no temperature lies beyond the initial ones and those that boundaries
/// have set, unless a flux takes it there. On that side the bound follows the field, as far as the
/// flux could have taken a single cell.
Interval temperature_bounds(const FlowState& state) {
  const HeatBoundaries::Bounds given = state.heat_boundaries->bounds_until(state.time());
  const Interval set = hull(state.initial_temperatures, given.temperatures);
  const double gains = 2.0 * state.grid.dimension() * static_cast<double>(state.steps + 1);
  return hull(set, {std::fmax(state.temperatures.low, set.low + gains * given.fluxes.low),
                    std::fmin(state.temperatures.high, set.high + gains * given.fluxes.high)});
}

/// The transport overshoots beside steep fronts, and with a large tau a sudden start sends out
/// waves. An unstable temperature grows past any such room.
bool has_run_away(const FlowState& state, Interval bounds) {
  constexpr double overshoot = 0.5;
  constexpr double rounding = 1e-3;
  const double room = overshoot * std::max(1.0, *state.units.thermal_tau) * bounds.width() +
                      rounding * bounds.magnitude();
  return !(state.temperatures.low >= bounds.low - room &&
           state.temperatures.high <= bounds.high + room);
}

std::string advice_for_heat(const FlowState& state, Interval bounds) {
  const double peclet = std::sqrt(state.last_survey.speed_squared / state.fluid_cells) *
                        state.units.velocity * state.units.spacing /
                        state.problem.thermal->diffusivity;
  return fmt::format(
      "it has left the range from {:.4g} to {:.4g} that the problem allows. Its tau is {:.6g}, and "
      "a cell's Peclet number about {:.2g}: raise GridSpec::cells or Thermal::diffusivity",
      state.temperature_level + bounds.low, state.temperature_level + bounds.high,
      *state.units.thermal_tau, peclet);
}

std::string advice_for_flow(const FlowState& state) {
  return fmt::format(
      "tau is {:.6g}: if that is close to 0.5, raise GridSpec::cells or the viscosity{}; if the "
      "flow is faster than {:.3g} m/s, {}",
      state.units.tau, sturdier_models(state.problem.lattice), 0.15 * state.units.velocity,
      state.units.setting_for(0.5));
}

}  // namespace

double check_faces_at(FlowState& state, Interval span) {
  const double time = std::midpoint(span.low, span.high);
  state.grid.comm().fail_together([&] {
    state.values.check_terms(span);
    if (!state.thermal) return;
    for (const auto& [face, wall] : state.problem.thermal->boundaries) {
      const Expression coefficient = coefficient_of(wall);
      if (!coefficient.depends_on_time()) continue;
      for_each_face_point(state.grid, face,
                          [&](Point point) { check_transfer(coefficient, point, time); });
    }
  });

  double highest = 0;
  for (const auto& [face, boundary] : state.problem.boundaries) {
    const VectorExpression* velocity = velocity_of(boundary);
    if (velocity == nullptr ||
        (time > 0 && std::ranges::none_of(*velocity, &Expression::depends_on_time)))
      continue;
    double speed = 0;
    for_each_face_point(state.grid, face, [&](Point point) {
      speed = std::max(speed, std::hypot((*velocity)[0](point, time), (*velocity)[1](point, time),
                                         (*velocity)[2](point, time)));
    });
    speed = state.grid.comm().allreduce(speed, op::max);
    state.units.check_speed(speed, face_setting(face));
    highest = std::max(highest, speed);
  }
  return highest;
}

void FlowState::check_for_overflow() {
  if (overflows(flow, solid)) fail_as_diverged();
  if (thermal && overflows(thermal->heat, solid)) check_state();
}

void FlowState::check_state() {
  last_survey = kernels->survey(parity());
  if (last_survey.diverged > 0) fail_as_diverged();
  if (!thermal) return;
  temperatures = kernels->temperatures(parity());
  const Interval bounds = temperature_bounds(*this);
  if (has_run_away(*this, bounds)) fail_as_diverged(bounds);
}

const Survey& FlowState::survey() {
  if (surveyed_at == steps) return last_survey;
  if (overflows(flow, solid)) fail_as_diverged();
  check_state();
  surveyed_at = steps;
  return last_survey;
}

void FlowState::fail_as_diverged(std::optional<Interval> bounds) {
  // A formula that is no longer a number, or too fast, is the cause, if there is one.
  for (std::int64_t step = std::max<std::int64_t>(0, steps - 11); step < steps; ++step) {
    check_faces_at(*this, span_of(step));
    acceleration.check_values(step + 1);
  }
  const Point center = in_precision(flow.precision(), [&]<class Real>(Real) {
    return grid.geometry().center(wildest_cell(grid, wildness<Real>(*this, bounds)));
  });
  throw Error(fmt::format("the {} diverged by step {} (t = {:g} s) near {}; {}",
                          bounds ? "temperature" : "flow", steps, time(),
                          describe_place(center, grid.dimension()),
                          bounds ? advice_for_heat(*this, *bounds) : advice_for_flow(*this)));
}

}  // namespace detail

double FlowSolver::highest_speed() const {
  return std::sqrt(detail::in_precision(state_->flow.precision(), [&]<class Real>(Real) {
    return reduce_cells(op::max, state_->grid.comm(), state_->grid.owned(),
                        detail::wildness<Real>(*state_, {}));
  }));
}

}  // namespace cartwright
