// The algorithms for collectives over all ranks, against the MPI library's own calls.

#include <cartwright/comm/prediction.hpp>
#include <cartwright/files.hpp>

#include "framework/comm/model/made_up_network.hpp"
#include "framework/comm/model/trial.hpp"
#include "framework/comm/mpi_spy.hpp"

#include <fmt/format.h>

namespace cartwright::testing {
namespace {

/// The world as a profile describes it, which must agree with the nodes that are declared.
Communicator world_with(const std::string& profile, const std::string& nodes) {
  const ScratchFolder folder;
  if (world().rank() == 0) replace_file(folder / "a profile", profile);
  const ScopedVariable variable("CARTWRIGHT_PROFILE", folder / "a profile");
  return adopted_on(nodes);
}

/// Each rank has a node to itself, in any site.
Communicator world_on_random_sites(Random& random) {
  NetworkProfile profile = random_profile(random, world().size());
  for (int rank = 0; rank < world().size(); ++rank) profile.locations[rank].node = rank;
  return world_with(text_of(profile), fmt::format("{}x1", world().size()))
      .with_naming(random_naming(random, world().size()));
}

// NOLINTNEXTLINE(readability-non-const-parameter): the signature is MPI's
void apply_in_order(void* left, void* right, int* count, MPI_Datatype* /*type*/) {
  for (int i = 0; i < *count; ++i) {
    Word& result = static_cast<Word*>(right)[i];
    result = ordered_function(static_cast<Word*>(left)[i], result);
  }
}

/// Makes one call through both libraries.
class Comparison {
 public:
  Comparison(const Communicator& comm, int words, int root)
      : comm_(comm), words_(words), root_(root), sent_(std::size_t{1} * words * comm.size()) {
    Random own(comm.rank());
    for (Word& word : sent_) word = static_cast<Word>(own.bits());
    ours_ = theirs_ = Words(sent_.rbegin(), sent_.rend());
  }

  bool moves_alike(std::string_view name) {
    const auto mpi = [&](auto call, auto... root) {
      call(sent_.data(), words_, MPI_UINT32_T, theirs_.data(), words_, MPI_UINT32_T, root...,
           MPI_COMM_WORLD);
    };
    if (name == "bcast") {
      comm_.bcast(one(ours_), root_);
      MPI_Bcast(theirs_.data(), words_, MPI_UINT32_T, root_, MPI_COMM_WORLD);
    } else if (name == "scatter") {
      comm_.scatter(sent_, one(ours_), root_);
      mpi(MPI_Scatter, root_);
    } else if (name == "gather") {
      comm_.gather(one(sent_), ours_, root_);
      mpi(MPI_Gather, root_);
    } else if (name == "allgather") {
      comm_.allgather(one(sent_), ours_);
      mpi(MPI_Allgather);
    } else {
      comm_.alltoall(sent_, ours_);
      mpi(MPI_Alltoall);
    }
    return ours_ == theirs_;
  }

  template <class Op>
  bool reduces_alike(std::string_view name, Op op, MPI_Op mpi_op) {
    const auto mpi = [&](auto call, auto... root) {
      if (words_ > 0)
        call(sent_.data(), theirs_.data(), words_, MPI_UINT32_T, mpi_op, root..., MPI_COMM_WORLD);
    };
    if (name == "reduce") {
      comm_.reduce(one(sent_), one(ours_), op, root_);
      mpi(MPI_Reduce, root_);
    } else if (name == "allreduce") {
      comm_.allreduce(one(sent_), one(ours_), op);
      mpi(MPI_Allreduce);
    } else if (name == "scan") {
      comm_.scan(one(sent_), one(ours_), op);
      mpi(MPI_Scan);
    } else if (name == "exscan") {
      comm_.exscan(one(sent_), one(ours_), op);
      mpi(MPI_Exscan);
    } else {
      comm_.reduce_scatter(sent_, one(ours_), op);
      mpi(MPI_Reduce_scatter_block);
    }
    const bool is_undefined =
        name == "reduce" ? comm_.rank() != root_ : name == "exscan" && comm_.rank() == 0;
    return is_undefined || ours_ == theirs_;
  }

 private:
  [[nodiscard]] std::span<Word> one(Words& words) const { return std::span(words).first(words_); }

  const Communicator& comm_;
  int words_;
  int root_;
  Words sent_;
  Words ours_;
  Words theirs_;
};

TEST(Algorithms, EqualTheMpiLibraryFromEveryRoot) {
  Random random(world().size());
  const Communicator sites = world_on_random_sites(random);
  MPI_Op in_order = MPI_OP_NULL;
  MPI_Op_create(apply_in_order, /*commute=*/0, &in_order);
  for (const Collective& collective : all_collectives) {
    if (collective.length != Length::fixed && collective.length != Length::senders_group) continue;
    for (const std::string& algorithm : algorithms_for(collective.text)) {
      const Communicator comm = sites.with_algorithm(algorithm);
      for (int root = 0; root < (collective.has_root() ? comm.size() : 1); ++root) {
        for (const int words : {0, 1, 1031}) {
          SCOPED_TRACE(
              fmt::format("{} by {}, {} words, root {}", collective.text, algorithm, words, root));
          Comparison comparison(comm, words, root);
          if (collective.receives != Receives::reduction) {
            EXPECT_TRUE(comparison.moves_alike(collective.text));
            continue;
          }
          EXPECT_TRUE(comparison.reduces_alike(collective.text, op::sum, MPI_SUM));
          EXPECT_TRUE(comparison.reduces_alike(collective.text, ordered_function, in_order));
        }
      }
    }
  }
  MPI_Op_free(&in_order);
}

TEST(Algorithms, MatchTheModelInEveryFormOnSites) {
  Random random(100 + world().size());
  expect_all_collectives_to_match(random, fully_connected_network(world_on_random_sites(random)));
}

TEST(Algorithms, GiveAllRanksTheSameBitsOfASum) {
  const Communicator sites = world_on_two_sites().with_naming(CartesianNaming({world().size()}));
  std::vector<double> terms(50);
  for (int i = 0; i < 50; ++i) terms[i] = 1.0 / (3 + i + world().rank() * world().rank());
  for (const std::string& algorithm : algorithms_for("allreduce")) {
    std::vector<double> sums(terms.size());
    sites.with_algorithm(algorithm).allreduce(terms, sums, op::sum);
    std::vector<double> first = sums;
    world().bcast(first);
    EXPECT_EQ(sums, first) << algorithm;
  }
}

TEST(Auto, RunsWhatItExplainsOnCommunicatorsMadeFromTheWorld) {
  const Communicator sites = world_on_two_sites();
  const int half = sites.size() / 2;
  const Communicator graph =
      sites.with_naming(CartesianNaming({sites.size()})).make_graph(moore(1));
  const Communicator one_site = sites.split(sites.rank() < half ? 0 : 1);
  std::vector<char> data(100'000);
  for (const Communicator& comm : {sites, sites.split(0, -sites.rank()), graph.base(), one_site}) {
    const bool spans_sites = comm.size() == sites.size() && half > 0;
    const Explanation explanation = comm.explain({"bcast", data.size()});
    EXPECT_EQ(explanation.algorithm, spans_sites ? "wide-area" : "mpi");
    EXPECT_EQ(explanation.predictions.empty(), !spans_sites);
    EXPECT_EQ(
        comm.explain({.collective = "bcast", .bytes = data.size(), .blocking = false}).algorithm,
        "mpi");
    EXPECT_EQ(comm.ibcast(data).summary().algorithm, "mpi");
    const MpiSpy spy;
    comm.bcast(data);
    EXPECT_EQ(spy.collectives, spans_sites ? 0 : 1);
  }
  std::vector<char> gathered(2 * data.size());
  EXPECT_EQ(
      graph.explain({.collective = "allgather", .bytes = data.size(), .blocking = false}).algorithm,
      graph.iallgather(data, gathered).summary().algorithm);
  EXPECT_EQ(sites.explain({"alltoallv"}).algorithm, "direct");
  EXPECT_EQ(sites.with_algorithm("Binomial").explain({"scan"}).algorithm, "hypercube");
}

TEST(Algorithms, ARankPassesDataOnWhileItWaitsForSomethingElse) {
  const Communicator sites = world_on_two_sites();
  std::vector<int> data(50'000, sites.rank() == 0 ? 7 : 0);
  Request request = sites.with_algorithm("wide-area").ibcast(data);
  if (sites.rank() == sites.size() - 1) request.wait();
  EXPECT_EQ(sites.allreduce(1, op::sum), sites.size());
  EXPECT_EQ(sites.split(0).size(), sites.size());
  request.wait();
  EXPECT_EQ(data.back(), 7);
}

TEST(BadSize, IsFoundEvenIfItIsOffByWholeSegments) {
  if (world().size() != 2) GTEST_SKIP() << "the failure takes seconds, so once is enough";
  const Communicator sites = past_first_checks(world_on_two_sites());
  std::vector<char> data((3 + sites.rank()) << 18U);
  if (sites.rank() == 0) {
    sites.bcast(data);
  } else {
    EXPECT_THAT([&] { sites.bcast(data); }, is_refused("from rank 0, which sent 0"));
  }
  EXPECT_THAT([&] { sites.with_checks().barrier(); }, is_refused("disagreed"));
}

TEST(BadAlgorithm, IsRefusedOnAllRanksBeforeAnyMessage) {
  int value = 0;
  const Communicator graph = ring();
  const MpiSpy spy;
  EXPECT_THAT([&] { world().with_algorithm("pairwise").bcast(value); },
              is_refused("bcast", "'pairwise'", "ring, mesh, hypercube, split, wide-area"));
  EXPECT_THAT([&] { world().with_algorithm("mesh").bcast(value); }, is_refused("with_naming()"));
  EXPECT_THAT([&] { graph.with_algorithm("ring").bcast(value); }, is_refused("base()"));
  EXPECT_THAT([] { (void)world().with_algorithm("split").explain({"gather"}); },
              is_refused("gather", "'split'"));
  EXPECT_THAT([] { (void)world().explain({"broadcast"}); }, is_refused("'broadcast'", "bcast"));
  EXPECT_THAT([] { (void)world().explain({"bcast", 8, -1}); }, is_refused("no root -1"));
  EXPECT_EQ(spy.messages + spy.collectives, 0);
}

TEST(BadProfile, IsRefusedOnAllRanks) {
  const int ranks = world().size();
  const auto profile_of = [](const std::string& spec) {
    const Machine machine = Machine::parse(spec);
    NetworkProfile profile;
    for (int rank = 0; rank < machine.ranks(); ++rank)
      profile.locations.push_back(machine.location(rank));
    return text_of(profile);
  };
  const std::string apart = fmt::format("{}x1", ranks);
  EXPECT_THAT([&] { world_with(profile_of(apart) + "x", apart); },
              is_refused("CARTWRIGHT_PROFILE", "a profile:"));
  EXPECT_THAT([&] { world_with(profile_of(apart + "+1x1"), apart); },
              is_refused("another layout", fmt::format("and the job {}", ranks)));
  if (ranks == 1) return;
  EXPECT_THAT([&] { world_with(profile_of(apart), ""); },
              is_refused("ranks 0 and 1 share a node here and not in it"));
  EXPECT_THAT([&] { world_with(profile_of(apart), fmt::format("1x1/{}x1", ranks - 1)); },
              is_refused("ranks 0 and 1 share a site in it and not here"));
}

}  // namespace
}  // namespace cartwright::testing
