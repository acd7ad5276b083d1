#include "search/search.hpp"

#include <tuple>

namespace cartwright::detail {

namespace {

// Links between sites are the slowest: their weight counts ten times in all.
constexpr int site_penalty = 9;

/// What is minimized, in order.
std::tuple<double, std::int64_t, std::int64_t, std::int64_t> score(const PlacementCost& cost,
                                                                   const Goal& goal) {
  const std::int64_t sum = cost.j_sum + site_penalty * cost.j_site + cost.j_detour;
  if (goal.objective == Objective::sum) return {0, sum, cost.j_max, cost.j_link};
  if (goal.objective == Objective::max) return {0, cost.j_max, sum, cost.j_link};
  // The traffic as it is, and again as if every node and link were the busiest.
  return {static_cast<double>(sum) + goal.nodes * static_cast<double>(cost.j_max) +
              goal.link_weight * static_cast<double>(cost.j_link),
          sum, cost.j_max, cost.j_link};
}

PlacementCost between_nodes(const PlacementCost& cost) { return {cost.j_sum, cost.j_max}; }

}  // namespace

Goal goal_on(const Machine& machine, Objective objective) {
  // A node of a torus has two links for each axis, and they are all that it has.
  const auto links =
      machine.torus().empty() ? machine.sites() : 2 * machine.torus().size() * machine.nodes();
  return {objective, static_cast<double>(machine.nodes()),
          site_penalty * static_cast<double>(links)};
}

void Contest::rename_best(std::span<const int> renamed) {
  for (int& part : best_.parts) {
    if (renamed[part] != part) best_.method = "anneal";
    part = renamed[part];
  }
}

void Contest::offer(std::string_view method, Parts parts) {
  const Candidate candidate{method, cost_of_(parts), std::move(parts)};
  if (best_.parts.empty() || (candidate.cost.j_sum <= goal_.most_j_sum &&
                              score(candidate.cost, goal_) < score(best_.cost, goal_))) {
    best_ = candidate;
  }
  Candidate& holder = best_between_nodes_;
  if (holder.parts.empty() ||
      score(between_nodes(candidate.cost), goal_) < score(between_nodes(holder.cost), goal_)) {
    holder = candidate;
  }
}

}  // namespace cartwright::detail
