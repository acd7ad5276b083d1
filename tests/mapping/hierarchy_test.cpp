#include <cartwright/mapping/hardware.hpp>
#include <cartwright/mapping/placement.hpp>

#include "support/errors.hpp"
#include "support/random.hpp"

#include <fmt/format.h>
#include <hwloc.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <map>
#include <numeric>

namespace cartwright::testing {
namespace {

/// The edges between different parts of one level of the machine.
int cut_at(int Location::* level, const ProcessGraph& graph, const Machine& machine,
           const Placement& placement) {
  int cut = 0;
  graph.for_each_edge([&](int from, int to, std::int64_t /*weight*/) {
    const Location& a = machine.location(placement.rank_at[from]);
    const Location& b = machine.location(placement.rank_at[to]);
    const bool other_node = level != &Location::site && a.node != b.node;
    cut += other_node || a.*level != b.*level ? 1 : 0;
  });
  return cut;
}

TEST(Hierarchy, EveryLevelGetsSquares) {
  const ProcessGraph graph(CartesianNaming({32, 32}), D2Q5);
  const Machine machine = Hardware::synthetic("package:4 numa:1 l3:4 core:4 pu:2")
                              .bind_to_cores(Machine::parse("4x64/4x64/4x64/4x64"));
  const Placement placement = place(graph, machine);
  const auto squares = [](int side) { return 2 * 2 * 32 * (32 / side - 1); };
  EXPECT_EQ(cut_at(&Location::site, graph, machine, placement), squares(16));
  EXPECT_EQ(placement.cost.j_site, squares(16));
  EXPECT_EQ(cut_at(&Location::node, graph, machine, placement), squares(8));
  EXPECT_EQ(cut_at(&Location::package, graph, machine, placement), squares(4));
  EXPECT_EQ(cut_at(&Location::cache, graph, machine, placement), squares(2));
}

/// The edges from each node to each other.
std::map<std::pair<int, int>, int> between_nodes(const ProcessGraph& graph,
                                                 const Placement& placed) {
  std::map<std::pair<int, int>, int> edges;
  graph.for_each_edge([&](int from, int to, std::int64_t /*weight*/) {
    if (placed.node_of[from] != placed.node_of[to])
      ++edges[{placed.node_of[from], placed.node_of[to]}];
  });
  return edges;
}

TEST(Hierarchy, NeighborsGetNeighboringNodesOfATorus) {
  const ProcessGraph graph(CartesianNaming({8, 12, 16}, {true, true, true}), D3Q7);
  const std::vector extents{4, 2, 3};
  const Placement placement = place(graph, Machine::parse("24x64").on_torus(extents));
  const CartesianNaming torus(extents, {true, true, true}, Order::column_major);
  EXPECT_EQ(placement.cost.j_detour, 0);
  for (const auto& [nodes, edges] : between_nodes(graph, placement)) {
    const Offset way = torus.offset_coords(nodes.first, nodes.second);
    EXPECT_EQ(std::abs(way[0]) + std::abs(way[1]) + std::abs(way[2]), 1);
  }
}

TEST(Hierarchy, ATorusCountsEachLinkOnTheWay) {
  // On a ring of 7, three steps up take three links, and five take two the other way round.
  const ProcessGraph graph(CartesianNaming({7}, {true}), Stencil{{3}, {5}});
  const PlacementCost cost = place(graph, Machine::parse("7x1").on_torus({7}), "blocked").cost;
  EXPECT_EQ(cost.j_link, 3);
  EXPECT_EQ(cost.j_detour, 7 * (2 + 1));
}

TEST(Hierarchy, ASwitchsUplinksCarryTheSame) {
  const ProcessGraph graph(CartesianNaming({16, 16}, {true, true}), D2Q5);
  const Placement placement = place(graph, Machine::parse("8x16/8x16").with_uplinks(4));
  std::array<int, 8> uplinks{};
  for (const auto& [nodes, edges] : between_nodes(graph, placement)) {
    if (nodes.first / 8 != nodes.second / 8)
      uplinks[nodes.first / 8 * 4 + nodes.second % 4] += edges;
  }
  EXPECT_THAT(uplinks, ::testing::Each(8));
}

TEST(Hierarchy, UnevenSitesAreSplitByOneShortCut) {
  const ProcessGraph graph(CartesianNaming({6, 20}), D2Q5);
  EXPECT_EQ(place(graph, Machine::parse("2x9+3x8/6x13")).cost.j_site, 2 * 6);
}

TEST(Hierarchy, RanksDealtRoundRobinToNodesAndPackagesAreGathered) {
  std::vector<Location> locations(64);
  for (int rank = 0; rank < 64; ++rank)
    locations[rank] = {.node = rank % 2, .package = rank / 2 % 2};
  const Machine machine(locations);
  const ProcessGraph graph(CartesianNaming({8, 8}), D2Q5);
  EXPECT_EQ(cut_at(&Location::package, graph, machine, place(graph, machine)), 2 * 2 * 8);
}

TEST(Hierarchy, ANodeCanComeFromAnXmlFile) {
  const std::string path = fmt::format("{}cartwright node {}.xml", ::testing::TempDir(), getpid());
  hwloc_topology_t topology = nullptr;
  hwloc_topology_init(&topology);
  hwloc_topology_set_synthetic(topology, "package:3 numa:2 core:4 pu:2");
  hwloc_topology_load(topology);
  hwloc_topology_export_xml(topology, path.c_str(), 0);
  hwloc_topology_destroy(topology);
  const Location last = Hardware::from_xml(path).bind_to_cores(Machine::parse("2x24")).location(47);
  std::filesystem::remove(path);
  EXPECT_EQ(last, (Location{.node = 1, .package = 2, .numa_domain = 5, .core = 23}));
}

TEST(Hierarchy, ANodeNeedsACoreForEachRank) {
  EXPECT_THAT(
      [] { return Hardware::synthetic("core:4 pu:2").bind_to_cores(Machine::parse("2x5")); },
      is_refused("5 ranks", "4 cores"));
}

TEST(AnyGraph, FindsCliquesHiddenAmongTheRanks) {
  Random random(3);
  const Machine machine = Machine::parse("3x7+2x12+1x1");
  std::vector<int> label(machine.ranks());
  std::iota(label.begin(), label.end(), 0);
  for (int i = 1; i < machine.ranks(); ++i) std::swap(label[i], label[random.between(0, i)]);
  std::vector<GraphEdge> edges;
  for (int a = 0; a < machine.ranks(); ++a) {
    edges.push_back({label[a], label[(a + 1) % machine.ranks()], 1});
    for (int b = 0; b < machine.ranks(); ++b) {
      if (machine.location(a).node == machine.location(b).node)
        edges.push_back({label[a], label[b], 1'000'000});
    }
  }
  EXPECT_EQ(place_graph(edges, machine).cost.j_sum, machine.nodes());
}

TEST(Metis, LeavesTheProgramsRandomNumbersAndSignalHandlersAlone) {
  const auto observe = [](bool with_metis) {
    std::srand(11);
    if (with_metis)
      place(ProcessGraph(CartesianNaming({9, 8}), D2Q5), Machine::parse("6x12"), "metis");
    struct sigaction handler{};
    sigaction(SIGTERM, nullptr, &handler);
    return std::pair(std::rand(), handler.sa_flags & SA_RESETHAND);
  };
  std::signal(SIGTERM, SIG_DFL);
  const auto undisturbed = observe(false);
  EXPECT_EQ(observe(true), undisturbed);
}

TEST(AnyGraph, StaysWhereItIsWithNothingToGain) {
  const Machine machine({{.node = 0}, {.node = 1}, {.node = 0}, {.node = 1}});
  const Placement placement = place_graph(std::vector<GraphEdge>{{0, 2}, {1, 3}}, machine);
  EXPECT_EQ(placement.method, "unchanged");
  EXPECT_EQ(placement.rank_at, (std::vector{0, 1, 2, 3}));
  EXPECT_EQ(place_graph({}, machine).rank_at, placement.rank_at);
  EXPECT_THAT([&] { place_graph(std::vector<GraphEdge>{{0, 4}}, machine); }, is_refused("0 to 3"));
}

}  // namespace
}  // namespace cartwright::testing
