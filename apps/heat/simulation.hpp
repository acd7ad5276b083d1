#pragma once

#include <cartwright/driver/simulation.hpp>

#include "heat/case.hpp"

namespace cartwright::app {

class HeatSimulation final : public Simulation {
 public:
  HeatSimulation(const Job& job, const HeatCase& heat, HeatSolver& solver)
      : job_(job), heat_(heat), solver_(solver) {}

  [[nodiscard]] Moment moment() const override { return {solver_.steps_taken(), solver_.time()}; }
  [[nodiscard]] std::int64_t iterations() const override { return solver_.iterations(); }
  void advance(std::int64_t steps) override { solver_.advance(steps); }
  [[nodiscard]] bool has_ended() const override { return solver_.has_ended(); }
  void on_pause(const std::function<void()>& pause) override { solver_.on_pause(pause); }
  bool is_steady(double tolerance, Summary& summary) override;
  void check_finite() const override { solver_.check_finite(); }
  [[nodiscard]] Measurements measure() const override;
  [[nodiscard]] FieldSource field(const std::string& name) const override;
  [[nodiscard]] PictureContent picture(const SlicePlane& plane) const override;
  void write_checkpoint(const std::filesystem::path& path, CheckpointValues values) const override {
    solver_.write_checkpoint(path, std::move(values));
  }

 private:
  const Job& job_;
  const HeatCase& heat_;
  HeatSolver& solver_;
};

}  // namespace cartwright::app
