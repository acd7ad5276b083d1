#include "methods.hpp"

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
    list_box(Coords(naming_.dimension(), 0), naming_.dims());
    return std::move(positions_);
  }

 private:
  void list_box(Coords low, std::vector<int> extents) {
    std::vector<int> axes(extents.size());
    std::iota(axes.begin(), axes.end(), 0);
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
      list_box(low, extents);
      low[axis] += layers;
      extents[axis] = extent - layers;
      list_box(std::move(low), std::move(extents));
      return;
    }
    list_in_order(naming_.rank(low), axes, extents);
  }

  void list_in_order(int position, std::span<const int> axes, const std::vector<int>& extents) {
    if (axes.empty()) {
      positions_.push_back(position);
      return;
    }
    for (int i = 0; i < extents[axes.front()]; ++i) {
      list_in_order(position + i * naming_.stride(axes.front()), axes.subspan(1), extents);
    }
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
