#include "traffic.hpp"

#include <algorithm>
#include <numeric>

namespace cartwright::detail {

std::vector<GraphEdge> Traffic::edges() const {
  std::vector<GraphEdge> all;
  all.reserve(edge_count());
  for_each_edge([&](int from, int to, std::int64_t weight) { all.push_back({from, to, weight}); });
  return all;
}

Parts Traffic::components() const {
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

PlacementCost Traffic::cost(std::span<const int> node_of, std::size_t nodes,
                            std::span<const int> site_of) const {
  std::vector<std::int64_t> leaving(nodes);
  std::int64_t between_sites = 0;
  for_each_edge([&](int from, int to, std::int64_t weight) {
    if (node_of[from] == node_of[to]) return;
    leaving[node_of[from]] += weight;
    if (!site_of.empty() && site_of[node_of[from]] != site_of[node_of[to]]) between_sites += weight;
  });
  return {.j_sum = std::accumulate(leaving.begin(), leaving.end(), std::int64_t{0}),
          .j_max = std::ranges::max(leaving),
          .j_site = between_sites};
}

}  // namespace cartwright::detail
