// Prices, and the choices that follow from them.

#include "framework/comm/model/made_up_network.hpp"
#include "network/chooser.hpp"
#include "network/cost.hpp"
#include "network/link_models.hpp"

#include <gmock/gmock.h>

namespace cartwright::detail {
namespace {

using enum Collective;
using enum LinearModel::Routing;
using ::testing::HasSubstr;
using testing::straight_line;

constexpr std::size_t mebibyte = 1 << 20;

/// All messages leave at once.
Traffic traffic_of(int ranks, const std::vector<Trip>& trips) {
  const auto schedule = [&](int rank) {
    Round round;
    for (const auto& [from, to, bytes] : trips) {
      const Slice slice{input_buffer, 0, static_cast<std::size_t>(bytes)};
      if (rank == from) round.sends.push_back({to, {slice}});
      if (rank == to) round.receives.push_back({from, {slice}});
    }
    return Schedule{.rounds = {round}};
  };
  return *Traffic::of(ranks, schedule, -1);
}

Traffic wide_area_traffic(Chooser& chooser, const Outline& call) {
  return *Traffic::of(call.ranks, chooser.schedules(Algorithm::wide_area, call, nullptr), -1);
}

NetworkProfile slow_sites() {
  return {.measured = {straight_line(1e-6, 1e-6, 1e-10), straight_line(1e-5, 1e-5, 1e-8),
                       straight_line(1e-3, 1e-5, 2e-7)}};
}

TEST(LinearModels, CountHopsAndSharedLinks) {
  const CartesianNaming ring({8}, {true});
  const Traffic far = traffic_of(8, {{1, 6, 10}});
  EXPECT_EQ(seconds_on(far, {oblivious, 5, 2}, ring), 25);
  EXPECT_EQ(seconds_on(far, {cut_through, 5, 2}, ring), 25);
  EXPECT_EQ(seconds_on(far, {store_and_forward, 5, 2}, ring), 3 * 25);
  EXPECT_EQ(seconds_on(far, {store_and_forward, 5, 2}, CartesianNaming({8})), 5 * 25);
  const Traffic crossing = traffic_of(8, {{0, 2, 10}, {1, 3, 10}, {3, 1, 10}});
  EXPECT_EQ(seconds_on(crossing, {oblivious, 5, 2}, ring), 25);
  EXPECT_EQ(seconds_on(crossing, {cut_through, 5, 2}, ring), 2 * 25);
}

TEST(PLogP, AMessageArrivesAfterTheLatencyAndTheGapsBeforeIt) {
  NetworkProfile profile = slow_sites();
  const auto seconds = [&](const std::vector<Trip>& trips) {
    return seconds_on(traffic_of(6, trips), {Machine::parse("2x2/1x1/1x1"), profile});
  };
  const double wide = 1e-5 + 0.2;
  EXPECT_NEAR(seconds({{0, 1, 1e6}}), 2e-6 + 1e-4, 1e-15);
  EXPECT_DOUBLE_EQ(seconds({{0, 2, 1e6}, {0, 3, 1e6}}), 1e-5 + 2 * (1e-5 + 1e-2));
  EXPECT_DOUBLE_EQ(seconds({{0, 2, 1e6}, {1, 3, 1e6}}), 1e-5 + 2e-2);  // the node has one port
  EXPECT_DOUBLE_EQ(seconds({{0, 4, 1e6}, {4, 0, 1e6}}), 1e-3 + wide);
  EXPECT_DOUBLE_EQ(seconds({{0, 4, 1e6}, {2, 5, 1e6}}), 1e-3 + 2 * wide);
  profile.shared_uplinks = false;
  EXPECT_DOUBLE_EQ(seconds({{0, 4, 1e6}, {2, 5, 1e6}}), 1e-3 + wide);
  profile.links = {{2, 0, 0.5, 1e6}};
  EXPECT_DOUBLE_EQ(seconds({{0, 5, 1e6}}), 0.5 + 1e-5 + 1);
}

TEST(PLogP, InterpolatesButTrustsNoBurst) {
  const PLogP level{0, {{0, 1, 2, 3}, {100, 3, 6, 3}, {200, 3, 6, 503}, {400, 8, 8, 903}}};
  EXPECT_EQ(level.at(50).send_overhead, 2);
  EXPECT_EQ(level.at(50).receive_overhead, 4);
  EXPECT_EQ(level.at(100).gap, 3 + 2 * 100);
  EXPECT_EQ(level.at(300).gap, 703);
  EXPECT_EQ(level.at(800).gap, 1703);
}

TEST(Traffic, RefusesSchedulesThatCannotRun) {
  const auto waits_first = [](int rank) {
    return Schedule{.rounds = {{.receives = {{1 - rank, {}}}}, {.sends = {{1 - rank, {}}}}}};
  };
  EXPECT_THROW(seconds_on(*Traffic::of(2, waits_first, -1), {Machine::parse("1x2"), {}}),
               std::logic_error);
  const auto only_sends = [](int rank) {
    return Schedule{.rounds = {{.sends = {{1 - rank, {}}}}}};
  };
  EXPECT_THROW(Traffic::of(2, only_sends, -1), std::logic_error);
}

TEST(WideArea, CrossesBetweenSitesWithTheFewestBytesWhereverTheRanksLie) {
  std::vector<Location> locations(14);
  for (int rank = 0; rank < 14; ++rank)
    locations[rank] = {rank * rank % 7 % 3 + rank / 13 * 2, rank % 2};
  const Machine machine(locations);
  const int sites = machine.sites();
  const auto at_root = std::ranges::count(locations, locations[5].site, &Location::site);
  Chooser chooser({machine, slow_sites()}, true);
  for (const auto& [collective, blocks] :
       std::vector<std::pair<Collective, double>>{{bcast, sites - 1},
                                                  {reduce, sites - 1},
                                                  {allreduce, 2 * (sites - 1)},
                                                  {scatter, 14 - at_root},
                                                  {gather, 14 - at_root},
                                                  {allgather, 14 * (sites - 1)}}) {
    const bool has_root = collective != allreduce && collective != allgather;
    const Traffic traffic = wide_area_traffic(chooser, {collective, 14, 300'001, has_root ? 5 : 0});
    double bytes = 0;
    for (const Trip& trip : traffic.trips())
      bytes += locations[trip.from].site != locations[trip.to].site ? trip.bytes : 0;
    EXPECT_EQ(bytes, blocks * 300'001) << static_cast<int>(collective);
  }
}

TEST(WideArea, RunsAtTheRateOfTheSlowLinksAsItsFormulaSays) {
  const Network network(Machine::parse("4x4/3x4/4x4/2x4/4x4"), slow_sites());
  Chooser chooser(network, true);
  const Outline call{bcast, 68, 4 * mebibyte, 30};
  const double seconds = seconds_on(wide_area_traffic(chooser, call), network);
  EXPECT_LT(seconds, 1.05 * 4 * mebibyte * 2e-7);
  EXPECT_NEAR(tune_wide_area(network, {network.machine(), false}, call).seconds, seconds,
              0.02 * seconds);
}

TEST(WideArea, TakesAFlatTreeForShortMessagesOrSeparateLinks) {
  NetworkProfile profile = slow_sites();
  const auto sites_served_by_root = [&](std::size_t bytes) {
    const Network network(Machine::parse("1x2/1x2/1x2/1x2/1x2"), profile);
    const auto tuned = tune_wide_area(network, {network.machine(), false}, {bcast, 10, bytes});
    return std::ranges::count(tuned.shape.site_tree, 0, &TreeEdge::parent);
  };
  EXPECT_EQ(sites_served_by_root(8), 4);
  EXPECT_EQ(sites_served_by_root(mebibyte), 1);
  profile.shared_uplinks = false;
  EXPECT_EQ(sites_served_by_root(mebibyte), 4);
}

TEST(WideArea, KeepsOffASlowLink) {
  const Machine machine = Machine::parse("1x2/1x2/1x2/1x2");
  for (int slow = 0; slow < 16; ++slow) {
    if (slow / 4 >= slow % 4) continue;
    NetworkProfile profile = slow_sites();
    profile.links = {{slow / 4, slow % 4, 1e-3, 1e5}};
    Chooser chooser({machine, profile}, true);
    for (const Collective collective : {bcast, reduce, allreduce, scatter, gather, allgather}) {
      const Traffic traffic = wide_area_traffic(chooser, {collective, 8, 100'000});
      const auto is_slow = [&](const Trip& trip) {
        return std::min(trip.from, trip.to) / 2 * 4 + std::max(trip.from, trip.to) / 2 == slow;
      };
      EXPECT_TRUE(std::ranges::none_of(traffic.trips(), is_slow))
          << slow << " " << static_cast<int>(collective);
    }
  }
}

TEST(HaloCost, ComesFromTheLinksThatTheMessagesTake) {
  const Network network(Machine::parse("2x2/1x2"), slow_sites());
  const auto cost = [&](int peer, bool shared_memory) {
    const Schedule schedule{.rounds = {{.sends = {{peer, {{input_buffer, 0, 1000}}}}}}};
    return cost_of(schedule, network, 0, shared_memory).total();
  };
  EXPECT_DOUBLE_EQ(cost(1, false), 2e-6 + 1e-7);
  EXPECT_DOUBLE_EQ(cost(1, true), 2e-6 / 8 + 1e-7);
  EXPECT_DOUBLE_EQ(cost(2, true), 2e-5 + 1e-5);
  EXPECT_DOUBLE_EQ(cost(4, true), 1e-3 + 1e-5 + 2e-4);
}

TEST(Network, APartKeepsItsOddLinks) {
  NetworkProfile profile = slow_sites();
  profile.links = {{1, 3, 7, 1e5}};
  const Network network(Machine::parse("1x1/1x1/1x1/1x1"), profile);
  EXPECT_EQ(network.part({3, 2, 1}).between_sites(2, 0, 0).latency, 7);
  EXPECT_TRUE(network.part({0, 1, 2}).is_regular());
}

TEST(Auto, LeavesToMpiWhatItKnowsNothingBetterFor) {
  const auto choice = [](const char* spec, const NetworkProfile& profile, bool is_described,
                         Collective collective = bcast, std::size_t bytes = mebibyte) {
    const Machine machine = Machine::parse(spec);
    return Chooser({machine, profile}, is_described)
        .choose({collective, machine.ranks(), bytes})
        .explanation;
  };
  EXPECT_THAT(choice("1x8", slow_sites(), true).reason, HasSubstr("one node"));
  EXPECT_THAT(choice("4x8", {}, true).reason, HasSubstr("nothing is known"));
  EXPECT_THAT(choice("4x8/4x8", {}, false).reason, HasSubstr("nothing is known"));
  EXPECT_EQ(choice("16x1", slow_sites(), true, allgather).algorithm, "mpi");
  EXPECT_EQ(choice("8x8", slow_sites(), true).algorithm, "wide-area");
  for (const Collective collective : {bcast, reduce, allreduce, scatter, gather, allgather})
    EXPECT_EQ(choice("2x2/2x2/2x2/2x2", {}, true, collective, 1 << 16).algorithm, "wide-area");
  const Explanation huge = choice("1024x128/1024x128", {}, true, allreduce, 8);
  EXPECT_EQ(huge.algorithm, "wide-area");
  EXPECT_THAT(huge.reason, HasSubstr("too many messages"));
}

}  // namespace
}  // namespace cartwright::detail
