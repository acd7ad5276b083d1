#pragma once

#include "search/adjacency.hpp"
#include "search/chance.hpp"

#include <algorithm>

namespace cartwright::detail {

/// What a link with this load costs. It grows so steeply that the busiest links decide.
inline double strain(std::int64_t load) {
  const double square = static_cast<double>(load) * static_cast<double>(load);
  return square * square;
}

/// Adds `weight` to a link's `load`, and returns the change in its strain.
inline double add_load(std::int64_t& load, std::int64_t weight) {
  load += weight;
  return strain(load) - strain(load - weight);
}

/// Anneals the sum of the links' strains, which falls with both the length of the
/// ways and their crowding. A move swaps the nodes of two vertices.
///
/// `Links` has `nodes()`; `send(from, to, weight)`, which returns the change in that sum;
/// `hops_taken()`, the work of all sends; and `propose(node, neighbor, random)`, another node for
/// what is on `node`.
template <class Links>
class NodeLayout {
 public:
  NodeLayout(Links links, std::span<const GraphEdge> edges)
      : links_(std::move(links)),
        node_of_(first_integers(links_.nodes())),
        vertex_at_(node_of_),
        edges_at_(node_of_.size()) {
    // Corners weigh next to nothing and would take most of the work.
    const std::int64_t heaviest = std::ranges::max(edges, {}, &GraphEdge::weight).weight;
    for (const GraphEdge& edge : edges) {
      if (edge.weight < heaviest / 100) continue;
      edges_at_[edge.from].push_back(edge);
      edges_at_[edge.to].push_back(edge);
      strain_ += links_.send(edge.from, edge.to, edge.weight);
      scale_ += strain(edge.weight) / links_.nodes();
    }
  }

  /// The node of each vertex. It cools from `heat`, a multiple of a vertex's own strain, to 0.
  std::vector<int> run(std::int64_t work, double heat) && {
    const double at_start = strain_;
    std::uint64_t random = 0;
    for (std::int64_t moves = 0; links_.hops_taken() + moves < work; ++moves) {
      const double progress = static_cast<double>(links_.hops_taken()) / static_cast<double>(work);
      try_move(next_random(random), scale_ * heat * (1 - progress));
    }
    return strain_ < at_start * (1 - 1e-9) ? node_of_ : first_integers(node_of_.size());
  }

 private:
  void try_move(std::uint64_t bits, double temperature) {
    std::uint64_t seed = bits;
    const std::uint64_t more_bits = next_random(seed);
    const auto vertex = static_cast<int>((bits >> 32U) * node_of_.size() >> 32U);
    const std::vector<GraphEdge>& edges = edges_at_[vertex];
    if (edges.empty()) return;
    const GraphEdge& edge = edges[(more_bits >> 32U) * edges.size() >> 32U];
    const int neighbor = edge.from + edge.to - vertex;
    const int other = vertex_at_[links_.propose(node_of_[vertex], node_of_[neighbor], more_bits)];
    if (other == vertex) return;
    const double change = swap(vertex, other);
    if (change <= temperature * allowances()[bits % allowances().size()]) {
      strain_ += change;
    } else {
      swap(vertex, other);
    }
  }

  double swap(int first, int second) {
    const auto send_all = [&](int sign) {
      double change = 0;
      for (const int vertex : {first, second}) {
        for (const auto& [from, to, weight] : edges_at_[vertex]) {
          if (vertex == second && (from == first || to == first)) continue;
          change += links_.send(node_of_[from], node_of_[to], sign * weight);
        }
      }
      return change;
    };
    const double change = send_all(-1);
    std::swap(vertex_at_[node_of_[first]], vertex_at_[node_of_[second]]);
    std::swap(node_of_[first], node_of_[second]);
    return change + send_all(1);
  }

  Links links_;
  std::vector<int> node_of_;
  std::vector<int> vertex_at_;
  std::vector<std::vector<GraphEdge>> edges_at_;
  double strain_ = 0;
  double scale_ = 0;  // a vertex's share of it if each edge had one link to itself
};

}  // namespace cartwright::detail
