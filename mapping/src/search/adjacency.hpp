#pragma once

#include <cartwright/mapping/placement.hpp>

#include <cstdint>
#include <span>
#include <vector>

namespace cartwright::detail {

/// The part, numbered from 0, that each vertex is in.
using Parts = std::vector<int>;

/// A graph for searching: each pair of neighbors once from either end, with no edges to self.
/// Weights are scaled down to fit, so costs on it only guide; the true graph decides.
class Adjacency {
 public:
  struct Link {
    int to;
    int out;   // the weight towards `to`
    int both;  // the weight in both directions
  };

  Adjacency(int vertices, std::span<const GraphEdge> edges);

  [[nodiscard]] int size() const { return static_cast<int>(first_.size()) - 1; }
  [[nodiscard]] std::int64_t link_count() const { return std::ssize(links_); }
  [[nodiscard]] std::span<const Link> links(int vertex) const {
    return {links_.data() + first_[vertex], links_.data() + first_[vertex + 1]};
  }

  /// The weight that leaves each part.
  [[nodiscard]] std::vector<std::int64_t> leaving(const Parts& parts, std::size_t part_count) const;

 private:
  std::vector<std::int64_t> first_;
  std::vector<Link> links_;
};

/// 0, 1, ..., count - 1
std::vector<int> first_integers(std::size_t count);

/// The vertices of each part, in ascending order.
std::vector<std::vector<int>> members_of(const Parts& parts, std::size_t part_count);

/// The parts, in turn, take consecutive runs of `order`.
Parts parts_from_order(std::span<const int> order, std::span<const int> sizes);

/// The same for the order 0, 1, 2, ...
Parts parts_in_turn(std::span<const int> sizes);

}  // namespace cartwright::detail
