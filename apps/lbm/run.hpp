#pragma once

#include "common/command_line.hpp"

namespace cartwright::app {

/// Checks a flow case, prints its plan and, unless only a check is wanted, runs it.
void run_flow(const Communicator& world, const Options& options, const CaseNode& root);

}  // namespace cartwright::app
