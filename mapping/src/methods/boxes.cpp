#include "methods/methods.hpp"

#include <cstdlib>

namespace cartwright::detail {

void list_box(PositionList& positions, const CartesianNaming& naming, int corner,
              std::span<const int> extents, std::span<const int> axes) {
  if (axes.empty()) {
    positions.push_back(corner);
    return;
  }
  const int extent = extents[axes.front()];
  const int step = extent < 0 ? -naming.stride(axes.front()) : naming.stride(axes.front());
  for (int i = 0; i < std::abs(extent); ++i) {
    list_box(positions, naming, corner + i * step, extents, axes.subspan(1));
  }
}

}  // namespace cartwright::detail
