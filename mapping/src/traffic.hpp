#pragma once

#include <cartwright/mapping/placement.hpp>

#include "search/adjacency.hpp"

namespace cartwright::detail {

/// The graph to be placed: a stencil's, whose geometry helps, or any list of edges. A list may
/// come with the stencil that it resembles.
class TrafficGraph {
 public:
  explicit TrafficGraph(const ProcessGraph& graph) : stencil_(&graph), size_(graph.size()) {}
  TrafficGraph(std::span<const GraphEdge> edges, int size, const ProcessGraph* resembled = nullptr)
      : stencil_(resembled), edges_(edges), size_(size) {}

  [[nodiscard]] int size() const { return size_; }
  [[nodiscard]] const ProcessGraph* stencil() const { return stencil_; }

  /// Whether the edges follow from the stencil, and are not in memory.
  [[nodiscard]] bool is_stencil() const { return stencil_ != nullptr && edges_.empty(); }

  /// At most this many edges.
  [[nodiscard]] std::int64_t edge_count() const {
    return is_stencil() ? size_ * std::ssize(stencil_->offsets()) : std::ssize(edges_);
  }

  template <class Visit>
  void for_each_edge(Visit visit) const {
    if (is_stencil()) stencil_->for_each_edge(visit);
    for (const GraphEdge& edge : edges_) visit(edge.from, edge.to, edge.weight);
  }

  [[nodiscard]] std::vector<GraphEdge> edges() const;
  [[nodiscard]] Adjacency adjacency() const { return {size_, edges()}; }

  /// The connected component of each vertex, numbered in the order of their lowest vertices.
  [[nodiscard]] Parts components() const;

  /// The graph whose vertices are the parts.
  [[nodiscard]] std::vector<GraphEdge> between(const Parts& parts, int part_count) const;

  /// `site_of` is by node, or empty for one site.
  [[nodiscard]] PlacementCost cost(std::span<const int> node_of, std::size_t nodes,
                                   std::span<const int> site_of = {}) const;

 private:
  const ProcessGraph* stencil_ = nullptr;
  std::span<const GraphEdge> edges_;
  int size_;
};

}  // namespace cartwright::detail
