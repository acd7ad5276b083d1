#pragma once

#include "../surface.hpp"

#include <numeric>
#include <span>

namespace cartwright::detail {

/// Two vertices, the lower first.
using Edge = std::array<std::uint32_t, 2>;

inline Edge edge_between(std::uint32_t a, std::uint32_t b) {
  return {std::min(a, b), std::max(a, b)};
}

inline std::array<Edge, 3> edges_of(const Surface::Corners& c) {
  return {edge_between(c[0], c[1]), edge_between(c[1], c[2]), edge_between(c[2], c[0])};
}

/// Which triangles meet at each edge of a surface.
class EdgeTable {
 public:
  struct Use {
    std::uint32_t higher;  ///< vertex
    std::uint32_t triangle : 31;
    std::uint32_t rises : 1;  ///< whether it runs from the lower vertex to the higher
  };
  using Uses = std::span<const Use>;

  explicit EdgeTable(const Surface& surface);

  /// Calls `visit(edge, uses)`, with the edges and the triangles of each in order.
  template <class Visit>
  void for_each(const Visit& visit) const {
    for (std::uint32_t lower = 0; lower + 1 < begins_.size(); ++lower) {
      for (std::size_t begin = begins_[lower], end = begin; begin < begins_[lower + 1];
           begin = end) {
        while (end < begins_[lower + 1] && uses_[end].higher == uses_[begin].higher) ++end;
        visit(Edge{lower, uses_[begin].higher}, Uses(uses_).subspan(begin, end - begin));
      }
    }
  }

  [[nodiscard]] Uses at(Edge edge) const;

  /// Those with an odd number of triangles, in order.
  [[nodiscard]] const std::vector<Edge>& open() const { return open_; }

 private:
  std::vector<std::uint32_t> begins_;  // in uses_, by the lower vertex
  std::vector<Use> uses_;
  std::vector<Edge> open_;
};

/// Sets of numbers, each known by its lowest.
class DisjointSets {
 public:
  explicit DisjointSets(std::size_t count) : lower_(count) {
    std::iota(lower_.begin(), lower_.end(), 0);
  }

  std::uint32_t find(std::uint32_t member) {
    while (lower_[member] != member) member = lower_[member] = lower_[lower_[member]];
    return member;
  }

  void join(std::uint32_t a, std::uint32_t b) {
    const auto [low, high] = edge_between(find(a), find(b));
    lower_[high] = low;
  }

 private:
  std::vector<std::uint32_t> lower_;
};

}  // namespace cartwright::detail
