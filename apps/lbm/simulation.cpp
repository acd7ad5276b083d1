#include "lbm/case.hpp"

#include "heat/thermal_walls.hpp"

#include <cmath>
#include <tuple>

namespace cartwright::app {
namespace {

void add_vector(Measurements& all, Measurement each, Point vector, int dimension) {
  for (each.axis = 0; *each.axis < dimension; ++*each.axis) {
    each.value = vector[*each.axis];
    all.push_back(each);
  }
}

void add_probe(Measurements& all, const std::string& name, const FlowSample& sample,
               int dimension) {
  add_vector(all, {"probes", name, "velocity", 0, "m/s"}, sample.velocity, dimension);
  all.push_back({"probes", name, "pressure", sample.pressure, "Pa"});
  if (sample.temperature) all.push_back({"probes", name, "temperature", *sample.temperature});
}

const char* unit_of_picture(const std::string& field) {
  if (field == "temperature") return "";
  return field == "vorticity" ? "1/s" : field.ends_with("pressure") ? "Pa" : "m/s";
}

bool knows_watts(const FlowProblem& problem) {
  return problem.thermal && problem.thermal->heat_capacity;
}

/// The force at which a coefficient is 1, if the case has the scales for it.
std::optional<double> unit_of_force(const FlowProblem& problem, int dimension) {
  const std::optional<double> velocity = problem.reference.velocity;
  const std::optional<double> area = reference_area(problem.reference, dimension);
  if (!velocity || !area) return {};
  return problem.fluid.density * *velocity * *velocity * *area / 2;
}

void add_load(Measurements& all, const std::string& group, const std::string& name,
              const Load& load, std::optional<double> unit, int dimension) {
  add_vector(all, {group, name, "force", 0, "N"}, load.force, dimension);
  if (unit) {
    all.push_back({group, name, "drag_coefficient", load.force.x / *unit});
    all.push_back({group, name, "lift_coefficient", load.force.y / *unit});
  }
  add_vector(all, {group, name, "torque", 0, "N m"}, load.torque, 3);
}

void add_obstacles(Measurements& all, const FlowProblem& problem, const FlowSolver& solver,
                   int dimension) {
  const std::vector<Load> loads = solver.loads();
  const bool has_heat =
      knows_watts(problem) && std::ranges::any_of(problem.obstacles, [](const Obstacle& each) {
        return each.temperature || each.solid;
      });
  const std::vector<MaterialResult> heat =
      has_heat ? solver.obstacle_materials() : std::vector<MaterialResult>();
  for (std::size_t i = 0; i < loads.size(); ++i) {
    const Obstacle& obstacle = problem.obstacles[i];
    const auto add = [&](const char* quantity, double value, const char* unit = "") {
      all.push_back({"obstacles", obstacle.name, quantity, value, unit});
    };
    add_load(all, "obstacles", obstacle.name, loads[i], unit_of_force(problem, dimension),
             dimension);
    if (obstacle.temperature && has_heat) add("heat_flow", heat[i].heat_flow, "W");
    if (!obstacle.solid) continue;
    add("power", heat[i].power, "W");
    add("min_temperature", heat[i].min_temperature);
    add("mean_temperature", heat[i].mean_temperature);
    add("max_temperature", heat[i].max_temperature);
  }
}

void add_averages(Measurements& all, const FlowProblem& problem, const FlowSolver& solver,
                  int dimension) {
  const std::string group = "averages.obstacles";
  const std::optional<double> unit = unit_of_force(problem, dimension);
  const FlowReference& reference = problem.reference;
  const std::vector<MeanLoad> loads = solver.mean_loads();
  for (std::size_t i = 0; i < loads.size(); ++i) {
    const std::string& name = problem.obstacles[i].name;
    add_load(all, group, name, loads[i].mean, unit, dimension);
    if (unit) all.push_back({group, name, "lift_rms", loads[i].rms_force.y / *unit});
    if (reference.length && reference.velocity)
      all.push_back(
          {group, name, "strouhal", loads[i].frequency * *reference.length / *reference.velocity});
  }
}

void add_face(Measurements& all, Face face, const FlowProblem& problem, const FlowSolver& solver) {
  const auto add = [&](const char* quantity, std::optional<double> value, const char* unit = "") {
    if (value) all.push_back({"faces", name_of(face), quantity, *value, unit});
  };
  if (problem.is_open(face)) {
    const OpeningFlow opening = solver.opening(face);
    add("flow_rate", opening.flow_rate, "m^3/s");
    add("mean_pressure", opening.mean_pressure, "Pa");
    add("bulk_temperature", opening.bulk_temperature);
  } else if (problem.thermal) {
    if (knows_watts(problem)) add("heat_flow", solver.heat_flow(face), "W");
    add("nusselt", solver.nusselt(face));
  }
}

class FlowSimulation final : public Simulation {
 public:
  FlowSimulation(const Job& job, const FlowProblem& problem, FlowSolver& solver)
      : job_(job), problem_(problem), solver_(solver) {}

  [[nodiscard]] Moment moment() const override { return {solver_.steps_taken(), solver_.time()}; }
  void advance(std::int64_t steps) override { solver_.advance(steps); }

  bool is_steady(Summary& summary) override {
    const Steadiness found = solver_.test_steady();
    summary.residual = found.distance;
    summary.has_stalled = found.has_stalled;
    return found.is_reached;
  }

  void check_finite() const override { std::ignore = solver_.totals(); }

  [[nodiscard]] Measurements measure() const override {
    const Grid& grid = solver_.solid().grid();
    const int dimension = grid.dimension();
    const FlowTotals totals = solver_.totals();
    Measurements all{{"", "", "mass", totals.mass, "kg"},
                     {"", "", "kinetic_energy", totals.kinetic_energy, "J"}};
    add_vector(all, {"", "", "mean_velocity", 0, "m/s"}, totals.mean_velocity, dimension);
    if (totals.permeability) all.push_back({"", "", "permeability", *totals.permeability, "m^2"});
    if (!problem_.obstacles.empty()) all.push_back({"", "", "porosity", totals.porosity});
    if (totals.connected_porosity)
      all.push_back({"", "", "connected_porosity", *totals.connected_porosity});
    for (const Probe& probe : job_.probes)
      add_probe(all, probe.name, solver_.sample(probe.point), dimension);
    for (const Face face : grid.walls()) add_face(all, face, problem_, solver_);
    if (knows_watts(problem_) && !job_.stop.steady)
      all.push_back({"", "", "stored_heat", solver_.stored_heat(), "J"});
    app::check_finite(all, solver_.time());
    // These are NaN for a part without volume, and before the averages begin.
    add_obstacles(all, problem_, solver_, dimension);
    if (problem_.average_from) add_averages(all, problem_, solver_, dimension);
    return all;
  }

  [[nodiscard]] std::vector<Measurements> probe_at(
      const std::vector<Point>& points) const override {
    std::vector<Measurements> all(points.size());
    for (std::size_t i = 0; i < points.size(); ++i) {
      const FlowSample sample = solver_.sample(points[i]);
      add_probe(all[i], "", sample, job_.dimension());
      if (!sample.is_buried) continue;
      for (Measurement& each : all[i]) {
        if (each.quantity != "temperature" || !sample.is_in_conductor) each.value = NAN;
      }
    }
    return all;
  }

  [[nodiscard]] FieldSource field(const std::string& name) const override {
    if (name == "solid") return solver_.solid();
    if (name == "velocity" || name == "speed") return solver_.velocity();
    if (name == "pressure") return solver_.pressure();
    if (name == "vorticity") return solver_.vorticity();
    if (name == "average_velocity") return solver_.average_velocity();
    if (name == "average_pressure") return solver_.average_pressure();
    if (name == "rms_velocity") return solver_.rms_velocity();
    return solver_.temperature();
  }

  [[nodiscard]] PictureContent picture(const SlicePlane& plane) const override {
    const bool is_vorticity = plane.field == "vorticity";
    const bool shows_solids = plane.field == "temperature" && problem_.has_conductors();
    PictureContent content =
        picture_of(shows_solids ? solver_.temperature(NAN) : field(plane.field),
                   is_vorticity ? std::optional(plane.normal) : std::nullopt);
    (shows_solids ? content.regions : content.solid) = solver_.solid();
    content.title = plane.field;
    content.is_signed = is_vorticity;
    content.unit = unit_of_picture(plane.field);
    return content;
  }

  void write_checkpoint(const std::filesystem::path& path, CheckpointValues values) const override {
    solver_.write_checkpoint(path, std::move(values));
  }

 private:
  const Job& job_;
  const FlowProblem& problem_;
  FlowSolver& solver_;
};

}  // namespace

std::unique_ptr<Simulation> simulation_of(const Job& job, const FlowProblem& problem,
                                          FlowSolver& solver) {
  return std::make_unique<FlowSimulation>(job, problem, solver);
}

}  // namespace cartwright::app
