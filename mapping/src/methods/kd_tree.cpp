#include "directions.hpp"
#include "methods/methods.hpp"

namespace cartwright::detail {
namespace {

/// Cuts the axis that is longest for the traffic across it. It leaves `extents` as they were.
void halve(PositionList& positions, const CartesianNaming& naming, std::span<const double> crossing,
           int corner, std::span<int> extents) {
  int axis = -1;
  for (int other = 0; other < naming.dimension(); ++other) {
    if (extents[other] == 1) continue;
    if (axis < 0 || extents[other] * crossing[axis] > extents[axis] * crossing[other]) axis = other;
  }
  if (axis < 0) return positions.push_back(corner);
  const int extent = extents[axis];
  extents[axis] = extent / 2;
  halve(positions, naming, crossing, corner, extents);
  extents[axis] = extent - extent / 2;
  halve(positions, naming, crossing, corner + extent / 2 * naming.stride(axis), extents);
  extents[axis] = extent;
}

}  // namespace

PositionList list_kd_tree(const ProcessGraph& graph, std::span<const int> /*node_sizes*/) {
  std::vector<int> extents = graph.naming().dims();
  std::vector<double> crossing(extents.size());
  const std::vector<std::int64_t> weights = typical_weights(graph);
  for (std::size_t edge = 0; edge < graph.offsets().size(); ++edge) {
    for (std::size_t axis = 0; axis < extents.size(); ++axis) {
      if (graph.offsets()[edge][axis] != 0) crossing[axis] += static_cast<double>(weights[edge]);
    }
  }
  PositionList positions;
  halve(positions, graph.naming(), crossing, 0, extents);
  return positions;
}

}  // namespace cartwright::detail
