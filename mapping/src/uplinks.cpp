// With static routing, as is usual on InfiniBand, a switch of a fat tree deals the destinations to
// its k uplinks in turn. If the nodes that its own nodes talk to are k apart, one uplink carries
// everything.

#include "uplinks.hpp"

#include "search/node_layout.hpp"

namespace cartwright::detail {
namespace {

class Uplinks {
 public:
  Uplinks(std::span<const int> site_of, int count)
      : site_of_(site_of), count_(count), loads_(std::size_t{2} * count * (site_of.back() + 1)) {}

  [[nodiscard]] int nodes() const { return static_cast<int>(site_of_.size()); }
  [[nodiscard]] std::int64_t busiest() const { return std::ranges::max(loads_); }
  [[nodiscard]] std::int64_t hops_taken() const { return hops_taken_; }

  double send(int from, int to, std::int64_t weight) {
    hops_taken_ += 2;
    if (site_of_[from] == site_of_[to]) return 0;
    const auto link = [&](int node) {
      return 2 * (static_cast<std::size_t>(site_of_[node]) * count_ + to % count_);
    };
    return add_load(loads_[link(from)], weight) + add_load(loads_[link(to) + 1], weight);
  }

  /// Any node under the same switch.
  [[nodiscard]] int propose(int node, int /*neighbor*/, std::uint64_t random) const {
    const auto same = std::ranges::equal_range(site_of_, site_of_[node]);
    return static_cast<int>(same.begin() - site_of_.begin() + random % same.size());
  }

 private:
  std::span<const int> site_of_;
  int count_;
  std::vector<std::int64_t> loads_;  // by switch and link, up and down
  std::int64_t hops_taken_ = 0;
};

}  // namespace

std::vector<int> spread_over_uplinks(std::span<const int> site_of, int uplinks,
                                     std::span<const GraphEdge> edges, std::int64_t work) {
  const auto busiest = [&](std::span<const int> node_of) {
    Uplinks links(site_of, uplinks);
    for (const auto& [from, to, weight] : edges) links.send(node_of[from], node_of[to], weight);
    return links.busiest();
  };
  constexpr std::int64_t most_work_per_edge = 20'000;
  work = std::min(work, most_work_per_edge * std::ssize(edges));
  std::vector<int> spread = NodeLayout(Uplinks(site_of, uplinks), edges).run(work, 4);
  // Messages share links more evenly in a regular order, so that is kept unless there is a gain.
  std::vector<int> in_order = first_integers(site_of.size());
  return busiest(spread) < busiest(in_order) ? spread : in_order;
}

}  // namespace cartwright::detail
