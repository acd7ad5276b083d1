#pragma once

#include "common/job.hpp"

#include <map>

namespace cartwright::app {

/// The keys of a case, by the solver's names for them: see `in_keys`.
inline const std::map<std::string, std::string> heat_keys{
    {"HeatProblem::", ""}, {"HeatStepping::", "time."}, {"Until::", "time."},
    {"Until", "time"},     {"end", "time.end"},         {"step", "time.step"}};

/// Checks a heat case, prints its plan and, unless only a check is wanted, runs it.
void run_heat(const Job& job);

}  // namespace cartwright::app
