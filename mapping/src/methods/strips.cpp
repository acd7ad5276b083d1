#include "methods/methods.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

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

}  // namespace

PositionList list_strips(const ProcessGraph& graph, std::span<const int> node_sizes) {
  const CartesianNaming& naming = graph.naming();
  std::vector<int> axes = first_integers(naming.dimension());
  std::vector<int> counts = naming.dims();
  const auto long_axis = axes.begin() + (std::ranges::max_element(counts) - counts.begin());
  std::rotate(long_axis, long_axis + 1, axes.end());
  const std::vector<double> distortion = distortions(graph);
  int volume = graph.size() / static_cast<int>(node_sizes.size());
  for (const int axis : std::span(axes).first(axes.size() - 1)) {
    const int extent = naming.dims()[axis];
    const auto width =
        static_cast<int>(std::pow(volume * distortion[axis], 1.0 / naming.dimension()));
    counts[axis] = std::max(1, extent / std::max(1, width));
    volume /= extent / counts[axis];
  }

  PositionList positions;
  std::vector<int> extents(axes.size());
  // An axis runs downward when the strips before it have an odd sum of indices.
  const std::function<void(int, int, int)> walk = [&](int level, int corner, int index_sum) {
    if (level == naming.dimension()) return list_box(positions, naming, corner, extents, axes);
    const int axis = axes[level];
    const int count = counts[axis];
    const int width = naming.dims()[axis] / count;
    const int wider = naming.dims()[axis] % count;
    const bool downward = index_sum % 2 == 1;
    for (int i = 0; i < count; ++i) {
      const int strip = downward ? count - 1 - i : i;
      const int extent = width + (strip < wider ? 1 : 0);
      const int first = strip * width + std::min(strip, wider) + (downward ? extent - 1 : 0);
      extents[axis] = downward ? -extent : extent;
      walk(level + 1, corner + first * naming.stride(axis), index_sum + strip);
    }
  };
  walk(0, 0, 0);
  return positions;
}

}  // namespace cartwright::detail
