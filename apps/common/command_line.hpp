#pragma once

#include "common/job.hpp"

#include <functional>
#include <map>
#include <string>

namespace cartwright::app {

struct Program {
  std::string name;
  std::string description;
  std::string examples;
  std::function<void(const Job&)> run;
  std::map<std::string, std::string> keys = {};  ///< of the case, by the solver's names for them
};

/// The `main` of a simulation program. Returns the exit status.
int run_program(int argc, char** argv, const Program& program);

}  // namespace cartwright::app
