#pragma once

#include "common/job.hpp"

#include <functional>
#include <string>

namespace cartwright::app {

struct Program {
  std::string name;
  std::string description;
  std::string examples;
  std::function<void(const Job&)> run;
};

/// The `main` of a simulation program. Returns the exit status.
int run_program(int argc, char** argv, const Program& program);

}  // namespace cartwright::app
