#include "search/balance.hpp"
#include "search/chance.hpp"
#include "search/search.hpp"

#include <algorithm>
#include <cmath>

namespace cartwright::detail {
namespace {

// As shares of a typical vertex's weight. Results change by under 1% within a factor of two.
constexpr double last_heat = 0.05;
constexpr double first_spring = 0.015;
constexpr double last_spring = 0.3;
constexpr float pressure_rate = 0.02F;

/// Vertices move one at a time, which lets borders slide far more freely than swaps do. A spring
/// on each part's size, and a pressure that builds while the size is wrong, keep the parts nearly
/// full: an augmented Lagrangian.
class Annealer {
 public:
  Annealer(const Adjacency& graph, std::span<const int> sizes, Parts start)
      : graph_(graph), sizes_(sizes), parts_(std::move(start)), state_(sizes.size()) {
    const std::vector<std::int64_t> leaving = graph.leaving(parts_, sizes.size());
    for (std::size_t part = 0; part < sizes.size(); ++part) state_[part].leaving = leaving[part];
    // The spread of a sum of links: moves change the cut by about this much.
    double squares = 0;
    for (int vertex = 0; vertex < graph.size(); ++vertex) {
      for (const auto& link : graph.links(vertex)) squares += 1.0 * link.both * link.both;
    }
    scale_ = std::sqrt(squares / graph.size());
  }

  /// `heat` is the first temperature, as a share of a typical vertex's weight. The result has exact
  /// sizes, and may be worse than the start.
  Parts run(Objective objective, double heat, std::int64_t all_work) && {
    random_state_ = all_work;
    for (std::int64_t work = 0; work < all_work;) {
      const double progress = static_cast<double>(work) / static_cast<double>(all_work);
      temperature_ = static_cast<float>(scale_ * std::lerp(heat, last_heat, progress));
      spring_ = static_cast<float>(scale_ * first_spring *
                                   std::pow(last_spring / first_spring, progress * progress));
      work += objective == Objective::sum ? sweep<Objective::sum>() : sweep<Objective::max>();
      for (Part& part : state_)
        part.pressure += pressure_rate * spring_ * static_cast<float>(part.excess);
    }
    balance(graph_, sizes_, parts_);
    return std::move(parts_);
  }

 private:
  struct Part {
    int excess = 0;
    float pressure = 0;
    std::int64_t leaving = 0;
  };

  /// Offers each vertex to a random neighbor's part, and returns the work that took.
  template <Objective Goal>
  std::int64_t sweep() {
    constexpr int work_per_offer = 6;
    constexpr int work_per_trial = 16;
    if constexpr (Goal == Objective::max) aim_below_the_busiest();
    const auto& allowance = allowances();
    int* const parts = parts_.data();
    std::int64_t work = std::int64_t{work_per_offer} * graph_.size();
    for (int vertex = 0; vertex < graph_.size(); ++vertex) {
      const auto links = graph_.links(vertex);
      if (links.empty()) continue;
      const std::uint64_t bits = next_random(random_state_);
      const int from = parts[vertex];
      const int to = parts[links[(bits >> 32U) * links.size() >> 32U].to];
      if (to == from) continue;
      work += work_per_trial + std::ssize(links);

      int from_change = 0;  // for the sum alone, the whole change
      int to_change = 0;
      for (const auto& link : links) {
        const int there = parts[link.to];
        if constexpr (Goal == Objective::sum) {
          from_change += (int{there == from} - int{there == to}) * link.both;
        } else {
          from_change += int{there == from} * link.both - link.out;
          to_change += link.out - int{there == to} * link.both;
        }
      }
      Part& giver = state_[from];
      Part& taker = state_[to];
      float change = static_cast<float>(from_change + to_change) + taker.pressure - giver.pressure +
                     2 * spring_ * static_cast<float>(taker.excess - giver.excess + 1);
      if constexpr (Goal == Objective::max) {
        change += overload(giver.leaving + from_change) - overload(giver.leaving) +
                  overload(taker.leaving + to_change) - overload(taker.leaving);
      }
      if (change > temperature_ * allowance[bits % allowance.size()]) continue;
      if (giver.excess + sizes_[from] == 1) continue;  // an empty part could never grow again
      parts[vertex] = to;
      --giver.excess;
      ++taker.excess;
      giver.leaving += from_change;
      taker.leaving += to_change;
    }
    return work;
  }

  void aim_below_the_busiest() {
    double total = 0;
    for (const Part& part : state_) total += static_cast<double>(part.leaving);
    const auto busiest = static_cast<double>(std::ranges::max(state_, {}, &Part::leaving).leaving);
    allowed_leaving_ =
        static_cast<float>(std::lerp(total / static_cast<double>(state_.size()), busiest, 0.3));
  }

  [[nodiscard]] float overload(std::int64_t leaving) const {
    const float above = std::max(0.0F, static_cast<float>(leaving) - allowed_leaving_);
    return above * (1 + above / static_cast<float>(scale_));
  }

  const Adjacency& graph_;
  std::span<const int> sizes_;
  Parts parts_;
  std::vector<Part> state_;
  std::uint64_t random_state_ = 0;
  double scale_ = 0;
  float temperature_ = 0;
  float spring_ = 0;
  float allowed_leaving_ = 0;
};

}  // namespace

void improve(Contest& contest, const Adjacency& graph, std::span<const int> sizes,
             std::int64_t work) {
  constexpr std::int64_t most_work_per_link = 15'000;  // small graphs gain nothing from more
  work = std::min(work, most_work_per_link * graph.link_count());
  const auto run = [&](Objective objective, double heat, std::int64_t share) {
    const Parts& start = contest.best_between_nodes().parts;
    contest.offer("anneal", Annealer(graph, sizes, start).run(objective, heat, share));
  };
  // Hot enough to reshape the parts; then mild, which keeps a regular pattern and mends its flaws.
  if (contest.objective() == Objective::time) {
    run(Objective::sum, 0.35, work * 2 / 5);
    run(Objective::max, 0.35, work * 2 / 5);
    run(Objective::max, 0.16, work / 5);
  } else {
    run(contest.objective(), 0.35, work * 4 / 5);
    run(contest.objective(), 0.16, work / 5);
  }
}

}  // namespace cartwright::detail
