#pragma once

// The surfaces between solids and voids, with their true areas and places.

#include "links.hpp"

namespace cartwright::detail {

/// A piece of a void's surface, and the cell whose temperature it draws on.
struct Patch {
  Cell cell;
  int surface;        // the void
  int solid;          // that it touches; -1 if that lies beside the way to the node
  int resisting;      // what resists most between it and the cell's node
  double area;        // m^2
  double resistance;  // up to that node, m^2 K/W
  Point normal;       // into the void
  Bounds place;       // a slanted one has only its middle
  Point node;         // of the cell, for probes
};

/// Gives what any cell of the domain holds.
using Contents = std::function<const MixedCell&(Cell)>;

/// Those of the surfaces in a cell and on its faces. Some draw on its neighbors.
std::vector<Patch> patches_of(Cell cell, const Contents& contents, const Arrangement& arrangement,
                              const Grid& grid);

/// The same, much faster, for a solid cell that no surface cuts, and none of whose neighbors.
void add_patches_of_whole(Cell cell, const Arrangement& arrangement, const Grid& grid,
                          std::vector<Patch>& patches);

}  // namespace cartwright::detail
