#include "search/search.hpp"

namespace cartwright::detail {

namespace {

/// What is minimized, in order.
std::pair<std::int64_t, std::int64_t> score(const PlacementCost& cost, Objective objective,
                                            int site_penalty) {
  const std::int64_t sum = cost.j_sum + site_penalty * cost.j_site;
  return objective == Objective::sum ? std::pair(sum, cost.j_max) : std::pair(cost.j_max, sum);
}

}  // namespace

void Contest::offer(std::string_view method, Parts parts) {
  const Candidate candidate{method, cost_of_(parts), std::move(parts)};
  const auto challenge = [&](Candidate& holder, int site_penalty) {
    if (holder.parts.empty() || score(candidate.cost, objective_, site_penalty) <
                                    score(holder.cost, objective_, site_penalty)) {
      holder = candidate;
    }
  };
  challenge(best_, 9);  // links between sites are the slowest: their weight counts ten times
  challenge(best_between_nodes_, 0);
}

}  // namespace cartwright::detail
