#pragma once

#include "search/adjacency.hpp"

namespace cartwright::detail {

struct Annealing {
  Objective objective;
  double heat;        // the first temperature, as a share of a typical vertex's weight
  std::int64_t work;  // links visited
  std::uint64_t seed;
};

/// Simulated annealing from `start`. The result has exact sizes, and may be worse than the start.
Parts anneal(const Adjacency& graph, std::span<const int> sizes, Parts start,
             const Annealing& plan);

}  // namespace cartwright::detail
