#pragma once

#include <cartwright/solvers/lbm.hpp>

#include "common/measurement.hpp"
#include "common/picture.hpp"
#include "lbm/case.hpp"

namespace cartwright::app {

// All of the present step, and collective.

Measurements measure(const FlowCase& flow, const FlowSolver& solver);
std::vector<FieldSource> snapshot_fields(const FlowCase& flow, const FlowSolver& solver);
PictureContent picture_content(const SlicePlane& plane, const FlowSolver& solver);

}  // namespace cartwright::app
