#include "traffic.hpp"

#include <algorithm>
#include <map>
#include <numeric>

namespace cartwright::detail {

std::vector<GraphEdge> TrafficGraph::edges() const {
  std::vector<GraphEdge> all;
  all.reserve(edge_count());
  for_each_edge([&](int from, int to, std::int64_t weight) { all.push_back({from, to, weight}); });
  return all;
}

Parts TrafficGraph::components() const {
  Parts parent = first_integers(size_);  // never above the vertex itself
  const auto root = [&](int vertex) {
    while (parent[vertex] != vertex) vertex = parent[vertex] = parent[parent[vertex]];
    return vertex;
  };
  for_each_edge([&](int from, int to, std::int64_t weight) {
    if (weight == 0 || parent[from] == parent[to]) return;
    const int a = root(from);
    const int b = root(to);
    parent[std::max(a, b)] = std::min(a, b);
  });
  int count = 0;
  for (int vertex = 0; vertex < size_; ++vertex) {
    parent[vertex] = parent[vertex] == vertex ? count++ : parent[parent[vertex]];
  }
  return parent;
}

std::vector<GraphEdge> TrafficGraph::between(const Parts& parts, int part_count) const {
  std::vector<std::map<int, std::int64_t>> weights(part_count);
  for_each_edge([&](int from, int to, std::int64_t weight) {
    if (parts[from] != parts[to]) weights[parts[from]][parts[to]] += weight;
  });
  std::vector<GraphEdge> edges;
  for (int part = 0; part < part_count; ++part) {
    for (const auto& [other, weight] : weights[part]) edges.push_back({part, other, weight});
  }
  return edges;
}

PlacementCost TrafficGraph::cost(std::span<const int> node_of, std::size_t nodes,
                                 std::span<const int> site_of) const {
  std::vector<std::int64_t> leaving(nodes);
  std::vector<std::int64_t> leaving_site(site_of.empty() ? 1 : site_of.back() + 1);
  for_each_edge([&](int from, int to, std::int64_t weight) {
    if (node_of[from] == node_of[to]) return;
    leaving[node_of[from]] += weight;
    if (!site_of.empty() && site_of[node_of[from]] != site_of[node_of[to]])
      leaving_site[site_of[node_of[from]]] += weight;
  });
  return {.j_sum = std::reduce(leaving.begin(), leaving.end()),
          .j_max = std::ranges::max(leaving),
          .j_site = std::reduce(leaving_site.begin(), leaving_site.end()),
          .j_link = std::ranges::max(leaving_site)};
}

}  // namespace cartwright::detail
