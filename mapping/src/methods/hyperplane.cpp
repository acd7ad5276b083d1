#include "directions.hpp"
#include "methods/methods.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <tuple>

namespace cartwright::detail {
namespace {

/// How much of the traffic runs along each axis: the weighted sum of the offsets' squared cosines.
/// Rounded, so that true ties stay ties.
std::vector<std::int64_t> axis_scores(const ProcessGraph& graph) {
  const int dimension = graph.naming().dimension();
  const std::vector<std::int64_t> weights = typical_weights(graph);
  const double total = std::max(1.0, std::accumulate(weights.begin(), weights.end(), 0.0));
  std::vector<std::int64_t> scores;
  for (int axis = 0; axis < dimension; ++axis) {
    double score = 0;
    for (std::size_t edge = 0; edge < weights.size(); ++edge) {
      const Offset& offset = graph.offsets()[edge];
      double length = 0;
      for (const double entry : offset) length += entry * entry;
      score += static_cast<double>(weights[edge]) * offset[axis] * offset[axis] / length;
    }
    scores.push_back(std::llround(score / total * 0x1p30));
  }
  return scores;
}

}  // namespace

PositionList list_hyperplane(const ProcessGraph& graph, std::span<const int> node_sizes) {
  const CartesianNaming& naming = graph.naming();
  const std::vector<std::int64_t> scores = axis_scores(graph);
  int node_size = graph.size() / static_cast<int>(node_sizes.size());
  while (graph.size() % node_size != 0) --node_size;
  PositionList positions;
  positions.reserve(graph.size());
  const std::function<void(Coords, std::vector<int>)> bisect = [&](Coords low,
                                                                   std::vector<int> extents) {
    std::vector<int> axes = first_integers(extents.size());
    std::ranges::sort(axes, {}, [&](int a) { return std::tuple(scores[a], -extents[a], a); });
    const int volume = std::accumulate(extents.begin(), extents.end(), 1, std::multiplies{});
    for (std::size_t i = 0; volume > 2 * node_size && i < axes.size(); ++i) {
      const int axis = axes[i];
      const int extent = extents[axis];
      const int granule = node_size / std::gcd(node_size, volume / extent);
      int layers = extent / 2 / granule * granule;
      if (layers == 0) continue;
      if (low[axis] + extent / 2 >= naming.dims()[axis] / 2) layers = extent - layers;
      extents[axis] = layers;
      bisect(low, extents);
      low[axis] += layers;
      extents[axis] = extent - layers;
      return bisect(std::move(low), std::move(extents));
    }
    list_box(positions, naming, naming.rank(low), extents, axes);
  };
  bisect(Coords(naming.dimension(), 0), naming.dims());
  return positions;
}

}  // namespace cartwright::detail
