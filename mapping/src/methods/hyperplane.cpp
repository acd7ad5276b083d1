#include "methods/methods.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

namespace cartwright::detail {
namespace {

/// How much of the traffic runs along each axis: the weighted sum of the offsets' squared cosines.
/// Rounded, so that true ties stay ties.
std::vector<std::int64_t> axis_scores(const ProcessGraph& graph) {
  const int dimension = graph.naming().dimension();
  const auto weights = graph.weights(Coords(dimension, 0));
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

class Hyperplane {
 public:
  Hyperplane(const ProcessGraph& graph, int nodes)
      : naming_(graph.naming()), scores_(axis_scores(graph)), node_size_(graph.size() / nodes) {
    while (graph.size() % node_size_ != 0) --node_size_;
  }

  PositionList list() && {
    positions_.reserve(naming_.size());
    bisect(Coords(naming_.dimension(), 0), naming_.dims());
    return std::move(positions_);
  }

 private:
  void bisect(Coords low, std::vector<int> extents) {
    std::vector<int> axes = first_integers(extents.size());
    std::ranges::sort(axes, {}, [&](int a) { return std::tuple(scores_[a], -extents[a], a); });
    const int volume = std::accumulate(extents.begin(), extents.end(), 1, std::multiplies{});
    for (std::size_t i = 0; volume > 2 * node_size_ && i < axes.size(); ++i) {
      const int axis = axes[i];
      const int extent = extents[axis];
      const int granule = node_size_ / std::gcd(node_size_, volume / extent);
      int layers = extent / 2 / granule * granule;
      if (layers == 0) continue;
      if (low[axis] + extent / 2 >= naming_.dims()[axis] / 2) layers = extent - layers;
      extents[axis] = layers;
      bisect(low, extents);
      low[axis] += layers;
      extents[axis] = extent - layers;
      bisect(std::move(low), std::move(extents));
      return;
    }
    list_box(positions_, naming_, naming_.rank(low), extents, axes);
  }

  CartesianNaming naming_;
  std::vector<std::int64_t> scores_;
  int node_size_;
  PositionList positions_;
};

}  // namespace

PositionList list_hyperplane(const ProcessGraph& graph, std::span<const int> node_sizes) {
  return Hyperplane(graph, static_cast<int>(node_sizes.size())).list();
}

}  // namespace cartwright::detail
