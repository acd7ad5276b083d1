#include "methods/methods.hpp"

#include <algorithm>
#include <cmath>

namespace cartwright::detail {
namespace {

/// The stencil's span along each axis, over the geometric mean of the spans that are not zero.
std::vector<double> distortions(const ProcessGraph& graph) {
  std::vector<double> spans;
  double product = 1;
  int spanned = 0;
  for (int axis = 0; axis < graph.naming().dimension(); ++axis) {
    int low = 0;
    int high = 0;
    for (const Offset& offset : graph.offsets()) {
      low = std::min(low, offset[axis]);
      high = std::max(high, offset[axis]);
    }
    spans.push_back(high - low);
    if (high == low) continue;
    product *= high - low;
    ++spanned;
  }
  for (double& span : spans) span /= std::pow(product, 1.0 / std::max(1, spanned));
  return spans;
}

class Strips {
 public:
  Strips(const ProcessGraph& graph, int nodes)
      : naming_(graph.naming()),
        axes_(first_integers(naming_.dimension())),
        counts_(naming_.dims()),
        extents_(counts_) {
    const auto long_axis = axes_.begin() + (std::ranges::max_element(counts_) - counts_.begin());
    std::rotate(long_axis, long_axis + 1, axes_.end());
    const std::vector<double> distortion = distortions(graph);
    int volume = graph.size() / nodes;
    for (const int axis : std::span(axes_).first(axes_.size() - 1)) {
      const int extent = naming_.dims()[axis];
      const auto width =
          static_cast<int>(std::pow(volume * distortion[axis], 1.0 / naming_.dimension()));
      counts_[axis] = std::max(1, extent / std::max(1, width));
      volume /= extent / counts_[axis];
    }
  }

  PositionList list() && {
    walk(0, 0, 0);
    return std::move(positions_);
  }

 private:
  /// An axis runs downward when the strips before it have an odd sum of indices.
  void walk(std::size_t level, int corner, int index_sum) {
    if (level == axes_.size()) {
      list_box(positions_, naming_, corner, extents_, axes_);
      return;
    }
    const int axis = axes_[level];
    const int count = counts_[axis];
    const int width = naming_.dims()[axis] / count;
    const int wider = naming_.dims()[axis] % count;
    const bool downward = index_sum % 2 == 1;
    for (int i = 0; i < count; ++i) {
      const int strip = downward ? count - 1 - i : i;
      const int extent = width + (strip < wider ? 1 : 0);
      const int first = strip * width + std::min(strip, wider) + (downward ? extent - 1 : 0);
      extents_[axis] = downward ? -extent : extent;
      walk(level + 1, corner + first * naming_.stride(axis), index_sum + strip);
    }
  }

  CartesianNaming naming_;
  std::vector<int> axes_;
  std::vector<int> counts_;
  std::vector<int> extents_;
  PositionList positions_;
};

}  // namespace

PositionList list_strips(const ProcessGraph& graph, std::span<const int> node_sizes) {
  return Strips(graph, static_cast<int>(node_sizes.size())).list();
}

}  // namespace cartwright::detail
