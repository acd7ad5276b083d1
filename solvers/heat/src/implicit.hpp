#pragma once

#include "stage_solver.hpp"

namespace cartwright::detail {

/// Steps by Alexander's two-stage method (1977), which is second order and L-stable, with one
/// matrix for both stages. No method of that order stays within the bounds of the temperatures at
/// every step size, so a step that would leave them is taken again in quarters, by backward Euler.
/// One whose iteration stalls is taken in halves.
class ImplicitSteps {
 public:
  explicit ImplicitSteps(HeatState& state);

  static double bytes_per_rank(const Grid& grid, const HeatProblem& problem);

  /// Takes the state's next step. If an exception ends it, the temperature is as it was.
  void take();

  /// What a checkpoint must hold.
  struct Record {
    std::int64_t iterations = 0;
    Interval temperatures = no_values;  // the extremes so far
    double balance = 0;                 // of the last step
  };
  [[nodiscard]] Record& record() { return record_; }

 private:
  struct Attempt {
    double error;   // K: the difference from a method of first order
    double change;  // K: the largest
    Interval reached;
    Interval bounds;
    double spread;  // K: what the error is measured against
    HeatFlow heat;  // J that have entered
  };

  void take_given(const TimeSteps& steps);
  void take_adaptive(AdaptiveSteps& steps);

  /// From the content `start` to `end`, which is `between` unless this ends the step.
  void take_part(const Vector& end, const Vector& start, Interval span, double size, int halvings);

  /// Within `span`, in order, and at most `most`.
  [[nodiscard]] std::vector<double> switches_in(Interval span, std::size_t most) const;

  /// Leaves the change from `start` in `change_`.
  Attempt attempt(const Vector& start, Interval span, double size);

  /// Writes the content after that attempt to `end`, which may be `start`.
  void complete(const Vector& end, const Vector& start, Interval span, double size,
                const Attempt& tried, bool is_too_long);

  /// As `StageSolver::solve`. Gives the flow at its end.
  HeatFlow solve(const Vector& change, const Vector& start, double rate, double total, double time);

  /// Writes `reached` to `end`, and counts the heat that has entered and that which is stored.
  void accept(const Vector& end, const Vector& start, const Vector& reached, Interval bounds,
              HeatFlow heat, double size);

  void include_influence(Influence& influence);

  HeatState& state_;
  StageSolver solver_;
  Vector first_stage_;
  Vector change_;
  std::optional<Vector> within_step_;  // the content at a switch
  std::optional<Influence> constant_influence_;
  Record record_;
  Record pending_;         // with the step that is under way
  HeatBalance balance_{};  // of that step, J
};

}  // namespace cartwright::detail
