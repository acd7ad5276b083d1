#include "lbm/run.hpp"

#include "common/recorder.hpp"
#include "lbm/plan.hpp"
#include "lbm/results.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <tuple>

namespace cartwright::app {
namespace {

constexpr std::int64_t steps_between_steady_checks = 100;
constexpr std::int64_t updates_between_progress = 50'000'000;  // on one rank

/// A checked case on its way to its results.
class FlowRun {
 public:
  FlowRun(const FlowCase& flow, FlowSolver& solver, Recorder& recorder, const Console& console)
      : flow_(flow),
        solver_(solver),
        recorder_(recorder),
        console_(console),
        grid_(solver.solid().grid()),
        last_(last_step(flow, solver.units())) {}

  Summary run() {
    const OutputSchedule schedule(flow_.output, TimeSteps(solver_.units().time_step));
    const std::int64_t batch = std::max<std::int64_t>(
        1, updates_between_progress * grid_.comm().size() / grid_.domain().size());
    Progress progress(console_.speaks());
    for (std::int64_t step = 0;; step = solver_.steps_taken()) {
      std::int64_t next = std::min({last_, step + batch, schedule.next_after(step)});
      if (flow_.stop.steady) {
        const std::int64_t since_check = step % steps_between_steady_checks;
        if (since_check == 0) check_for_steady_state(*flow_.stop.steady);
        next = std::min(next, step - since_check + steps_between_steady_checks);
      }
      const bool done = step == last_ || summary_.converged;
      record(done || schedule.wants_row(step), done || schedule.wants_snapshot(step));
      if (done) return summary_;
      timed(summary_.solve_seconds, [&] { solver_.advance(next - step); });
      show(progress, next);
    }
  }

 private:
  void check_for_steady_state(double tolerance) {
    double change = 0;
    timed(summary_.solve_seconds, [&] { change = solver_.measure_change(); });
    if (solver_.steps_taken() == 0) return;
    has_moved_ = has_moved_ || change > 0;
    const bool may_start_later = !has_moved_ && flow_.problem.changes_in_time();
    summary_.residual = change;
    summary_.converged =
        change <= tolerance && solver_.time() > solver_.units().ramp && !may_start_later;
  }

  void show(Progress& progress, std::int64_t step) const {
    const bool has_end = last_ != std::numeric_limits<std::int64_t>::max();
    const auto steps = static_cast<double>(step);
    progress.update(
        fmt::format("step {}{}  t = {:.4g} s{}", step, has_end ? fmt::format(" of {}", last_) : "",
                    solver_.time(),
                    summary_.residual ? fmt::format("  change {:.1e}", *summary_.residual) : ""),
        has_end ? steps / static_cast<double>(last_) : 0,
        steps * static_cast<double>(grid_.domain().size()));
  }

  void record(bool row, bool snapshot) {
    if (!row && !snapshot) return;
    timed(summary_.output_seconds, [&] {
      std::ignore = solver_.totals();  // nothing of a flow that has diverged is written
      summary_.moment = {solver_.steps_taken(), solver_.time()};
      if (row) {
        summary_.measurements = measure(flow_, solver_);
        recorder_.add_row(summary_.moment, summary_.measurements);
      }
      if (!snapshot) return;
      recorder_.add_snapshot(summary_.moment, snapshot_fields(flow_, solver_),
                             picture_content(flow_.output.picture.value_or(SlicePlane{}), solver_));
    });
  }

  const FlowCase& flow_;
  FlowSolver& solver_;
  Recorder& recorder_;
  const Console& console_;
  Grid grid_;
  std::int64_t last_;
  Summary summary_;
  bool has_moved_ = false;
};

void warn_of_buried_probes(const Console& console, const FlowCase& flow, const FlowSolver& solver) {
  for (const Probe& probe : flow.probes) {
    if (!solver.sample(probe.point).is_buried) continue;
    console.warn(
        fmt::format("the probe '{}' lies inside an obstacle, where there is no flow; move it to "
                    "the surface or into the fluid",
                    probe.name));
  }
}

}  // namespace

void run_flow(const Communicator& world, const Options& options, const CaseNode& root) {
  const Stopwatch since_start;
  const Console console(world.rank() == 0, options.quiet && !options.check);
  const FlowCase flow = read_flow_case(root, world, options.case_file.parent_path());
  const RunFolder folder(world, options.output, options.overwrite || options.check);
  const Grid grid(world, flow.grid);
  const LatticeUnits units(grid, flow.problem);
  const std::int64_t last = last_step(flow, units);
  const double bytes = FlowSolver::bytes_per_rank(grid, flow.problem, flow.stop.steady.has_value());
  double speed = flow.problem.reference.velocity.value_or(0);
  const auto describe = [&] {
    console.line("case", options.case_file.string());
    console.describe(grid, bytes);
    describe_flow(console, flow, units);
    warn_of_risks(console, flow, grid, units, speed);
  };
  if (!fits_in_memory(grid, bytes, options.check, console, describe)) return;

  FlowSolver solver(grid, flow.problem);
  const bool has_end = flow.stop.end || flow.stop.steps;
  speed = std::max(
      speed, solver.highest_set_speed(has_end ? static_cast<double>(last) * units.time_step : 0));
  std::optional<Recorder> recorder;
  folder.check(/*writes_fields=*/!flow.output.fields.empty());
  if (!options.check) recorder.emplace(grid, folder, flow.output.picture);
  describe();
  warn_of_buried_probes(console, flow, solver);
  if (!recorder) return;

  const double mass = solver.totals().mass;
  const double setup_seconds = since_start.seconds();
  Summary summary;
  try {
    summary = FlowRun(flow, solver, *recorder, console).run();
  } catch (const Error& error) {
    recorder->abandon(error);
    throw;
  }
  summary.setup_seconds = setup_seconds;
  summary.lattice = lattice_settings(units);
  summary.groups.emplace_back("obstacles");
  recorder->finish(summary, console);
  warn_of_final_speed(console, units, solver.highest_speed(), speed);
  warn_of_final_mass(console, mass, solver.totals().mass);
  if (!flow.stop.steady || summary.converged) return;
  console.warn(
      "the run stopped before the steady state" +
      (summary.residual > flow.stop.steady
           ? fmt::format(": the relative change over 100 steps is {:.2g}, above time.steady = {:g}",
                         *summary.residual, *flow.stop.steady)
           : ""));
}

}  // namespace cartwright::app
