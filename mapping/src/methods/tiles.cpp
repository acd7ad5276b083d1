#include "directions.hpp"
#include "methods/methods.hpp"

#include <algorithm>
#include <cstdlib>
#include <numeric>

namespace cartwright::detail {
namespace {

// A cut takes off at most this many times the thinnest slab that holds whole nodes. Thicker slabs
// are themselves cut again.
constexpr int most_cuts_per_axis = 24;

/// Dynamic programming over the extents of boxes, from small to large. The extents (1, 1, ...) up
/// to the grid's are numbered like its positions.
class Tiling {
 public:
  Tiling(const ProcessGraph& graph, int node_size)
      : graph_(graph),
        naming_(graph.naming()),
        weights_(typical_weights(graph)),
        node_size_(node_size),
        boxes_(graph.size()) {
    const std::vector<int> axes = first_integers(naming_.dimension());
    std::vector<int> extents(axes.size());
    for (int shape = 0; shape < graph.size(); ++shape) {
      const int volume = decode(shape, extents);
      if (volume == node_size) {
        boxes_[shape].kept = weight_inside(extents);
      } else if (volume % node_size == 0) {
        for (const int axis : axes) try_cuts(shape, axis, extents[axis], volume);
      }
    }
  }

  [[nodiscard]] PositionList list() const {
    const std::vector<int> axes = first_integers(naming_.dimension());
    std::vector<int> extents(axes.size());
    PositionList positions;
    std::vector<std::pair<int, int>> open{{0, graph_.size() - 1}};  // corners and shapes
    while (!open.empty()) {
      const auto [corner, shape] = open.back();
      open.pop_back();
      if (decode(shape, extents) == node_size_) {
        list_box(positions, naming_, corner, extents, axes);
        continue;
      }
      const Box& box = boxes_[shape];
      const int stride = naming_.stride(box.axis);
      open.emplace_back(corner + box.layers * stride, shape - box.layers * stride);
      open.emplace_back(corner, shape - (extents[box.axis] - box.layers) * stride);
    }
    return positions;
  }

 private:
  struct Box {
    std::int64_t kept = -1;  // the most weight that stays inside nodes
    int axis = 0;            // and the first cut that achieves it
    int layers = 0;
  };

  int decode(int shape, std::vector<int>& extents) const {
    int volume = 1;
    for (int axis = 0; axis < naming_.dimension(); ++axis) {
      extents[axis] = shape / naming_.stride(axis) % naming_.dims()[axis] + 1;
      volume *= extents[axis];
    }
    return volume;
  }

  [[nodiscard]] std::int64_t weight_inside(const std::vector<int>& extents) const {
    std::int64_t total = 0;
    for (std::size_t edge = 0; edge < graph_.offsets().size(); ++edge) {
      std::int64_t weight = weights_[edge];
      for (std::size_t axis = 0; axis < extents.size(); ++axis) {
        const bool is_ring = naming_.periods()[axis] && extents[axis] == naming_.dims()[axis];
        weight *=
            std::max(0, extents[axis] - (is_ring ? 0 : std::abs(graph_.offsets()[edge][axis])));
      }
      total += weight;
    }
    return total;
  }

  void try_cuts(int shape, int axis, int extent, int volume) {
    const int granule = node_size_ / std::gcd(node_size_, volume / extent);
    const int stride = naming_.stride(axis);
    const auto thickest =
        std::min<std::int64_t>(extent / 2, std::int64_t{granule} * most_cuts_per_axis);
    for (int layers = granule; layers <= thickest; layers += granule) {
      const std::int64_t kept =
          boxes_[shape - layers * stride].kept + boxes_[shape - (extent - layers) * stride].kept;
      if (kept > boxes_[shape].kept) boxes_[shape] = {kept, axis, layers};
    }
  }

  const ProcessGraph& graph_;
  const CartesianNaming& naming_;
  std::vector<std::int64_t> weights_;
  int node_size_;
  std::vector<Box> boxes_;
};

}  // namespace

PositionList list_tiles(const ProcessGraph& graph, std::span<const int> node_sizes) {
  return Tiling(graph, node_sizes.front()).list();
}

}  // namespace cartwright::detail
