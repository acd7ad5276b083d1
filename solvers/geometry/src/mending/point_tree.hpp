#pragma once

#include <cartwright/solvers/space.hpp>

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

namespace cartwright::detail {

/// A k-d tree of numbered points.
class PointTree {
 public:
  struct Entry {
    Point point;
    std::uint32_t number;
  };

  explicit PointTree(std::vector<Entry> entries) : entries_(std::move(entries)) {
    for (const Entry& entry : entries_) bounds_.include(entry.point);
    arrange(entries_, bounds_);
  }

  /// Calls `visit(entry)` for at least those points in whose every box `may_hold(box)`.
  template <class MayHold, class Visit>
  void search(const MayHold& may_hold, const Visit& visit) const {
    descend(entries_, bounds_, may_hold, visit);
  }

  template <class Visit>
  void for_each_in(const Bounds& box, const Visit& visit) const {
    search([&](const Bounds& part) { return part.meets(box); },
           [&](const Entry& entry) {
             if (box.meets(bounds_of(entry.point))) visit(entry);
           });
  }

 private:
  static std::pair<Bounds, Bounds> halves(const Bounds& box, Point at) {
    const int axis = box.longest_axis();
    std::pair parts(box, box);
    parts.first.max[axis] = parts.second.min[axis] = at[axis];
    return parts;
  }

  static void arrange(std::span<Entry> part, const Bounds& box) {
    if (part.size() < 2) return;
    const std::size_t half = part.size() / 2;
    const int axis = box.longest_axis();
    std::ranges::nth_element(part, part.begin() + std::ssize(part) / 2, {},
                             [=](const Entry& entry) { return entry.point[axis]; });
    const auto [lower, upper] = halves(box, part[half].point);
    arrange(part.first(half), lower);
    arrange(part.subspan(half + 1), upper);
  }

  template <class MayHold, class Visit>
  static void descend(std::span<const Entry> part, const Bounds& box, const MayHold& may_hold,
                      const Visit& visit) {
    if (part.empty() || !may_hold(box)) return;
    const std::size_t half = part.size() / 2;
    visit(part[half]);
    const auto [lower, upper] = halves(box, part[half].point);
    descend(part.first(half), lower, may_hold, visit);
    descend(part.subspan(half + 1), upper, may_hold, visit);
  }

  std::vector<Entry> entries_;
  Bounds bounds_;
};

}  // namespace cartwright::detail
