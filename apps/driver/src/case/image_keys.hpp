#pragma once

#include <cartwright/driver/job.hpp>
#include <cartwright/solvers/shape.hpp>

namespace cartwright::driver {

/// `domain.image`
Key domain_image_key();

/// Sets the cells and the size of `grid` from that key. Collective.
void read_domain_image(const CaseNode& node, const Job& job, GridSpec& grid);

/// Of a shape.
Key voxels_key();

/// Collective.
Shape read_voxels(const CaseNode& node, const Job& job, const Geometry& geometry);

}  // namespace cartwright::driver
