#include <cartwright/mapping/gpus.hpp>
#include <cartwright/mapping/hardware.hpp>
#include <cartwright/mapping/machine.hpp>

#include "support/errors.hpp"

namespace cartwright::testing {
namespace {

constexpr int anywhere = Location::anywhere;

TEST(Machine, ParsesEvenAndUnevenNodesAndSites) {
  EXPECT_EQ(Machine::parse("50x48").node_sizes(), std::vector(50, 48));
  const Machine machine = Machine::parse(" 2X3 + 1x2 / 1x4 ");
  EXPECT_THAT(machine.node_sizes(), ElementsAre(3, 3, 2, 4));
  EXPECT_EQ(machine.ranks(), 12);
  EXPECT_EQ(machine.sites(), 2);
  EXPECT_EQ(machine.location(7), (Location{.site = 0, .node = 2}));
  EXPECT_EQ(machine.location(8), (Location{.site = 1, .node = 3}));
}

TEST(Machine, RefusesBadLayoutsWithAnExample) {
  for (const char* spec : {"", "4", "4x", "x4", "0x4", "4x-1", "2x2x2", "2x2+", "2x2/", "2.5x2"}) {
    EXPECT_THAT([&] { Machine::parse(spec); }, is_refused("node layout", "50x48")) << spec;
  }
  for (const char* spec : {"65536x65536", "4294967297x1", "4096x4096+1x1"}) {
    EXPECT_THAT([&] { Machine::parse(spec); }, is_refused("limit of 16777216")) << spec;
  }
  EXPECT_THAT([] { Machine(std::vector<Location>{}); }, is_refused("not 0"));
}

TEST(Machine, RenumbersLabelsAndSortsRanksByHardware) {
  const Machine machine({{.site = 9, .node = 5},
                         {.site = -2, .node = 70, .package = 1},
                         {.site = -2, .node = 5},
                         {.site = -2, .node = 70, .package = 0},
                         {.site = 9, .node = 5}});
  EXPECT_THAT(machine.node_sizes(), ElementsAre(1, 2, 2));
  EXPECT_EQ(machine.sites(), 2);
  EXPECT_TRUE(std::ranges::equal(machine.ranks_by_location(), std::vector{2, 3, 1, 0, 4}));
  EXPECT_EQ(machine.location(1), (Location{.site = 0, .node = 1, .package = 1}));
  EXPECT_EQ(machine.location(4), (Location{.site = 1, .node = 2}));
}

const char* const two_sockets = "package:2 numa:2 l3:2(size=8388608) l2:3(size=524288) core:1 pu:2";

TEST(Hardware, CountsThePartsOfASyntheticNode) {
  const Hardware node = Hardware::synthetic(two_sockets);
  EXPECT_EQ(node.packages(), 2);
  EXPECT_EQ(node.numa_domains(), 4);
  EXPECT_EQ(node.last_level_caches(), 8);
  EXPECT_EQ(node.cores(), 24);
  EXPECT_EQ(node.cache_bytes(3), 8388608);
  EXPECT_EQ(node.cache_bytes(2), 524288);
  EXPECT_EQ(node.cache_bytes(1), 0);
  EXPECT_EQ(node.cache_bytes(4), 0);
  EXPECT_THAT([] { Hardware::synthetic("sockets galore"); }, is_refused("'sockets galore'"));
}

TEST(Hardware, LocatesProcessorsAsCloselyAsTheyAreBound) {
  const Hardware node = Hardware::synthetic(two_sockets);
  const auto locate = [&](const std::vector<int>& processors) { return node.locate(processors); };
  for (int pu = 0; pu < 48; ++pu) {
    EXPECT_EQ(locate({pu}), (Location{0, 0, pu / 24, pu / 12, pu / 6, pu / 2}));
  }
  EXPECT_EQ(locate({30, 31}), (Location{0, 0, 1, 2, 5, 15}));
  EXPECT_EQ(locate({30, 32}), (Location{0, 0, 1, 2, 5, anywhere}));
  EXPECT_EQ(locate({24, 47}), (Location{.package = 1}));
  EXPECT_EQ(locate({0, 47}), Location{});
  EXPECT_EQ(locate({48}), Location{});
  EXPECT_EQ(locate({}), Location{});
}

TEST(Gpus, EachRankGetsTheNearestThatIsFree) {
  const Hardware node = Hardware::from_xml(CARTWRIGHT_GPU_NODE);
  const std::vector gpus{node.locate_device("0000:C1:00.0"), node.locate_device("0000:3b:00.0")};
  EXPECT_EQ(gpus[0].package, 1);
  EXPECT_EQ(gpus[1].package, 0);
  EXPECT_EQ(node.locate_device("0000:77:00.0"), Location{});
  const auto ranks_on = [&](const std::vector<int>& processors) {
    std::vector<Location> ranks;
    ranks.reserve(processors.size());
    for (const int processor : processors) ranks.push_back(node.locate(std::span(&processor, 1)));
    return assign_gpus(ranks, gpus);
  };
  EXPECT_THAT(ranks_on({0}), ElementsAre(1));
  EXPECT_THAT(ranks_on({0, 2}), ElementsAre(1, 0));
  EXPECT_THAT(ranks_on({0, 1}), ElementsAre(1, 0)) << "a far one is better than a shared one";
  EXPECT_THAT(ranks_on({0, 1, 2, 3}), ElementsAre(1, 1, 0, 0));
  EXPECT_THAT(ranks_on({99, 3}), ElementsAre(1, 0)) << "an unbound rank takes what is left";
}

TEST(Hardware, FindsEachProcessorOfThisProcessOnACore) {
  const Hardware& node = Hardware::here();
  ASSERT_FALSE(node.binding().empty());
  for (const int processor : node.binding()) {
    const int core = node.locate(std::span(&processor, 1)).core;
    EXPECT_TRUE(core >= 0 && core < node.cores()) << processor;
  }
}

}  // namespace
}  // namespace cartwright::testing
