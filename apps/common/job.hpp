#pragma once

#include <cartwright/comm/communicator.hpp>
#include <cartwright/comm/stop_signals.hpp>

#include "common/case_node.hpp"
#include "common/progress.hpp"

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace cartwright::app {

struct Options {
  std::filesystem::path case_file;
  std::filesystem::path output;
  std::vector<std::string> overrides;
  std::optional<double> max_minutes;
  bool overwrite = false;
  bool restart = false;
  bool check = false;
  bool quiet = false;
};

/// One start of a simulation program.
struct Job {
  std::string program;
  const Communicator& world;
  const Options& options;
  const CaseNode& root;
  const StopSignals* signals;  ///< null for a check
  Stopwatch since_start;
};

}  // namespace cartwright::app
