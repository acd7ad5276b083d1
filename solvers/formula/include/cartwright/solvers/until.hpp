#pragma once

#include <cartwright/solvers/time_steps.hpp>

#include <string>
#include <vector>

// What the solvers share about a whole run: when it stops, and what its user should be told.

namespace cartwright {

/// The goal of a run, as in `{.end = 10}` or `{.steady = 1e-6}`. The run stops at the first of
/// these that it meets.
struct Until {
  std::optional<double> end = {};          ///< a time, s
  std::optional<std::int64_t> steps = {};  ///< a count of steps
  std::optional<double> steady = {};       ///< a relative distance from the steady state

  /// Whether a time or a count of steps ends the run.
  [[nodiscard]] bool has_end() const { return end || steps; }

  /// The step at which a run with `planned` steps ends; the largest integer if that is unknown.
  [[nodiscard]] std::int64_t last_step(const std::optional<TimeSteps>& planned) const;

  /// Throws an InputError if nothing is given, or a count or a tolerance is out of range.
  void check() const;
};

/// What a test for the steady state found.
struct Steadiness {
  double distance = 1;       ///< relative, as `Until::steady`
  bool is_reached = false;   ///< whether that is within the tolerance
  bool has_stalled = false;  ///< whether only rounding keeps it above, so that steps will not help
};

/// A reason to doubt a run's results, which does not stop the run.
struct Warning {
  std::string text;     ///< what is wrong, and what would mend it
  std::string setting;  ///< the one most at fault, as in `InputError::setting`
};

/// `value` cut off after `digits` digits, so that advice that prints a limit stays within it.
double rounded_down(double value, int digits);

/// The loop behind the solvers' `run`: steps until `solver` has ended or, if `until` asks for it,
/// is steady. Collective.
template <class Solver>
void step_until(Solver& solver, const Until& until) {
  const std::int64_t period = solver.steps_between_tests();
  for (;; solver.advance(period - solver.steps_taken() % period)) {
    if (until.steady && (solver.steps_taken() % period == 0 || solver.has_ended())) {
      const Steadiness found = solver.test_steady();
      if (found.is_reached || found.has_stalled) return;
    }
    if (solver.has_ended()) return;
  }
}

}  // namespace cartwright
