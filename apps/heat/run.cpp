#include "heat/run.hpp"

#include <cartwright/grid/reduce.hpp>
#include <cartwright/grid/sample.hpp>

#include "common/recorder.hpp"
#include "heat/case.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace cartwright::app {
namespace {

using Method = HeatSolver::Method;

// At the limit itself, the finest ripples would flip their sign for ever without fading.
constexpr double share_of_limit = 0.9;
constexpr std::int64_t usual_implicit_steps = 100;
constexpr std::int64_t updates_between_progress = 2'000'000'000;  // on one rank
constexpr std::int64_t least_batch = 16;  // so that steps can share their passes over memory

/// Between checks for the steady state, which cost as much as a few explicit steps.
std::int64_t steps_between_checks(Method method) {
  return method == Method::explicit_steps ? 100 : 1;
}

TimeSteps choose_steps(const HeatCase& heat, double limit) {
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

void describe_method(const Console& console, const HeatCase& heat, double limit) {
  if (heat.method == Method::steady_state) {
    console.line(
        "solver",
        fmt::format(
            "steady state by multigrid and conjugate gradients, to a relative residual of {:g}",
            heat.stop.steady.value_or(0)));
    return;
  }
  const TimeSteps steps = choose_steps(heat, limit);
  const std::int64_t last = last_step(heat, steps);
  console.line(
      "time step",
      fmt::format(
          "{:.6g} s, {} limit is {:.6g} s); {}{} steps to t = {:.6g} s", steps.size(),
          heat.method == Method::explicit_steps ? "explicit (the" : "implicit (the explicit", limit,
          heat.stop.steady ? "at most " : "", last, steps.time(last)));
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

/// A checked case on its way to its results.
class HeatRun {
 public:
  HeatRun(const HeatCase& heat, HeatSolver& solver, Recorder& recorder, const Console& console)
      : heat_(heat),
        solver_(solver),
        recorder_(recorder),
        console_(console),
        grid_(solver.temperature().grid()) {}

  Summary solve_steady(double tolerance) {
    SteadyState state{};
    timed(summary_.solve_seconds, [&] {
      Progress progress(console_.speaks());
      state = solver_.solve_steady(tolerance, [&](const SteadyState& now) {
        progress.update(fmt::format("iteration {}  residual {:.1e}", now.iterations, now.residual),
                        std::log(now.residual) / std::log(tolerance), updates(now.iterations));
      });
    });
    summary_.converged = state.converged;
    summary_.counts_iterations = true;
    summary_.iterations = state.iterations;
    summary_.residual = state.residual;
    record(/*row=*/true, /*snapshot=*/true);
    return summary_;
  }

  Summary step_in_time(const TimeSteps& steps) {
    const std::int64_t last = last_step(heat_, steps);
    const OutputSchedule schedule(heat_.output, steps);
    const std::int64_t batch =
        heat_.method == Method::implicit_steps
            ? 1
            : std::max(least_batch,
                       updates_between_progress * grid_.comm().size() / grid_.domain().size());
    const std::int64_t check_every = steps_between_checks(heat_.method);
    Progress progress(console_.speaks());
    for (std::int64_t step = 0;; step = solver_.steps_taken()) {
      std::int64_t next = std::min({last, step + batch, schedule.next_after(step)});
      if (heat_.stop.steady) {
        const std::int64_t since_check = step % check_every;
        if (since_check == 0 || step == last) check_for_steady_state(*heat_.stop.steady);
        next = std::min(next, step - since_check + check_every);
      }
      const bool done = step == last || summary_.converged;
      record(done || schedule.wants_row(step), done || schedule.wants_snapshot(step));
      if (done) return summary_;
      timed(summary_.solve_seconds, [&] { solver_.advance(next - step); });
      summary_.iterations = solver_.iterations();
      progress.update(fmt::format("step {} of {}  t = {:.4g} s", next, last, solver_.time()),
                      static_cast<double>(next) / static_cast<double>(last), updates(next));
    }
  }

 private:
  [[nodiscard]] double updates(std::int64_t steps) const {
    return static_cast<double>(grid_.domain().size()) * static_cast<double>(steps);
  }

  /// Weighs the heat that would move in as long a time again, at the present rate, against the heat
  /// that has moved. Unlike a residual, that does not depend on the grid.
  void check_for_steady_state(double tolerance) {
    if (solver_.steps_taken() == 0) return;
    double rate = 0;
    timed(summary_.solve_seconds, [&] { rate = solver_.imbalance(); });
    heat_moved_ += rate * (solver_.time() - std::exchange(checked_at_, solver_.time()));
    const double residual = rate == 0 ? 0 : rate * solver_.time() / heat_moved_;
    const bool may_start_later = heat_moved_ == 0 && heat_.problem.changes_in_time();
    summary_.residual = residual;
    summary_.converged = residual <= tolerance && !may_start_later;
  }

  [[nodiscard]] Measurements measure() const {
    Measurements all;
    for (const Probe& probe : heat_.probes) {
      all.push_back({"probes", probe.name, "temperature", solver_.temperature_at(probe.point)});
    }
    for (const Face face : grid_.walls()) {
      all.push_back({"faces", name_of(face), "heat_flow", solver_.heat_flow(face), "W"});
    }
    check_finite(all, solver_.time());
    return all;
  }

  void write_snapshot() {
    std::vector<FieldSource> fields;
    fields.reserve(heat_.output.fields.size());
    for (const std::string& name : heat_.output.fields) {
      fields.push_back(name == "material" ? AnyField(solver_.material())
                                          : AnyField(solver_.temperature()));
    }
    PictureContent picture{
        [&](const std::vector<Cell>& cells) { return sample_cells(solver_.temperature(), cells); },
        heat_.method == Method::steady_state
            ? "temperature, steady"
            : fmt::format("temperature, t = {:.4g} s", solver_.time())};
    if (heat_.problem.materials.size() > 1) picture.regions = solver_.material();
    recorder_.add_snapshot(summary_.moment, fields, picture);
  }

  void record(bool row, bool snapshot) {
    if (!row && !snapshot) return;
    timed(summary_.output_seconds, [&] {
      solver_.check_finite();
      summary_.moment = {solver_.steps_taken(), solver_.time()};
      if (row) {
        summary_.measurements = measure();
        recorder_.add_row(summary_.moment, summary_.measurements);
      }
      if (snapshot) write_snapshot();
    });
  }

  const HeatCase& heat_;
  HeatSolver& solver_;
  Recorder& recorder_;
  const Console& console_;
  Grid grid_;
  Summary summary_;
  double heat_moved_ = 0;
  double checked_at_ = 0;
};

void report_shortfall(const Summary& summary, const HeatCase& heat, const Console& console) {
  if (!heat.stop.steady || summary.converged) return;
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

void run_heat(const Communicator& world, const Options& options, const CaseNode& root) {
  const Stopwatch since_start;
  const Console console(world.rank() == 0, options.quiet && !options.check);
  const HeatCase heat = read_heat_case(root, world, options.case_file.parent_path());
  const RunFolder folder(world, options.output, options.overwrite || options.check);
  const Grid grid(world, heat.grid);
  const double safe_step = HeatSolver::safe_step(grid, heat.problem);
  const double bytes = bytes_per_rank(grid, heat);
  const auto describe = [&](double limit) {
    console.line("case", options.case_file.string());
    console.describe(grid, bytes);
    describe_method(console, heat, limit);
  };

  const auto describe_unchecked = [&] {
    if (heat.step && heat.method == Method::explicit_steps && heat.problem.materials.size() == 1)
      HeatSolver::check_time_step(*heat.step, safe_step);
    describe(safe_step);
  };
  if (!fits_in_memory(grid, bytes, options.check, console, describe_unchecked)) return;

  HeatSolver solver(grid, heat.problem);
  std::optional<TimeSteps> steps;
  if (heat.method == Method::steady_state) {
    solver.check_steady();
  } else {
    solver.temperature().set_blocking(heat.blocking);
    solver.set_time_steps(steps.emplace(choose_steps(heat, solver.stability_limit())), heat.method);
  }
  std::optional<Recorder> recorder;
  folder.check(/*writes_fields=*/!heat.output.fields.empty());
  if (!options.check) recorder.emplace(grid, folder, heat.output.picture);
  describe(solver.stability_limit());
  warn_of_unused_materials(console, solver, root.at("materials"));
  if (steps) warn_of_time_steps(console, heat, *steps);
  if (!recorder) return;

  const double setup_seconds = since_start.seconds();
  HeatRun run(heat, solver, *recorder, console);
  Summary summary;
  try {
    summary = steps ? run.step_in_time(*steps) : run.solve_steady(heat.stop.steady.value_or(0));
  } catch (const Error& error) {
    recorder->abandon(error);
    throw;
  }
  summary.setup_seconds = setup_seconds;
  recorder->finish(summary, console);
  report_shortfall(summary, heat, console);
}

}  // namespace cartwright::app
