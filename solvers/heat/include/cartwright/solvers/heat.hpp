#pragma once

#include <cartwright/error.hpp>
#include <cartwright/grid/derived_field.hpp>
#include <cartwright/grid/field.hpp>
#include <cartwright/io/checkpoint_values.hpp>
#include <cartwright/solvers/expression.hpp>
#include <cartwright/solvers/material.hpp>
#include <cartwright/solvers/until.hpp>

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
struct CarriedState;
struct HeatState;
}  // namespace detail

/// The scale of all temperatures in a problem.
enum class TemperatureUnit {
  kelvin,   ///< from absolute zero
  celsius,  ///< from 273.15 K
};

/// What the heat solver solves. Each formula counts with its mean over a cell, or a cell's face,
/// and over a step. A cell holds the parts of the materials that are really in it.
struct HeatProblem {
  static constexpr std::size_t max_materials = 256;  ///< a byte tells them apart

  std::vector<Material> materials;         ///< the first fills the domain; later ones cover it
  std::map<Face, ThermalWall> walls = {};  ///< the others are insulated
  Expression initial_temperature = {};     ///< in kelvin or Celsius, as the walls are
  Expression source = {};                  ///< W/m^3 in all solids
  std::vector<Contact> contacts = {};      ///< other solids touch with no resistance
  std::optional<TemperatureUnit> temperature_unit = {};  ///< radiation needs it

  /// Whether a source or a surface's condition depends on the time.
  [[nodiscard]] bool changes_in_time() const;

  /// Whether it or one of its materials has a source or a power.
  [[nodiscard]] bool has_sources() const;

  /// Whether one of those depends on the time.
  [[nodiscard]] bool has_changing_sources() const;

  /// Whether nothing radiates or melts, and no property depends on the temperature.
  [[nodiscard]] bool is_linear() const;
};

/// How a run gets through time. By default it takes explicit steps, just below their limit.
struct HeatStepping {
  bool implicit = false;            ///< for steps of any size, which by default their error chooses
  std::optional<double> step = {};  ///< s
  std::optional<double> every = {};  ///< s; steps that choose their size end on its multiples
};

/// How far a steady solve has come.
struct SteadyState {
  bool converged;           ///< whether the residual is within the tolerance
  std::int64_t iterations;  ///< of conjugate gradients
  /// The larger of two shares: what is missing from the balance of the heat flows, over the heat
  /// that flows through; and the cells' residual over that of the best uniform temperature, in the
  /// 2-norm and times the ratio of the best conductivity to the poorest.
  double residual;
};

/// Solves heat conduction: `set_goal`, then `run`, then read the results. All calls are collective,
/// and give the same bits on any number of ranks.
class HeatSolver {
 public:
  /// The ways to a result.
  enum class Method {
    explicit_steps,  ///< forward Euler: first order, with a stability limit
    implicit_steps,  ///< second order, and within the bounds of the temperatures at any size
    steady_state,    ///< one solve, with no steps
  };

  /// The grid's stencil must be the nearest neighbors: `von_neumann(dimension)`, D2Q5 or D3Q7.
  HeatSolver(const Grid& grid, const HeatProblem& problem);
  HeatSolver(HeatSolver&&) noexcept;             ///< A solver can be moved, but not copied.
  HeatSolver& operator=(HeatSolver&&) noexcept;  ///< Takes over the other solver.
  ~HeatSolver();                                 ///< Frees the fields that nothing else holds.

  /// Chooses the steps to `until`, before the first is taken. `Until::steady` alone takes none, and
  /// solves for the steady state. Throws an InputError for a step that is not stable, and for a
  /// steady state that does not exist.
  void set_goal(const Until& until, const HeatStepping& stepping = {});

  /// The same for a run that goes on from a checkpoint of the same problem. It keeps the
  /// checkpoint's step, unless that is unstable. Returns the checkpoint's values.
  CheckpointValues resume(const std::filesystem::path& path, const Until& until,
                          HeatStepping stepping = {});

  /// Goes to the goal, and returns `result_warnings()`.
  std::vector<Warning> run();

  /// What is doubtful before the run: materials that cover no cell, gaps that the grid misses.
  [[nodiscard]] std::vector<Warning> warnings() const;

  /// What is doubtful after it: a steady state that was asked for and not reached.
  [[nodiscard]] std::vector<Warning> result_warnings() const;

  /// The steps that `set_goal` chooses if explicit ones are stable up to `limit`. Nothing for a
  /// steady solve, and for steps that choose their size. Local.
  static std::optional<TimeSteps> choose_steps(const Until& until, const HeatStepping& stepping,
                                               double limit);

  /// Compares `distance_from_steady` with the goal's tolerance.
  Steadiness test_steady();

  /// `run` makes that test at the multiples of this count, and at the last step. Local.
  [[nodiscard]] std::int64_t steps_between_tests() const;

  /// The memory of the fields on the fullest rank. Local.
  static double bytes_per_rank(const Grid& grid, const HeatProblem& problem, Method method,
                               bool measures_distance = false);

  /// An explicit step that is stable however the materials fill whole cells. Where they cut cells,
  /// `stability_limit` may be somewhat less. Local.
  static double safe_step(const Grid& grid, const HeatProblem& problem);

  /// The longest explicit step that is sure to be stable for the materials as they lie. Where
  /// properties depend on the temperature, that is at the temperatures that are to be expected; a
  /// run that goes beyond them divides its steps.
  [[nodiscard]] double stability_limit() const;

  /// Throws an InputError that gives the limit if `size` is above it. Local.
  static void check_time_step(double size, double limit);

  /// Checks explicit steps against the limit, and the problem's formulas at their first and last
  /// time.
  void set_time_steps(const TimeSteps& steps, Method method = Method::explicit_steps);

  /// Implicit steps up to `end` that choose their size by an estimate of their error. They end on
  /// the formulas' switches, and on the multiples of `every`.
  void set_adaptive_steps(double end, std::optional<double> every = {});

  /// As they were set, or resumed from a checkpoint. Nothing for adaptive ones.
  [[nodiscard]] const std::optional<TimeSteps>& time_steps() const;

  /// Takes `count` of those steps, or as many as are left. Throws an Error if an implicit one does
  /// not converge, and an InputError at a temperature where a property is not positive.
  void advance(std::int64_t count);

  /// Overrides how explicit steps share their passes over memory. Local.
  void set_blocking(const Blocking& blocking);

  /// Whether no step is left.
  [[nodiscard]] bool has_ended() const;

  /// All ranks call `pause` together after each iteration within `advance` and
  /// `distance_from_steady`. If it throws, the state is that after the last whole step.
  void on_pause(std::function<void()> pause);

  /// The largest difference from the steady state of the formulas at the time `horizon`, over the
  /// largest that any call has found, or over that state's spread if it is more. It is 1 if there
  /// is no such state, or a formula is still to change by more than `tolerance` before then. The
  /// first call solves for that state.
  double distance_from_steady(double tolerance, double horizon);

  /// Throws an InputError if the problem has no steady state, or changes in time.
  void check_steady() const;

  /// Conjugate gradients with multigrid as preconditioner, from the present temperature.
  /// A body whose temperature no surface ties to a level keeps its heat. `on_iteration` may
  /// write a checkpoint, or throw; the next call goes on from there.
  SteadyState solve_steady(double tolerance,
                           const std::function<void(const SteadyState&)>& on_iteration = {});

  /// The sum over the cells of the net heat that each gains or loses, W. It is 0 at steady state.
  [[nodiscard]] double imbalance() const;

  /// Stores the state, with the caller's `values`. The names "heat.*" are the solver's.
  void write_checkpoint(const std::filesystem::path& path, CheckpointValues values = {}) const;

  /// Goes on from a checkpoint of the same problem, with its kind and size of step unless that is
  /// unstable, and to the end that was set. Returns its values.
  CheckpointValues read_checkpoint(const std::filesystem::path& path);

  /// Throws an Error unless every temperature is finite.
  void check_finite() const;

  /// Since the time 0, also before a checkpoint. Local.
  [[nodiscard]] std::int64_t steps_taken() const;

  /// Of conjugate gradients, in all implicit steps.
  [[nodiscard]] std::int64_t iterations() const;

  /// The present time, s. Local.
  [[nodiscard]] double time() const;

  /// The cells' present temperatures. Those that hold no solid keep their initial ones. Where a
  /// solid melts or its properties change, what you write to them counts only before `set_goal`.
  /// Local.
  [[nodiscard]] const Field<double>& temperature() const;

  /// The same for files and pictures, with NaN in the cells that hold no solid. Local.
  [[nodiscard]] DerivedField<double> solid_temperature() const;

  /// The share of the solid in each cell that is molten, from 0 to 1; NaN where there is no solid.
  /// Local.
  [[nodiscard]] DerivedField<double> molten_fraction() const;

  /// By axis, the least distance between two conductors that an insulator parts, but that share a
  /// cell and so its temperature. It is infinite where there are none.
  [[nodiscard]] Point unresolved_gaps() const;

  /// The index of the material at each cell's center. With one material it is made on the first
  /// call.
  [[nodiscard]] const Field<std::uint8_t>& material() const;

  /// Interpolates to second order, up to the surfaces and across the borders of materials. It is
  /// NaN inside a void.
  [[nodiscard]] double temperature_at(Point point) const;

  /// Whether a point of the domain lies in a solid, or within a fiftieth of a cell from one. Local.
  [[nodiscard]] bool is_in_solid(Point point) const;

  /// W into the domain through a wall. An axis that the grid lacks counts as 1 m.
  [[nodiscard]] double heat_flow(Face face) const;

  /// W that all sources deliver at present.
  [[nodiscard]] double source_power() const;

  /// One for each of the problem's materials.
  [[nodiscard]] std::vector<MaterialResult> material_results() const;

  /// J in the solids, with their latent heat, above a level that is fixed for the problem.
  [[nodiscard]] double stored_heat() const;

  /// The heat that enters less that which leaves and that which is stored, over the largest of the
  /// three. That is at present, or in the last step if it was implicit. What rounding alone
  /// explains counts as 0 once the flows are so weak that it would show.
  [[nodiscard]] double heat_balance() const;

 private:
  friend struct detail::CarriedState;

  std::unique_ptr<detail::HeatState> state_;
};

}  // namespace cartwright
