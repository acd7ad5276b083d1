#include <cartwright/driver/run.hpp>

#include <cartwright/io/checkpoint.hpp>
#include <cartwright/text.hpp>

#include "case/case_file.hpp"
#include "case/case_record.hpp"
#include "case/definitions.hpp"
#include "run/output_schedule.hpp"
#include "run/pacer.hpp"
#include "run/recorder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <exception>
#include <limits>

namespace cartwright::driver {
namespace {

struct Stopped : std::exception {};

void show(Progress& progress, const Summary& summary, const Moment& now, const Grid& grid,
          const StepPlan& plan, double end) {
  const std::int64_t last = plan.last;
  const bool has_end = last != std::numeric_limits<std::int64_t>::max();
  const auto steps = static_cast<double>(now.step - summary.first_step);
  progress.update(
      fmt::format("step {}{}  t = {:.4g} s{}", now.step, has_end ? fmt::format(" of {}", last) : "",
                  now.time,
                  summary.residual ? fmt::format("  change {:.1e}", *summary.residual) : ""),
      !plan.steps ? now.time / end
      : has_end   ? steps / static_cast<double>(last - summary.first_step)
                  : 0,
      steps * static_cast<double>(grid.domain().size()));
}

std::string counted(int count, const char* noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

/// Adds the time of `work`, its kernels included, to `seconds`.
void timed(double& seconds, const std::function<void()>& work) {
  const Stopwatch clock;
  try {
    work();
  } catch (...) {
    seconds += clock.seconds();  // a signal may end it between two steps
    throw;
  }
  Kokkos::fence();
  seconds += clock.seconds();
}

CheckpointValues values_to_restart(const Job& job, const std::filesystem::path& checkpoint,
                                   const CheckpointValues& of_case) {
  if (!job.options.restart) return {};
  CheckpointValues earlier = read_checkpoint_values(job.world, checkpoint);
  check_same_problem(job, of_case, earlier);
  return earlier;
}

Grid grid_for(const Job& job, const CellWork& work, Halos halos) {
  if (!work || job.world.size() == 1) return {job.world, job.grid};
  GridSpec spec = job.grid;
  spec.mapping = "none";
  const Grid plain(job.world, spec);
  spec.mapping = job.grid.mapping;
  try {
    plain.require_memory(6 * Field<float>::bytes_per_rank(plain), "weighing the cells");
  } catch (const InputError&) {
    return {job.world, spec};  // `reserve` will tell how much the case needs
  }
  const CaseNode* cuts = job.root.find("parallel.cuts");
  if (cuts != nullptr && cuts->kind == CaseNode::Kind::scalar && cuts->word() == "even")
    spec.cuts = plain.decomposition().cuts();
  return balanced(job.world, spec, work(plain), halos);
}

/// The cells of the largest block over the mean.
double unevenness(const Decomposition& blocks) {
  double ratio = 1;
  for (int axis = 0; axis < blocks.naming().dimension(); ++axis)
    ratio *= 1.0 * blocks.thickest(axis) * blocks.naming().dims()[axis] / blocks.cells()[axis];
  return ratio;
}

}  // namespace

Run::Run(const Job& job, const std::optional<Grid>& made)
    : Run(job, [&] { return made ? *made : Grid(job.world, job.grid); }) {}

Run::Run(const Job& job, const CellWork& work, Halos halos)
    : Run(job, [&] { return grid_for(job, work, halos); }) {}

Run::Run(const Job& job, const std::function<Grid()>& make_grid)
    : job_(job),
      console_(job.world.rank() == 0, job.options.quiet && !job.options.check),
      folder_(std::make_unique<RunFolder>(job.world, job.options)),
      of_case_(record_case(job)),
      earlier_(values_to_restart(job, checkpoint(), of_case_)),
      grid_(make_grid()) {}

Run::~Run() {
  if (recorder_) recorder_->revise_report(/*has_failed=*/std::uncaught_exceptions() > 0);
}

std::filesystem::path Run::checkpoint() const { return folder_->checkpoint(); }

bool Run::reserve(double bytes_per_rank) {
  bytes_per_rank_ = bytes_per_rank;
  try {
    grid_.require_memory(bytes_per_rank, "this case");
    return true;
  } catch (const InputError& error) {
    if (!job_.options.check) throw;
    console_.warn(fmt::format("the values in the cells were not checked, as {}", error.what()));
    return false;
  }
}

void Run::describe() const {
  const Decomposition& blocks = grid_.decomposition();
  const int ranks = grid_.comm().size();
  console_.line("case", job_.options.case_file.string());
  describe_definitions(job_, console_);
  console_.line("grid",
                fmt::format("{} cells ({}) on {} ({}), {} each", blocks.cell_count(),
                            format_extents(blocks.cells()), counted(ranks, "rank"),
                            format_extents(blocks.naming().dims()),
                            counted(Kokkos::DefaultHostExecutionSpace().concurrency(), "thread")));
  const bool is_even = blocks.is_even();
  if (!is_even || grid_.imbalance() > 1.1 * unevenness(blocks))
    console_.line("cuts", describe_cuts(blocks, grid_.imbalance()));
  console_.line("mapping", cartwright::describe(*grid_.comm().placement(), /*in_bytes=*/true));
  if (const auto advice = console_.speaks() && is_even
                              ? advise_fewer_ranks(blocks, grid_.stencil(), grid_.machine())
                              : std::nullopt)
    console_.line("advice", cartwright::describe(*advice));
  const double bytes = bytes_per_rank_ * ranks / (is_even ? 1 : unevenness(blocks));
  console_.line("memory", fmt::format("{} for fields, {}{} a rank", format_bytes(bytes),
                                      is_even ? "" : "up to ", format_bytes(bytes_per_rank_)));
}

void Run::check(const Simulation& simulation, std::int64_t last) const {
  check_values(job_.root);
  folder_->check();
  if (!job_.lines.empty() && simulation.probe_at({job_.lines.front().points.front()}).empty())
    job_.root.at("lines").fail("this program gives no values along lines; use probes");
  const Moment now = simulation.moment();
  if (last >= now.step) return;
  throw InputError(
      fmt::format("the checkpoint is at step {} (t = {} s); give that or a later end, or start a "
                  "new run",
                  now.step, now.time),
      job_.stop.steps.value_or(now.step) < now.step ? "time.steps" : "time.end");
}

Summary Run::with_results(const Simulation& simulation, std::int64_t kept_step,
                          const std::function<void(Pacer&)>& work) {
  recorder_ = std::make_unique<Recorder>(job_, grid_, *folder_, bytes_per_rank_);
  if (job_.options.restart && kept_step != History::no_step &&
      recorder_->resume(kept_step) < earlier_.integer("run.last_row"))
    console_.warn("history.csv lacks rows from before the checkpoint, so it will have a gap");
  summary_.setup_seconds = job_.since_start.seconds();
  try {
    Pacer pacer(job_, grid_, bytes_per_rank_);
    work(pacer);
    const bool has_results = !summary_.stopped_by || !summary_.counts_iterations;
    if (has_results) timed(summary_.output_seconds, [&] { recorder_->add_lines(simulation); });
  } catch (const Error& error) {
    recorder_->abandon(error, summary_);
    throw;
  }
  recorder_->finish(summary_, console_);
  if (summary_.stopped_by && summary_.counts_iterations) {
    console_.warn(fmt::format(
        "{} stopped the steady solve at iteration {}; add --restart to go on from there",
        *summary_.stopped_by, summary_.iterations));
  } else if (summary_.stopped_by) {
    console_.warn(fmt::format("{} stopped the run at step {}; add --restart to go on from there",
                              *summary_.stopped_by, summary_.moment.step));
  }
  return summary_;
}

Summary Run::step_in_time(Simulation& simulation, const StepPlan& plan, Summary summary) {
  summary_ = std::move(summary);
  const Moment first = simulation.moment();
  summary_.first_step = first.step;
  if (job_.stop.steady && earlier_.contains("run.residual"))
    summary_.residual = earlier_.number("run.residual");
  if (job_.options.restart) {
    console_.line("restart", fmt::format("from step {}, t = {:.6g} s", first.step, first.time));
    recorded_step_ = first.step;
  }
  return with_results(simulation, first.step, [&](Pacer& pacer) {
    simulation.on_pause([&] {
      summary_.stopped_by = job_.signals->received(grid_.comm());
      if (summary_.stopped_by) throw Stopped();
    });
    try {
      step_until_done(simulation, pacer, plan);
    } catch (const Stopped&) {
      record_due(simulation, OutputSchedule(job_.output, plan.steps), /*is_last=*/false);
      save(simulation, pacer);
    }
    simulation.on_pause({});
    if (summary_.stopped_by) summary_.measurements = simulation.measure();
  });
}

void Run::step_until_done(Simulation& simulation, Pacer& pacer, const StepPlan& plan) {
  const OutputSchedule schedule(job_.output, plan.steps);
  Progress progress(console_.speaks());
  for (std::int64_t step = summary_.first_step;; step = simulation.moment().step) {
    std::int64_t next = std::min(plan.last, schedule.next_after(step));
    const bool is_last = step == plan.last || simulation.has_ended();
    if (job_.stop.steady) {
      const std::int64_t since_check = step % plan.steps_between_checks;
      if (since_check == 0 || is_last) {
        timed(summary_.solve_seconds, [&] { summary_.converged = simulation.is_steady(summary_); });
      }
      next = std::min(next, step - since_check + plan.steps_between_checks);
    }
    const bool done = is_last || summary_.converged || summary_.has_stalled;
    record_due(simulation, schedule, done);
    if (done) {
      if (saves_at_the_end()) save(simulation, pacer);
      return;
    }

    timed(summary_.output_seconds, [&] { recorder_->tend_snapshot(); });
    const Pacer::Decision decision = pacer.decide(step, recorder_->snapshot_seconds());
    if (decision.wants_checkpoint || decision.stopped_by) save(simulation, pacer);
    summary_.stopped_by = decision.stopped_by;
    if (summary_.stopped_by) return;
    next = std::min(next, pacer.next_pause(step, plan.shares_passes ? 48 : 1));
    const Stopwatch clock;
    timed(summary_.solve_seconds, [&] { simulation.advance(next - step); });
    pacer.note_steps(next - step, clock.seconds());
    show(progress, summary_, simulation.moment(), grid_, plan, job_.stop.end.value_or(0));
  }
}

/// A solve has no rows or snapshots to go on with, so a restart sets the earlier results aside as
/// `--overwrite` does.
Summary Run::solve_steady(Simulation& simulation, const SteadySolve& solve, Summary summary) {
  summary_ = std::move(summary);
  summary_.counts_iterations = true;
  return with_results(simulation, History::no_step, [&](Pacer& pacer) {
    std::optional<Progress> progress(console_.speaks());
    const auto stop_if_asked = [&] {
      const double residual = summary_.residual.value_or(1);
      progress->update(fmt::format("iteration {}  residual {:.1e}", summary_.iterations, residual),
                       std::log(residual) / std::log(job_.stop.steady.value_or(0)),
                       static_cast<double>(grid_.domain().size() * summary_.iterations));
      recorder_->add_residual(summary_.iterations, residual);
      pacer.note_steps(1, 0);
      const Pacer::Decision decision = pacer.decide(summary_.iterations);
      summary_.stopped_by = decision.stopped_by;
      if (summary_.stopped_by) throw Stopped();
      if (decision.wants_checkpoint) save(simulation, pacer);
    };
    try {
      timed(summary_.solve_seconds, [&] { solve(summary_, stop_if_asked); });
    } catch (const Stopped&) {
      summary_.converged = false;
    }
    progress.reset();
    summary_.solve_seconds -= summary_.output_seconds;
    if (!summary_.stopped_by) record(simulation, /*row=*/true, /*snapshot=*/true, /*is_last=*/true);
    if (summary_.stopped_by || saves_at_the_end()) save(simulation, pacer);
  });
}

void Run::record_due(const Simulation& simulation, const OutputSchedule& schedule, bool is_last) {
  const Moment now = simulation.moment();
  const bool is_new = std::exchange(recorded_step_, now.step) != now.step;
  record(simulation, is_last || (is_new && schedule.wants_row(now.step)),
         is_last || (is_new && schedule.wants_snapshot(now)), is_last);
}

void Run::record(const Simulation& simulation, bool row, bool snapshot, bool is_last) {
  summary_.moment = simulation.moment();
  summary_.iterations = std::max(summary_.iterations, simulation.iterations());
  if (!row && !snapshot) return;
  timed(summary_.output_seconds, [&] {
    simulation.check_finite();
    if (row) {
      if (std::exchange(summary_.measurements, simulation.measure()).empty())
        summary_.check_labels(grid_);
      recorder_->add_row(summary_.moment, summary_.measurements);
    }
    if (snapshot) recorder_->add_snapshot(simulation, summary_, is_last);
  });
}

/// One that was written unasked, or that a restart went on from, must not lag behind the results.
bool Run::saves_at_the_end() const {
  return job_.root.find("checkpoint") != nullptr || job_.options.restart ||
         recorder_->has_checkpoint();
}

void Run::save(const Simulation& simulation, Pacer& pacer) {
  const Stopwatch clock;
  simulation.check_finite();
  CheckpointValues values = of_case_;
  if (summary_.residual) values.set("run.residual", *summary_.residual);
  recorder_->add_checkpoint([&](std::int64_t last_row) {
    values.set("run.last_row", last_row);
    simulation.write_checkpoint(checkpoint(), values);
  });
  summary_.output_seconds += clock.seconds();
  pacer.note_checkpoint(clock.seconds());
}

}  // namespace cartwright::driver
