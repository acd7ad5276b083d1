#pragma once

#include <cartwright/driver/job.hpp>
#include <cartwright/driver/report.hpp>
#include <cartwright/grid/field.hpp>
#include <cartwright/solvers/grid_expression.hpp>

#include <functional>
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
};

/// Does all that the job asks for: prints the plan, goes on from a checkpoint, takes the steps, and
/// writes the history, snapshots, pictures, checkpoints and the summary. A value that is no longer
/// finite ends the run with an Error. Collective.
void run_fields(const Job& job, const FieldSolver& solver);

}  // namespace cartwright::driver
