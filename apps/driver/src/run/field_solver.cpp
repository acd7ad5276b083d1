#include <cartwright/driver/field_solver.hpp>

#include <cartwright/driver/program.hpp>
#include <cartwright/driver/run.hpp>
#include <cartwright/error.hpp>
#include <cartwright/grid/reduce.hpp>
#include <cartwright/grid/sample.hpp>
#include <cartwright/io/checkpoint.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace cartwright::driver {
namespace {

using RealField = std::variant<Field<double>, Field<float>>;

AnyField any_of(const RealField& field) {
  return std::visit([](const AnyField& any) { return any; }, field);
}

template <class T>
struct ComponentOf {
  int component;
  KOKKOS_INLINE_FUNCTION double operator()(Near<T> near) const { return near[component](); }
};

template <class Op>
double reduce_component(Op op, const RealField& field, int component) {
  return std::visit(
      [&]<class T>(const Field<T>& typed) {
        return reduce(op, ComponentOf<T>{component}, pointwise(typed));
      },
      field);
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

  void check_finite() const override {
    for (const RealField& field : solver_.fields) {
      for (int component = 0; component < any_of(field).components(); ++component) {
        if (std::isfinite(reduce_component(op::sum, field, component))) continue;
        throw Error(
            fmt::format("the field '{}' is not finite at step {}; check the case's values and "
                        "formulas, and that the time step is short enough",
                        any_of(field).name(), step()));
      }
    }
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
        all.push_back({"fields", part, "min", reduce_component(op::min, field, component)});
        all.push_back({"fields", part, "max", reduce_component(op::max, field, component)});
        all.push_back({"fields", part, "mean",
                       reduce_component(op::sum, field, component) /
                           static_cast<double>(all_[0].grid().domain().size())});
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
  }

  void read_checkpoint(const std::filesystem::path& path) const {
    const double earlier = cartwright::read_checkpoint(path, all_).number("fields.time_step");
    if (earlier == solver_.time_step) return;
    throw InputError(
        fmt::format("the checkpoint's time step is {} s, and this run's {} s; start a new run",
                    earlier, solver_.time_step));
  }

 private:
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
};

}  // namespace

void run_fields(const Job& job, const FieldSolver& solver) {
  if (!(solver.time_step > 0) || std::isinf(solver.time_step))
    throw InputError(
        fmt::format("the case gives a time step of {} s; check its values", solver.time_step));
  FieldSimulation simulation(job, solver);
  Run run(job, any_of(solver.fields.front()).grid());
  double bytes = 0;
  for (const RealField& field : solver.fields) {
    bytes += std::visit(
        [](const auto& typed) { return typed.bytes_per_rank(typed.grid(), {typed.components()}); },
        field);
  }
  run.reserve(bytes);  // for the second buffers of `iterate`
  if (job.options.restart) simulation.read_checkpoint(run.checkpoint());
  const TimeSteps steps(solver.time_step);
  const std::int64_t last = job.stop.last_step(TimeSteps(solver.time_step, job.stop.end));
  run.check(simulation, last);
  simulation.check_finite();
  run.describe();
  run.console().line("time step", fmt::format("{:.6g} s; {} steps to t = {:.6g} s", steps.size(),
                                              last, steps.time(last)));
  if (!job.options.check)
    run.step_in_time(simulation, {.steps = steps, .last = last, .shares_passes = !solver.step});
}

}  // namespace cartwright::driver
