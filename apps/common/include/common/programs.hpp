#pragma once

// The programs that run cases, for their `main` and for the Python package.

#include <cartwright/driver/program.hpp>

namespace cartwright::app {

driver::Program heat_program();     ///< cartwright-heat
driver::Program flow_program();     ///< cartwright-lbm
driver::Program stencil_program();  ///< cartwright-stencil

}  // namespace cartwright::app
