#include "methods/methods.hpp"

namespace cartwright::detail {
namespace {

class KdTree {
 public:
  explicit KdTree(const ProcessGraph& graph)
      : naming_(graph.naming()), extents_(naming_.dims()), crossing_(extents_.size()) {
    for (std::size_t edge = 0; edge < graph.offsets().size(); ++edge) {
      for (std::size_t axis = 0; axis < extents_.size(); ++axis) {
        if (graph.offsets()[edge][axis] != 0)
          crossing_[axis] += static_cast<double>(graph.least_weights()[edge]);
      }
    }
  }

  PositionList list() && {
    halve(0);
    return std::move(positions_);
  }

 private:
  /// Cuts the axis that is longest for the traffic across it.
  void halve(int corner) {
    int axis = -1;
    for (int other = 0; other < naming_.dimension(); ++other) {
      if (extents_[other] == 1) continue;
      if (axis < 0 || extents_[other] * crossing_[axis] > extents_[axis] * crossing_[other])
        axis = other;
    }
    if (axis < 0) {
      positions_.push_back(corner);
      return;
    }
    const int extent = extents_[axis];
    extents_[axis] = extent / 2;
    halve(corner);
    extents_[axis] = extent - extent / 2;
    halve(corner + extent / 2 * naming_.stride(axis));
    extents_[axis] = extent;
  }

  CartesianNaming naming_;
  std::vector<int> extents_;
  std::vector<double> crossing_;
  PositionList positions_;
};

}  // namespace

PositionList list_kd_tree(const ProcessGraph& graph, std::span<const int> /*node_sizes*/) {
  return KdTree(graph).list();
}

}  // namespace cartwright::detail
