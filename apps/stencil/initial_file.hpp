#pragma once

#include <cartwright/driver/job.hpp>
#include <cartwright/grid/field.hpp>

namespace cartwright::app {

/// Gives `field` the values in the file that the keys of `source` name. Collective.
void read_initial_file(const driver::Job& job, const driver::CaseNode& source,
                       const Field<double>& field);

}  // namespace cartwright::app
