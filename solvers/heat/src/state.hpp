#pragma once

#include <cartwright/solvers/grid_expression.hpp>
#include <cartwright/solvers/heat.hpp>

#include "terms/medium.hpp"
#include "terms/pieces.hpp"
#include "terms/source.hpp"
#include "terms/walls.hpp"

namespace cartwright::detail {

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

struct HeatState {
  HeatState(const Grid& on, const HeatProblem& given);
  ~HeatState();

  [[nodiscard]] const Wall& wall(Face face) const;
  [[nodiscard]] std::int64_t step() const { return temperature.step(); }
  [[nodiscard]] double time() const;

  /// The source and those of the walls, with where they act during `span`.
  [[nodiscard]] std::vector<std::pair<const Expression*, Scope>> formulas(Interval span) const;

  /// Checks the formulas at the end of `planned`.
  void use_steps(const TimeSteps& planned);
  void check_formulas_at(double moment);

  /// Gives the walls the spans of the steps from the present one on.
  void set_wall_spans(std::span<const Interval> spans);

  /// Gives the walls and the source the span of the present step, or a moment.
  void set_span(Interval span);

  /// Between calls the walls are those of the present moment; the source is only after this.
  void return_to_present() { set_span({time(), time()}); }

  /// W/K that the walls drain if all cells get warmer.
  [[nodiscard]] double wall_conductance() const;

  /// Through the walls and from the source, at the sum of a temperature and a change.
  [[nodiscard]] HeatFlow heat_flow(const Vector& at, const Vector* change = nullptr) const;

  /// The net heat that flows into each cell at the temperature `at`, W/m^3.
  void write_net_inflow(const Vector& out, const Vector& at) const;

  /// `count` steps of forward Euler, with the walls and the source as they are set.
  void take_euler_steps(std::int64_t count, double size) const;

  Grid grid;
  HeatProblem problem;
  Medium medium;
  std::vector<Wall> walls;
  Vector temperature;
  std::optional<HeatSource> source;  // none if it is zero
  std::optional<RowPieces> pieces;   // for explicit steps
  std::optional<TimeSteps> steps;
  std::optional<AdaptiveSteps> adaptive;
  std::unique_ptr<ImplicitSteps> implicit;
  std::function<void()> on_pause;
  Until until;
  Steadiness steadiness;  // at the last test

  std::unique_ptr<SteadySolve> steady_solve;  // while it is under way
  std::optional<SteadyState> steady_result;
  bool resumes_finished_solve = false;
  std::map<Face, double> flows_below_rounding;  // which that solve found beyond the temperature

  // For the distance from the steady state.
  bool has_sought_steady = false;
  std::optional<Vector> steady_temperature;  // if there is one
  bool steady_has_level = false;
  double largest_distance = 0;
};

}  // namespace cartwright::detail
