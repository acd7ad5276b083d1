#include "network/tuning.hpp"

#include "network/site_routes.hpp"

#include <limits>
#include <numeric>
#include <ranges>

namespace cartwright::detail {
namespace {

constexpr std::size_t most_segments = 1024;
constexpr std::size_t routed_bytes = 1 << 16;  // links are ranked by a message of at most this

// TCP uses a link badly if long bursts go both ways at once. Exchanges between four emulated sites
// took 1.15 to 1.55 times as long as in rounds of at most so many bytes.
constexpr double longest_burst = 1 << 16;
constexpr double burst_factor = 1.3;

/// What one segment costs on one level.
struct Passage {
  double busy = 0;     // the time of the busiest rank
  double link = 0;     // that of the busiest link between sites
  double latency = 0;  // until the last member has it
};

std::vector<int> degrees_for(int members) {
  std::vector<int> degrees;
  for (int degree = 1; degree < members - 1; degree += degree < 4 ? 1 : degree)
    degrees.push_back(degree);
  degrees.push_back(std::max(members - 1, 1));
  return degrees;
}

class Tuner {
 public:
  Tuner(const Network& network, const Hierarchy& hierarchy, const Outline& call)
      : network_(network),
        hierarchy_(hierarchy),
        call_(call),
        sites_(static_cast<int>(hierarchy.sites.size())),
        passes_(call.collective == Collective::allreduce ? 2 : 1) {}

  [[nodiscard]] TunedShape best() const {
    const std::vector<WideAreaShape> routes = site_routes();
    TunedShape best{{}, std::numeric_limits<double>::infinity()};
    for (std::size_t count = 1; count <= most_segments; count *= 2) {
      const std::size_t segment = (call_.bytes + count - 1) / count;
      if (count > 1 && segment < WideAreaShape::shortest_segment) break;
      const auto bytes = static_cast<double>(segment);
      const auto among_nodes =
          fans(LinkLevel::site, hierarchy_.most_nodes, hierarchy_.most_ranks, bytes);
      const auto on_node = fans(LinkLevel::node, hierarchy_.most_ranks, 1, bytes);
      for (const WideAreaShape& route : routes) {
        const Passage wide = between_sites(route, bytes);
        for (const auto& [node_degree, nodes] : among_nodes) {
          for (const auto& [rank_degree, ranks] : on_node) {
            const double gamma = std::max(wide.link, wide.busy + nodes.busy + ranks.busy);
            const double seconds = static_cast<double>(count - 1) * gamma + wide.latency +
                                   nodes.latency + ranks.latency;
            if (seconds >= best.seconds) continue;
            best = {{segment, route.exchange, route.site_tree, route.site_ring, node_degree,
                     rank_degree},
                    seconds};
          }
        }
      }
    }
    return best;
  }

 private:
  /// The bytes that a segment brings to a subtree of so many ranks.
  [[nodiscard]] double load(double segment, double ranks) const {
    switch (call_.collective) {
      case Collective::scatter:
      case Collective::gather:
        return segment * ranks;
      case Collective::allgather:
        return segment * call_.ranks;
      default:
        return segment;
    }
  }

  /// Each degree with its cost, for members of so many ranks.
  [[nodiscard]] std::vector<std::pair<int, Passage>> fans(LinkLevel level, int members, int ranks,
                                                          double segment) const {
    const PLogP& costs = network_.level(level);
    std::vector<std::pair<int, Passage>> all;
    for (const int degree : degrees_for(members)) {
      Passage passage;
      for (int rest = members; rest > 1;) {
        const int children = std::min(degree, rest - 1);
        rest = (rest - 2) / children + 1;
        const PLogP::Sample message = costs.at(load(segment, 1.0 * rest * ranks));
        passage.busy =
            std::max(passage.busy, passes_ * (message.receive_overhead + children * message.gap));
        passage.latency += passes_ * (children * message.gap + costs.latency);
      }
      all.emplace_back(degree, passage);
    }
    return all;
  }

  [[nodiscard]] Network::Crossing crossing(int from, int to, double bytes) const {
    return network_.between_sites(hierarchy_.sites[from].label, hierarchy_.sites[to].label, bytes);
  }

  /// A sender can go on long before a slow link is free.
  [[nodiscard]] double sending(double bytes) const {
    return std::max(network_.level(LinkLevel::site).at(bytes).gap,
                    network_.level(LinkLevel::wide_area).at(bytes).send_overhead);
  }

  [[nodiscard]] std::vector<WideAreaShape> site_routes() const {
    const bool is_routed = !network_.is_regular() && !call_.ordered;
    const LinkCost cost = [&](int from, int to) {
      const auto [latency, gap] =
          crossing(from, to, static_cast<double>(std::min(call_.bytes, routed_bytes)));
      return latency + gap;
    };
    const int root = hierarchy_.site_of[call_.root];
    std::vector<WideAreaShape> routes;
    for (const int degree : degrees_for(sites_)) {
      routes.push_back({.site_tree = fan_tree(sites_, root, degree, call_.ordered)});
      if (is_routed) routes.push_back({.site_tree = cheap_tree(sites_, root, degree, cost)});
    }
    if (sites_ == 1 || (passes_ == 1 && call_.collective != Collective::allgather)) return routes;
    std::vector<int> in_order(sites_);
    std::iota(in_order.begin(), in_order.end(), 0);
    routes.push_back({.exchange = SiteExchange::direct, .site_ring = in_order});
    if (passes_ == 2) routes.push_back({.exchange = SiteExchange::shares, .site_ring = in_order});
    routes.push_back({.exchange = SiteExchange::ring,
                      .site_ring = is_routed ? cheap_ring(sites_, cost) : in_order});
    return routes;
  }

  [[nodiscard]] Passage between_sites(const WideAreaShape& route, double segment) const {
    if (route.exchange == SiteExchange::tree) return along_tree(route.site_tree, segment);
    const bool is_ring = route.exchange == SiteExchange::ring;
    double bytes = segment * std::ranges::max(hierarchy_.sites, {}, &Hierarchy::Site::ranks).ranks;
    int phases = 1;
    if (call_.collective == Collective::allreduce) {
      phases = route.exchange == SiteExchange::direct ? 1 : 2;
      bytes = phases == 1 ? segment : segment / sites_;
    }
    const Network::Crossing slowest = slowest_link(route, bytes);
    const double messages = phases * (sites_ - 1);
    Passage passage{.busy = messages * sending(bytes),
                    .link = (is_ring ? messages : phases) * slowest.gap};
    if (network_.shares_uplinks()) {
      passage.link =
          std::max(passage.link, messages * network_.level(LinkLevel::wide_area).at(bytes).gap);
    }
    if ((network_.shares_uplinks() ? messages : phases) * bytes > longest_burst)
      passage.link *= burst_factor;
    passage.latency =
        std::max(passage.link, passage.busy) + (is_ring ? messages : phases) * slowest.latency;
    passage.link += slowest.latency;  // the heads wait for each other in every round
    return passage;
  }

  [[nodiscard]] Network::Crossing slowest_link(const WideAreaShape& route, double bytes) const {
    Network::Crossing slowest{};
    const bool all_pairs = route.exchange != SiteExchange::ring && !network_.is_regular();
    for (int place = 0; place < sites_; ++place) {
      for (int shift = 1; shift < (all_pairs ? sites_ : 2); ++shift) {
        const auto [latency, gap] =
            crossing(route.site_ring[place], route.site_ring[(place + shift) % sites_], bytes);
        slowest = {std::max(slowest.latency, latency), std::max(slowest.gap, gap)};
      }
    }
    return slowest;
  }

  [[nodiscard]] Passage along_tree(const TreeEdges& edges, double segment) const {
    struct Head {
      int ranks_below;
      double arrival = 0;
      double busy = 0;
      double uplink = 0;
    };
    std::vector<Head> heads;
    heads.reserve(sites_);
    for (const Hierarchy::Site& site : hierarchy_.sites) heads.push_back({site.ranks});
    for (const auto& [parent, child] : std::views::reverse(edges))
      heads[parent].ranks_below += heads[child].ranks_below;
    Passage passage;
    for (const auto& [parent, child] : edges) {
      Head& from = heads[parent];
      const double bytes = load(segment, heads[child].ranks_below);
      const auto [latency, gap] = crossing(parent, child, bytes);
      const double through = (network_.shares_uplinks() ? from.uplink : from.busy) + gap;
      heads[child].arrival = from.arrival + through + latency;
      from.uplink += gap;
      from.busy += sending(bytes);
      passage.busy = std::max(passage.busy, passes_ * from.busy);
      passage.link = std::max(passage.link, passes_ * (network_.shares_uplinks() ? through : gap));
      passage.latency = std::max(passage.latency, passes_ * heads[child].arrival);
    }
    return passage;
  }

  const Network& network_;
  const Hierarchy& hierarchy_;
  const Outline& call_;
  int sites_;
  int passes_;  // an allreduce goes up its trees and down again
};

}  // namespace

TunedShape tune_wide_area(const Network& network, const Hierarchy& hierarchy, const Outline& call) {
  return Tuner(network, hierarchy, call).best();
}

}  // namespace cartwright::detail
