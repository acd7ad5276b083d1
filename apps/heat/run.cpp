#include <cartwright/driver/run.hpp>
#include <cartwright/error.hpp>
#include <cartwright/solvers/heat_work.hpp>

#include "heat/case.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace cartwright::app {
namespace {

using Method = HeatSolver::Method;

void describe_method(const Console& console, const Until& stop, const HeatCase& heat,
                     const std::optional<TimeSteps>& steps, double limit) {
  if (heat.method == Method::steady_state) {
    return console.line(
        "solver",
        fmt::format(
            "steady state by multigrid and conjugate gradients, to a relative residual of {:g}",
            stop.steady.value_or(0)));
  }
  const char* at_most = stop.steady ? "at most " : "";
  if (!steps) {
    return console.line(
        "time step",
        fmt::format(
            "implicit, chosen by its error (the explicit limit is {:.6g} s); {}to t = {:.6g} s",
            limit, at_most, stop.end.value_or(0)));
  }
  const std::int64_t last = stop.last_step(steps);
  console.line(
      "time step",
      fmt::format(
          "{:.6g} s, {} limit is {:.6g} s); {}{} steps to t = {:.6g} s", steps->size(),
          heat.method == Method::explicit_steps ? "explicit (the" : "implicit (the explicit", limit,
          at_most, last, steps->time(last)));
}

void describe_source(const Console& console, const HeatCase& heat, const HeatSolver& solver) {
  if (!heat.problem.has_sources()) return;
  const int missing = 3 - solver.temperature().grid().dimension();
  console.line("source", fmt::format("{:.6g} W in all{}{}", solver.source_power(),
                                     heat.problem.has_changing_sources()
                                         ? fmt::format(" at t = {:.6g} s", solver.time())
                                         : "",
                                     missing == 0   ? ""
                                     : missing == 1 ? ", for a depth of 1 m"
                                                    : ", for an area of 1 m^2"));
}

double bytes_per_rank(const Job& job, const Grid& grid, const HeatCase& heat) {
  const bool extra_material_field =
      heat.problem.materials.size() == 1 && std::ranges::count(job.output.fields, "material") > 0;
  const bool measures_distance = job.stop.steady && heat.method != Method::steady_state;
  return HeatSolver::bytes_per_rank(grid, heat.problem, heat.method, measures_distance) +
         (extra_material_field ? Field<std::uint8_t>::bytes_per_rank(grid) : 0);
}

void check_probes(const Job& job, const HeatSolver& solver) {
  for (const Probe& probe : job.probes) {
    if (solver.is_in_solid(probe.point)) continue;
    throw InputError(
        "this point lies in a void, which has no temperature; move it into a solid or onto its "
        "surface",
        "probes." + probe.name);
  }
}

SteadySolve steady_solve(HeatSolver& solver, double tolerance) {
  return [&solver, tolerance](Summary& summary, const auto& on_iteration) {
    const auto note = [&](const SteadyState& state) {
      summary.converged = state.converged;
      summary.iterations = state.iterations;
      summary.residual = state.residual;
    };
    note(solver.solve_steady(tolerance, [&](const SteadyState& now) {
      note(now);
      on_iteration();
    }));
  };
}

}  // namespace

void run_heat(Job& job) {
  const HeatCase heat = read_heat_case(job);
  const CellWork work = [&](const Grid& on) { return cell_work(on, heat.problem, heat.method); };
  Run run(job, has_uneven_work(heat.problem, heat.method) ? work : CellWork());
  const Console& console = run.console();
  const Grid& grid = run.grid();
  const bool is_steady = heat.method == Method::steady_state;
  const bool is_explicit = heat.method == Method::explicit_steps;
  const HeatStepping stepping{heat.method == Method::implicit_steps, heat.step, job.output.every};
  const double safe_step = is_steady ? 0 : HeatSolver::safe_step(grid, heat.problem);
  if (!run.reserve(bytes_per_rank(job, grid, heat))) {
    if (heat.step && is_explicit && heat.problem.materials.size() == 1)
      HeatSolver::check_time_step(*heat.step, safe_step);
    run.describe();
    return describe_method(console, job.stop, heat,
                           HeatSolver::choose_steps(job.stop, stepping, safe_step), safe_step);
  }

  HeatSolver solver(grid, heat.problem);
  solver.set_blocking(heat.blocking);
  if (job.options.restart) {
    solver.resume(run.checkpoint(), job.stop, stepping);
  } else {
    solver.set_goal(job.stop, stepping);
  }
  const auto simulation = simulation_of(job, heat, solver);
  // The steps of a source that changes may be slow, and must not delay a stop.
  const bool shares_passes = is_explicit && !heat.problem.has_changing_sources();
  const StepPlan plan{solver.time_steps(), job.stop.last_step(solver.time_steps()),
                      solver.steps_between_tests(), shares_passes};
  run.check(*simulation, plan.last);
  check_probes(job, solver);
  run.describe();
  describe_method(console, job.stop, heat, plan.steps, is_steady ? 0 : solver.stability_limit());
  describe_source(console, heat, solver);
  for (const auto& [text, setting] : solver.warnings())
    console.warn(job.root.nearest(job.in_keys(setting)).where + ": " + job.in_keys(text));
  if (plan.steps && job.output.every.value_or(HUGE_VAL) < plan.steps->size())
    console.warn(
        "output.every is shorter than a step, so each step is written; set time.step for more");
  if (job.options.check) return;

  Summary summary;
  summary.groups.emplace_back("faces");
  summary = is_steady
                ? run.solve_steady(*simulation, steady_solve(solver, *job.stop.steady), summary)
                : run.step_in_time(*simulation, plan, summary);
  if (summary.stopped_by) return;
  for (const Warning& warning : solver.result_warnings()) {
    if (is_steady) throw Error(warning.text);  // a solve has no other result to give
    console.warn(job.in_keys(warning.text));
  }
}

}  // namespace cartwright::app
