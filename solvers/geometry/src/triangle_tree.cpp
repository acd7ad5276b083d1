#include "triangle_tree.hpp"

namespace cartwright::detail {

struct TriangleTree::Item {
  Point middle;
  Surface::Corners corners;
};

TriangleTree::TriangleTree(Surface surface) : surface_(std::move(surface)) {
  std::vector<Item> items;
  items.reserve(surface_.triangles.size());
  for (const Surface::Corners& corners : surface_.triangles) {
    const auto [a, b, c] = surface_[corners];
    const Bounds bounds = bounds_of(a, b, c);
    items.push_back({0.5 * (bounds.min + bounds.max), corners});
  }
  add_subtree(items, 0, static_cast<std::uint32_t>(items.size()));
  std::ranges::transform(items, surface_.triangles.begin(), &Item::corners);
}

Bounds TriangleTree::add_subtree(std::vector<Item>& items, std::uint32_t begin, std::uint32_t end) {
  constexpr std::uint32_t most_in_a_leaf = 8;
  const std::size_t index = nodes_.size();
  nodes_.emplace_back();
  Node node;
  if (end - begin <= most_in_a_leaf) {
    node.begin = begin;
    node.end = end;
    for (std::uint32_t i = begin; i < end; ++i) {
      for (const Point corner : surface_[items[i].corners]) node.bounds.include(corner);
    }
  } else {
    Bounds middles;
    for (std::uint32_t i = begin; i < end; ++i) middles.include(items[i].middle);
    const int axis = middles.longest_axis();
    const std::uint32_t half = begin + (end - begin) / 2;
    std::nth_element(items.begin() + begin, items.begin() + half, items.begin() + end,
                     [=](const Item& a, const Item& b) { return a.middle[axis] < b.middle[axis]; });
    const Bounds lower = add_subtree(items, begin, half);
    const Bounds upper = add_subtree(items, half, end);
    node.bounds = bounds_of(lower.min, lower.max, upper.min, upper.max);
  }
  node.after = static_cast<std::uint32_t>(nodes_.size());
  nodes_[index] = node;
  return node.bounds;
}

}  // namespace cartwright::detail
