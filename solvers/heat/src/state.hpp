#pragma once

#include <cartwright/detail/device_list.hpp>
#include <cartwright/solvers/grid_expression.hpp>
#include <cartwright/solvers/heat.hpp>

#include "terms/medium.hpp"
#include "terms/pieces.hpp"
#include "terms/source.hpp"
#include "terms/voids.hpp"
#include "terms/walls.hpp"

#include <deque>

namespace cartwright::detail {

class FloatingBodies;
class GuardedSteps;
class ImplicitSteps;
class SteadySolve;

using Vector = Field<double>;

/// Implicit steps that choose their size.
struct AdaptiveSteps {
  double end;
  std::optional<double> every;  // they end on its multiples
  double time = 0;
  double next_size = 0;
};

/// The Samples of a rank's cut cells, for kernels.
struct PartSamples {
  explicit PartSamples(const Medium& medium);

  std::vector<Kokkos::View<Sample*>> parts;  // by material
  DeviceList<Sample> borders;
};

/// W into the domain and into its store, and how far rounding alone may part them.
struct HeatBalance {
  HeatFlow flow;
  HeatFlow stored;
  double rounding;

  /// As `HeatSolver::heat_balance`.
  [[nodiscard]] double share() const;
};

struct HeatState {
  HeatState(const Grid& on, const HeatProblem& given);
  ~HeatState();

  [[nodiscard]] const Wall& wall(Face face) const;
  [[nodiscard]] std::int64_t step() const { return temperature.step(); }
  [[nodiscard]] double time() const;

  /// What steps change: the enthalpy's content, or else the temperature.
  [[nodiscard]] const Vector& content() const {
    return enthalpy ? enthalpy->content() : temperature;
  }

  /// Each is null unless it has that quality.
  [[nodiscard]] const Enthalpy* varying_conduction() const;
  [[nodiscard]] const Voids* active_voids() const;

  /// Found when they are first asked for, with the formulas as they are set then.
  [[nodiscard]] const FloatingBodies& floating_bodies() const;

  /// The sources and those of the surfaces, with where they act during `span`.
  [[nodiscard]] std::vector<Acting> formulas(Interval span) const;

  void write_initial_temperature(const Vector& out) const;

  /// Throws an InputError if a solid has a temperature at which a property is not positive.
  void check_properties(const Vector& at, bool of_storage_too) const;

  /// Of each material, in its cells and on its surfaces.
  [[nodiscard]] std::vector<Interval> temperature_ranges(const Vector& at, bool on_surfaces) const;

  /// The longest explicit step, over the haste that changing properties bring.
  [[nodiscard]] double stability_limit() const { return medium.stability_limit() / haste; }

  /// How many explicit steps can have their spans set at once.
  [[nodiscard]] std::int64_t steps_at_once() const;
  void set_explicit_steps(std::int64_t first_step, const std::vector<Interval>& spans);

  /// Checks the formulas at the end of `planned`.
  void use_steps(const TimeSteps& planned);
  void check_formulas_at(double moment);

  /// Gives the surfaces the span of the present step, or a moment.
  void set_surface_span(Interval span);

  /// The same for the source too.
  void set_span(Interval span);

  /// Between calls the surfaces are those of the present moment; the source is only after this.
  void return_to_present() { set_span({time(), time()}); }

  /// W that enter through each wall and then from each void, by the index of its material.
  [[nodiscard]] std::vector<double> surface_flows(const Vector& at, const Vector* change) const;

  /// Through the surfaces and from the source, at the sum of a temperature and a change.
  [[nodiscard]] HeatFlow heat_flow(const Vector& at, const Vector* change = nullptr) const;

  /// The net heat that flows into each cell at the temperature `at`, W/m^3.
  void write_net_inflow(const Vector& out, const Vector& at) const;

  /// `count` steps of forward Euler, with the walls and the source as they are set.
  void take_euler_steps(std::int64_t count, double size) const;

  /// Gives the field that the steps change the user's `blocking`, and what the voids ask for.
  void apply_blocking() const;

  Grid grid;
  HeatProblem problem;
  bool is_linear;
  double zero;  // the absolute temperature at which the problem's scale has its 0
  Medium medium;
  std::optional<Enthalpy> enthalpy;  // if a solid melts, or its properties change
  double haste = 1;                  // at the temperatures that are to be expected
  Vector temperature;
  std::optional<HeatSource> source;  // none if it is zero
  std::deque<Wall> walls;
  std::optional<Voids> voids;
  std::vector<Boundary*> boundaries;  // both
  PartSamples samples;

  Blocking blocking;
  std::optional<RowPieces> pieces;        // for explicit steps
  std::unique_ptr<GuardedSteps> guarded;  // in their place, with an enthalpy
  std::optional<TimeSteps> steps;
  std::optional<AdaptiveSteps> adaptive;
  std::unique_ptr<ImplicitSteps> implicit;
  std::function<void()> on_pause;
  Until until;
  Steadiness steadiness;  // at the last test

  std::unique_ptr<SteadySolve> steady_solve;  // while it is under way
  std::optional<SteadyState> steady_result;
  bool resumes_finished_solve = false;
  std::vector<double>
      flows_below_rounding;  // by surface: what that solve found beyond the temperature
  mutable std::unique_ptr<FloatingBodies> bodies;

  // For the distance from the steady state.
  bool has_sought_steady = false;
  std::optional<Vector> steady_temperature;  // if there is one
  double largest_distance = 0;
};

}  // namespace cartwright::detail
