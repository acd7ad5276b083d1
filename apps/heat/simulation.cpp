#include "heat/simulation.hpp"

#include <cartwright/grid/sample.hpp>

#include "heat/thermal_walls.hpp"

namespace cartwright::app {

bool HeatSimulation::is_steady(double /*tolerance*/, Summary& summary) {
  const Steadiness found = solver_.test_steady();
  summary.residual = found.distance;
  return found.is_reached;
}

Measurements HeatSimulation::measure() const {
  Measurements all;
  for (const Probe& probe : job_.probes) {
    all.push_back({"probes", probe.name, "temperature", solver_.temperature_at(probe.point)});
  }
  for (const Face face : solver_.temperature().grid().walls()) {
    all.push_back({"faces", name_of(face), "heat_flow", solver_.heat_flow(face), "W"});
  }
  app::check_finite(all, solver_.time());
  return all;
}

FieldSource HeatSimulation::field(const std::string& name) const {
  return name == "material" ? AnyField(solver_.material()) : AnyField(solver_.temperature());
}

PictureContent HeatSimulation::picture(const SlicePlane& /*plane*/) const {
  PictureContent picture{[this](const std::vector<Cell>& cells) {
    return sample_cells(solver_.temperature(), cells);
  }};
  if (heat_.problem.materials.size() > 1) picture.regions = solver_.material();
  return picture;
}

}  // namespace cartwright::app
