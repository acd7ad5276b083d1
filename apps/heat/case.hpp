#pragma once

#include <cartwright/solvers/heat.hpp>

#include "common/settings.hpp"

namespace cartwright::app {

struct HeatCase {
  GridSpec grid;
  HeatProblem problem;
  HeatSolver::Method method;
  Stop stop;
  std::optional<double> step;
  std::vector<Probe> probes;
  OutputSettings output;
};

HeatCase read_heat_case(const CaseNode& root);

}  // namespace cartwright::app
