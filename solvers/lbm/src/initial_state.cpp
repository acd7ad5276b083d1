#include "initial_state.hpp"

#include <cartwright/grid/for_each_cell.hpp>
#include <cartwright/grid/reduce.hpp>
#include <cartwright/solvers/space.hpp>

#include "boundaries/boundary_values.hpp"

namespace cartwright::detail {

/// In lattice units.
struct InitialState::Kernel {
  GridExpression::Kernel formulas[4];
  double speed_unit;
  double pressure_unit;
  double pressure_level;
  bool rests = false;
  FieldView<double> resting_density = {};

  [[nodiscard]] KOKKOS_INLINE_FUNCTION Point velocity(Cell cell) const {
    return {formulas[0](cell) / speed_unit, formulas[1](cell) / speed_unit,
            formulas[2](cell) / speed_unit};
  }
  [[nodiscard]] KOKKOS_INLINE_FUNCTION double density(Cell cell) const {
    const double given = (formulas[3](cell) - pressure_level) / pressure_unit;
    return rests ? given + resting_density(cell) : given;
  }
};

namespace {

template <class A, class B>
KOKKOS_INLINE_FUNCTION double times(Triple<A> a, Triple<B> b) {
  return 1.0 * a.x * b.x + 1.0 * a.y * b.y + 1.0 * a.z * b.z;
}

/// Over the weight.
KOKKOS_INLINE_FUNCTION double equilibrium(Cell c, double density, Point u) {
  const double speed = times(c, u);
  return density + 3 * speed + 4.5 * speed * speed - 1.5 * times(u, u);
}

template <class Real>
void emit_flow(const InitialState::Kernel& initial, const Addresses& at, Real* f,
               const ForceView<Real>& force, const Grid& grid) {
  const int pushed_axes = initial.rests ? grid.dimension() : 0;
  for_each_cell(
      "cartwright::lbm::initial_flow", grid.owned(), KOKKOS_LAMBDA(Cell cell) {
        if (!at.stores(cell)) return;
        Point u = initial.velocity(cell);
        const double density = initial.density(cell);
        for (int axis = 0; axis < pushed_axes; ++axis) u[axis] += force(cell, axis) / 2.0;
        for (int i = 0; i < at.directions; ++i) {
          const Cell c = at.velocities[i];
          const double share =
              initial.rests ? density + 3 * times(c, u) : equilibrium(c, density, u);
          f[at.index(cell, opposite(i))] = static_cast<Real>(at.weights[i] * share);
        }
      });
}

template <class Real>
struct SettleFlow {
  InitialState::Kernel initial;
  Addresses at;
  Real* f;
  ForceView<Real> force;
  FieldView<std::uint8_t> solid;
  int dimension;
  double tau;

  KOKKOS_INLINE_FUNCTION void operator()(Cell cell) const {
    if (solid(cell) != 0) return;  // its places hold what the fluid has just given the obstacle
    std::ptrdiff_t places[Addresses::most_directions];
    double streamed_density = 0;
    double momentum[3] = {};
    double stress[3][3] = {};
    for (int i = 0; i < at.directions; ++i) {
      places[i] = at.place(cell, i, Parity::odd);
      const double value = f[places[i]];
      streamed_density += value;
      for (int a = 0; a < 3; ++a) {
        momentum[a] += at.velocities[i][a] * value;
        for (int b = 0; b <= a; ++b)
          stress[a][b] += at.velocities[i][a] * at.velocities[i][b] * value;
      }
    }
    Point half_force;
    for (int a = 0; a < dimension; ++a) {
      half_force[a] = force(cell, a) / 2.0;
      stress[a][a] -= streamed_density / 3;
      for (int b = 0; b <= a; ++b) stress[a][b] -= momentum[a] * momentum[b];
    }
    const double trace = stress[0][0] + stress[1][1] + stress[2][2];
    const Point u = initial.velocity(cell);
    const double density = initial.density(cell);
    for (int i = 0; i < at.directions; ++i) {
      const Cell c = at.velocities[i];
      double viscous = -1.5 * trace;
      for (int a = 0; a < 3; ++a) {
        for (int b = 0; b <= a; ++b) viscous += (a == b ? 4.5 : 9) * c[a] * c[b] * stress[a][b];
      }
      f[places[i]] = static_cast<Real>(
          at.weights[i] * (equilibrium(c, density, u) - 3 * times(c, half_force) + tau * viscous));
    }
  }
};

/// The mean of the pressures in the middle of the openings.
std::optional<double> opening_pressure(const Geometry& geometry, const FlowProblem& problem) {
  double sum = 0;
  int count = 0;
  for (const auto& [face, boundary] : problem.boundaries) {
    const auto* opening = std::get_if<PressureOpening>(&boundary);
    if (opening == nullptr) continue;
    Point middle = geometry.origin + 0.5 * geometry.size;
    middle[axis_of(face)] = geometry.coordinate_of(face);
    sum += finite_value(opening->pressure, middle, 0, geometry.dimension);
    ++count;
  }
  return count > 0 ? std::optional(sum / count) : std::nullopt;
}

}  // namespace

InitialState::InitialState(const Grid& grid, const FlowProblem& problem, const LatticeUnits& units)
    : grid_(grid), units_(units) {
  const std::optional<double> outside = opening_pressure(grid.geometry(), problem);
  const Thermal thermal = problem.thermal.value_or(Thermal{});
  for (int axis = 0; axis < 3; ++axis)
    formulas_.emplace_back(axis < grid.dimension() ? problem.initial_velocity[axis] : 0, grid);
  formulas_.emplace_back(problem.initial_pressure.value_or(outside.value_or(0)), grid);
  for (const GridExpression& formula : formulas_) formula.check_values(0);
  pressure_level_ = outside ? *outside : mean(formulas_[3]);
  const GridExpression temperature(thermal.initial_temperature(), grid);
  temperature.check_values(0);
  temperature_level_ = mean(temperature);
}

double InitialState::mean(const GridExpression& formula) const {
  if (formula.expression().is_constant()) return formula.expression()({});
  return reduce_cells(op::sum, grid_.comm(), grid_.owned(), formula.kernel()) /
         static_cast<double>(grid_.domain().size());
}

InitialState::Kernel InitialState::kernel() const {
  Kernel result{{}, units_.velocity, units_.pressure, pressure_level_};
  for (std::size_t i = 0; i < formulas_.size(); ++i) result.formulas[i] = formulas_[i].kernel();
  result.rests = resting_density_.has_value();
  if (resting_density_) result.resting_density = resting_density_->view();
  return result;
}

double InitialState::highest_speed(const FieldView<std::uint8_t>& solid) const {
  const Kernel initial = kernel();
  const auto square = KOKKOS_LAMBDA(Cell cell) {
    const Point u = solid(cell) == 0 ? initial.velocity(cell) : Point{};
    return times(u, u);
  };
  return units_.velocity * std::sqrt(reduce_cells(op::max, grid_.comm(), grid_.owned(), square));
}

void InitialState::emit_equilibrium(const LatticeFields& fields) const {
  const Populations& flow = *fields.flow;
  in_precision(flow.precision(), [&]<class Real>(Real) {
    emit_flow(kernel(), flow.addresses(), flow.data<Real>(), fields.force->view<Real>(), grid_);
  });
}

void InitialState::settle_flow(const LatticeFields& fields) const {
  if (resting_density_) return;
  const Populations& flow = *fields.flow;
  // A large tau would turn the jump at a wall that starts at once into a burst.
  const double tau = std::min(units_.tau, 1.0);
  in_precision(flow.precision(), [&]<class Real>(Real) {
    for_each_cell(
        "cartwright::lbm::initial_stress", grid_.owned(),
        SettleFlow<Real>{kernel(), flow.addresses(), flow.data<Real>(), fields.force->view<Real>(),
                         fields.solid, grid_.dimension(), tau});
  });
}

}  // namespace cartwright::detail
