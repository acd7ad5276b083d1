#include "search/adjacency.hpp"

#include <algorithm>
#include <numeric>

namespace cartwright::detail {
namespace {

constexpr std::int64_t heaviest_link = 1 << 12;

struct WideLink {
  int to;
  std::int64_t out;
  std::int64_t in;
};

}  // namespace

Adjacency::Adjacency(int vertices, std::span<const GraphEdge> edges) : first_(vertices + 1) {
  const auto counts = [](const GraphEdge& edge) { return edge.from != edge.to && edge.weight > 0; };
  std::vector<std::int64_t> end(vertices + 1);
  for (const GraphEdge& edge : edges) {
    if (!counts(edge)) continue;
    ++end[edge.from + 1];
    ++end[edge.to + 1];
  }
  std::partial_sum(end.begin(), end.end(), end.begin());
  std::vector<WideLink> wide(end.back());
  for (const GraphEdge& edge : edges) {
    if (!counts(edge)) continue;
    wide[end[edge.from]++] = {edge.to, edge.weight, 0};
    wide[end[edge.to]++] = {edge.from, 0, edge.weight};
  }

  std::int64_t kept = 0;
  std::int64_t heaviest = 1;
  for (int vertex = 0; vertex < vertices; ++vertex) {
    const std::span mine(wide.begin() + (vertex == 0 ? 0 : end[vertex - 1]),
                         wide.begin() + end[vertex]);
    std::ranges::sort(mine, {}, &WideLink::to);
    for (const WideLink link : mine) {
      if (kept > first_[vertex] && wide[kept - 1].to == link.to) {
        wide[kept - 1].out += link.out;
        wide[kept - 1].in += link.in;
      } else {
        wide[kept++] = link;
      }
      heaviest = std::max(heaviest, wide[kept - 1].out);
    }
    first_[vertex + 1] = kept;
  }

  const std::int64_t unit = (heaviest + heaviest_link - 1) / heaviest_link;
  const auto scaled = [&](std::int64_t weight) {
    return static_cast<int>((weight + unit - 1) / unit);
  };
  links_.reserve(kept);
  for (const WideLink& link : std::span(wide).first(kept)) {
    links_.push_back({link.to, scaled(link.out), scaled(link.out) + scaled(link.in)});
  }
}

std::vector<std::int64_t> Adjacency::leaving(const Parts& parts, std::size_t part_count) const {
  std::vector<std::int64_t> weights(part_count);
  for (int vertex = 0; vertex < size(); ++vertex) {
    std::int64_t cut = 0;
    for (const Link& link : links(vertex)) cut += parts[link.to] != parts[vertex] ? link.out : 0;
    weights[parts[vertex]] += cut;
  }
  return weights;
}

std::vector<std::vector<int>> members_of(const Parts& parts, std::size_t part_count) {
  std::vector<std::vector<int>> members(part_count);
  for (int vertex = 0; vertex < std::ssize(parts); ++vertex)
    members[parts[vertex]].push_back(vertex);
  return members;
}

std::vector<int> first_integers(std::size_t count) {
  std::vector<int> integers(count);
  std::iota(integers.begin(), integers.end(), 0);
  return integers;
}

Parts parts_in_turn(std::span<const int> sizes) {
  Parts parts;
  for (int part = 0; part < std::ssize(sizes); ++part) parts.insert(parts.end(), sizes[part], part);
  return parts;
}

Parts parts_from_order(std::span<const int> order, std::span<const int> sizes) {
  const Parts in_turn = parts_in_turn(sizes);
  Parts parts(order.size());
  for (std::size_t i = 0; i < order.size(); ++i) parts[order[i]] = in_turn[i];
  return parts;
}

}  // namespace cartwright::detail
