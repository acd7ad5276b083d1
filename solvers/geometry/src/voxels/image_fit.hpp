#pragma once

#include <cartwright/solvers/voxels.hpp>

namespace cartwright::detail {

/// Throws an InputError that says what would fit, unless the voxels are the cells of the domain.
void check_fit(const Image& image, const Geometry& geometry, int refine);

}  // namespace cartwright::detail
