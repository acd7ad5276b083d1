#pragma once

// The programs that run cases, for their `main` and for the Python package.

#include <cartwright/driver/program.hpp>

namespace cartwright::app {

driver::Program heat_program();
driver::Program flow_program();
driver::Program stencil_program();

}  // namespace cartwright::app
