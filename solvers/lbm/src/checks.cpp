// Notices a flow that diverges, and formulas that would make it.

#include <cartwright/error.hpp>
#include <cartwright/grid/reduce.hpp>
#include <cartwright/solvers/space.hpp>

#include "control/collision_choice.hpp"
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

template <class Real>
struct SlotOverflows {
  const Real* f;
  int directions;

  KOKKOS_FORCEINLINE_FUNCTION bool operator()(Cell packed) const {
    const Real* resting = f + Slots::at({0, packed.y, packed.z}) * directions;
    return !(std::fabs(resting[packed.x]) < Real(overflowing));
  }
};

bool overflows(const Populations& populations, const Field<std::uint8_t>& solid) {
  const Addresses& at = populations.addresses();
  return in_precision(populations.precision(), [&]<class Real>(Real) {
    if (populations.is_sparse()) {
      return reduce_cells(op::logical_or, solid.grid().comm(), populations.parts().all,
                          SlotOverflows<Real>{populations.data<Real>(), at.directions});
    }
    return reduce_cells(op::logical_or, solid.grid().comm(), solid.grid().owned(),
                        Overflows<Real>{populations.data<Real>(), at.y_stride, at.z_stride,
                                        at.index({}, 0), solid.view()});
  });
}

template <class Real>
struct SpeedSquared {
  ReadCell<Real> read;

  KOKKOS_INLINE_FUNCTION double operator()(Cell cell) const {
    const auto values = read(cell);
    const double size = values[0] * values[0] + values[1] * values[1] + values[2] * values[2];
    return size < HUGE_VAL ? size : HUGE_VAL;
  }
};

template <class Real>
Cell fastest_cell(const FlowState& state) {
  const Grid& grid = state.grid;
  const Box domain = grid.domain();
  const SpeedSquared<Real> measure{ReadCell<Real>(state)};
  const double most = reduce_cells(op::max, grid.comm(), grid.owned(), measure);
  const auto index_if_fastest = KOKKOS_LAMBDA(Cell cell) {
    return measure(cell) == most ? index_in(domain, cell) : domain.size();
  };
  return domain.cell(reduce_cells(op::min, grid.comm(), grid.owned(), index_if_fastest));
}

/// Looks at four cells in a line along each axis, from every fourth cell. It gives whether they
/// could be tested, whether a velocity goes up, down and up again along them, and the sum of the
/// places where it does.
template <class Real>
struct Zigzags {
  static constexpr int stride = 4;

  ReadCell<Real> read;
  FieldView<std::uint8_t> solid;
  Box owned;
  int dimension;
  double least;  // m/s

  KOKKOS_INLINE_FUNCTION Kokkos::Array<double, 5> operator()(Cell index) const {
    const Cell first = moved(owned.begin, index, stride);
    bool is_tested = false;
    bool zigzags = false;
    for (int axis = 0; axis < dimension; ++axis) {
      Kokkos::Array<double, 4> line[stride];
      int count = 0;
      for (Cell cell = first; count < stride && owned.contains(cell) && solid(cell) == 0;
           ++cell[axis])
        line[count++] = read(cell);
      if (count < stride) continue;
      is_tested = true;
      for (int a = 0; a < dimension; ++a) {
        const double middle = line[2][a] - line[1][a];
        const double sign = middle < 0 ? 1 : -1;
        zigzags =
            zigzags || (std::fabs(middle) > least && sign * (line[1][a] - line[0][a]) > least &&
                        sign * (line[3][a] - line[2][a]) > least);
      }
    }
    const double found = zigzags ? 1 : 0;
    return {is_tested ? 1.0 : 0.0, found, found * first.x, found * first.y, found * first.z};
  }
};

std::string advice_for_flow(const FlowState& state) {
  if (!state.problem.reference.velocity && is_driven_sample(state.grid, state.problem)) {
    return "take out LatticeModel::tau. That gives the creeping flow and its permeability, or with "
           "a typical speed as FlowReference::velocity a flow with inertia";
  }
  std::string faster = fmt::format(
      "if the flow is faster than {:.3g} m/s, {}{}", 0.15 * state.units.velocity,
      state.problem.lattice.tau ? "" : "raise FlowReference::velocity to its speed, or ",
      state.units.setting_for(0.5));
  if (state.units.tau > 0.6) return faster;
  return fmt::format(
      "tau is {:.6g}, which is close to 0.5: raise GridSpec::cells or the viscosity{}; {}",
      state.units.tau, sturdier_models(state.problem.lattice), faster);
}

}  // namespace

double check_faces_at(FlowState& state, Interval span) {
  const double time = std::midpoint(span.low, span.high);
  state.grid.comm().fail_together([&] { state.values.check_terms(span); });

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
    if (state.inlets.contains(face)) speed *= state.inlets.at(face).peak();
    state.units.check_speed(speed, face_setting(face));
    highest = std::max(highest, speed);
  }
  return highest;
}

void FlowState::check_for_overflow() {
  if (overflows(flow, solid)) fail_as_diverged();
}

const Survey& FlowState::survey() {
  if (surveyed_at == steps) return last_survey;
  check_for_overflow();
  last_survey = kernels->survey(parity());
  if (last_survey.diverged > 0) fail_as_diverged();
  surveyed_at = steps;
  return last_survey;
}

void FlowState::check_for_noise() {
  constexpr double least_zigzag = 0.02;  // of the flow's speed
  constexpr double most_noisy = 0.1;     // of the fluid
  constexpr double least_tested = 50;
  constexpr double smooth_cell_reynolds = 5;
  const double speed = std::max(std::sqrt(survey().speed_squared / fluid_cells),
                                units.reference_velocity.value_or(0));
  if (3 * speed < smooth_cell_reynolds * (units.tau - 0.5)) return;
  const auto sums = in_precision(flow.precision(), [&]<class Real>(Real) {
    Box firsts;
    for (int axis = 0; axis < 3; ++axis)
      firsts.end[axis] = (grid.owned().extent(axis) - 1) / Zigzags<Real>::stride + 1;
    return reduce_cells(op::sum, grid.comm(), firsts,
                        Zigzags<Real>{ReadCell<Real>(*this), solid.view(), grid.owned(),
                                      grid.dimension(), least_zigzag * speed * units.velocity});
  });
  if (sums[0] < least_tested || sums[1] <= most_noisy * sums[0]) return;
  const Point middle = in_meters(1 / sums[1] * Point{sums[2], sums[3], sums[4]}, grid.geometry());
  throw Error(fmt::format(
      "the flow has filled with noise from cell to cell by step {} (t = {:g} s), in {:.0f}% of the "
      "fluid around {}; {}",
      steps, time(), 100 * sums[1] / sums[0], describe_place(middle, grid.dimension()),
      advice_for_flow(*this)));
}

void FlowState::fail_as_diverged() {
  // A formula that is no longer a number, or too fast, is the cause, if there is one.
  for (std::int64_t step = std::max<std::int64_t>(0, steps - 11); step < steps; ++step) {
    check_faces_at(*this, span_of(step));
    acceleration.check_values(step + 1);
  }
  const Point center = in_precision(flow.precision(), [&]<class Real>(Real) {
    return grid.geometry().center(fastest_cell<Real>(*this));
  });
  throw Error(fmt::format("the flow diverged by step {} (t = {:g} s) near {}; {}", steps, time(),
                          describe_place(center, grid.dimension()), advice_for_flow(*this)));
}

}  // namespace detail

double FlowSolver::highest_speed() const {
  return std::sqrt(detail::in_precision(state_->flow.precision(), [&]<class Real>(Real) {
    return reduce_cells(op::max, state_->grid.comm(), state_->grid.owned(),
                        detail::SpeedSquared<Real>{detail::ReadCell<Real>(*state_)});
  }));
}

}  // namespace cartwright
