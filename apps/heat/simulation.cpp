#include "heat/case.hpp"

#include <cartwright/grid/sample.hpp>

#include "heat/thermal_walls.hpp"

namespace cartwright::app {
namespace {

class HeatSimulation final : public Simulation {
 public:
  HeatSimulation(const Job& job, const HeatCase& heat, HeatSolver& solver)
      : job_(job), heat_(heat), solver_(solver) {}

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
      all.push_back({"probes", probe.name, "temperature", solver_.temperature_at(probe.point)});
    }
    for (const Face face : solver_.temperature().grid().walls()) {
      all.push_back({"faces", name_of(face), "heat_flow", solver_.heat_flow(face), "W"});
    }
    app::check_finite(all, solver_.time());
    return all;
  }

  [[nodiscard]] std::vector<Measurements> probe_at(
      const std::vector<Point>& points) const override {
    std::vector<Measurements> all(points.size());
    for (std::size_t i = 0; i < points.size(); ++i)
      all[i] = {{"", "", "temperature", solver_.temperature_at(points[i])}};
    return all;
  }

  [[nodiscard]] FieldSource field(const std::string& name) const override {
    return name == "material" ? AnyField(solver_.material()) : AnyField(solver_.temperature());
  }

  [[nodiscard]] PictureContent picture(const SlicePlane& /*plane*/) const override {
    PictureContent picture{[this](const std::vector<Cell>& cells) {
      return sample_cells(solver_.temperature(), cells);
    }};
    if (heat_.problem.materials.size() > 1) picture.regions = solver_.material();
    return picture;
  }

  void write_checkpoint(const std::filesystem::path& path, CheckpointValues values) const override {
    solver_.write_checkpoint(path, std::move(values));
  }

 private:
  const Job& job_;
  const HeatCase& heat_;
  HeatSolver& solver_;
};

}  // namespace

std::unique_ptr<Simulation> simulation_of(const Job& job, const HeatCase& heat,
                                          HeatSolver& solver) {
  return std::make_unique<HeatSimulation>(job, heat, solver);
}

}  // namespace cartwright::app
