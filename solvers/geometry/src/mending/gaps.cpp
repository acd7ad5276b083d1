#include "point_tree.hpp"
#include "steps.hpp"

#include <set>

namespace cartwright::detail {
namespace {

constexpr double growth = 4;  // of the gaps from one round to the next

using Loop = std::vector<std::uint32_t>;

double square_of(Point a) { return dot(a, a); }

/// Its least height.
double width_of(const Triangle& triangle) {
  const auto& [a, b, c] = triangle;
  const double longest = std::max({square_of(b - a), square_of(c - b), square_of(a - c)});
  return longest > 0 ? std::sqrt(square_of(cross(b - a, c - a)) / longest) : 0;
}

/// Twice that of the triangles.
double area_of(const Surface& surface, const std::vector<Surface::Corners>& triangles) {
  double area = 0;
  for (const Surface::Corners& corners : triangles) {
    const auto [a, b, c] = surface[corners];
    area += length(cross(b - a, c - a));
  }
  return area;
}

/// Splits edges, of which an even number meets at every vertex, into loops that touch no vertex
/// twice.
std::vector<Loop> loops_of(const std::vector<Edge>& edges, std::size_t vertices) {
  std::vector<std::array<std::uint32_t, 3>> ways;  // from, to, and the edge
  for (std::uint32_t i = 0; i < edges.size(); ++i)
    ways.insert(ways.end(), {{edges[i][0], edges[i][1], i}, {edges[i][1], edges[i][0], i}});
  std::ranges::sort(ways);
  std::vector<std::size_t> next_way(vertices);
  for (std::size_t i = ways.size(); i-- > 0;) next_way[ways[i][0]] = i;
  std::vector<bool> is_walked(edges.size());
  std::vector<bool> is_on_path(vertices);
  std::vector<Loop> loops;
  Loop path;
  for (std::size_t first = 0; first < edges.size(); ++first) {
    for (std::uint32_t at = edges[first][0]; !is_walked[first] || !path.empty();) {
      path.push_back(at);
      is_on_path[at] = true;
      while (is_walked[ways[next_way[at]][2]]) ++next_way[at];
      is_walked[ways[next_way[at]][2]] = true;
      at = ways[next_way[at]][1];
      if (!is_on_path[at]) continue;
      Loop& loop = loops.emplace_back();
      for (; is_on_path[at]; path.pop_back()) is_on_path[loop.emplace_back(path.back())] = false;
    }
  }
  return loops;
}

/// Cuts off the narrowest corner again and again. Nothing if one would be wider than `widest`.
std::vector<Surface::Corners> narrow_triangles_in(const Loop& loop, const Surface& surface,
                                                  double widest) {
  const std::size_t count = loop.size();
  std::vector<std::size_t> before(count);
  std::vector<std::size_t> after(count);
  const auto corner_at = [&](std::size_t i) {
    return Surface::Corners{loop[before[i]], loop[i], loop[after[i]]};
  };
  const auto ranked = [&](std::size_t i) { return std::pair(width_of(surface[corner_at(i)]), i); };
  std::set<std::pair<double, std::size_t>> corners;
  for (std::size_t i = 0; i < count; ++i) {
    before[i] = (i + count - 1) % count;
    after[i] = (i + 1) % count;
    corners.insert(ranked(i));
  }
  std::vector<Surface::Corners> triangles;
  while (triangles.size() + 2 < count) {
    const auto [width, i] = corners.extract(corners.begin()).value();
    if (width > widest) return {};
    triangles.push_back(corner_at(i));
    for (const std::size_t neighbor : {before[i], after[i]}) corners.erase(ranked(neighbor));
    after[before[i]] = after[i];
    before[after[i]] = before[i];
    for (const std::size_t neighbor : {before[i], after[i]}) corners.insert(ranked(neighbor));
  }
  return triangles;
}

/// The open edges of a surface, and the three ways to make them fewer.
class Rim {
 public:
  Rim(const Surface& surface, std::vector<Edge> open, double widest)
      : surface_(surface),
        open_(std::move(open)),
        widest_(widest),
        merged_(surface.vertices.size()) {
    measure_edges();
  }

  [[nodiscard]] const std::vector<Edge>& open() const { return open_; }
  [[nodiscard]] const std::vector<Surface::Corners>& patches() const { return patches_; }

  /// Each end goes to the lowest-numbered one within `reach` that stays, so that none goes further.
  /// Twins are merged two rounds early.
  void merge_ends(double reach) {
    const std::vector<PointTree::Entry> all = ends();
    const PointTree tree(all);
    for (const PointTree::Entry& end : all) {
      if (merged_.find(end.number) != end.number) continue;
      const double far =
          std::max(reach, std::min(growth * growth * reach, twin_reach_[end.number]));
      tree.for_each_in(bounds_of(end.point).grown(far), [&](const PointTree::Entry& other) {
        if (other.number > end.number && merged_.find(other.number) == other.number &&
            (square_of(other.point - end.point) <= reach * reach ||
             are_twins(end.number, other.number)))
          merged_.join(end.number, other.number);
      });
    }
    for (Edge& edge : open_) edge = edge_between(merged_.find(edge[0]), merged_.find(edge[1]));
    cancel_pairs();
  }

  /// Leads each edge through the ends that lie within `reach` of it, by a fan of slivers.
  void split_edges(double reach) {
    const PointTree tree(ends());
    // Edges that all lie on top of each other would take the square of their number.
    const std::size_t most_patches = 8 * surface_.triangles.size();
    for (const Edge edge : std::vector(open_)) {
      if (patches_.size() > most_patches) break;
      std::uint32_t last = edge[0];
      for (const auto& [share, vertex] : ends_along(edge, tree, reach))
        add_patch({std::exchange(last, vertex), vertex, edge[1]});
    }
    cancel_pairs();
  }

  void fill_loops(double widest) {
    for (const Loop& loop : loops_of(open_, surface_.vertices.size())) {
      for (const Surface::Corners& corners : narrow_triangles_in(loop, surface_, widest))
        add_patch(corners);
    }
    cancel_pairs();
  }

  void use_merged_ends(std::vector<Surface::Corners>& triangles) {
    for (Surface::Corners& corners : triangles) {
      for (std::uint32_t& corner : corners) corner = merged_.find(corner);
    }
    drop_collapsed(triangles);
  }

 private:
  [[nodiscard]] std::vector<PointTree::Entry> ends() const {
    std::vector<bool> is_end(surface_.vertices.size());
    for (const auto [a, b] : open_) is_end[a] = is_end[b] = true;
    std::vector<PointTree::Entry> entries;
    for (std::uint32_t vertex = 0; vertex < is_end.size(); ++vertex) {
      if (is_end[vertex]) entries.push_back({surface_.vertices[vertex], vertex});
    }
    return entries;
  }

  /// Ends that are far closer to each other than their edges are long were meant to be one.
  [[nodiscard]] bool are_twins(std::uint32_t a, std::uint32_t b) const {
    const double reach = std::min(twin_reach_[a], twin_reach_[b]);
    return square_of(surface_.vertices[a] - surface_.vertices[b]) <= reach * reach;
  }

  void measure_edges() {
    twin_reach_.assign(surface_.vertices.size(), widest_);
    for (const Edge edge : open_) {
      const double side = length(surface_.vertices[edge[0]] - surface_.vertices[edge[1]]);
      for (const std::uint32_t end : edge) twin_reach_[end] = std::min(twin_reach_[end], side / 4);
    }
  }

  /// In order, each with its share of the way.
  [[nodiscard]] std::set<std::pair<double, std::uint32_t>> ends_along(Edge edge,
                                                                      const PointTree& tree,
                                                                      double reach) const {
    const Point from = surface_.vertices[edge[0]];
    const Point way = surface_.vertices[edge[1]] - from;
    const auto share_at = [&](Point point) { return dot(point - from, way) / square_of(way); };
    const auto distance_of = [&](Point point) {
      return length(point - from - std::clamp(share_at(point), 0.0, 1.0) * way);
    };
    const Bounds around = bounds_of(from, from + way).grown(reach);
    std::set<std::pair<double, std::uint32_t>> found;
    tree.search(
        [&](const Bounds& box) {
          return box.meets(around) &&
                 distance_of(0.5 * (box.min + box.max)) <= reach + 0.5 * length(box.max - box.min);
        },
        [&](const PointTree::Entry& end) {
          const double share = share_at(end.point);
          if (share > 0 && share < 1 && distance_of(end.point) <= reach &&
              !are_twins(end.number, edge[0]) && !are_twins(end.number, edge[1]))
            found.emplace(share, end.number);
        });
    return found;
  }

  /// It closes those of its edges that are open, and opens the others.
  void add_patch(const Surface::Corners& corners) {
    patches_.push_back(corners);
    for (const Edge edge : edges_of(corners)) open_.push_back(edge);
  }

  void cancel_pairs() {
    std::ranges::sort(open_);
    std::vector<Edge> odd;
    for (const Edge edge : open_) {
      if (!odd.empty() && odd.back() == edge) {
        odd.pop_back();
      } else if (edge[0] != edge[1]) {
        odd.push_back(edge);
      }
    }
    open_ = std::move(odd);
    measure_edges();
  }

  const Surface& surface_;
  std::vector<Edge> open_;
  double widest_;
  std::vector<double> twin_reach_;  // by vertex
  std::vector<Surface::Corners> patches_;
  DisjointSets merged_;
};

}  // namespace

Patches close_gaps(Surface& surface, const std::vector<Edge>& open, double widest) {
  widest = std::min(widest, surface.bounds().longest_side());
  Rim rim(surface, open, widest);
  // The narrowest gaps come first, so that each is closed with the least change. A hole is filled a
  // round before its corners would be merged, which restores a missing triangle exactly.
  for (double reach = std::min(surface.rounding(), widest); !rim.open().empty();) {
    const double next = std::min(growth * reach, widest);
    rim.merge_ends(reach);
    rim.split_edges(reach);
    rim.fill_loops(next);
    if (!(next > reach)) break;
    reach = next;
  }
  Patches patches{rim.patches(), rim.open()};
  // Loose triangles are closed by their own backs, and hold nothing.
  if (patches.still_open.empty() &&
      area_of(surface, patches.triangles) > 0.5 * area_of(surface, surface.triangles))
    patches.still_open = open;
  rim.use_merged_ends(surface.triangles);
  rim.use_merged_ends(patches.triangles);
  return patches;
}

}  // namespace cartwright::detail
