#pragma once

#include <cartwright/driver/job.hpp>
#include <cartwright/driver/simulation.hpp>
#include <cartwright/solvers/heat.hpp>

namespace cartwright::app {

using namespace driver;

struct HeatCase {
  HeatProblem problem;
  HeatSolver::Method method;
  std::optional<double> step;
  Blocking blocking;
};

std::vector<Key> heat_keys();
std::vector<Key> heat_time_keys();

/// Collective.
HeatCase read_heat_case(Job& job);

/// What the run needs of the solver.
std::unique_ptr<Simulation> simulation_of(const Job& job, const HeatCase& heat, HeatSolver& solver);

/// Checks the case, prints its plan and, unless only a check is wanted, runs it.
void run_heat(Job& job);

}  // namespace cartwright::app
