#pragma once

#include <cartwright/solvers/heat.hpp>

#include "common/settings.hpp"

#include <filesystem>

namespace cartwright::app {

struct HeatCase {
  GridSpec grid;
  HeatProblem problem;
  HeatSolver::Method method;
  Stop stop;
  std::optional<double> step;
  Blocking blocking;
  std::vector<Probe> probes;
  OutputSettings output;

  [[nodiscard]] Until until() const { return {stop.end, stop.steps, stop.steady}; }
};

/// Collective. `folder` is the case file's.
HeatCase read_heat_case(const CaseNode& root, const Communicator& comm,
                        const std::filesystem::path& folder);

}  // namespace cartwright::app
