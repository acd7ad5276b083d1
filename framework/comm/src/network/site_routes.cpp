#include "network/site_routes.hpp"

#include <algorithm>
#include <limits>
#include <set>

namespace cartwright::detail {
namespace {

/// Prim's. Among equal links the earliest parent wins, which keeps the tree low.
TreeEdges grow_tree(int sites, int root, int degree, const LinkCost& cost) {
  std::set<int> outside;
  for (int site = 0; site < sites; ++site) outside.insert(site);
  outside.erase(root);
  std::vector<int> with_room{root};
  std::vector<int> children(sites);
  TreeEdges edges;
  while (!outside.empty()) {
    TreeEdge best{};
    double least = std::numeric_limits<double>::infinity();
    for (const int parent : with_room) {
      for (const int child : outside) {
        if (cost(parent, child) >= least) continue;
        least = cost(parent, child);
        best = {parent, child};
      }
    }
    edges.push_back(best);
    outside.erase(best.child);
    with_room.push_back(best.child);
    if (++children[best.parent] == degree) std::erase(with_room, best.parent);
  }
  return edges;
}

/// Going to the nearest site may leave only a slow link for the end. Turning stretches of the path
/// round mends that.
std::vector<int> cheap_path(int sites, int start, bool closed, const LinkCost& cost) {
  std::vector<int> path{start};
  for (const TreeEdge& edge : grow_tree(sites, start, 1, cost)) path.push_back(edge.child);
  const auto onward = [&](int from, int place) {
    return place < sites || closed ? cost(from, path[place % sites]) : 0;
  };
  for (bool improved = true; improved;) {
    improved = false;
    for (int first = 1; first < sites; ++first) {
      for (int last = first + 1; last < sites; ++last) {
        const double before = cost(path[first - 1], path[first]) + onward(path[last], last + 1);
        const double after = cost(path[first - 1], path[last]) + onward(path[first], last + 1);
        if (after >= 0.999 * before) continue;
        std::reverse(path.begin() + first, path.begin() + last + 1);
        improved = true;
      }
    }
  }
  return path;
}

}  // namespace

TreeEdges cheap_tree(int sites, int root, int degree, const LinkCost& cost) {
  if (degree > 1) return grow_tree(sites, root, degree, cost);
  const std::vector<int> path = cheap_path(sites, root, /*closed=*/false, cost);
  TreeEdges edges;
  for (int place = 1; place < sites; ++place) edges.push_back({path[place - 1], path[place]});
  return edges;
}

std::vector<int> cheap_ring(int sites, const LinkCost& cost) {
  return cheap_path(sites, 0, /*closed=*/true, cost);
}

}  // namespace cartwright::detail
