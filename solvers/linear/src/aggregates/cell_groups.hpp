#pragma once

#include <cartwright/solvers/grid_matrix.hpp>

#include "network.hpp"

namespace cartwright::detail {

/// The cells of one node: of the eight from `first` on, those whose bit is set, with x fastest.
struct GroupOfCells {
  Cell first;
  unsigned parts;
};

/// The first level below the grid. Each cube of two cells a side makes a node for every group that
/// Pairing finds in it. The rank with the cube's first cell makes them.
struct CellGroups {
  std::vector<NewNodes> nodes;
  std::vector<GroupOfCells> cells;  // of each of those, in order
  std::vector<NodeId> ids;          // likewise
  std::vector<NodeId> of_owned;     // the group of each owned cell, x fastest
};

/// `all_around` exchanges the ghosts at corners too. It overwrites both fields. Collective.
CellGroups group_cells(const GridMatrix& matrix, const HaloPlan& all_around,
                       const Field<double>& scratch, const Field<double>& sums);

}  // namespace cartwright::detail
