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

  /// Takes that many steps. At each call, `step()` of all fields is the number taken before.
  /// Collective.
  std::function<void(std::int64_t steps)> advance;

  /// Results beside the probes and each field's minimum, maximum and mean. Collective.
  std::function<Measurements()> measure = {};
};

/// Does all that the job asks for: prints the plan, goes on from a checkpoint, takes the steps, and
/// writes the history, snapshots, pictures, checkpoints and the summary. A value that is no longer
/// finite ends the run with an Error. Collective.
void run_fields(const Job& job, const FieldSolver& solver);

}  // namespace cartwright::driver
