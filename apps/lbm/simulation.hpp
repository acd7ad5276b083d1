#pragma once

#include <cartwright/driver/simulation.hpp>
#include <cartwright/solvers/lbm.hpp>

#include "lbm/case.hpp"

#include <tuple>

namespace cartwright::app {

class FlowSimulation final : public Simulation {
 public:
  FlowSimulation(const Job& job, const FlowProblem& problem, FlowSolver& solver)
      : job_(job), problem_(problem), solver_(solver) {}

  [[nodiscard]] Moment moment() const override { return {solver_.steps_taken(), solver_.time()}; }
  void advance(std::int64_t steps) override { solver_.advance(steps); }
  bool is_steady(double tolerance, Summary& summary) override;
  void check_finite() const override { std::ignore = solver_.totals(); }
  [[nodiscard]] Measurements measure() const override;
  [[nodiscard]] FieldSource field(const std::string& name) const override;
  [[nodiscard]] PictureContent picture(const SlicePlane& plane) const override;
  void write_checkpoint(const std::filesystem::path& path, CheckpointValues values) const override {
    solver_.write_checkpoint(path, std::move(values));
  }

 private:
  const Job& job_;
  const FlowProblem& problem_;
  FlowSolver& solver_;
};

}  // namespace cartwright::app
