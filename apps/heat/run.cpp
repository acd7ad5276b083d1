#include "heat/run.hpp"

#include <cartwright/grid/reduce.hpp>

#include "common/run.hpp"
#include "heat/simulation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace cartwright::app {
namespace {

using Method = HeatSolver::Method;

// At the limit itself, the finest ripples would flip their sign for ever without fading.
constexpr double share_of_limit = 0.9;
constexpr std::int64_t usual_implicit_steps = 100;
constexpr std::int64_t least_batch = 48;  // so that steps can share their passes over memory

std::optional<TimeSteps> choose_steps(const HeatCase& heat, double limit) {
  if (heat.method == Method::steady_state) return std::nullopt;
  if (heat.step) return TimeSteps(*heat.step, heat.stop.end);
  if (heat.stop.end && *heat.stop.end > 0 && heat.method == Method::implicit_steps) {
    const std::int64_t count =
        std::max<std::int64_t>(1, heat.stop.steps.value_or(usual_implicit_steps));
    return TimeSteps(*heat.stop.end / static_cast<double>(count), heat.stop.end);
  }
  if (heat.stop.end) return TimeSteps::dividing(*heat.stop.end, share_of_limit * limit);
  return TimeSteps(share_of_limit * limit);
}

std::int64_t last_step(const HeatCase& heat, const TimeSteps& steps) {
  return std::min(steps.count(), heat.stop.steps.value_or(steps.count()));
}

/// Where `steps` divides `end`, a restart keeps the earlier step, and may need more of them.
void check_reaches_end(const HeatCase& heat, const TimeSteps& steps) {
  const bool divides = heat.method == Method::implicit_steps && !heat.step && heat.stop.end;
  if (!divides || last_step(heat, steps) == steps.count()) return;
  throw InputError(
      fmt::format(
          "the checkpoint's time step of {:.6g} s takes {} steps to time.end; give that many",
          steps.size(), steps.count()),
      "time.steps");
}

void describe_method(const Console& console, const HeatCase& heat,
                     const std::optional<TimeSteps>& steps, double limit) {
  if (!steps) {
    console.line(
        "solver",
        fmt::format(
            "steady state by multigrid and conjugate gradients, to a relative residual of {:g}",
            heat.stop.steady.value_or(0)));
    return;
  }
  const std::int64_t last = last_step(heat, *steps);
  console.line(
      "time step",
      fmt::format(
          "{:.6g} s, {} limit is {:.6g} s); {}{} steps to t = {:.6g} s", steps->size(),
          heat.method == Method::explicit_steps ? "explicit (the" : "implicit (the explicit", limit,
          heat.stop.steady ? "at most " : "", last, steps->time(last)));
}

double bytes_per_rank(const Grid& grid, const HeatCase& heat) {
  const bool extra_material_field =
      heat.problem.materials.size() == 1 && std::ranges::count(heat.output.fields, "material") > 0;
  return HeatSolver::bytes_per_rank(grid, heat.problem, heat.method) +
         (extra_material_field ? Field<std::uint8_t>::bytes_per_rank(grid) : 0);
}

struct IsMaterial {
  std::size_t index;
  KOKKOS_INLINE_FUNCTION bool operator()(std::uint8_t material) const { return material == index; }
};

void warn_of_unused_materials(const Console& console, const HeatSolver& solver,
                              const CaseNode& list) {
  for (std::size_t i = 1; i < list.children.size(); ++i) {
    if (reduce(op::logical_or, IsMaterial{i}, pointwise(solver.material()))) continue;
    console.warn(
        fmt::format("{}: {} covers no cell's center: it is outside the domain, thinner than "
                    "a cell or under later materials",
                    list.children[i].where, list.children[i].path));
  }
}

void warn_of_time_steps(const Console& console, const HeatCase& heat, const TimeSteps& steps) {
  constexpr std::int64_t few_steps = 100;
  if (heat.output.every.value_or(HUGE_VAL) < steps.size()) {
    console.warn(
        "output.every is shorter than a step, so each step is written; set time.step for more");
  }
  if (!heat.problem.changes_in_time()) return;
  const bool are_few =
      heat.method == Method::explicit_steps ? steps.count() < few_steps : !heat.stop.steps;
  if (!heat.step && are_few) {
    console.warn(
        fmt::format("{} steps may miss how the formulas change in time; set a shorter time.step",
                    steps.count()));
  }
  if (heat.stop.steady)
    console.warn("time.steady stops at the first lull, even if the formulas change again later");
}

StepPlan plan_of(const HeatCase& heat, const TimeSteps& steps, const HeatSimulation& simulation) {
  const bool shares_passes =
      heat.method == Method::explicit_steps && !heat.problem.source.depends_on_time();
  return {steps, last_step(heat, steps), heat.stop.steady, simulation.steps_between_checks(),
          shares_passes ? least_batch : 1};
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

void report_shortfall(const Summary& summary, const HeatCase& heat, const Console& console) {
  if (!heat.stop.steady || summary.converged || summary.stopped_by) return;
  const std::string shortfall =
      fmt::format("the relative residual is {:.2g}, above time.steady = {:g}",
                  summary.residual.value_or(0), *heat.stop.steady);
  if (heat.method == Method::steady_state) {
    throw Error(
        fmt::format("the steady solve did not converge: {}, and no longer falls; the results "
                    "are those of the last iteration, so check them and raise the tolerance",
                    shortfall));
  }
  console.warn("the run stopped before the steady state: " + shortfall);
}

}  // namespace

void run_heat(const Job& job) {
  const Options& options = job.options;
  const HeatCase heat = read_heat_case(job.root, job.world, options.case_file.parent_path());
  Run run(job, heat.output);
  const Console& console = run.console();
  const Grid grid(job.world, heat.grid);
  const double safe_step = HeatSolver::safe_step(grid, heat.problem);
  const double bytes = bytes_per_rank(grid, heat);
  const auto describe = [&](const std::optional<TimeSteps>& steps, double limit) {
    console.line("case", options.case_file.string());
    console.describe(grid, bytes);
    describe_method(console, heat, steps, limit);
  };

  const auto describe_unchecked = [&] {
    if (heat.step && heat.method == Method::explicit_steps && heat.problem.materials.size() == 1)
      HeatSolver::check_time_step(*heat.step, safe_step);
    describe(choose_steps(heat, safe_step), safe_step);
  };
  if (!fits_in_memory(grid, bytes, options.check, console, describe_unchecked)) return;

  HeatSolver solver(grid, heat.problem);
  if (const std::optional<TimeSteps> chosen = choose_steps(heat, solver.stability_limit())) {
    solver.temperature().set_blocking(heat.blocking);
    solver.set_time_steps(*chosen, heat.method);
  } else {
    solver.check_steady();
  }
  HeatSimulation simulation(heat, solver);
  if (options.restart) simulation.read_checkpoint(run.checkpoint());
  const std::optional<TimeSteps>& steps = solver.time_steps();
  if (options.restart && steps) check_reaches_end(heat, *steps);
  run.check(simulation, steps ? last_step(heat, *steps) : 0);
  describe(steps, solver.stability_limit());
  warn_of_unused_materials(console, solver, job.root.at("materials"));
  if (steps) warn_of_time_steps(console, heat, *steps);
  if (options.check) return;

  const Summary summary =
      steps ? run.step_in_time(simulation, grid, bytes, plan_of(heat, *steps, simulation))
            : run.solve_steady(simulation, grid, bytes,
                               steady_solve(solver, heat.stop.steady.value_or(0), console));
  report_shortfall(summary, heat, console);
}

}  // namespace cartwright::app
