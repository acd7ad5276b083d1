#include <cartwright/driver/run.hpp>

#include "lbm/case.hpp"

#include <fmt/format.h>

#include <limits>

namespace cartwright::app {
namespace {

void describe_flow(const Console& console, const Job& job, const FlowProblem& problem,
                   const FlowPlan& plan) {
  const LatticeUnits& units = plan.units;
  const LatticeModel& model = plan.problem.lattice;
  console.line(
      "lattice",
      fmt::format(
          "{}, {}{}{}, in {}", job.grid.stencil.name(),
          collision_names[static_cast<int>(model.collision.value())],
          model.smagorinsky > 0 ? fmt::format(" with Smagorinsky {:g}", model.smagorinsky) : "",
          !problem.lattice.collision && model.collision != Collision::trt
              ? " (as trt would not be stable)"
              : "",
          model.precision == Precision::float32 ? "float" : "double"));
  std::string numbers = units.reynolds ? fmt::format("Re = {:.6g}, ", *units.reynolds) : "";
  if (const std::optional<double> velocity = units.reference_velocity)
    numbers += fmt::format("Ma = {:.3g} (lattice velocity {:.3g}), ",
                           *velocity / LatticeUnits::sound_speed, *velocity);
  if (plan.inertia < 1) numbers += "creeping, with inertia left out, ";
  console.line("flow", numbers + fmt::format("tau = {:.6g}", units.tau));
  if (problem.thermal) {
    const bool hurries = plan.hurries_solids() && problem.has_conductors();
    console.line(
        "heat",
        fmt::format("Pr = {:.6g}{}", problem.fluid.viscosity / problem.thermal->diffusivity,
                    hurries ? "; the solids take their steady temperatures without delay" : ""));
  }
  const std::optional<double> area = reference_area(problem.reference, job.dimension());
  if (area && problem.reference.velocity && !problem.obstacles.empty()) {
    const char* origin = problem.reference.area ? ""
                         : job.dimension() == 2 ? " (the length times 1 m)"
                                                : " (the length squared)";
    console.line("forces", fmt::format("coefficients refer to {:.6g} m/s and a reference area of "
                                       "{:.6g} m^2{}",
                                       *problem.reference.velocity, *area, origin));
  }
  const std::int64_t last = plan.last_step;
  console.line(
      "time step",
      fmt::format("{:.6g} s; {}", units.time_step,
                  last == std::numeric_limits<std::int64_t>::max()
                      ? "until the flow is steady"
                      : fmt::format("{}{} steps to t = {:.6g} s", job.stop.steady ? "at most " : "",
                                    last, static_cast<double>(last) * units.time_step)));
  if (units.ramp > 0)
    console.line("ramp", fmt::format("the {} at t = {:.3g} s",
                                     units.softens_obstacles || units.softens_towing
                                         ? "obstacles act on the flow in full"
                                         : "openings reach their values",
                                     units.ramp));
}

void describe_bodies(const Console& console, const FlowProblem& problem, const FlowSolver& solver) {
  for (std::size_t i = 0; i < problem.obstacles.size(); ++i) {
    if (!problem.obstacles[i].motion) continue;
    console.line("motion", fmt::format("'{}' {}", problem.obstacles[i].name,
                                       solver.sweeps(i) ? "sweeps through the cells"
                                                        : "only moves along its own surface"));
  }
}

void describe_pores(const Console& console, const FlowPlan& plan, const FlowSolver& solver) {
  const FlowTotals totals = solver.totals();
  if (solver.stored() == Stored::fluid) {
    console.line("storage", fmt::format("only the fluid, which is {:.3g}% of the cells",
                                        100 * totals.porosity));
  }
  if (totals.connected_porosity == 0) {
    console.line("pores", "no path leads through the obstacles");
  } else if (plan.hurries) {
    console.line("steady", "by extrapolation, so the steps on the way are no course in time");
  }
}

bool shows_vorticity(const OutputSettings& output) {
  return std::ranges::count(output.fields, "vorticity") > 0 ||
         (output.picture && output.picture->field == "vorticity");
}

Measurements lattice_settings(const LatticeUnits& units) {
  Measurements all;
  const auto add = [&](const char* quantity, std::optional<double> value) {
    if (value) all.push_back({"lattice", "", quantity, *value});
  };
  add("reynolds", units.reynolds);
  if (units.reference_velocity) add("mach", *units.reference_velocity / LatticeUnits::sound_speed);
  add("velocity", units.reference_velocity);
  add("tau", units.tau);
  add("time_step", units.time_step);
  add("ramp", units.ramp);
  return all;
}

void warn_of_buried_probes(const Console& console, const Job& job, const FlowSolver& solver) {
  for (const Probe& probe : job.probes) {
    const FlowSample sample = solver.sample(probe.point);
    if (!sample.is_buried || sample.is_in_conductor) continue;
    console.warn(
        fmt::format("the probe '{}' lies inside an obstacle, where there is no flow; move it to "
                    "the surface or into the fluid",
                    probe.name));
  }
}

}  // namespace

void run_flow(Job& job) {
  const FlowProblem problem = read_flow_case(job);
  const CellWork work = [&](const Grid& grid) { return FlowSolver::work_of_cells(grid, problem); };
  Run run(job, problem.obstacles.empty() ? CellWork() : work, Halos::where_work);
  const Console& console = run.console();
  const FlowPlan plan(run.grid(), problem, job.stop, run.restarted());
  const auto warn = [&](const std::vector<Warning>& warnings) {
    for (const Warning& warning : warnings) console.warn(job.in_keys(warning.text));
  };
  const auto describe = [&](const std::vector<Warning>& warnings) {
    run.describe();
    describe_flow(console, job, problem, plan);
    warn(warnings);
    if (job.output.every.value_or(HUGE_VAL) < plan.units.time_step)
      console.warn("output.every is shorter than a step, so each step is written");
  };
  if (!run.reserve(FlowSolver::bytes_per_rank(plan, shows_vorticity(job.output))))
    return describe(plan.warnings(problem.reference.velocity.value_or(0)));

  FlowSolver solver(plan);
  if (const auto depth = job.root.integer("time.steps_per_pass"))
    solver.set_blocking({.depth = static_cast<int>(*depth)});
  const auto simulation = simulation_of(job, problem, solver);
  if (job.options.restart) solver.read_checkpoint(run.checkpoint());
  run.check(*simulation, plan.last_step);
  describe(solver.warnings());
  describe_bodies(console, problem, solver);
  describe_pores(console, plan, solver);
  warn_of_buried_probes(console, job, solver);
  if (job.options.check) return;

  Summary summary;
  summary.set_up = lattice_settings(plan.units);
  summary.groups.insert(summary.groups.end(), {"faces", "obstacles"});
  summary = run.step_in_time(*simulation,
                             {TimeSteps(plan.units.time_step), plan.last_step,
                              FlowSolver::steps_between_tests(), solver.shares_passes()},
                             summary);
  if (!summary.stopped_by) warn(solver.result_warnings());
}

}  // namespace cartwright::app
