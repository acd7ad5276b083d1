#pragma once

#include <cartwright/driver/job.hpp>
#include <cartwright/driver/report.hpp>
#include <cartwright/grid/field.hpp>
#include <cartwright/solvers/grid_expression.hpp>

#include <functional>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace cartwright::driver {

/// A solver whose whole state is fields on one grid, and whose steps are all of one size.
struct FieldSolver {
  /// With their initial values and their walls. Checkpoints hold them all; snapshots, probes and
  /// results have those that Program::fields names.
  std::vector<std::variant<Field<double>, Field<float>>> fields;

  /// In seconds. The run stops at the first step that reaches `time.end`.
  double time_step;

  /// Takes one step. Meanwhile `step()` of all fields is the number taken before, so that kernels
  /// and walls know the time. Collective.
  std::function<void()> step = {};

  /// In place of that, for a solver that is one call of `iterate`: takes that many steps, which is
  /// faster. How many come at once depends on the clock, so nothing else may happen here.
  std::function<void(std::int64_t steps)> advance = {};

  /// Results beside the probes and each field's minimum, maximum and mean. Collective.
  std::function<Measurements()> measure = {};

  /// Gives the fields their initial values and times again. If a value is no longer finite, the run
  /// then repeats its steps to find the first such step, unless that takes long. Collective.
  std::function<void()> rewind = {};

  /// What the user should do then. It ends the message.
  std::string advice =
      "check the case's values and formulas, and that the time step is short enough";

  /// Looks at the fields after the last step, and may warn. Collective.
  std::function<void(const Console&)> review = {};
};

/// How to make a FieldSolver, once it is known that the nodes have room for it.
struct FieldSetup {
  /// That of the solver.
  double time_step;

  /// All the memory that the solver will take.
  std::function<double(const Grid&)> bytes_per_rank;

  /// Makes the solver on the job's grid. Collective.
  std::function<FieldSolver(const Grid&)> make;

  /// Adds the program's own lines to the plan, and its warnings.
  std::function<void(const Grid&, const Console&)> describe = {};
};

/// Does all that the job asks for: prints the plan, goes on from a checkpoint, takes the steps, and
/// writes the history, snapshots, pictures, checkpoints and the summary. A value that is no longer
/// finite ends the run with an Error. Collective.
void run_fields(const Job& job, const FieldSolver& solver);

/// The same, but a case that is too large is refused before it takes any memory, and a check of
/// such a case still prints its plan.
void run_fields(const Job& job, const FieldSetup& setup);

/// Where the field is not finite, such as "at x = 0.5, y = 2", or nothing. Collective.
std::optional<std::string> where_not_finite(const std::variant<Field<double>, Field<float>>& field);

}  // namespace cartwright::driver
