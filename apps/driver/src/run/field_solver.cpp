#include <cartwright/driver/field_solver.hpp>

#include <cartwright/driver/program.hpp>
#include <cartwright/driver/run.hpp>
#include <cartwright/error.hpp>
#include <cartwright/grid/sample.hpp>
#include <cartwright/io/checkpoint.hpp>

#include "run/field_values.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace cartwright::driver {
namespace {

constexpr std::int64_t steps_between_checks = 100;  // for values that are not finite
constexpr double most_repeated_updates = 1e9;       // of cells on a rank, to find the first

AnyField any_of(const RealField& field) {
  return std::visit([](const AnyField& any) { return any; }, field);
}

/// The first `Place` has all its components, then the next.
template <class Place>
std::vector<double> values_at(const RealField& field, const std::vector<Place>& places) {
  return std::visit(
      [&](const auto& typed) -> std::vector<double> {
        if constexpr (std::is_same_v<Place, Cell>) {
          const auto values = sample_cells(typed, places);
          return {values.begin(), values.end()};
        } else {
          const auto values = sample(typed, places);
          return {values.begin(), values.end()};
        }
      },
      field);
}

std::string name_of_part(const std::string& field, int component, int components) {
  return components == 1 ? field : fmt::format("{}_{}", field, component);
}

class FieldSimulation final : public Simulation {
 public:
  FieldSimulation(const Job& job, const FieldSolver& solver)
      : job_(job), solver_(solver), steps_(solver.time_step) {
    if (!solver.step == !solver.advance)
      throw Error("the program must give either step or advance");
    for (const RealField& each : solver.fields) {
      const AnyField field = any_of(each);
      // Else only the first checkpoint would tell, when the work is lost.
      if (std::ranges::count(all_, field.name(), &AnyField::name) > 0 || field.name().empty() ||
          field.name().find_first_of("/:") != std::string::npos ||
          field.grid() != any_of(solver.fields[0]).grid())
        throw Error(
            fmt::format("the program's field '{}' needs a name of its own, without '/' or ':', and "
                        "the grid of the others",
                        field.name()));
      all_.push_back(field);
    }
    for (const std::string& name : job.program.fields) std::ignore = named(name);
    set_step(0);
  }

  [[nodiscard]] Moment moment() const override { return {step(), steps_.time(step())}; }

  void advance(std::int64_t steps) override {
    if (step() - finite_step_.value_or(0) >= steps_between_checks) check_finite();
    take(steps);
  }

  void check_finite() const override {
    if (finite_step_ == step()) return;
    if (!find_fault()) {
      finite_step_ = step();
      return;
    }
    const bool is_first = !finite_step_ || *finite_step_ + 1 == step() || return_to_first_fault();
    const auto [name, place] = *find_fault();
    throw Error(fmt::format(
        "the field '{}' is not finite at step {} (t = {:.6g}), {}{}; {}", name, step(),
        steps_.time(step()), place,
        is_first ? "" : fmt::format(". This began after step {}", *finite_step_), solver_.advice));
  }

  [[nodiscard]] Measurements measure() const override {
    Measurements all;
    std::vector<Point> points(job_.probes.size());
    std::ranges::transform(job_.probes, points.begin(), &Probe::point);
    for (const std::string& name : job_.program.fields) {
      const RealField& field = named(name);
      const int count = any_of(field).components();
      const std::vector<double> probed = values_at(field, points);
      for (int component = 0; component < count; ++component) {
        const std::string part = name_of_part(name, component, count);
        const auto [least, most] = extremes_of(field, component);
        all.push_back({"fields", part, "min", least});
        all.push_back({"fields", part, "max", most});
        all.push_back(
            {"fields", part, "mean",
             sum_of(field, component) / static_cast<double>(all_[0].grid().domain().size())});
        for (std::size_t i = 0; i < points.size(); ++i)
          all.push_back({"probes", job_.probes[i].name, part, probed[i * count + component]});
      }
    }
    if (solver_.measure) std::ranges::copy(solver_.measure(), std::back_inserter(all));
    return all;
  }

  [[nodiscard]] std::vector<Measurements> probe_at(
      const std::vector<Point>& points) const override {
    std::vector<Measurements> all(points.size());
    for (const std::string& name : job_.program.fields) {
      const int count = any_of(named(name)).components();
      const std::vector<double> probed = values_at(named(name), points);
      for (std::size_t i = 0; i < probed.size(); ++i)
        all[i / count].push_back(
            {"", "", name_of_part(name, static_cast<int>(i % count), count), probed[i]});
    }
    return all;
  }

  [[nodiscard]] FieldSource field(const std::string& name) const override {
    return any_of(named(name));
  }

  [[nodiscard]] PictureContent picture(const SlicePlane& plane) const override {
    return picture_of(any_of(named(plane.field)));
  }

  void write_checkpoint(const std::filesystem::path& path, CheckpointValues values) const override {
    values.set("fields.time_step", solver_.time_step);
    cartwright::write_checkpoint(path, {all_.begin(), all_.end()}, values);
    saved_ = {step(), path};
  }

  void read_checkpoint(const std::filesystem::path& path) const {
    const double earlier = cartwright::read_checkpoint(path, all_).number("fields.time_step");
    saved_ = {step(), path};
    if (earlier == solver_.time_step) return;
    throw InputError(
        fmt::format("the checkpoint's time step is {} s, and this run's {} s; start a new run",
                    earlier, solver_.time_step));
  }

 private:
  struct Fault {
    std::string field;
    std::string place;
  };

  struct Saved {
    std::int64_t step;
    std::filesystem::path path;
  };

  void take(std::int64_t steps) const {
    const std::int64_t reached = step() + steps;
    if (solver_.advance) {
      solver_.advance(steps);
      if (std::ranges::max(all_, {}, &AnyField::step).step() != reached)
        throw Error(
            "the program's advance did not call iterate with the steps that it was given; for "
            "anything else, such as sweep, give step in place of advance");
      return set_step(reached);
    }
    for (std::int64_t next = step() + 1; next <= reached; ++next) {
      solver_.step();
      set_step(next);
    }
  }

  [[nodiscard]] std::optional<Fault> find_fault() const {
    for (const RealField& field : solver_.fields) {
      if (const auto place = where_not_finite(field)) return Fault{any_of(field).name(), *place};
    }
    return std::nullopt;
  }

  /// Takes the steps since the start or the last checkpoint again, as they give the same bits.
  /// Keeping a copy of the fields would cost every run that stays finite.
  [[nodiscard]] bool return_to_first_fault() const {
    const Grid& grid = all_.front().grid();
    const std::int64_t last = step();
    const std::int64_t first = saved_ ? saved_->step : 0;
    const double cells = static_cast<double>(grid.domain().size()) / grid.comm().size();
    if (!solver_.rewind || static_cast<double>(last - first) * cells > most_repeated_updates)
      return false;
    saved_ ? static_cast<void>(cartwright::read_checkpoint(saved_->path, all_)) : solver_.rewind();
    set_step(first);
    take(*finite_step_ - first);
    while (!find_fault()) {
      if (step() == last) throw Error("the program's rewind does not bring its first state back");
      take(1);
    }
    return true;
  }

  [[nodiscard]] std::int64_t step() const { return all_.front().step(); }

  void set_step(std::int64_t step) const {
    for (const AnyField& field : all_) field.set_step(step);
  }

  [[nodiscard]] const RealField& named(const std::string& name) const {
    const auto found = std::ranges::find(all_, name, &AnyField::name);
    if (found != all_.end()) return solver_.fields[found - all_.begin()];
    std::string names;
    for (const AnyField& field : all_) names += " '" + field.name() + "'";
    throw Error(
        fmt::format("the program names the field '{}', but its solver has only{}", name, names));
  }

  const Job& job_;
  const FieldSolver& solver_;
  TimeSteps steps_;
  std::vector<AnyField> all_;
  mutable std::optional<std::int64_t> finite_step_;  // the last at which that was checked
  mutable std::optional<Saved> saved_;
};

void check_time_step(double size) {
  if (size > 0 && !std::isinf(size)) return;
  throw InputError(fmt::format("the case gives a time step of {} s; check its values", size));
}

std::int64_t last_step_of(const Job& job, double time_step) {
  return job.stop.last_step(TimeSteps(time_step, job.stop.end));
}

void describe_run(const Job& job, const Run& run, double time_step) {
  const std::int64_t last = last_step_of(job, time_step);
  run.describe();
  run.console().line("time step", fmt::format("{:.6g} s; {} steps to t = {:.6g} s", time_step, last,
                                              TimeSteps(time_step).time(last)));
}

void run_simulation(const Job& job, Run& run, FieldSimulation& simulation,
                    const FieldSolver& solver, const std::function<void()>& describe) {
  if (job.options.restart) simulation.read_checkpoint(run.checkpoint());
  const std::int64_t last = last_step_of(job, solver.time_step);
  run.check(simulation, last);
  simulation.check_finite();
  describe();
  if (job.options.check) return;
  run.step_in_time(
      simulation,
      {.steps = TimeSteps(solver.time_step), .last = last, .shares_passes = !solver.step});
  if (solver.review) solver.review(run.console());
}

}  // namespace

void run_fields(const Job& job, const FieldSolver& solver) {
  check_time_step(solver.time_step);
  FieldSimulation simulation(job, solver);
  Run run(job, any_of(solver.fields.front()).grid());
  double bytes = 0;
  for (const RealField& field : solver.fields) {
    bytes += std::visit(
        [](const auto& typed) { return typed.bytes_per_rank(typed.grid(), {typed.components()}); },
        field);
  }
  run.reserve(bytes);  // for the second buffers of `iterate`
  run_simulation(job, run, simulation, solver, [&] { describe_run(job, run, solver.time_step); });
}

void run_fields(const Job& job, const FieldSetup& setup) {
  check_time_step(setup.time_step);
  Run run(job);
  const auto describe = [&] {
    describe_run(job, run, setup.time_step);
    if (setup.describe) setup.describe(run.grid(), run.console());
  };
  if (!run.reserve(setup.bytes_per_rank(run.grid()))) return describe();
  const FieldSolver solver = setup.make(run.grid());
  if (solver.time_step != setup.time_step)
    throw Error("the program must give its FieldSetup and its FieldSolver the same time step");
  FieldSimulation simulation(job, solver);
  run_simulation(job, run, simulation, solver, describe);
}

}  // namespace cartwright::driver
