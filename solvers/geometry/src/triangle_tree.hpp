#pragma once

#include "surface.hpp"

namespace cartwright::detail {

/// A hierarchy of bounding boxes over a surface.
class TriangleTree {
 public:
  explicit TriangleTree(Surface surface) : surface_(std::move(surface)) {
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

  /// Whether `test` holds for some triangle whose bounds meet `box`. It ends at the first.
  template <class Test>
  [[nodiscard]] bool any_in(const Bounds& box, const Test& test) const {
    for (std::size_t index = 0; index < nodes_.size();) {
      const Node& node = nodes_[index];
      if (!node.bounds.meets(box)) {
        index = node.after;
        continue;
      }
      for (std::uint32_t i = node.begin; i < node.end; ++i) {
        const Triangle t = surface_[surface_.triangles[i]];
        if (bounds_of(t[0], t[1], t[2]).meets(box) && test(t)) return true;
      }
      ++index;
    }
    return false;
  }

  template <class Visit>
  void for_each_in(const Bounds& box, const Visit& visit) const {
    static_cast<void>(any_in(box, [&](const Triangle& triangle) {
      visit(triangle);
      return false;
    }));
  }

  [[nodiscard]] const Surface& surface() const { return surface_; }

 private:
  /// A node's descendants follow it, so that a search needs no stack.
  struct Node {
    Bounds bounds;
    std::uint32_t after = 0;  // the first node that is no descendant
    std::uint32_t begin = 0;  // a leaf's triangles
    std::uint32_t end = 0;
  };
  struct Item {
    Point middle;
    Surface::Corners corners;
  };

  Bounds add_subtree(std::vector<Item>& items, std::uint32_t begin, std::uint32_t end) {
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
      std::nth_element(
          items.begin() + begin, items.begin() + half, items.begin() + end,
          [=](const Item& a, const Item& b) { return a.middle[axis] < b.middle[axis]; });
      const Bounds lower = add_subtree(items, begin, half);
      const Bounds upper = add_subtree(items, half, end);
      node.bounds = bounds_of(lower.min, lower.max, upper.min, upper.max);
    }
    node.after = static_cast<std::uint32_t>(nodes_.size());
    nodes_[index] = node;
    return node.bounds;
  }

  Surface surface_;
  std::vector<Node> nodes_;
};

}  // namespace cartwright::detail
