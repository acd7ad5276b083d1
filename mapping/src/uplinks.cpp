// With static routing, as is usual on InfiniBand, a switch of a fat tree deals the destinations to
// its k uplinks in turn (Zahavi's D-mod-k, 2010). If the nodes that its own nodes talk to are k
// apart, one uplink carries everything. We do not know k, so each likely one counts.

#include "uplinks.hpp"

#include "search/node_layout.hpp"

namespace cartwright::detail {
namespace {

class Uplinks {
 public:
  explicit Uplinks(std::span<const int> site_of) : site_of_(site_of) {
    const auto widest = static_cast<int>(std::ranges::count(site_of, 0));
    for (int taper = 1; taper <= 4; ++taper) {
      if (widest % taper == 0 && widest > taper) counts_.push_back(widest / taper);
    }
    for (const int count : counts_)
      loads_.emplace_back(std::size_t{2} * count * (site_of.back() + 1));
  }

  [[nodiscard]] int nodes() const { return static_cast<int>(site_of_.size()); }
  [[nodiscard]] std::int64_t hops_taken() const { return hops_taken_; }

  double send(int from, int to, std::int64_t weight) {
    hops_taken_ += 1 + std::ssize(counts_);
    double change = 0;
    for (std::size_t i = 0; site_of_[from] != site_of_[to] && i < counts_.size(); ++i) {
      const auto link = [&](int node) {
        return std::size_t{2} * (site_of_[node] * counts_[i] + to % counts_[i]);
      };
      change += add_load(loads_[i][link(from)], weight) + add_load(loads_[i][link(to) + 1], weight);
    }
    return change;
  }

  /// Any node under the same switch.
  [[nodiscard]] int propose(int node, int /*neighbor*/, std::uint64_t random) const {
    const auto same = std::ranges::equal_range(site_of_, site_of_[node]);
    return static_cast<int>(same.begin() - site_of_.begin() + random % same.size());
  }

 private:
  std::span<const int> site_of_;
  std::vector<int> counts_;
  std::vector<std::vector<std::int64_t>> loads_;  // by count; by switch and link, up and down
  std::int64_t hops_taken_ = 0;
};

}  // namespace

std::vector<int> spread_over_uplinks(std::span<const int> site_of, std::span<const GraphEdge> edges,
                                     std::int64_t work) {
  constexpr std::int64_t most_work_per_edge = 20'000;
  return NodeLayout(Uplinks(site_of), edges)
      .run(std::min(work, most_work_per_edge * std::ssize(edges)), 4);
}

}  // namespace cartwright::detail
