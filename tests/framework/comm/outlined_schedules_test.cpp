// The schedules of collectives over all ranks, without MPI.

#include "framework/comm/model/interpreter.hpp"
#include "framework/comm/model/made_up_network.hpp"
#include "network/chooser.hpp"
#include "network/link_models.hpp"
#include "schedules/signature.hpp"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <bit>

namespace cartwright::detail {
namespace {

using enum Collective;
using enum Algorithm;
using testing::fault_in;
using testing::Random;

constexpr std::array collectives{bcast,          reduce,  allreduce, scan,      exscan,
                                 reduce_scatter, scatter, gather,    allgather, alltoall};

Outline outline(Collective collective, int ranks, std::size_t elements, int root = 0,
                bool ordered = false) {
  const Signature& signature = signature_of(collective);
  const bool reduces = signature.received == Blocks::reduced;
  const std::size_t element = reduces ? 4 : 1;
  return {collective,           ranks, elements * element, signature.has_root() ? root : 0, element,
          reduces && ordered,
          /*has_identity=*/true};
}

std::vector<Algorithm> algorithms_of(Collective collective) {
  std::vector<Algorithm> all = outlined_algorithms(collective);
  all.push_back(direct);
  return all;
}

Chooser chooser_for(const std::string& spec) { return {{Machine::parse(spec), {}}, true}; }

CartesianNaming random_mesh(Random& random, int ranks) {
  std::vector<int> dims;
  for (int factor = 2; ranks > 1; ++factor) {
    for (; ranks % factor == 0; ranks /= factor)
      dims.empty() || random.coin() ? dims.push_back(factor) : void(dims.back() *= factor);
  }
  dims.push_back(1);
  random.shuffle(dims);
  return CartesianNaming(dims, random.coins(static_cast<int>(dims.size())),
                         random.one_of({Order::row_major, Order::column_major}));
}

void expect_right(Chooser& chooser, Algorithm algorithm, const Outline& call,
                  const CartesianNaming& naming) {
  EXPECT_EQ(fault_in(call, chooser.schedules(algorithm, call, &naming)), "") << fmt::format(
      "{} by {} on {} ranks: {} bytes, root {}, ordered {}", signature_of(call.collective).name,
      name_of(algorithm), call.ranks, call.bytes, call.root, call.ordered);
}

TEST(OutlinedSchedules, DeliverAllDataOnAnyMachineFromAnyRoot) {
  Random random(1);
  for (int ranks = 1; ranks <= 36; ++ranks) {
    for (int root = 0; root < ranks; root += ranks <= 16 ? 1 : random.between(1, ranks)) {
      const NetworkProfile profile = testing::random_profile(random, ranks);
      Chooser chooser({Machine(profile.locations), profile}, true);
      const CartesianNaming naming = random_mesh(random, ranks);
      for (const Collective collective : collectives) {
        for (const Algorithm algorithm : algorithms_of(collective)) {
          const int elements = random.one_of({0, 1, 37, algorithm == wide_area ? 9001 : 5});
          expect_right(chooser, algorithm,
                       outline(collective, ranks, elements, root, random.coin()), naming);
        }
      }
    }
  }
}

TEST(OutlinedSchedules, TheInterpreterFindsFaults) {
  Chooser chooser = chooser_for("1x4");
  const Outline call = outline(allreduce, 4, 1, 0, /*ordered=*/true);
  const auto fault_after = [&](const std::function<void(Schedule&)>& spoil) {
    return fault_in(call, [&](int rank) {
      Schedule schedule = chooser.schedules(hypercube, call, nullptr)(rank);
      if (rank == 0) spoil(schedule);
      return schedule;
    });
  };
  EXPECT_EQ(fault_after([](Schedule& s) { s.rounds[1].sends[0].peer = 3; }),
            "rank 0 waits for ever");
  EXPECT_EQ(fault_after([](Schedule& s) {
              std::vector<LocalStep>& steps = s.rounds[2].then;
              steps = {{LocalStep::Kind::combine, steps[0].from, steps[0].to}};
            }),
            "rank 0 has wrong data");
}

/// Leaves out calls with more than about so many messages and blocks in all.
void expect_right_on(const std::string& spec, const std::vector<int>& dims, double most_items) {
  Chooser chooser = chooser_for(spec);
  const CartesianNaming naming(dims, std::vector(dims.size(), true));
  const int ranks = naming.size();
  for (const Collective collective : collectives) {
    const Signature& signature = signature_of(collective);
    for (const Algorithm algorithm : algorithms_of(collective)) {
      const bool has_many_messages =
          collective == alltoall || collective == reduce_scatter ||
          (signature.flow == Flow::to_later_ranks && (algorithm == direct || algorithm == split)) ||
          (signature.flow == Flow::everywhere && (algorithm == direct || algorithm == ring)) ||
          ((collective == scatter || collective == gather) && algorithm == ring);
      if (has_many_messages && 1.0 * ranks * ranks > most_items) continue;
      const bool keeps_order = signature.has_root() || algorithm != split;
      expect_right(chooser, algorithm,
                   outline(collective, ranks, 1, ranks / 3, keeps_order && algorithm == hypercube),
                   naming);
    }
  }
}

TEST(OutlinedSchedules, DeliverAllDataOnThousandsOfRanks) {
  expect_right_on("5x16/11x10+1x3/4x8", {15, 15}, 1e5);
  expect_right_on("10x48/3x40/40x10", {10, 4, 25}, 1e5);
  expect_right_on("16x64/16x64/16x64/16x64", {64, 64}, 1e5);
}

/// A time of `startups` t_s + `blocks` m t_w.
struct Formula {
  Collective collective;
  Algorithm algorithm;
  double startups;
  double blocks;
};

/// Grama et al. (2003) and Kumar et al. (1994), with Thakur et al. (2005) for `split`.
std::vector<Formula> textbook(int ranks, int side) {
  const double p = ranks;
  const double q = side;
  const double d = std::countr_zero(static_cast<unsigned>(ranks));
  std::vector<Formula> all{{allreduce, ring, 2 * (p - 1), 2 * (p - 1) / p},
                           {allreduce, mesh, 4 * (q - 1), 2 * (p - 1) / p},
                           {allreduce, hypercube, d, d},
                           {scan, ring, p - 1, p - 1},
                           {scan, mesh, 2 * (q - 1), 2 * (q - 1)},
                           {scan, hypercube, d, d},
                           {scan, split, 2 * (p - 1), 2 * (p - 1) / p},
                           {alltoall, ring, p - 1, p * (p - 1) / 2},
                           {alltoall, mesh, 2 * (q - 1), p * (q - 1)},
                           {alltoall, hypercube, d, p * d / 2},
                           {alltoall, pairwise, p - 1, p - 1}};
  for (const Collective each : {bcast, reduce})
    all.insert(all.end(),
               {{each, ring, p / 2, p / 2}, {each, mesh, q, q}, {each, hypercube, d, d}});
  for (const Collective each : {bcast, reduce, allreduce})
    all.push_back({each, split, 2 * d, 2 * (p - 1) / p});
  for (const Collective each : {scatter, gather, allgather, reduce_scatter}) {
    all.insert(all.end(), {{each, ring, p - 1, p - 1},
                           {each, mesh, 2 * (q - 1), p - 1},
                           {each, hypercube, d, p - 1}});
  }
  return all;
}

// Each runs on the network that it is made for, where no two messages share a link.
void expect_textbook_times(int side, std::size_t most_items) {
  using enum LinearModel::Routing;
  const int ranks = side * side;
  Chooser chooser = chooser_for(fmt::format("{}x1", ranks));
  for (const auto& [collective, algorithm, startups, blocks] : textbook(ranks, side)) {
    SCOPED_TRACE(
        fmt::format("{} by {} on {}", signature_of(collective).name, name_of(algorithm), ranks));
    const std::vector<int> dims = algorithm == ring ? std::vector{ranks}
                                  : algorithm == mesh
                                      ? std::vector{side, side}
                                      : std::vector(std::countr_zero(1U * ranks), 2);
    const CartesianNaming torus(dims, std::vector(dims.size(), true));
    const Outline call = outline(collective, ranks, ranks, ranks / 3);
    const auto traffic = Traffic::of(ranks, chooser.schedules(algorithm, call, &torus), most_items);
    EXPECT_TRUE(traffic || startups > 100 || collective == alltoall);
    if (!traffic) continue;
    const bool goes_far = algorithm == pairwise || (algorithm == split && collective == scan);
    for (const auto routing : {oblivious, goes_far ? cut_through : store_and_forward}) {
      EXPECT_EQ(seconds_on(*traffic, {routing, 1, 0}, torus), startups);
      EXPECT_EQ(seconds_on(*traffic, {routing, 0, 1}, torus),
                blocks * static_cast<double>(call.bytes));
    }
  }
}

TEST(OutlinedSchedules, TakeTheTimesOfTheTextbook) {
  for (const int side : {2, 4, 8, 16, 64}) expect_textbook_times(side, 1'000'000);
}

// The model holds all ranks' messages at once, so those between all pairs need gigabytes.
TEST(SlowSchedules, EvenThoseWithMessagesBetweenAllPairsAreRightOn1024Ranks) {
  expect_right_on("16x16/16x16/16x16/16x16", {32, 32}, 1e9);
  expect_textbook_times(32, 200'000'000);
}

TEST(OutlinedSchedules, TakeLogarithmicRoundsOnAnyRankCount) {
  for (const int ranks : {3, 5, 12, 100, 257}) {
    Chooser chooser = chooser_for(fmt::format("{}x1", ranks));
    const int rounds = static_cast<int>(std::bit_width(1U * ranks));
    const auto time = [&](Collective collective, Algorithm algorithm, double startup) {
      const Outline call = outline(collective, ranks, ranks, 1);
      const auto traffic = Traffic::of(ranks, chooser.schedules(algorithm, call, nullptr), -1);
      return seconds_on(*traffic, {LinearModel::Routing::oblivious, startup, 1 - startup},
                        CartesianNaming({ranks}));
    };
    for (const Collective each : {bcast, reduce, scatter, gather, allgather, alltoall})
      EXPECT_EQ(time(each, hypercube, 1), rounds) << ranks;
    EXPECT_LE(time(scan, hypercube, 1), rounds);
    EXPECT_LE(time(allreduce, hypercube, 1), rounds + 1);
    EXPECT_EQ(time(allreduce, split, 1), 2 * rounds);
    EXPECT_EQ(time(allreduce, split, 0), 2 * 4 * (ranks - 1));
  }
}

}  // namespace
}  // namespace cartwright::detail
