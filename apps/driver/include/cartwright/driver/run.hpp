#pragma once

#include <cartwright/driver/job.hpp>
#include <cartwright/driver/simulation.hpp>
#include <cartwright/grid/balance.hpp>
#include <cartwright/solvers/time_steps.hpp>

#include <memory>

namespace cartwright::driver {

class OutputSchedule;
class Pacer;
class Recorder;
class RunFolder;

/// The steps that a run is to take.
struct StepPlan {
  std::optional<TimeSteps> steps;         ///< unless they choose their size
  std::int64_t last;                      ///< the step at which to stop, or the largest integer
  std::int64_t steps_between_checks = 1;  ///< for the steady state
  bool shares_passes = false;  ///< steps are faster in batches, so they come by the dozens
};

/// Solves for a steady state. After each iteration it updates the summary's `iterations`,
/// `residual` and `converged`, and calls `on_iteration`, which throws if the run is to stop.
using SteadySolve = std::function<void(Summary&, const std::function<void()>& on_iteration)>;

/// What each cell costs, in any unit, as a field on a grid of the job's cells.
using CellWork = std::function<Field<float>(const Grid&)>;

/// A case on its way to its results, from the start or from a checkpoint. All calls are collective.
class Run {
 public:
  /// Takes the folder and makes the grid. For a restart, it refuses a missing checkpoint and that
  /// of another problem. `made` is for a program that has made the grid already.
  explicit Run(const Job& job, const std::optional<Grid>& made = {});

  /// The same with cuts that share out `work`, unless the case sets `parallel.cuts`. It does not
  /// call `work` on one rank, or if that is empty.
  Run(const Job& job, const CellWork& work, Halos halos = Halos::whole);

  /// Adds to the report what the program has warned of since the end, and lets go of the folder.
  ~Run();

  /// The job's grid.
  [[nodiscard]] const Grid& grid() const { return grid_; }

  /// For the program's own lines of the plan, and its warnings.
  [[nodiscard]] const Console& console() const { return console_; }

  /// The file from which the solver must read its state if the job is a restart.
  [[nodiscard]] std::filesystem::path checkpoint() const;

  /// The values in that file.
  [[nodiscard]] const CheckpointValues& restarted() const { return earlier_; }

  /// Tells how much memory the solver will take, and throws unless the nodes have it. A check may
  /// well run on a login node, for a job on larger ones: it then gets a warning and false.
  bool reserve(double bytes_per_rank);

  /// Refuses an unfit value that the program has not read, a folder that cannot take the results,
  /// and a `last` step that lies behind.
  void check(const Simulation& simulation, std::int64_t last) const;

  /// Prints the start of the plan: the case, the cells, the ranks, their placement and the memory.
  void describe() const;

  /// Takes the steps and writes all results. `summary` brings what the program knows beforehand.
  Summary step_in_time(Simulation& simulation, const StepPlan& plan, Summary summary = {});

  /// The same for a solve without steps.
  Summary solve_steady(Simulation& simulation, const SteadySolve& solve, Summary summary = {});

 private:
  Run(const Job& job, const std::function<Grid()>& make_grid);

  Summary with_results(const Simulation& simulation, std::int64_t kept_step,
                       const std::function<void(Pacer&)>& work);
  void step_until_done(Simulation& simulation, Pacer& pacer, const StepPlan& plan);
  void record_due(const Simulation& simulation, const OutputSchedule& schedule, bool is_last);
  void record(const Simulation& simulation, bool row, bool snapshot, bool is_last);
  void save(const Simulation& simulation, Pacer& pacer);
  [[nodiscard]] bool saves_at_the_end() const;

  const Job& job_;
  Console console_;
  std::unique_ptr<RunFolder> folder_;
  CheckpointValues of_case_;
  CheckpointValues earlier_;
  Grid grid_;
  double bytes_per_rank_ = 0;
  std::unique_ptr<Recorder> recorder_;
  Summary summary_;
  std::optional<std::int64_t> recorded_step_;
};

}  // namespace cartwright::driver
