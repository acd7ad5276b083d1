#pragma once

#include "search/adjacency.hpp"

#include <functional>
#include <limits>
#include <string_view>

namespace cartwright::detail {

struct Candidate {
  std::string_view method;
  PlacementCost cost;
  Parts parts;
};

struct Goal {
  Objective objective;
  double nodes;
  double link_weight = 0;  ///< for the time: how often J_link counts beside J_sum
  std::int64_t most_j_sum = std::numeric_limits<std::int64_t>::max();  ///< for the overall best
};

Goal goal_on(const Machine& machine, Objective objective);

/// Keeps the best of the partitions that it is offered; of equal ones, the first.
class Contest {
 public:
  using CostOf = std::function<PlacementCost(const Parts&)>;

  Contest(CostOf cost_of, Goal goal) : cost_of_(std::move(cost_of)), goal_(goal) {}

  void offer(std::string_view method, Parts parts);

  /// Gives the best one's parts other numbers, in a way that leaves its cost as it is.
  void rename_best(std::span<const int> renamed);

  [[nodiscard]] Objective objective() const { return goal_.objective; }
  [[nodiscard]] const Candidate& best() const { return best_; }

  /// The best if all nodes were at one site.
  [[nodiscard]] const Candidate& best_between_nodes() const { return best_between_nodes_; }

 private:
  CostOf cost_of_;
  Goal goal_;
  Candidate best_;
  Candidate best_between_nodes_;
};

/// Anneals the best candidate, for at most `work`, and offers the results.
void improve(Contest& contest, const Adjacency& graph, std::span<const int> sizes,
             std::int64_t work);

}  // namespace cartwright::detail
