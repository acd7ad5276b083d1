#include "common/job_variables.hpp"

#include <algorithm>
#include <cstdlib>
#include <string_view>

namespace cartwright::app {

void forget_job_variables() {
  unsetenv("CARTWRIGHT_NODES");
  unsetenv("CARTWRIGHT_PROFILE");
}

bool asks_about_program(int argc, char** argv) {
  return std::any_of(argv, argv + argc, [](std::string_view word) {
    return word == "--help" || word == "-h" || word == "--version";
  });
}

}  // namespace cartwright::app
