#include <cartwright/mapping/placement.hpp>

#include <cartwright/error.hpp>
#include <cartwright/text.hpp>

#include "hierarchy.hpp"
#include "methods/bands.hpp"
#include "methods/methods.hpp"
#include "quick_placement.hpp"
#include "search/search.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <optional>

namespace cartwright {
namespace {

using detail::Contest;
using detail::Parts;
using detail::Traffic;

// Effort, in visits of an edge or the like. One core makes about a billion a second.
constexpr std::int64_t annealing_work = 350'000'000;
constexpr std::int64_t scoring_work = 300'000'000;
constexpr std::int64_t work_inside_nodes = 50'000'000;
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

bool has_equal_nodes(const Machine& machine) {
  return std::ranges::count(machine.node_sizes(), machine.node_sizes().front()) == machine.nodes();
}

/// Gathers candidates for one graph on one machine.
class Search {
 public:
  Search(const Traffic& traffic, const Machine& machine, Objective objective)
      : traffic_(traffic),
        machine_(machine),
        sizes_(machine.node_sizes()),
        site_of_(detail::sites_of_nodes(machine)),
        contest_([this](const Parts& parts) { return cost(parts); }, objective) {}
  Search(const Search&) = delete;
  Search& operator=(const Search&) = delete;
  ~Search() = default;

  [[nodiscard]] const detail::Candidate& best() const { return contest_.best(); }

  /// With one node, or one rank on each at one site, every placement cuts the same edges.
  [[nodiscard]] bool is_trivial() const {
    return machine_.nodes() == 1 || (machine_.nodes() == machine_.ranks() && site_of_.empty());
  }

  void offer(std::string_view method, Parts parts) { contest_.offer(method, std::move(parts)); }

  void offer_as_launched() {
    Parts parts(machine_.ranks());
    for (int rank = 0; rank < machine_.ranks(); ++rank) parts[rank] = machine_.location(rank).node;
    offer("unchanged", std::move(parts));
  }

  /// Any method but "best" and "anneal".
  void run(std::string_view method) {
    if (method == "blocked") offer("blocked", detail::parts_in_turn(sizes_));
    if (method == "metis") offer("metis", detail::partition_with_metis(adjacency(), sizes_));
    if (method == "bands") run_bands(most_band_cuts);
    for (const auto& [name, list] : listing_methods) {
      if (name == method)
        offer(name, detail::parts_from_order(list(*traffic_.stencil(), sizes_), sizes_));
    }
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
    const bool by_sum_alone = objective == Objective::sum && site_of_.empty();
    if (is_trivial() || best().cost.j_sum == 0) return;
    if (traffic_.stencil() == nullptr || traffic_.edge_count() <= most_edges_for_metis)
      run("metis");
    if (by_sum_alone && best().cost.j_sum <= bound) return;
    const std::int64_t work = site_of_.empty() ? annealing_work : annealing_work / 3;
    if (can_anneal()) detail::improve(contest_, adjacency(), sizes_, work);
    if (site_of_.empty()) return;
    if (has_equal_nodes(machine_) && machine_.nodes() <= most_edges_for_metis) {
      offer("anneal", detail::regroup_nodes(traffic_, machine_, contest_.best_between_nodes().parts,
                                            work / 4));
    }
    if (can_anneal())
      offer("anneal", detail::split_sites_first(traffic_, machine_, objective, work));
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

  [[nodiscard]] PlacementCost cost(const Parts& parts) const {
    return traffic_.cost(parts, sizes_.size(), site_of_);
  }

  const detail::Adjacency& adjacency() {
    if (!adjacency_) adjacency_ = traffic_.adjacency();
    return *adjacency_;
  }

  const Traffic& traffic_;
  const Machine& machine_;
  std::span<const int> sizes_;
  std::vector<int> site_of_;
  Contest contest_;
  std::optional<detail::Adjacency> adjacency_;
};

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
  const std::int64_t edges = Traffic(graph).edge_count();
  if ((name == "nodecart" || name == "tiles") && !has_equal_nodes(machine))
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
  const Traffic traffic(graph);
  Search search(traffic, machine, objective);
  if (name != "best" && name != "anneal") {
    search.run(name);
    return search.result(/*inside_nodes=*/name != "blocked");
  }
  search.run("blocked");
  if (!search.is_trivial()) {
    if (!std::ranges::is_sorted(machine.ranks_by_location())) search.offer_as_launched();
    for (const ListingMethod& listing : listing_methods) {
      if (why_not_applicable(graph, machine, listing.name).empty()) search.run(listing.name);
    }
    search.run("bands");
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
  const Traffic traffic(edges, machine.ranks());
  Search search(traffic, machine, objective);
  search.offer_as_launched();
  search.run("blocked");
  search.refine(0);
  return search.result(/*inside_nodes=*/true);
}

PlacementCost placement_cost(const ProcessGraph& graph, std::span<const int> node_of) {
  if (std::ssize(node_of) != graph.size() || std::ranges::min(node_of) < 0) {
    throw InputError(fmt::format("a placement needs a node of 0 or more for each of {} positions",
                                 graph.size()));
  }
  return Traffic(graph).cost(node_of, std::ranges::max(node_of) + std::size_t{1});
}

std::string describe(const Placement& placement, bool in_bytes) {
  const int nodes = std::ranges::max(placement.node_of) + 1;
  if (nodes == 1) return placement.method + " on 1 node, so nothing crosses the network";
  const auto amount = [&](std::int64_t weight) {
    return in_bytes ? format_bytes(static_cast<double>(weight)) : std::to_string(weight);
  };
  const auto saving = [](std::int64_t ours, std::int64_t blocked) {
    if (ours == blocked) return std::string("the same as blocked");
    if (blocked == 0) return std::string("where blocked has none");
    const double change =
        100.0 * static_cast<double>(ours - blocked) / static_cast<double>(blocked);
    return fmt::format("{:.0f}% {} than blocked", std::abs(change), change < 0 ? "less" : "more");
  };
  std::string text = fmt::format("{} on {} nodes: {}{} between nodes, {}", placement.method, nodes,
                                 amount(placement.cost.j_sum), in_bytes ? " an exchange" : " edges",
                                 saving(placement.cost.j_sum, placement.blocked_cost.j_sum));
  if (placement.cost.j_site + placement.blocked_cost.j_site > 0) {
    text += fmt::format("; {} between sites, {}", amount(placement.cost.j_site),
                        saving(placement.cost.j_site, placement.blocked_cost.j_site));
  }
  return text;
}

PlacementCost detail::quick_cost(const ProcessGraph& graph, const Machine& machine,
                                 Objective objective) {
  const Traffic traffic(graph);
  Search search(traffic, machine, objective);
  search.run(has_equal_nodes(machine) && !search.is_trivial() ? "tiles" : "blocked");
  if (!search.is_trivial()) search.run_bands(1);
  return search.best().cost;
}

}  // namespace cartwright
