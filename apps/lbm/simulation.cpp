#include "lbm/case.hpp"

#include <cartwright/grid/sample.hpp>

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
  return field == "speed" ? "m/s" : field == "vorticity" ? "1/s" : field == "pressure" ? "Pa" : "";
}

bool knows_watts(const FlowProblem& problem) {
  return problem.thermal && problem.thermal->heat_capacity;
}

void add_obstacles(Measurements& all, const FlowProblem& problem, const FlowSolver& solver,
                   int dimension) {
  if (problem.obstacles.empty()) return;
  const std::optional<double> velocity = problem.reference.velocity;
  const std::optional<double> area = reference_area(problem.reference, dimension);
  const std::vector<Point> forces = solver.forces();
  const std::vector<double> heat =
      knows_watts(problem) ? solver.obstacle_heat_flows() : std::vector<double>{};
  for (std::size_t i = 0; i < forces.size(); ++i) {
    const Obstacle& obstacle = problem.obstacles[i];
    add_vector(all, {"obstacles", obstacle.name, "force", 0, "N"}, forces[i], dimension);
    if (velocity && area) {
      const double unit = problem.fluid.density * *velocity * *velocity * *area / 2;
      all.push_back({"obstacles", obstacle.name, "drag_coefficient", forces[i].x / unit});
      all.push_back({"obstacles", obstacle.name, "lift_coefficient", forces[i].y / unit});
    }
    if (obstacle.temperature && knows_watts(problem))
      all.push_back({"obstacles", obstacle.name, "heat_flow", heat[i], "W"});
  }
}

/// A velocity component's slope along `axis`, from the cells on either side, or on one at a face.
std::vector<double> slopes(const DerivedField<double>& velocity, const std::vector<Cell>& cells,
                           int component, int axis) {
  const Grid& grid = velocity.grid();
  const int count = grid.domain().end[axis];
  const auto beside = [&](int side) {
    std::vector<Cell> others = cells;
    for (Cell& cell : others) {
      cell[axis] = grid.is_periodic(axis) ? (cell[axis] + side + count) % count
                                          : std::clamp(cell[axis] + side, 0, count - 1);
    }
    return sample_cells(velocity, others);
  };
  const std::vector<double> above = beside(1);
  const std::vector<double> below = beside(-1);
  std::vector<double> result(cells.size());
  for (std::size_t i = 0; i < cells.size(); ++i) {
    const bool at_face =
        !grid.is_periodic(axis) && (cells[i][axis] == 0 || cells[i][axis] == count - 1);
    const std::size_t at = i * velocity.components() + component;
    result[i] = (above[at] - below[at]) / ((at_face ? 1 : 2) * grid.geometry().spacing[axis]);
  }
  return result;
}

std::vector<double> vorticities(const DerivedField<double>& velocity,
                                const std::vector<Cell>& cells, int normal) {
  const int first = (normal + 1) % 3;
  const int second = (normal + 2) % 3;
  std::vector<double> result = slopes(velocity, cells, second, first);
  std::ranges::transform(result, slopes(velocity, cells, first, second), result.begin(),
                         std::minus{});
  return result;
}

std::vector<double> speeds(const DerivedField<double>& velocity, const std::vector<Cell>& cells) {
  std::vector<double> result(cells.size());
  const std::vector<double> components = sample_cells(velocity, cells);
  for (std::size_t i = 0; i < components.size(); ++i) {
    double& speed = result[i / velocity.components()];
    speed = std::hypot(speed, components[i]);
  }
  return result;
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
    for (const Probe& probe : job_.probes)
      add_probe(all, probe.name, solver_.sample(probe.point), dimension);
    for (const Face face : grid.walls()) {
      if (!problem_.thermal || problem_.is_open(face)) continue;
      if (knows_watts(problem_))
        all.push_back({"faces", name_of(face), "heat_flow", solver_.heat_flow(face), "W"});
      if (const std::optional<double> nusselt = solver_.nusselt(face))
        all.push_back({"faces", name_of(face), "nusselt", *nusselt});
    }
    add_obstacles(all, problem_, solver_, dimension);
    app::check_finite(all, solver_.time());
    return all;
  }

  [[nodiscard]] std::vector<Measurements> probe_at(
      const std::vector<Point>& points) const override {
    std::vector<Measurements> all(points.size());
    for (std::size_t i = 0; i < points.size(); ++i) {
      const FlowSample sample = solver_.sample(points[i]);
      add_probe(all[i], "", sample, job_.dimension());
      if (!sample.is_buried) continue;
      for (Measurement& each : all[i]) each.value = NAN;
    }
    return all;
  }

  [[nodiscard]] FieldSource field(const std::string& name) const override {
    if (name == "solid") return solver_.solid();
    return name == "velocity"   ? solver_.velocity()
           : name == "pressure" ? solver_.pressure()
                                : solver_.temperature();
  }

  [[nodiscard]] PictureContent picture(const SlicePlane& plane) const override {
    const auto values_at = [this, plane](const std::vector<Cell>& cells) {
      if (plane.field == "speed") return speeds(solver_.velocity(), cells);
      if (plane.field == "vorticity") return vorticities(solver_.velocity(), cells, plane.normal);
      return sample_cells(plane.field == "pressure" ? solver_.pressure() : solver_.temperature(),
                          cells);
    };
    return {.values_at = values_at,
            .solid = solver_.solid(),
            .is_signed = plane.field == "vorticity",
            .unit = unit_of_picture(plane.field)};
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
