#include "torus.hpp"

#include "search/node_layout.hpp"

#include <algorithm>
#include <functional>
#include <numeric>
#include <utility>

namespace cartwright::detail {
namespace {

/// The weight on each directed link.
class TorusLinks {
 public:
  /// `toll` is the strain that a unit of weight adds on any link: each hop also takes time.
  explicit TorusLinks(std::span<const int> extents, double toll = 0)
      : extents_(extents),
        toll_(toll),
        nodes_(std::reduce(extents.begin(), extents.end(), 1, std::multiplies{})),
        loads_(2 * extents.size() * nodes_) {
    for (int node = 0; node < nodes_; ++node) {
      int rest = node;
      for (const int extent : extents)
        coords_.push_back(std::exchange(rest, rest / extent) % extent);
    }
  }

  [[nodiscard]] int nodes() const { return nodes_; }
  [[nodiscard]] std::int64_t busiest() const { return std::ranges::max(loads_); }
  [[nodiscard]] std::int64_t hops_taken() const { return hops_taken_; }

  double send(int from, int to, std::int64_t weight) {
    const std::size_t axes = extents_.size();
    double change = 0;
    int node = from;
    int stride = 1;
    for (std::size_t axis = 0; axis < axes; stride *= extents_[axis++]) {
      const int extent = extents_[axis];
      int coord = coords_[from * axes + axis];
      const int goal = coords_[to * axes + axis];
      const bool goes_up = (goal > coord) == (2 * std::abs(goal - coord) <= extent);
      while (coord != goal) {
        change += toll_ * static_cast<double>(weight) +
                  add_load(loads_[2 * (node * axes + axis) + (goes_up ? 1 : 0)], weight);
        const int next =
            goes_up ? (coord + 1 == extent ? 0 : coord + 1) : (coord == 0 ? extent : coord) - 1;
        node += (next - std::exchange(coord, next)) * stride;
        ++hops_taken_;
      }
    }
    return change;
  }

  /// A node one step from the neighbor's.
  [[nodiscard]] int propose(int /*own*/, int node, std::uint64_t random) const {
    const std::size_t direction = random % (2 * extents_.size());
    const std::size_t axis = direction / 2;
    const int extent = extents_[axis];
    const int coord = coords_[node * extents_.size() + axis];
    const int stride = std::reduce(extents_.data(), &extents_[axis], 1, std::multiplies{});
    return node + ((coord + (direction % 2 == 0 ? 1 : extent - 1)) % extent - coord) * stride;
  }

 private:
  std::span<const int> extents_;
  double toll_;
  int nodes_;
  std::vector<int> coords_;  // by node, by axis
  std::vector<std::int64_t> loads_;
  std::int64_t hops_taken_ = 0;
};

}  // namespace

void count_links(std::span<const int> extents, std::span<const GraphEdge> edges,
                 PlacementCost& cost) {
  TorusLinks links(extents);
  for (const auto& [from, to, weight] : edges) {
    const std::int64_t before = links.hops_taken();
    links.send(from, to, weight);
    cost.j_detour += weight * (links.hops_taken() - before - 1);
  }
  cost.j_link = links.busiest();
}

std::vector<int> lay_out_on_torus(std::span<const int> extents, std::span<const GraphEdge> edges,
                                  std::int64_t work) {
  const std::int64_t heaviest = std::ranges::max(edges, {}, &GraphEdge::weight).weight;
  const TorusLinks links(extents, strain(heaviest) / static_cast<double>(heaviest));
  return NodeLayout(links, edges).run(work, 10);
}

}  // namespace cartwright::detail
