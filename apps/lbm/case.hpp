#pragma once

#include <cartwright/driver/job.hpp>
#include <cartwright/driver/simulation.hpp>
#include <cartwright/solvers/lbm.hpp>

namespace cartwright::app {

using namespace driver;

/// In the order of Collision.
inline const std::vector<std::string> collision_names{"bgk", "trt", "regularized", "cumulant"};

std::vector<Key> flow_keys();
std::vector<Key> flow_time_keys();
std::vector<Key> flow_output_keys();

/// Also gives the job its stencil. Collective.
FlowProblem read_flow_case(Job& job);

/// Of the force coefficients, in m^2.
std::optional<double> reference_area(const FlowReference& reference, int dimension);

/// What the run needs of the solver.
std::unique_ptr<Simulation> simulation_of(const Job& job, const FlowProblem& problem,
                                          FlowSolver& solver);

/// Checks the case, prints its plan and, unless only a check is wanted, runs it.
void run_flow(Job& job);

}  // namespace cartwright::app
