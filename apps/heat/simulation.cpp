#include "heat/simulation.hpp"

#include <cartwright/grid/sample.hpp>
#include <cartwright/io/checkpoint.hpp>

#include <fmt/format.h>

namespace cartwright::app {

/// Weighs the heat that would move in as long a time again, at the present rate, against the heat
/// that has moved. Unlike a residual, that does not depend on the grid.
bool HeatSimulation::is_steady(double tolerance, Summary& summary) {
  if (solver_.steps_taken() == 0) return false;
  const double rate = solver_.imbalance();
  const double moved = heat_moved_ + rate * (solver_.time() - checked_at_);
  // An odd check at the last step must leave no trace in a run that goes on from there.
  if (solver_.steps_taken() % steps_between_checks() == 0) {
    heat_moved_ = moved;
    checked_at_ = solver_.time();
  }
  summary.residual = rate == 0 ? 0 : rate * solver_.time() / moved;
  const bool may_start_later = moved == 0 && heat_.problem.changes_in_time();
  return summary.residual <= tolerance && !may_start_later;
}

Measurements HeatSimulation::measure() const {
  Measurements all;
  for (const Probe& probe : heat_.probes) {
    all.push_back({"probes", probe.name, "temperature", solver_.temperature_at(probe.point)});
  }
  for (const Face face : solver_.temperature().grid().walls()) {
    all.push_back({"faces", name_of(face), "heat_flow", solver_.heat_flow(face), "W"});
  }
  app::check_finite(all, solver_.time());
  return all;
}

std::vector<FieldSource> HeatSimulation::fields() const {
  std::vector<FieldSource> fields;
  fields.reserve(heat_.output.fields.size());
  for (const std::string& name : heat_.output.fields) {
    fields.emplace_back(name == "material" ? AnyField(solver_.material())
                                           : AnyField(solver_.temperature()));
  }
  return fields;
}

PictureContent HeatSimulation::picture() const {
  PictureContent picture{
      [this](const std::vector<Cell>& cells) { return sample_cells(solver_.temperature(), cells); },
      heat_.method == HeatSolver::Method::steady_state
          ? "temperature, steady"
          : fmt::format("temperature, t = {:.4g} s", solver_.time())};
  if (heat_.problem.materials.size() > 1) picture.regions = solver_.material();
  return picture;
}

void HeatSimulation::write_checkpoint(const std::filesystem::path& path,
                                      CheckpointValues values) const {
  values.set("run.heat_moved", heat_moved_);
  values.set("run.checked_at", checked_at_);
  solver_.write_checkpoint(path, std::move(values));
}

void HeatSimulation::read_checkpoint(const std::filesystem::path& path) {
  const Communicator& comm = solver_.temperature().grid().comm();
  const bool took_steps = read_checkpoint_values(comm, path).contains("heat.time_step");
  if (took_steps != solver_.time_steps().has_value()) {
    throw InputError(
        took_steps ? "the checkpoint's run took time steps; give end or steps, or start a new run"
                   : "the checkpoint is of a steady solve; give steady alone, or start a new run",
        "time");
  }
  if (!took_steps) return;
  const CheckpointValues values = solver_.read_checkpoint(path);
  if (heat_.stop.steady && solver_.steps_taken() > steps_between_checks() &&
      !values.contains("run.residual")) {
    throw InputError(
        "the checkpoint's run did not sum up the heat that moved, which this is measured against; "
        "leave it out, or start a new run",
        "time.steady");
  }
  heat_moved_ = values.number("run.heat_moved");
  checked_at_ = values.number("run.checked_at");
}

}  // namespace cartwright::app
