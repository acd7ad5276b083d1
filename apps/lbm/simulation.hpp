#pragma once

#include <cartwright/solvers/lbm.hpp>

#include "common/simulation.hpp"
#include "lbm/case.hpp"

#include <tuple>

namespace cartwright::app {

class FlowSimulation final : public Simulation {
 public:
  FlowSimulation(const FlowCase& flow, FlowSolver& solver) : flow_(flow), solver_(solver) {}

  [[nodiscard]] Moment moment() const override { return {solver_.steps_taken(), solver_.time()}; }
  void advance(std::int64_t steps) override { solver_.advance(steps); }
  bool is_steady(double tolerance, Summary& summary) override;
  void check_finite() const override { std::ignore = solver_.totals(); }
  [[nodiscard]] Measurements measure() const override;
  [[nodiscard]] std::vector<FieldSource> fields() const override;
  [[nodiscard]] PictureContent picture() const override;
  void write_checkpoint(const std::filesystem::path& path, CheckpointValues values) const override {
    solver_.write_checkpoint(path, std::move(values));
  }

 private:
  const FlowCase& flow_;
  FlowSolver& solver_;
};

}  // namespace cartwright::app
