#include "heat/case.hpp"

#include <cartwright/grid/sample.hpp>

#include "heat/thermal_walls.hpp"

#include <algorithm>

namespace cartwright::app {
namespace {

/// The two faces between which a steady case conducts, if nothing else passes heat.
std::optional<std::array<Face, 2>> lone_way_through(const HeatProblem& problem) {
  const auto passes_heat = [](const Material& each) {
    return each.void_surface && !each.void_surface->is_insulated();
  };
  if (problem.has_sources() || std::ranges::any_of(problem.materials, passes_heat))
    return std::nullopt;
  std::vector<Face> faces;
  std::vector<double> temperatures;
  for (const auto& [face, wall] : problem.walls) {
    if (wall.is_insulated()) continue;
    if (!wall.temperature || !wall.temperature->is_constant()) return std::nullopt;
    faces.push_back(face);
    temperatures.push_back((*wall.temperature)({}));
  }
  if (faces.size() != 2 || axis_of(faces[0]) != axis_of(faces[1]) ||
      temperatures[0] == temperatures[1])
    return std::nullopt;
  return {{faces[0], faces[1]}};
}

double effective_conductivity(const HeatSolver& solver, const HeatProblem& problem,
                              std::array<Face, 2> faces) {
  const Geometry& geometry = solver.temperature().grid().geometry();
  const int axis = axis_of(faces[0]);
  double area = 1;
  for (int other = 0; other < geometry.dimension; ++other)
    area *= other == axis ? 1 : geometry.size[other];
  const double drop =
      value_of(problem.walls.at(faces[0]))({}) - value_of(problem.walls.at(faces[1]))({});
  return (solver.heat_flow(faces[0]) - solver.heat_flow(faces[1])) / 2 * geometry.size[axis] /
         (area * drop);
}

class HeatSimulation final : public Simulation {
 public:
  HeatSimulation(const Job& job, const HeatCase& heat, HeatSolver& solver)
      : job_(job), heat_(heat), solver_(solver) {
    if (const auto unit = heat.problem.temperature_unit)
      degrees_ = unit == TemperatureUnit::kelvin ? "K" : "°C";
  }

  [[nodiscard]] Moment moment() const override { return {solver_.steps_taken(), solver_.time()}; }
  [[nodiscard]] std::int64_t iterations() const override { return solver_.iterations(); }
  void advance(std::int64_t steps) override { solver_.advance(steps); }
  [[nodiscard]] bool has_ended() const override { return solver_.has_ended(); }
  void on_pause(const std::function<void()>& pause) override { solver_.on_pause(pause); }

  bool is_steady(Summary& summary) override {
    const Steadiness found = solver_.test_steady();
    summary.residual = found.distance;
    return found.is_reached;
  }

  void check_finite() const override { solver_.check_finite(); }

  [[nodiscard]] Measurements measure() const override {
    Measurements all;
    for (const Probe& probe : job_.probes) {
      all.push_back(
          {"probes", probe.name, "temperature", solver_.temperature_at(probe.point), degrees_});
    }
    for (const Face face : solver_.temperature().grid().walls()) {
      all.push_back({"faces", name_of(face), "heat_flow", solver_.heat_flow(face), "W"});
    }
    app::check_finite(all, solver_.time());
    add_materials(all);
    all.push_back({"", "", "power", solver_.source_power(), "W"});
    all.push_back({"", "", "heat_balance", solver_.heat_balance()});
    const auto way = lone_way_through(heat_.problem);
    if (way && heat_.method == HeatSolver::Method::steady_state) {
      all.push_back({"", "", "effective_conductivity",
                     effective_conductivity(solver_, heat_.problem, *way), "W/(m K)"});
    }
    return all;
  }

  [[nodiscard]] std::vector<Measurements> probe_at(
      const std::vector<Point>& points) const override {
    std::vector<Measurements> all(points.size());
    for (std::size_t i = 0; i < points.size(); ++i)
      all[i] = {{"", "", "temperature", solver_.temperature_at(points[i]), degrees_}};
    return all;
  }

  [[nodiscard]] FieldSource field(const std::string& name) const override {
    if (name == "material") return AnyField(solver_.material());
    if (name == "molten") return solver_.molten_fraction();
    const auto is_void = [](const Material& each) { return each.void_surface.has_value(); };
    if (std::ranges::any_of(heat_.problem.materials, is_void)) return solver_.solid_temperature();
    return AnyField(solver_.temperature());
  }

  [[nodiscard]] PictureContent picture(const SlicePlane& plane) const override {
    const bool is_molten = plane.field == "molten";
    PictureContent picture{[this, is_molten](const std::vector<Cell>& cells) {
      return sample_cells(is_molten ? solver_.molten_fraction() : solver_.solid_temperature(),
                          cells);
    }};
    if (!is_molten) picture.unit = degrees_;
    if (heat_.problem.materials.size() > 1) picture.regions = solver_.material();
    return picture;
  }

  void write_checkpoint(const std::filesystem::path& path, CheckpointValues values) const override {
    solver_.write_checkpoint(path, std::move(values));
  }

 private:
  void add_materials(Measurements& all) const {
    const std::vector<MaterialResult> results = solver_.material_results();
    for (std::size_t i = 0; i < results.size(); ++i) {
      const Material& material = heat_.problem.materials[i];
      const MaterialResult& own = results[i];
      const auto add = [&](const char* quantity, double value, const std::string& unit) {
        all.push_back({"materials", material.name.empty() ? std::to_string(i) : material.name,
                       quantity, value, unit});
      };
      if (material.void_surface) {
        add("area", own.area, "m^2");
        add("heat_flow", own.heat_flow, "W");
      } else {
        add("volume", own.volume, "m^3");
        add("power", own.power, "W");
      }
      add("min_temperature", own.min_temperature, degrees_);
      add("max_temperature", own.max_temperature, degrees_);
      if (material.void_surface) continue;
      add("mean_temperature", own.mean_temperature, degrees_);
      add("molten_volume", own.molten_volume, "m^3");
    }
  }

  const Job& job_;
  const HeatCase& heat_;
  HeatSolver& solver_;
  std::string degrees_;
};

}  // namespace

std::unique_ptr<Simulation> simulation_of(const Job& job, const HeatCase& heat,
                                          HeatSolver& solver) {
  return std::make_unique<HeatSimulation>(job, heat, solver);
}

}  // namespace cartwright::app
