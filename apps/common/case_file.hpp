#pragma once

#include <cartwright/comm/communicator.hpp>

#include "common/case_node.hpp"

#include <filesystem>
#include <string>
#include <vector>

namespace cartwright::app {

/// Reads a YAML case on one rank, parses it on all, and applies `overrides` of the form KEY=VALUE.
CaseNode load_case(const Communicator& comm, const std::filesystem::path& path,
                   const std::vector<std::string>& overrides);

}  // namespace cartwright::app
