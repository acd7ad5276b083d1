#include "schedules/tree.hpp"

#include "schedules/outline.hpp"

#include <algorithm>
#include <numeric>

namespace cartwright::detail {
namespace {

/// Where `rank` is among `ranks`, or 0.
int place_or_first(const std::vector<int>& ranks, int rank) {
  const auto found = std::ranges::find(ranks, rank);
  return found == ranks.end() ? 0 : static_cast<int>(found - ranks.begin());
}

}  // namespace

Hierarchy::Hierarchy(const Machine& machine, bool in_rank_order) : site_of(machine.ranks()) {
  std::vector<int> order(machine.ranks());
  std::iota(order.begin(), order.end(), 0);
  if (!in_rank_order)
    std::ranges::stable_sort(order, {}, [&](int rank) { return machine.location(rank).node; });
  int node = -1;
  for (const int rank : order) {
    const Location& location = machine.location(rank);
    if (sites.empty() || sites.back().label != location.site) sites.push_back({location.site});
    Site& site = sites.back();
    if (location.node != node) site.nodes.emplace_back();
    node = location.node;
    site.nodes.back().push_back(rank);
    ++site.ranks;
    site_of[rank] = static_cast<int>(sites.size()) - 1;
    most_nodes = std::max(most_nodes, static_cast<int>(site.nodes.size()));
    most_ranks = std::max(most_ranks, static_cast<int>(site.nodes.back().size()));
  }
}

TreeEdges fan_tree(int count, int root, int degree, bool ordered) {
  struct Range {
    int parent;
    int first;
    int count;
  };
  std::vector<Range> ranges{{root, root + 1, ordered ? count - root - 1 : count - 1}};
  if (ordered) ranges.push_back({root, 0, root});
  TreeEdges edges;
  for (std::size_t i = 0; i < ranges.size(); ++i) {
    const auto [parent, first, members] = ranges[i];
    const int children = std::min(degree, members);
    if (children == 0) continue;
    const Pieces shares(members, 1, children);
    for (int outer = 0; outer < children; ++outer) {
      const Slice share = shares.slice(0, first > parent ? children - 1 - outer : outer);
      const int child = first + static_cast<int>(share.offset);
      edges.push_back({parent % count, child % count});
      ranges.push_back({child, child + 1, static_cast<int>(share.bytes) - 1});
    }
  }
  return edges;
}

RankForest::RankForest(const Hierarchy& hierarchy, int root, const TreeEdges& between_sites,
                       int node_degree, int rank_degree, bool ordered)
    : parents_(hierarchy.site_of.size(), none),
      children_(parents_.size()),
      depths_(parents_.size()) {
  const auto fan_out = [&](const std::vector<int>& members, int degree) {
    join(members, fan_tree(static_cast<int>(members.size()), place_or_first(members, root), degree,
                           ordered));
  };
  std::vector<std::vector<int>> node_heads;
  for (const Hierarchy::Site& site : hierarchy.sites) {
    std::vector<int>& heads = node_heads.emplace_back();
    for (const Hierarchy::Node& node : site.nodes)
      heads.push_back(node[place_or_first(node, root)]);
    heads_.push_back(heads[place_or_first(heads, root)]);
  }
  join(heads_, between_sites);
  for (std::size_t site = 0; site < heads_.size(); ++site) {
    fan_out(node_heads[site], node_degree);
    for (const Hierarchy::Node& node : hierarchy.sites[site].nodes) fan_out(node, rank_degree);
  }
}

void RankForest::join(const std::vector<int>& members, const TreeEdges& edges) {
  for (const TreeEdge& edge : edges) {
    const int parent = members[edge.parent];
    const int child = members[edge.child];
    parents_[child] = parent;
    children_[parent].push_back(child);
    depths_[child] = depths_[parent] + 1;
    height_ = std::max(height_, depths_[child]);
  }
}

std::vector<int> RankForest::subtree(int rank) const {
  std::vector<int> ranks;
  for (std::vector<int> pending{rank}; !pending.empty();) {
    const std::vector<int>& below = children_[ranks.emplace_back(pending.back())];
    pending.pop_back();
    pending.insert(pending.end(), below.rbegin(), below.rend());
  }
  return ranks;
}

}  // namespace cartwright::detail
