#pragma once

#include <cartwright/grid/field.hpp>
#include <cartwright/io/checkpoint_values.hpp>
#include <cartwright/solvers/expression.hpp>
#include <cartwright/solvers/shape.hpp>
#include <cartwright/solvers/thermal_wall.hpp>
#include <cartwright/solvers/time_steps.hpp>

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <vector>

// Heat conduction by finite volumes, second order in space, in SI units.

namespace cartwright {
namespace detail {
struct HeatState;
}

struct Material {
  double conductivity = 0;          ///< W/(m K)
  double density = 1;               ///< kg/m^3
  double heat_capacity = 1;         ///< J/(kg K)
  std::optional<Shape> shape = {};  ///< every material but the first has one
};

struct HeatProblem {
  static constexpr std::size_t max_materials = 256;

  std::vector<Material> materials;         ///< the first fills the domain; later ones cover it
  std::map<Face, ThermalWall> walls = {};  ///< the others are insulated
  Expression initial_temperature = {};
  Expression source = {};  ///< W/m^3

  [[nodiscard]] bool changes_in_time() const;
};

struct SteadyState {
  bool converged;
  std::int64_t iterations;
  double residual;  ///< in the 2-norm, over that of the best uniform temperature
};

/// All calls are collective, and give the same bits on any number of ranks.
class HeatSolver {
 public:
  enum class Method {
    explicit_steps,  ///< forward Euler: first order, with a stability limit
    implicit_steps,  ///< TR-BDF2: second order and L-stable
    steady_state,
  };

  /// The grid's stencil must be the nearest neighbors: `von_neumann(dimension)`, D2Q5 or D3Q7.
  HeatSolver(const Grid& grid, HeatProblem problem);
  HeatSolver(HeatSolver&&) noexcept;
  HeatSolver& operator=(HeatSolver&&) noexcept;
  ~HeatSolver();

  /// The memory of the fields on the fullest rank. Local.
  static double bytes_per_rank(const Grid& grid, const HeatProblem& problem, Method method);

  /// An explicit step that is stable however the materials are arranged. Local.
  static double safe_step(const Grid& grid, const HeatProblem& problem);

  /// The longest explicit step that is sure to be stable for the materials as they lie.
  [[nodiscard]] double stability_limit() const;

  /// Throws an InputError that gives the limit if `size` is above it. Local.
  static void check_time_step(double size, double limit);

  /// Checks explicit steps against the limit, and the problem's formulas at their first and last
  /// time.
  void set_time_steps(const TimeSteps& steps, Method method = Method::explicit_steps);

  /// As they were set, or resumed from a checkpoint.
  [[nodiscard]] const std::optional<TimeSteps>& time_steps() const;

  /// Takes `count` of those steps, or as many as are left. Throws an Error if an implicit one does
  /// not converge.
  void advance(std::int64_t count);

  /// Throws an InputError if the problem has no steady state, or changes in time.
  void check_steady() const;

  /// Conjugate gradients with multigrid as preconditioner, from the present temperature.
  /// If no wall sets the temperature's level, the heat in the domain is kept. A residual down at
  /// the rounding error of the temperatures meets any tolerance that a double can express.
  SteadyState solve_steady(double tolerance,
                           const std::function<void(const SteadyState&)>& on_iteration = {});

  /// The sum over the cells of the net heat that each gains or loses, W. It is 0 at steady state.
  [[nodiscard]] double imbalance() const;

  /// Stores the state, with the caller's `values`. The names "heat.*" are the solver's.
  void write_checkpoint(const std::filesystem::path& path, CheckpointValues values = {}) const;

  /// Goes on from a checkpoint of the same problem, with its size of step and to the end that
  /// `set_time_steps` was given. Returns its values.
  CheckpointValues read_checkpoint(const std::filesystem::path& path);

  /// Throws an Error unless every temperature is finite.
  void check_finite() const;

  [[nodiscard]] std::int64_t steps_taken() const;

  /// Of conjugate gradients, in all implicit steps.
  [[nodiscard]] std::int64_t iterations() const;

  [[nodiscard]] double time() const;
  [[nodiscard]] const Field<double>& temperature() const;

  /// Each cell's index into the materials. With one material it is made on the first call.
  [[nodiscard]] const Field<std::uint8_t>& material() const;

  /// Interpolates to second order, up to the walls and across the borders of materials.
  [[nodiscard]] double temperature_at(Point point) const;

  /// W into the domain through a wall. An axis that the grid lacks counts as 1 m.
  [[nodiscard]] double heat_flow(Face face) const;

 private:
  std::unique_ptr<detail::HeatState> state_;
};

}  // namespace cartwright
