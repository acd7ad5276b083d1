#pragma once

#include "surface.hpp"

namespace cartwright::detail {

/// A hierarchy of bounding boxes over a surface.
class TriangleTree {
 public:
  explicit TriangleTree(Surface surface);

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
  struct Item;

  Bounds add_subtree(std::vector<Item>& items, std::uint32_t begin, std::uint32_t end);

  Surface surface_;
  std::vector<Node> nodes_;
};

}  // namespace cartwright::detail
