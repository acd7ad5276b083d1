#pragma once

#include "search/adjacency.hpp"

#include <functional>
#include <string_view>

namespace cartwright::detail {

struct Candidate {
  std::string_view method;
  PlacementCost cost;
  Parts parts;
};

/// Keeps the best of the partitions that it is offered; of equal ones, the first.
class Contest {
 public:
  using CostOf = std::function<PlacementCost(const Parts&)>;

  Contest(CostOf cost_of, Objective objective)
      : cost_of_(std::move(cost_of)), objective_(objective) {}

  void offer(std::string_view method, Parts parts);

  [[nodiscard]] Objective objective() const { return objective_; }
  [[nodiscard]] const Candidate& best() const { return best_; }

  /// The best if all nodes were at one site.
  [[nodiscard]] const Candidate& best_between_nodes() const { return best_between_nodes_; }

 private:
  CostOf cost_of_;
  Objective objective_;
  Candidate best_;
  Candidate best_between_nodes_;
};

/// Anneals the best candidate, for at most `work`, and offers the results.
void improve(Contest& contest, const Adjacency& graph, std::span<const int> sizes,
             std::int64_t work);

}  // namespace cartwright::detail
