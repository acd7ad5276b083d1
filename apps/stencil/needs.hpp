#pragma once

// What a case's formulas need of the grid and the machine.

#include <cartwright/driver/report.hpp>

#include "stencil/case.hpp"

namespace cartwright::app {

/// Sets the stencil and the exchanges to what the formulas read.
void fit_to_reads(GridSpec& grid, const StencilCase& problem);

/// The fields with all further copies that the steps take.
double bytes_for_fields(const Grid& grid, const StencilCase& problem);

/// The lines of the plan that give the fields, the stencil and the cost of a step.
void describe_needs(const Grid& grid, const StencilCase& problem, const Console& console);

}  // namespace cartwright::app
