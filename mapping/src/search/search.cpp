#include "search/search.hpp"

#include "search/anneal.hpp"

#include <algorithm>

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

void improve(Contest& contest, const Adjacency& graph, std::span<const int> sizes,
             std::int64_t work) {
  constexpr std::int64_t most_work_per_link = 15'000;  // small graphs gain nothing from more
  work = std::min(work, most_work_per_link * graph.link_count());
  const auto run = [&](double heat, std::int64_t share) {
    const Annealing plan{contest.objective(), heat, share, static_cast<std::uint64_t>(share)};
    contest.offer("anneal", anneal(graph, sizes, contest.best_between_nodes().parts, plan));
  };
  // Hot enough to reshape the parts; then mild, which keeps a regular pattern and mends its flaws.
  run(0.35, work * 4 / 5);
  run(0.16, work / 5);
}

}  // namespace cartwright::detail
