#pragma once

#include <cartwright/solvers/grid_matrix.hpp>

#include <cstdint>

namespace cartwright::detail {

/// With more, regular levels lose more iterations than it takes to make aggregates.
inline constexpr std::int64_t most_misfits = 8;

/// Counts the places where coarser regular cells would give a wrong picture of a level: gaps
/// between good conductors, which they would join, and conductors that they would blur. `faces` has
/// the matrix's lower faces across `axis`, and 0 beyond the walls. It may overwrite `scratch`.
/// Collective.
std::int64_t count_misfits(const GridMatrix& matrix, int axis, const Field<double>& faces,
                           const Field<double>& scratch);

}  // namespace cartwright::detail
