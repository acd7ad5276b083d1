#include "bench/device/checks.hpp"

#include <cartwright/grid/gather.hpp>
#include <cartwright/grid/reduce.hpp>
#include <cartwright/grid/sweep.hpp>
#include <cartwright/solvers/elliptic.hpp>
#include <cartwright/solvers/heat.hpp>
#include <cartwright/solvers/lbm.hpp>

#include <fmt/format.h>

#include <cmath>
#include <memory>
#include <numbers>

// Cells are 1 m long, and steps take 1 s.

namespace cartwright::bench {
namespace {

constexpr int checked_steps = 20;
constexpr double diffusivity = 0.125;

/// Of the shortest wave, of 16 cells or more, that fits a whole number of times.
double wavenumber_for(int side) {
  const int waves = side / least_checked_side;
  return 2 * std::numbers::pi * waves / side;
}

/// A product of sines that vanishes on the faces of the cube, and is periodic. It is an eigenvector
/// of the seven-point Laplacian, so what a solver makes of it is known up to rounding.
struct SineMode {
  Point wavenumbers;
  double amplitude = 1;

  /// It differs along each axis, so that a mix-up of axes shows.
  static SineMode in_cube(int side) {
    const double k = wavenumber_for(side);
    return {{k, 2 * k, 3 * k}};
  }

  [[nodiscard]] SineMode times(double factor) const { return {wavenumbers, amplitude * factor}; }

  /// Of minus the Laplacian.
  [[nodiscard]] double eigenvalue() const {
    return 6 - 2 * (std::cos(wavenumbers.x) + std::cos(wavenumbers.y) + std::cos(wavenumbers.z));
  }

  [[nodiscard]] SineMode diffused(int steps) const {
    return times(std::pow(1 - diffusivity * eigenvalue(), steps));
  }

  KOKKOS_INLINE_FUNCTION double operator()(Cell cell) const {
    return amplitude * std::sin(wavenumbers.x * (cell.x + 0.5)) *
           std::sin(wavenumbers.y * (cell.y + 0.5)) * std::sin(wavenumbers.z * (cell.z + 0.5));
  }
};

double error_of(const Field<double>& field, const SineMode& expected) {
  const FieldView<double> values = field.view();
  const auto distance = KOKKOS_LAMBDA(Cell cell) {
    return std::fabs(values(cell) - expected(cell));
  };
  return reduce_cells(op::max, field.grid().comm(), field.grid().owned(), distance) /
         expected.amplitude;
}

/// Each call of `take(count)` updates each cell `count` times.
template <class Take>
SolvedProblem stepped_by(double error, const Take& take) {
  return {error, [take](int count) {
            take(count);
            return static_cast<double>(count);
          }};
}

struct Diffuse {
  KOKKOS_INLINE_FUNCTION double operator()(Near<double> n) const {
    const double around =
        n(1, 0, 0) + n(-1, 0, 0) + n(0, 1, 0) + n(0, -1, 0) + n(0, 0, 1) + n(0, 0, -1);
    return (1 - 6 * diffusivity) * n(0, 0, 0) + diffusivity * around;
  }
};

SolvedProblem solve_by_kernel(const Communicator& comm, int side) {
  const Grid grid(comm,
                  {.cells = {side, side, side}, .stencil = D3Q7, .periodic = {true, true, true}});
  const Field<double> u("u", grid);
  const SineMode start = SineMode::in_cube(side);
  fill(u, start);
  iterate(u, checked_steps, Diffuse{});
  const double error = error_of(u, start.diffused(checked_steps));
  return stepped_by(error, [u](int steps) { iterate(u, steps, Diffuse{}); });
}

/// The terms of the upper half cancel those of the lower but for a ramp, which a sum in double
/// would lose.
struct CancelingTerms {
  int half;

  KOKKOS_INLINE_FUNCTION double operator()(Cell cell) const {
    const double large = cell.z < half ? 0x1p30 : cell.z < 2 * half ? -0x1p30 : 0;
    return large + 0x1p-20 * cell.x;
  }
};

SolvedProblem solve_sum(const Communicator& comm, int side) {
  const Grid grid(comm, {.cells = {side, side, side}, .stencil = D3Q7});
  const Field<double> terms("terms", grid);
  fill(terms, CancelingTerms{side / 2});
  const double expected = 0x1p-21 * side * side * side * (side - 1);
  return stepped_by(std::abs(reduce(op::sum, terms) - expected) / expected, [terms](int sums) {
    for (int i = 0; i < sums; ++i) reduce(op::sum, terms);
  });
}

SolvedProblem solve_heat(const Communicator& comm, int side) {
  const Grid grid(comm, {.cells = {side, side, side}, .stencil = D3Q7});
  HeatProblem problem{.materials = {{.conductivity = diffusivity}}};
  for (const Face face : grid.walls()) problem.walls[face] = WallTemperature{0};
  const auto solver = std::make_shared<HeatSolver>(grid, problem);
  const Field<double>& temperature = solver->temperature();
  const SineMode start = SineMode::in_cube(side);
  fill(temperature, start);
  solver->set_time_steps(TimeSteps(1));
  solver->advance(checked_steps);
  const double error = error_of(temperature, start.diffused(checked_steps));
  return stepped_by(error, [solver](int steps) { solver->advance(steps); });
}

SolvedProblem solve_poisson(const Communicator& comm, int side) {
  const Grid grid(comm, {.cells = {side, side, side}, .stencil = D3Q7});
  const Field<double> u("u", grid);
  const Field<double> f("f", grid);
  u.set_boundary(FixedValue{0.0});
  const double k = std::numbers::pi / side;  // long waves, which take the coarse levels
  const SineMode solution{{k, 2 * k, 3 * k}};
  fill(f, solution.times(solution.eigenvalue()));
  const EllipticSolver solver(u);
  solver.solve(f);
  return {error_of(u, solution), [=](int solves) {
            double iterations = 0;
            for (int i = 0; i < solves; ++i) {
              fill(u, solution.times(0));
              iterations += solver.solve(f).iterations;
            }
            return iterations;
          }};
}

/// A flow along y that decays while a uniform stream carries it along x and z. It solves the
/// Navier-Stokes equations, and without the stream it rests on the faces across x.
struct ShearWave {
  static constexpr double amplitude = 0.02;
  static constexpr double viscosity = 0.1;

  double wavenumber;
  double stream;

  [[nodiscard]] VectorExpression at_start() const {
    return {stream,
            Expression::parse(fmt::format("{0}*sin({1}*x)*cos({1}*z)", amplitude, wavenumber)),
            stream};
  }

  [[nodiscard]] double velocity(Point at, double time) const {
    return amplitude * std::exp(-2 * viscosity * wavenumber * wavenumber * time) *
           std::sin(wavenumber * (at.x - stream * time)) *
           std::cos(wavenumber * (at.z - stream * time));
  }
};

/// In the last layer of cells along each axis. The whole flow would not fit on one rank.
double error_of(const FlowSolver& solver, const Grid& grid, const ShearWave& wave) {
  double largest = 0;
  for (int axis = 0; axis < 3; ++axis) {
    const int end = grid.domain().end[axis];
    const Box layer = grid.domain().with_range(axis, end - 1, end);
    const std::vector<double> found = gather(solver.velocity(), layer, 1);
    for (std::int64_t i = 0; i < layer.size(); ++i) {
      const double expected = wave.velocity(grid.geometry().center(layer.cell(i)), solver.time());
      if (std::isnan(found[i])) return found[i];
      largest = std::max(largest, std::abs(found[i] - expected));
    }
  }
  return largest / ShearWave::amplitude;
}

template <Precision Real, bool HasWalls>
SolvedProblem solve_flow(const Communicator& comm, int side) {
  const Grid grid(
      comm, {.cells = {side, side, side}, .stencil = D3Q19, .periodic = {!HasWalls, true, true}});
  const ShearWave wave{wavenumber_for(side), HasWalls ? 0 : 0.05};
  const auto solver = std::make_shared<FlowSolver>(
      grid, FlowProblem{.fluid = {.density = 1, .viscosity = ShearWave::viscosity},
                        .lattice = {.collision = Collision::trt,
                                    .precision = Real,
                                    .tau = 0.5 + 3 * ShearWave::viscosity},
                        .initial_velocity = wave.at_start()});
  solver->advance(checked_steps);
  return stepped_by(error_of(*solver, grid, wave), [solver](int steps) { solver->advance(steps); });
}

}  // namespace

const std::vector<DeviceCheck>& device_checks() {
  constexpr double rounding = 1e-9;
  constexpr double lattice_error = 0.005;  // of second order, for a wave of 16 cells
  static const std::vector<DeviceCheck> checks{
      {"kernel", rounding, 2 * 8, 512, solve_by_kernel},
      {"sum", 0, 8, 512, solve_sum},
      {"heat", rounding, 2 * 8, 512, solve_heat},
      {"flow", lattice_error, 2 * 19 * 8, 256, solve_flow<Precision::float64, true>},
      {"flow-float", lattice_error, 2 * 19 * 4, 256, solve_flow<Precision::float32, false>},
      {"linear", 1e-8, 0, 256, solve_poisson}};
  return checks;
}

}  // namespace cartwright::bench
