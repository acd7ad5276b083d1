#include "heat/run.hpp"

#include "common/run.hpp"
#include "heat/simulation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace cartwright::app {
namespace {

using Method = HeatSolver::Method;

constexpr std::int64_t least_batch = 48;  // so that steps can share their passes over memory

void describe_method(const Console& console, const HeatCase& heat,
                     const std::optional<TimeSteps>& steps, double limit) {
  if (heat.method == Method::steady_state) {
    return console.line(
        "solver",
        fmt::format(
            "steady state by multigrid and conjugate gradients, to a relative residual of {:g}",
            heat.stop.steady.value_or(0)));
  }
  const char* at_most = heat.stop.steady ? "at most " : "";
  if (!steps) {
    return console.line(
        "time step",
        fmt::format(
            "implicit, chosen by its error (the explicit limit is {:.6g} s); {}to t = {:.6g} s",
            limit, at_most, heat.stop.end.value_or(0)));
  }
  const std::int64_t last = heat.until().last_step(steps);
  console.line(
      "time step",
      fmt::format(
          "{:.6g} s, {} limit is {:.6g} s); {}{} steps to t = {:.6g} s", steps->size(),
          heat.method == Method::explicit_steps ? "explicit (the" : "implicit (the explicit", limit,
          at_most, last, steps->time(last)));
}

void describe_source(const Console& console, const HeatCase& heat, const HeatSolver& solver) {
  if (heat.problem.source.is_zero()) return;
  const std::size_t missing = 3 - heat.grid.cells.size();
  console.line("source", fmt::format("{:.6g} W in all{}{}", solver.source_power(),
                                     heat.problem.source.depends_on_time()
                                         ? fmt::format(" at t = {:.6g} s", solver.time())
                                         : "",
                                     missing == 0   ? ""
                                     : missing == 1 ? ", for a depth of 1 m"
                                                    : ", for an area of 1 m^2"));
}

double bytes_per_rank(const Grid& grid, const HeatCase& heat) {
  const bool extra_material_field =
      heat.problem.materials.size() == 1 && std::ranges::count(heat.output.fields, "material") > 0;
  const bool measures_distance = heat.stop.steady && heat.method != Method::steady_state;
  return HeatSolver::bytes_per_rank(grid, heat.problem, heat.method, measures_distance) +
         (extra_material_field ? Field<std::uint8_t>::bytes_per_rank(grid) : 0);
}

StepPlan plan_of(const HeatCase& heat, const HeatSolver& solver) {
  const bool shares_passes =
      heat.method == Method::explicit_steps && !heat.problem.source.depends_on_time();
  return {solver.time_steps(),
          heat.until().last_step(solver.time_steps()),
          heat.stop.steady,
          solver.steps_between_tests(),
          shares_passes ? least_batch : 1,
          heat.stop.end.value_or(0)};
}

SteadySolve steady_solve(HeatSolver& solver, double tolerance, const Console& console) {
  return [&solver, tolerance, &console](Summary& summary, const auto& on_iteration) {
    const auto cells = static_cast<double>(solver.temperature().grid().domain().size());
    const auto note = [&](const SteadyState& state) {
      summary.converged = state.converged;
      summary.iterations = state.iterations;
      summary.residual = state.residual;
    };
    Progress progress(console.speaks());
    note(solver.solve_steady(tolerance, [&](const SteadyState& now) {
      progress.update(fmt::format("iteration {}  residual {:.1e}", now.iterations, now.residual),
                      std::log(now.residual) / std::log(tolerance),
                      cells * static_cast<double>(now.iterations));
      note(now);
      on_iteration();
    }));
  };
}

}  // namespace

void run_heat(const Job& job) {
  const Options& options = job.options;
  const HeatCase heat = read_heat_case(job.root, job.world, options.case_file.parent_path());
  Run run(job, heat.output);
  const Console& console = run.console();
  const Grid grid(job.world, heat.grid);
  const bool is_steady = heat.method == Method::steady_state;
  const HeatStepping stepping{heat.method == Method::implicit_steps, heat.step, heat.output.every};
  const double safe_step = is_steady ? 0 : HeatSolver::safe_step(grid, heat.problem);
  const double bytes = bytes_per_rank(grid, heat);
  const auto describe = [&](const std::optional<TimeSteps>& steps, double limit) {
    console.line("case", options.case_file.string());
    console.describe(grid, bytes);
    describe_method(console, heat, steps, limit);
  };

  const auto describe_unchecked = [&] {
    if (heat.step && heat.method == Method::explicit_steps && heat.problem.materials.size() == 1)
      HeatSolver::check_time_step(*heat.step, safe_step);
    describe(HeatSolver::choose_steps(heat.until(), stepping, safe_step), safe_step);
  };
  if (!fits_in_memory(grid, bytes, options.check, console, describe_unchecked)) return;

  HeatSolver solver(grid, heat.problem);
  solver.temperature().set_blocking(heat.blocking);
  if (options.restart) {
    solver.resume(run.checkpoint(), heat.until(), stepping);
  } else {
    solver.set_goal(heat.until(), stepping);
  }
  HeatSimulation simulation(heat, solver);
  const StepPlan plan = plan_of(heat, solver);
  run.check(simulation, plan.last);
  describe(plan.steps, is_steady ? 0 : solver.stability_limit());
  describe_source(console, heat, solver);
  for (const auto& [text, setting] : solver.warnings())
    console.warn(job.root.nearest(in_keys(setting, heat_keys)).where + ": " +
                 in_keys(text, heat_keys));
  if (plan.steps && heat.output.every.value_or(HUGE_VAL) < plan.steps->size())
    console.warn(
        "output.every is shorter than a step, so each step is written; set time.step for more");
  if (options.check) return;

  const Summary summary =
      is_steady ? run.solve_steady(simulation, grid, bytes,
                                   steady_solve(solver, heat.stop.steady.value_or(0), console))
                : run.step_in_time(simulation, grid, bytes, plan);
  if (summary.stopped_by) return;
  for (const Warning& warning : solver.result_warnings()) {
    if (is_steady) throw Error(warning.text);  // a solve has no other result to give
    console.warn(in_keys(warning.text, heat_keys));
  }
}

}  // namespace cartwright::app
