#pragma once

#include <cartwright/solvers/flow_problem.hpp>

#include "common/settings.hpp"

#include <filesystem>

namespace cartwright::app {

/// In the order of Collision.
inline const std::vector<std::string> collision_names{"bgk", "trt", "regularized", "cumulant"};

struct FlowCase {
  GridSpec grid;
  FlowProblem problem;
  Stop stop;
  std::vector<Probe> probes;
  OutputSettings output;

  /// Of the force coefficients, in m^2.
  [[nodiscard]] std::optional<double> reference_area() const;
};

/// `folder` is the case file's. Collective.
FlowCase read_flow_case(const CaseNode& root, const Communicator& comm,
                        const std::filesystem::path& folder);

}  // namespace cartwright::app
