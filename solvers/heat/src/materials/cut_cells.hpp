#pragma once

#include "links.hpp"

#include <map>

namespace cartwright::detail {

/// A value that one cell has in place of that of the material at its center.
template <class T>
struct CellValue {
  Cell cell;
  T value;
};

/// What the surfaces between materials change in a rank's cells.
struct CutCells {
  std::array<std::vector<CellValue<double>>, 3> conductivities;  // of the lower faces, by axis
  std::vector<CellValue<double>> capacities;
  std::vector<CellValue<double>> initial_temperatures;
  std::map<Face, std::vector<CellValue<WallLink>>> wall_links;
  std::vector<bool> has_part;  // by material: whether it is in one of these cells
  Point narrowest_gaps{HUGE_VAL, HUGE_VAL, HUGE_VAL};
};

/// Local, on the host's threads. A cell's values do not depend on the decomposition.
CutCells find_cut_cells(const Arrangement& arrangement, const Grid& grid,
                        const Expression& initial);

}  // namespace cartwright::detail
