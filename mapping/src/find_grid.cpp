// A grid is recognized by trying the ways to factor the rank count. Under the right one, messages
// travel the shortest distances, and the same offsets recur at all ranks.

#include <cartwright/mapping/placement.hpp>

#include "factors.hpp"

#include <algorithm>
#include <cmath>
#include <map>

namespace cartwright {
namespace {

constexpr std::size_t most_grid_axes = 5;
constexpr int longest_reach = 3;
constexpr double share_that_is_most = 0.9;
constexpr double faintest_offset = 1e-6;  // of the heaviest: fainter ones are set-up and output
constexpr std::size_t grids_to_try = 2;   // for each number of axes
constexpr std::size_t edges_to_compare_by = 4000;

/// The step from one coordinate to another, the shorter way round.
int step_between(int from, int to, int extent) {
  const int step = to - from;
  return 2 * std::abs(step) <= extent ? step : step + (step > 0 ? -extent : extent);
}

/// Calls `visit(axis, step, wraps)` for each axis of the edge.
void for_each_step(const GraphEdge& edge, std::span<const int> dims, const auto& visit) {
  int from = edge.from;
  int to = edge.to;
  for (auto axis = dims.size(); axis-- > 0; from /= dims[axis], to /= dims[axis]) {
    const int step = step_between(from % dims[axis], to % dims[axis], dims[axis]);
    visit(axis, step, step != to % dims[axis] - from % dims[axis]);
  }
}

/// Each pair of different ranks once, with the sum of its weights.
std::vector<GraphEdge> merged(std::span<const GraphEdge> edges) {
  const auto ends = [](const GraphEdge& edge) { return std::pair(edge.from, edge.to); };
  std::vector<GraphEdge> sorted(edges.begin(), edges.end());
  std::ranges::sort(sorted, {}, ends);
  std::vector<GraphEdge> pairs;
  for (const GraphEdge& edge : sorted) {
    if (edge.from == edge.to || edge.weight == 0) continue;
    if (pairs.empty() || ends(pairs.back()) != ends(edge)) pairs.push_back({edge.from, edge.to, 0});
    pairs.back().weight += edge.weight;
  }
  return pairs;
}

/// The few process grids of that many axes under which the weight travels least, the best first.
std::multimap<double, std::vector<int>> dims_with_shortest_ways(std::span<const GraphEdge> edges,
                                                                int ranks, std::size_t axes) {
  std::vector<GraphEdge> sample(std::min(edges.size(), edges_to_compare_by));
  constexpr std::size_t large_prime = 2'654'435'761;  // an even spacing could echo the grid's
  for (std::size_t i = 0; i < sample.size(); ++i) sample[i] = edges[i * large_prime % edges.size()];

  std::multimap<double, std::vector<int>> best;
  double to_beat = HUGE_VAL;
  std::vector<int> dims(axes);
  const auto any_extent = [&](std::size_t /*axis*/) { return ranks; };
  detail::for_each_factoring(dims, ranks, any_extent, [&] {
    if (std::ranges::min(dims) == 1) return;
    double length = 0;
    for (auto edge = sample.begin(); edge != sample.end() && length < to_beat; ++edge) {
      for_each_step(*edge, dims, [&](std::size_t /*axis*/, double step, bool /*wraps*/) {
        length += static_cast<double>(edge->weight) * std::abs(step);
      });
    }
    if (length >= to_beat) return;
    best.emplace(length, dims);
    if (best.size() > grids_to_try) best.erase(std::prev(best.end()));
    if (best.size() == grids_to_try) to_beat = best.rbegin()->first;
  });
  return best;
}

struct OffsetUse {
  double edges = 0;
  double weight = 0;
};

/// The edges that `offset` has if every rank uses it.
double full_count(const Offset& offset, const CartesianNaming& naming) {
  double count = 1;
  for (int axis = 0; axis < naming.dimension(); ++axis) {
    const int extent = naming.dims()[axis];
    const int step = std::abs(offset[axis]);
    count *= naming.periods()[axis] && 2 * step < extent ? extent : extent - step;
  }
  return count;
}

/// An axis is periodic if its ends exchange about as much as neighbors do.
std::vector<bool> periodic_axes(std::span<const GraphEdge> edges, std::span<const int> dims) {
  std::vector<double> along(dims.size());
  std::vector<double> around(dims.size());
  for (const GraphEdge& edge : edges) {
    for_each_step(edge, dims, [&](std::size_t axis, int step, bool wraps) {
      if (step != 0 && std::abs(step) <= longest_reach)
        (wraps ? around : along)[axis] += static_cast<double>(edge.weight);
    });
  }
  std::vector<bool> periodic(dims.size());
  for (std::size_t axis = 0; axis < dims.size(); ++axis)
    periodic[axis] = around[axis] > 0.1 * along[axis] / dims[axis];
  return periodic;
}

struct FoundGrid {
  ProcessGraph grid;
  double weight;  // of the edges that it explains
};

/// The stencil that carries most of the weight on this process grid, if there is one.
std::optional<FoundGrid> stencil_on(const std::vector<int>& dims,
                                    std::span<const GraphEdge> edges) {
  const CartesianNaming naming(dims, periodic_axes(edges, dims));

  std::map<Offset, OffsetUse> uses;
  double total = 0;
  Offset offset(dims.size());
  for (const GraphEdge& edge : edges) {
    bool fits = true;
    for_each_step(edge, dims, [&](std::size_t axis, int step, bool wraps) {
      offset[axis] = step;
      fits = fits && std::abs(step) <= longest_reach && (!wraps || naming.periods()[axis]);
    });
    total += static_cast<double>(edge.weight);
    if (!fits) continue;
    OffsetUse& use = uses[offset];
    ++use.edges;
    use.weight += static_cast<double>(edge.weight);
  }
  std::erase_if(uses, [&](const auto& entry) {
    return entry.second.edges < share_that_is_most * full_count(entry.first, naming);
  });
  double heaviest = 0;
  for (const auto& [step, use] : uses) heaviest = std::max(heaviest, use.weight / use.edges);
  // What all pairs have in common is an all-to-all. A small grid can have no other pairs.
  const int ranks = naming.size();
  const bool is_complete = ranks > 27 && std::ssize(edges) == std::int64_t{ranks} * (ranks - 1);
  const auto background =
      static_cast<double>(is_complete ? std::ranges::min(edges, {}, &GraphEdge::weight).weight : 0);

  std::vector<Offset> offsets;
  std::vector<std::int64_t> weights;
  double explained = 0;
  for (const auto& [step, use] : uses) {
    const double mean = use.weight / use.edges;
    if (mean < faintest_offset * heaviest || mean < 2 * background) continue;
    offsets.push_back(step);
    weights.push_back(static_cast<std::int64_t>(mean));
    explained += use.weight;
  }
  // Any traffic among most pairs would pass for a stencil that spans the grid.
  const bool spans_grid = offsets.size() > 26 && std::ssize(offsets) > ranks / 3;
  if (explained < share_that_is_most * total || spans_grid) return std::nullopt;
  return FoundGrid{{naming, Stencil(std::move(offsets)), std::move(weights)}, explained};
}

}  // namespace

std::optional<ProcessGraph> find_grid(std::span<const GraphEdge> edges, int ranks) {
  const std::vector<GraphEdge> pairs = merged(edges);
  if (pairs.empty()) return std::nullopt;
  const auto [lightest, heaviest] = std::ranges::minmax(pairs, {}, &GraphEdge::weight);
  if (ranks > 3 && std::ssize(pairs) == std::int64_t{ranks} * (ranks - 1) &&
      heaviest.weight / 2 < lightest.weight)
    return std::nullopt;  // an all-to-all
  // A line whose stencil reaches two steps is also a ladder; the reading with fewer axes is meant.
  std::optional<FoundGrid> best;
  for (std::size_t axes = 1; axes <= most_grid_axes; ++axes) {
    for (const auto& [length, dims] : dims_with_shortest_ways(pairs, ranks, axes)) {
      std::optional<FoundGrid> found = stencil_on(dims, pairs);
      if (found && (!best || found->weight > 1.001 * best->weight)) best = std::move(found);
    }
  }
  return best ? std::optional(best->grid) : std::nullopt;
}

}  // namespace cartwright
