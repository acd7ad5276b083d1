#pragma once

#include "common/job.hpp"

#include <map>

namespace cartwright::app {

/// The keys of a case, by the solver's names for them: see `in_keys`.
inline const std::map<std::string, std::string> flow_keys{
    {"FlowProblem::", ""},
    {"FlowProblem::initial_velocity", "initial.velocity"},
    {"FlowProblem::ramp", "time.ramp"},
    {"FlowReference::", "reference."},
    {"Fluid::", "fluid."},
    {"LatticeModel::", "lattice."},
    {"Thermal::", "thermal."},
    {"Until::", "time."},
    {"end", "time.end"},
    {"Collision::", ""},
    {"Precision::float64", "double"},
    {"PressureOpening{0}", "{pressure: 0}"},
    {"VelocityOpening{...}", "{velocity: [...]}"}};

/// Checks a flow case, prints its plan and, unless only a check is wanted, runs it.
void run_flow(const Job& job);

}  // namespace cartwright::app
