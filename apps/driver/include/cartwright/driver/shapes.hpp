#pragma once

#include <cartwright/driver/job.hpp>
#include <cartwright/solvers/grid_shape.hpp>

namespace cartwright::driver {

namespace takes {
/// A box, sphere, cylinder, formula, STL or voxel file, or a combination of shapes. Read it with
/// read_shape.
Form shape();
}  // namespace takes

/// The value of takes::shape. Collective, as a file may be readable on some ranks only.
Shape read_shape(const CaseNode& shape, const Job& job);

}  // namespace cartwright::driver
