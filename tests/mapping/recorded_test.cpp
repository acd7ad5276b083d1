#include <cartwright/error.hpp>
#include <cartwright/mapping/traffic_record.hpp>

#include <gmock/gmock.h>

#include <algorithm>
#include <numeric>
#include <random>

namespace cartwright {
namespace {

using ::testing::UnorderedElementsAreArray;

/// The stencil's edges, each up to a fifth off its axis's weight, and a little to and from rank 0.
std::vector<GraphEdge> noisy_halo(const CartesianNaming& naming, const Stencil& stencil,
                                  std::mt19937& random) {
  std::vector<GraphEdge> edges;
  for (const Offset& offset : stencil.neighbors()) {
    const std::int64_t weight = std::int64_t{1'000'000} * int(1 + random() % 8);
    for (int from = 0; from < naming.size(); ++from) {
      const int to = naming.offset_rank(from, offset);
      if (to != no_rank) edges.push_back({from, to, weight + weight / 500 * int(random() % 100)});
    }
  }
  for (int rank = 1; rank < naming.size(); ++rank)
    edges.insert(edges.end(), {{0, rank, 4000}, {rank, 0, 20000}});
  return edges;
}

std::vector<GraphEdge> random_graph(int ranks, int edges_each, std::mt19937& random) {
  std::vector<GraphEdge> edges;
  edges.reserve(std::size_t{1} * ranks * edges_each);
  for (int i = 0; i < ranks * edges_each; ++i)
    edges.push_back({i % ranks, int(random() % ranks), 1 + int(random() % 100'000)});
  return edges;
}

std::int64_t bytes_cut(const std::vector<GraphEdge>& edges, const std::vector<int>& node_of) {
  std::int64_t bytes = 0;
  for (const auto& [from, to, weight] : edges) bytes += node_of[from] != node_of[to] ? weight : 0;
  return bytes;
}

TEST(FindGrid, RecognizesRandomGridsUnderNoise) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 150; ++trial) {
    std::vector<int> dims(1 + random() % 4);
    std::vector<bool> periodic;
    for (int& extent : dims) {
      extent = 5 + int(random() % (dims.size() > 3 ? 2 : 8));
      periodic.push_back(random() % 2 == 0);
    }
    const CartesianNaming naming(dims, periodic);
    const int axes = naming.dimension();
    const Stencil stencil =
        trial % 3 == 0 && axes < 4 ? moore(axes) : von_neumann(axes, axes == 2 ? trial % 2 + 1 : 1);
    const auto found = find_grid(noisy_halo(naming, stencil, random), naming.size());
    ASSERT_TRUE(found) << trial << " " << ::testing::PrintToString(dims)
                       << ::testing::PrintToString(periodic);
    ASSERT_EQ(found->naming().dims(), dims) << trial;
    ASSERT_EQ(found->naming().periods(), periodic) << trial;
    ASSERT_THAT(found->offsets(), UnorderedElementsAreArray(stencil.neighbors())) << trial;
  }
}

TEST(FindGrid, RecognizesThinGrids) {
  std::mt19937 random(2);
  for (const std::vector<int>& dims :
       {std::vector{2, 2, 2}, {4, 2}, {3, 4, 2}, {2, 48}, {6, 4, 4}}) {
    const CartesianNaming naming(dims, std::vector<bool>(dims.size(), true));
    const auto found =
        find_grid(noisy_halo(naming, von_neumann(naming.dimension()), random), naming.size());
    ASSERT_TRUE(found);
    EXPECT_EQ(found->naming().dims(), dims);
  }
}

TEST(FindGrid, RecognizesWideStencilsOnSmallPeriodicGrids) {
  std::mt19937 random(7);
  const Stencil cross =
      Stencil::parse_offsets("1,0;2,0;3,0;-1,0;-2,0;-3,0;0,1;0,2;0,3;0,-1;0,-2;0,-3");
  for (const std::vector<int>& dims : {std::vector{12, 8}, {9, 8}, {8, 8}, {6, 6}}) {
    const CartesianNaming naming(dims, {true, true});
    const auto found = find_grid(noisy_halo(naming, cross, random), naming.size());
    ASSERT_TRUE(found);
    EXPECT_EQ(found->naming().dims(), dims);
  }
}

TEST(FindGrid, FindsNoneWhereThereIsNone) {
  std::mt19937 random(3);
  EXPECT_FALSE(find_grid({}, 8));
  EXPECT_FALSE(find_grid(random_graph(96, 6, random), 96));
  for (const int ranks : {4, 6, 64}) {
    std::vector<GraphEdge> all_to_all(std::size_t{1} * ranks * ranks);
    for (int pair = 0; pair < ranks * ranks; ++pair)
      all_to_all[pair] = {pair / ranks, pair % ranks, 100};
    EXPECT_FALSE(find_grid(all_to_all, ranks));
  }
}

TEST(PlaceGraph, CutsAShuffledGridIntoItsSquares) {
  std::vector<int> name(144);
  std::iota(name.begin(), name.end(), 0);
  std::ranges::shuffle(name, std::mt19937(4));
  std::vector<GraphEdge> edges;
  ProcessGraph(CartesianNaming({12, 12}), D2Q5).for_each_edge([&](int from, int to, std::int64_t) {
    edges.push_back({name[from], name[to], 1000});
  });
  EXPECT_EQ(bytes_cut(edges, place_graph(edges, Machine::parse("9x16")).node_of), 2 * 4 * 12'000);
}

TEST(PlaceGraph, NeverSendsMoreThanTheLaunchOrder) {
  std::mt19937 random(5);
  for (int trial = 0; trial < 12; ++trial) {
    const Machine machine = Machine::parse(trial % 2 == 0 ? "2x4/2x4" : "1x7+3x3");
    std::vector<GraphEdge> edges = random_graph(16, 2, random);
    std::vector<int> launched(16);
    for (int rank = 0; rank < 16; ++rank) launched[rank] = machine.location(rank).node;
    // The launch order is good for the sum, and so hard to beat by the other objectives.
    for (GraphEdge& edge : edges) edge.weight *= launched[edge.from] == launched[edge.to] ? 4 : 1;
    const Placement placement = place_graph(edges, machine, static_cast<Objective>(trial % 3));
    EXPECT_EQ(placement.cost.j_sum, bytes_cut(edges, placement.node_of));
    EXPECT_LE(placement.cost.j_sum, bytes_cut(edges, launched));
  }
}

TEST(TrafficRecord, ReadsBackAndIsRefusedWhereverItIsCut) {
  std::mt19937 random(6);
  const std::string text = text_of(TrafficRecord{12, random_graph(12, 2, random)});
  EXPECT_EQ(text_of(parse_traffic_record(text, "run")), text);
  for (std::size_t length = 0; length + 1 < text.size(); ++length) {
    EXPECT_THAT([&] { parse_traffic_record(text.substr(0, length), "run"); },
                ::testing::ThrowsMessage<InputError>(::testing::HasSubstr("cut short")))
        << length;
  }
}

}  // namespace
}  // namespace cartwright
