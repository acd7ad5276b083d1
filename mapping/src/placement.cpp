#include <cartwright/mapping/placement.hpp>

#include <cartwright/error.hpp>
#include <cartwright/text.hpp>

#include "hierarchy.hpp"
#include "methods/bands.hpp"
#include "methods/methods.hpp"
#include "quick_placement.hpp"
#include "search/search.hpp"
#include "torus.hpp"
#include "uplinks.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <optional>

namespace cartwright {
namespace {

using detail::Contest;
using detail::Parts;
using detail::TrafficGraph;

// Effort, in visits of an edge or the like. One core makes about a billion a second.
constexpr std::int64_t annealing_work = 350'000'000;
constexpr std::int64_t scoring_work = 300'000'000;
constexpr std::int64_t work_inside_nodes = 50'000'000;
constexpr std::int64_t hops_on_a_torus = 60'000'000;  // for each candidate
constexpr std::int64_t hops_on_uplinks = 20'000'000;
constexpr std::int64_t most_band_cuts = 100;

// Beyond these sizes, "best" leaves out the methods that need the graph in memory: within the
// same effort they no longer gain anything.
constexpr std::int64_t most_edges_to_anneal = 1'000'000;
constexpr std::int64_t most_edges_for_metis = 200'000;

// Asked for by name, METIS takes a graph up to this size.
constexpr std::int64_t most_edges_in_memory = 100'000'000;

struct ListingMethod {
  std::string_view name;
  detail::PositionList (*list)(const ProcessGraph&, std::span<const int>);
};

constexpr std::array listing_methods{ListingMethod{"nodecart", detail::list_nodecart},
                                     ListingMethod{"hyperplane", detail::list_hyperplane},
                                     ListingMethod{"kdtree", detail::list_kd_tree},
                                     ListingMethod{"strips", detail::list_strips},
                                     ListingMethod{"tiles", detail::list_tiles}};

/// Gathers candidates for one graph on one machine.
class Search {
 public:
  Search(const TrafficGraph& traffic, const Machine& machine, const detail::Goal& goal)
      : traffic_(traffic),
        machine_(machine),
        sizes_(machine.node_sizes()),
        site_of_(detail::sites_of_nodes(machine)),
        contest_([this](const Parts& parts) { return cost(parts); }, goal) {}
  Search(const Search&) = delete;
  Search& operator=(const Search&) = delete;
  ~Search() = default;

  [[nodiscard]] const detail::Candidate& best() const { return contest_.best(); }

  /// With one node, or one rank on each in a flat network, every placement cuts the same edges.
  [[nodiscard]] bool is_trivial() const {
    return machine_.nodes() == 1 || (machine_.nodes() == machine_.ranks() && is_flat());
  }

  void offer(std::string_view method, Parts parts) { contest_.offer(method, std::move(parts)); }

  /// Any method but "best" and "anneal".
  void run(std::string_view method) {
    if (method == "blocked") offer("blocked", detail::parts_in_turn(sizes_));
    if (method == "metis") offer("metis", detail::partition_with_metis(adjacency(), sizes_));
    if (method == "bands") run_bands(most_band_cuts);
    for (const auto& [name, list] : listing_methods) {
      if (name != method) continue;
      Parts parts = detail::parts_from_order(list(*traffic_.stencil(), sizes_), sizes_);
      if (can_renumber()) regular_.push_back({name, cost(parts), parts});
      offer(name, std::move(parts));
    }
  }

  /// All that cut a grid by its geometry.
  void run_methods_for_grids() {
    for (const ListingMethod& listing : listing_methods) {
      if (why_not_applicable(*traffic_.stencil(), machine_, listing.name).empty())
        run(listing.name);
    }
    run("bands");
  }

  void run_bands(std::int64_t most) {
    const ProcessGraph& graph = *traffic_.stencil();
    const std::int64_t work_per_cut =
        traffic_.edge_count() + std::int64_t{8} * graph.size() * graph.naming().dimension();
    Parts components = most > 1 ? traffic_.components() : Parts{};
    if (!components.empty() && std::ranges::max(components) == 0) components.clear();
    detail::offer_bands(
        {graph, detail::first_integers(graph.size()), sizes_, components},
        static_cast<int>(std::clamp<std::int64_t>(scoring_work / work_per_cut, 1, most)),
        [&](Parts parts) { offer("bands", std::move(parts)); });
  }

  /// Improves on the candidates so far, unless the best one reaches `bound`.
  void refine(std::int64_t bound) {
    const Objective objective = contest_.objective();
    const bool by_sum_alone = objective == Objective::sum && is_flat();
    if (is_trivial() || best().cost.j_sum == 0) return;
    if (!traffic_.is_stencil() || traffic_.edge_count() <= most_edges_for_metis) run("metis");
    if (by_sum_alone && best().cost.j_sum <= bound) return;
    const std::int64_t work = site_of_.empty() ? annealing_work : annealing_work / 3;
    if (can_anneal()) detail::improve(contest_, adjacency(), sizes_, work);
    if (can_renumber()) renumber_nodes(work / 4);
    if (!site_of_.empty() && can_anneal())
      offer("anneal", detail::split_sites_first(traffic_, machine_, objective, work));
    if (machine_.uplinks() > 1 && best().cost.j_site > 0) {
      contest_.rename_best(detail::spread_over_uplinks(
          site_of_, machine_.uplinks(), traffic_.between(best().parts, machine_.nodes()),
          hops_on_uplinks));
    }
  }

  /// `inside_nodes` also suits the ranks within each node to the traffic.
  [[nodiscard]] Placement result(bool inside_nodes) const {
    return {.method = std::string(best().method),
            .rank_at = detail::assign_ranks(traffic_, machine_, best().parts,
                                            inside_nodes ? work_inside_nodes : 0),
            .node_of = best().parts,
            .cost = best().cost,
            .blocked_cost = cost(detail::parts_in_turn(sizes_))};
  }

 private:
  [[nodiscard]] bool can_anneal() const { return traffic_.edge_count() <= most_edges_to_anneal; }

  [[nodiscard]] bool is_flat() const { return site_of_.empty() && machine_.torus().empty(); }

  [[nodiscard]] bool can_renumber() const {
    return !is_flat() && machine_.has_equal_nodes() && machine_.nodes() <= most_edges_for_metis;
  }

  /// Keeps each node's share whole and finds it a place in the network. The shares that cut the
  /// least need not fit together best, so the regular ones get their turn too.
  void renumber_nodes(std::int64_t work) {
    std::vector<detail::Candidate> finalists{contest_.best_between_nodes()};
    for (detail::Candidate& candidate : regular_) {
      const auto is_alike = [&](const detail::Candidate& other) {
        return other.cost.j_sum == candidate.cost.j_sum && other.cost.j_max == candidate.cost.j_max;
      };
      if (can_anneal() && std::ranges::none_of(finalists, is_alike))
        finalists.push_back(std::move(candidate));
    }
    for (auto& [method, before, parts] : finalists) {
      if (before.j_sum == 0) continue;
      const std::vector<GraphEdge> edges = traffic_.between(parts, machine_.nodes());
      const std::vector<int> renamed =
          site_of_.empty() ? detail::lay_out_on_torus(machine_.torus(), edges, hops_on_a_torus)
                           : detail::deal_to_sites(edges, machine_, contest_.objective(), work);
      for (int& node : parts) node = renamed[node];
      offer("anneal", std::move(parts));
    }
  }

  [[nodiscard]] PlacementCost cost(const Parts& parts) const {
    PlacementCost cost = traffic_.cost(parts, sizes_.size(), site_of_);
    if (!machine_.torus().empty())
      detail::count_links(machine_.torus(), traffic_.between(parts, machine_.nodes()), cost);
    return cost;
  }

  const detail::Adjacency& adjacency() {
    if (!adjacency_) adjacency_ = traffic_.adjacency();
    return *adjacency_;
  }

  const TrafficGraph& traffic_;
  const Machine& machine_;
  std::span<const int> sizes_;
  std::vector<int> site_of_;
  Contest contest_;
  std::vector<detail::Candidate> regular_;  // of the listing methods, if nodes are to be renumbered
  std::optional<detail::Adjacency> adjacency_;
};

Parts as_launched(const Machine& machine) {
  Parts parts(machine.ranks());
  for (int rank = 0; rank < machine.ranks(); ++rank) parts[rank] = machine.location(rank).node;
  return parts;
}

std::string checked_method(std::string_view method) {
  std::string name = lowercase(trim(method));
  const auto names = placement_methods();
  if (std::ranges::find(names, name) != names.end()) return name;
  throw InputError(fmt::format("unknown mapping method '{}'; the methods are {}", method,
                               fmt::join(names, ", ")),
                   "mapping");
}

}  // namespace

std::vector<std::string> placement_methods() {
  return {"best",   "blocked", "nodecart", "hyperplane", "kdtree",
          "strips", "metis",   "tiles",    "bands",      "anneal"};
}

std::string why_not_applicable(const ProcessGraph& graph, const Machine& machine,
                               std::string_view method) {
  const std::string name = checked_method(method);
  const std::int64_t edges = TrafficGraph(graph).edge_count();
  if ((name == "nodecart" || name == "tiles") && !machine.has_equal_nodes())
    return "it needs nodes of equal size";
  const std::int64_t most_edges = name == "metis" ? most_edges_in_memory : most_edges_to_anneal;
  if ((name == "metis" || name == "anneal") && edges > most_edges)
    return fmt::format("it takes at most {} edges", most_edges);
  return {};
}

Placement place(const ProcessGraph& graph, const Machine& machine, std::string_view method,
                Objective objective) {
  const std::string name = checked_method(method);
  if (graph.size() != machine.ranks()) {
    throw InputError(
        fmt::format("the process grid {} has {} positions, but the nodes hold {} ranks; they must "
                    "be as many",
                    format_extents(graph.naming().dims()), graph.size(), machine.ranks()),
        "nodes");
  }
  if (const std::string why = why_not_applicable(graph, machine, name); !why.empty()) {
    throw InputError(
        fmt::format("the mapping method '{}' does not apply here: {}; 'best' always does", name,
                    why),
        "mapping");
  }
  const TrafficGraph traffic(graph);
  Search search(traffic, machine, detail::goal_on(machine, objective));
  if (name != "best" && name != "anneal") {
    search.run(name);
    return search.result(/*inside_nodes=*/name != "blocked");
  }
  search.run("blocked");
  if (!search.is_trivial()) {
    if (!std::ranges::is_sorted(machine.ranks_by_location()))
      search.offer("unchanged", as_launched(machine));
    search.run_methods_for_grids();
    search.refine(j_sum_lower_bound(graph, machine.node_sizes()));
  }
  Placement placement = search.result(/*inside_nodes=*/true);
  if (name == "anneal") placement.method = name;
  return placement;
}

Placement place_graph(std::span<const GraphEdge> edges, const Machine& machine,
                      Objective objective) {
  for (const auto& [from, to, weight] : edges) {
    if (std::min(from, to) >= 0 && std::max(from, to) < machine.ranks() && weight >= 0) continue;
    throw InputError(
        fmt::format("the edge from {} to {} with weight {} is out of range: the ranks are 0 to {}, "
                    "and weights 0 or more",
                    from, to, weight, machine.ranks() - 1));
  }
  const std::optional<ProcessGraph> grid = find_grid(edges, machine.ranks());
  const TrafficGraph traffic(edges, machine.ranks(), grid ? &*grid : nullptr);
  detail::Goal goal = detail::goal_on(machine, objective);
  goal.most_j_sum = traffic.cost(as_launched(machine), machine.nodes()).j_sum;
  Search search(traffic, machine, goal);
  search.offer("unchanged", as_launched(machine));
  search.run("blocked");
  if (grid && !search.is_trivial()) search.run_methods_for_grids();
  search.refine(0);
  return search.result(/*inside_nodes=*/true);
}

PlacementCost placement_cost(const ProcessGraph& graph, std::span<const int> node_of) {
  if (std::ssize(node_of) != graph.size() || std::ranges::min(node_of) < 0) {
    throw InputError(fmt::format("a placement needs a node of 0 or more for each of {} positions",
                                 graph.size()));
  }
  return TrafficGraph(graph).cost(node_of, std::ranges::max(node_of) + std::size_t{1});
}

PlacementCost detail::quick_cost(const ProcessGraph& graph, const Machine& machine,
                                 Objective objective) {
  const TrafficGraph traffic(graph);
  Search search(traffic, machine, detail::goal_on(machine, objective));
  search.run(machine.has_equal_nodes() && !search.is_trivial() ? "tiles" : "blocked");
  if (!search.is_trivial()) search.run_bands(1);
  return search.best().cost;
}

}  // namespace cartwright
