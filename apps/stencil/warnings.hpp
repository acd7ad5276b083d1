#pragma once

// What is allowed, but is more often a mistake.

#include <cartwright/driver/report.hpp>

#include "stencil/case.hpp"

namespace cartwright::app {

void warn_of_likely_slips(const Job& job, const StencilCase& problem, const Console& console);

/// The greatest magnitude of the fields that change. Collective.
double amplitude_of(const StencilCase& problem, const std::vector<Field<double>>& fields);

/// For steps that are unstable, but end before a value overflows. Collective.
void warn_of_instability(const StencilCase& problem, const std::vector<Field<double>>& fields,
                         double first_amplitude, const Console& console);

}  // namespace cartwright::app
