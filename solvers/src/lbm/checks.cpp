// Notices a flow that diverges, and formulas that would make it.

#include <cartwright/error.hpp>
#include <cartwright/grid/reduce.hpp>

#include "formulas.hpp"
#include "read_cell.hpp"
#include "state.hpp"

#include <fmt/format.h>

#include <limits>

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

  KOKKOS_INLINE_FUNCTION double operator()(Cell cell) const {
    const auto values = read(cell);
    const double size = of_heat
                            ? std::fabs(values[int{temperature_quantity}])
                            : values[0] * values[0] + values[1] * values[1] + values[2] * values[2];
    return size < HUGE_VAL ? size : HUGE_VAL;
  }
};

template <class Real>
struct IndexIfWildest {
  Wildness<Real> wildness;
  double wildest;
  Cell cells;

  KOKKOS_INLINE_FUNCTION std::int64_t operator()(Cell cell) const {
    const std::int64_t index = (std::int64_t{cell.z} * cells.y + cell.y) * cells.x + cell.x;
    return wildness(cell) == wildest ? index : std::int64_t{cells.x} * cells.y * cells.z;
  }
};

template <class Real>
double wildest(const FlowState& state, bool of_heat) {
  return reduce_cells(op::max, state.grid.comm(), state.grid.owned(),
                      Wildness<Real>{ReadCell<Real>(state), of_heat});
}

Cell wildest_cell(const FlowState& state, bool of_heat) {
  const Grid& grid = state.grid;
  return grid.domain().cell(in_precision(state.flow.precision(), [&]<class Real>(Real) {
    return reduce_cells(
        op::min, grid.comm(), grid.owned(),
        IndexIfWildest<Real>{
            {ReadCell<Real>(state), of_heat}, wildest<Real>(state, of_heat), grid.domain().end});
  }));
}

std::string advice_for_flow(const FlowState& state) {
  const LatticeModel& model = state.problem.lattice;
  std::string advice = "raise domain.cells or the viscosity";
  if (model.collision == Collision::bgk || model.collision == Collision::trt)
    advice += ", or set lattice.collision to regularized";
  if (model.smagorinsky == 0) advice += ", or for turbulence set lattice.smagorinsky to 0.17";
  return fmt::format(
      "tau is {:.6g}: if that is close to 0.5, {}; if the flow is faster than "
      "{:.3g} m/s, {}",
      state.units.tau, advice, 0.15 * state.units.velocity, state.units.setting_for(0.5));
}

template <class Visit>
void for_each_face_point(const Grid& grid, Face face, const Visit& visit) {
  const Box cells = grid.owned_along(face);
  for (std::int64_t i = 0; i < cells.size(); ++i) {
    Point point = grid.geometry().center(cells.cell(i));
    point[axis_of(face)] = grid.geometry().coordinate_of(face);
    visit(point);
  }
}

void check_changing_formulas(const FlowState& state, double time) {
  state.grid.comm().fail_together([&] {
    state.values.check_terms(time);
    if (!state.thermal) return;
    for (const auto& [face, wall] : state.problem.thermal->boundaries) {
      const auto* convection = std::get_if<WallConvection>(&wall);
      if (convection == nullptr || !convection->coefficient.depends_on_time()) continue;
      for_each_face_point(state.grid, face, [&](Point point) {
        check_transfer(convection->coefficient, point, time);
      });
    }
  });
}

}  // namespace

double check_faces_at(const FlowState& state, double time) {
  check_changing_formulas(state, time);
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
    state.units.check_speed(speed, fmt::format("boundaries.{}", name_of(face)));
    highest = std::max(highest, speed);
  }
  return highest;
}

void FlowState::check_for_overflow() {
  if (overflows(flow, solid) || (thermal && overflows(thermal->heat, solid))) fail_as_diverged();
}

const Survey& FlowState::survey() {
  if (surveyed_at == steps) return last_survey;
  check_for_overflow();
  last_survey = kernels->survey(parity());
  if (last_survey.diverged > 0) fail_as_diverged();
  surveyed_at = steps;
  return last_survey;
}

void FlowState::fail_as_diverged() {
  // A formula that is no longer a number, or too fast, is the cause, if there is one.
  for (std::int64_t step = std::max<std::int64_t>(0, steps - 11); step < steps; ++step) {
    check_faces_at(*this, (static_cast<double>(step) + 0.5) * units.time_step);
    acceleration.check_values(step + 1);
  }
  const bool of_heat =
      thermal && !overflows(flow, solid) && kernels->survey(parity()).diverged == 0;
  const Point center = grid.geometry().center(wildest_cell(*this, of_heat));
  std::string place;
  for (int axis = 0; axis < grid.dimension(); ++axis)
    place += fmt::format("{}{} = {:g}", axis == 0 ? "" : ", ", "xyz"[axis], center[axis]);
  throw Error(fmt::format(
      "the {} diverged by step {} (t = {:g} s) near {}; {}", of_heat ? "temperature" : "flow",
      steps, time(), place,
      of_heat ? fmt::format("its tau is {:.6g}: raise domain.cells or thermal.diffusivity",
                            *units.thermal_tau)
              : advice_for_flow(*this)));
}

}  // namespace detail

double FlowSolver::highest_set_speed(double end) const {
  constexpr int samples = 61;  // a prime, so that no period of a round number hides between them
  double highest = std::max(state_->initial_speed, detail::check_faces_at(*state_, 0));
  for (int i = 1; i <= samples && end > 0; ++i)
    highest = std::max(highest, detail::check_faces_at(*state_, end * i / samples));
  return highest;
}

double FlowSolver::highest_speed() const {
  return std::sqrt(detail::in_precision(state_->flow.precision(), [&]<class Real>(Real) {
    return detail::wildest<Real>(*state_, /*of_heat=*/false);
  }));
}

}  // namespace cartwright
