#include "lbm/simulation.hpp"

#include <tuple>
#include <utility>

namespace cartwright::app {

bool FlowSimulation::is_steady(double tolerance, Summary& summary) {
  const std::int64_t step = solver_.steps_taken();
  if (step % steps_between_checks != 0) return false;
  if (std::exchange(measured_at_, step) != step) {
    const double change = solver_.measure_change();
    if (step == 0) return false;
    has_moved_ = has_moved_ || change > 0;
    summary.residual = change;
  }
  const bool may_start_later = !has_moved_ && flow_.problem.changes_in_time();
  return summary.residual && *summary.residual <= tolerance &&
         solver_.time() > solver_.units().ramp && !may_start_later;
}

void FlowSimulation::check_finite() const { std::ignore = solver_.totals(); }

Measurements FlowSimulation::measure() const { return app::measure(flow_, solver_); }

std::vector<FieldSource> FlowSimulation::fields() const { return snapshot_fields(flow_, solver_); }

PictureContent FlowSimulation::picture() const {
  return picture_content(flow_.output.picture.value_or(SlicePlane{}), solver_);
}

void FlowSimulation::write_checkpoint(const std::filesystem::path& path,
                                      CheckpointValues values) const {
  values.set("run.measured_at", measured_at_);
  values.set("run.has_moved", has_moved_ ? 1 : 0);
  solver_.write_checkpoint(path, std::move(values));
}

void FlowSimulation::read_checkpoint(const std::filesystem::path& path) {
  const CheckpointValues values = solver_.read_checkpoint(path);
  measured_at_ = values.integer("run.measured_at");
  has_moved_ = values.integer("run.has_moved") != 0;
}

}  // namespace cartwright::app
