#pragma once

#include <cartwright/comm/communicator.hpp>

#include "common/case_node.hpp"

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace cartwright::app {

struct Options {
  std::filesystem::path case_file;
  std::filesystem::path output;
  std::vector<std::string> overrides;
  bool overwrite = false;
  bool check = false;
  bool quiet = false;
};

struct Program {
  std::string name;
  std::string description;
  std::string examples;
  std::function<void(const Communicator&, const Options&, const CaseNode&)> run;
};

/// The `main` of a simulation program. Returns the exit status.
int run_program(int argc, char** argv, const Program& program);

}  // namespace cartwright::app
